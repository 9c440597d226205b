//! Descriptors, strings, static nodes and CAFs, laid out as [`crate::abi`] describes them.

use crate::abi::descriptor::{self, Core};
use crate::abi::{WORD, node, runtime};
use crate::ir::*;
use crate::object::{Datum, Piece, Section, Word};
use crate::regalloc::Target;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// Defines a static node for each box that is used.
pub fn name_boxes(program: &mut Program, reachable: &SecondaryMap<Symbol, bool>) -> FxHashMap<Constant, Symbol> {
    if !program.whole {
        use_small_integers(program);
    }
    let mut used = Vec::new();
    for (symbol, data) in program.symbols.table.iter().filter(|entry| reachable[entry.0]) {
        let is_box = |constant: &Constant| matches!(constant, Constant::Boxed(..));
        match (&program.functions[symbol], &data.definition) {
            (Some(function), _) => {
                let uses = function.blocks.values().flat_map(BlockData::uses);
                used.extend(uses.filter_map(|value| function.constant(value)).filter(is_box));
            }
            (_, Definition::Node(_, words)) => used.extend(words.iter().copied().filter(is_box)),
            _ => {}
        }
    }
    let mut boxes = FxHashMap::default();
    for constant in used {
        let (Constant::Boxed(core, bits), number) = (constant, boxes.len()) else { continue };
        boxes.entry(constant).or_insert_with(|| {
            let value = if core == Core::Real { Constant::Real(bits) } else { Constant::Int(bits as i32) };
            let definition = Definition::Node(Form::Inline, [program.symbols.core_header(core), value].into());
            program.symbols.add(format!("box.{number}"), definition, None)
        });
    }
    boxes
}

/// A module shares the runtime's boxes. A whole program may not link those, and has its own nearer at hand.
fn use_small_integers(program: &mut Program) {
    let table = program.symbols.runtime(runtime::SMALL_INTEGER_BOXES);
    program.replace_constants(|constant| match constant {
        Constant::Boxed(Core::Int, number) if number < runtime::SMALL_INTEGERS.into() => {
            Constant::Node(table, number as i32 * Form::Inline.words(1) as i32 * WORD)
        }
        _ => constant,
    });
}

pub fn lay_out(target: Target, reachable: &SecondaryMap<Symbol, bool>) -> Vec<Datum> {
    let symbols = target.symbols;
    let core = Core::ALL.map(|core| symbols.core(core));
    // Descriptors keep their order, which is visible. They go first, as they gain most from being near the core.
    let is_descriptor = |symbol: &Symbol| matches!(symbols[*symbol].definition, Definition::Descriptor(_));
    let (descriptors, rest): (Vec<_>, Vec<_>) =
        symbols.table.keys().filter(|symbol| !core.contains(symbol)).partition(is_descriptor);
    let first_box = target.boxes.values().min();
    let is_used = |symbol: &Symbol| reachable[*symbol] || first_box.is_some_and(|first| symbol >= first);
    core.into_iter().chain(descriptors).chain(rest).filter(is_used).filter_map(|symbol| datum(target, symbol)).collect()
}

fn datum(target: Target, symbol: Symbol) -> Option<Datum> {
    let label = Piece::Symbol(symbol);
    let pieces = match &target.symbols[symbol].definition {
        // The program wants it linked, though only the runtime uses it.
        Definition::External if target.symbols[symbol].exported => vec![address(symbol, 0)],
        Definition::External | Definition::Function => return None,
        Definition::Caf { words } => {
            let before = std::iter::repeat_n(number(0), (-node::CAF_LINK / WORD) as usize);
            let after = std::iter::repeat_n(number(0), (node::CAF_FIELDS / WORD) as usize + *words as usize);
            return Some(Datum { section: Section::Zeroed, pieces: before.chain([label]).chain(after).collect() });
        }
        Definition::Text(bytes) => [label].into_iter().chain(text(bytes)).collect(),
        Definition::String(bytes) => {
            let header = Piece::Word(target.word(target.symbols.core_header(Core::String)));
            [label, header].into_iter().chain(text(bytes)).collect()
        }
        Definition::Node(form, contents) => {
            let words = contents.iter().flat_map(|&constant| match constant {
                Constant::Real(bits) => vec![number(bits as u32), number((bits >> u32::BITS) as u32)],
                _ => vec![Piece::Word(target.word(constant))],
            });
            let mut pieces: Vec<_> = [label].into_iter().chain(words).collect();
            if *form == Form::Split {
                pieces.insert(1 + (node::ARGUMENT_BLOCK / WORD) as usize, address(symbol, node::ARGUMENT_BLOCK + WORD));
            }
            pieces
        }
        Definition::Descriptor(descriptor) => descriptor_pieces(target.symbols, symbol, descriptor),
    };
    Some(Datum { section: Section::ReadOnly, pieces })
}

fn descriptor_pieces(symbols: &Symbols, symbol: Symbol, descriptor: &Descriptor) -> Vec<Piece> {
    const STRIDE: u16 = descriptor::ARITY_STRIDE as u16;
    let (label, static_node) = (Piece::Symbol(symbol), address(symbol, descriptor::TAG));
    let module = descriptor.module.map_or(number(0), |module| address(module, 0));
    let mut pieces = Vec::new();
    match descriptor.kind {
        DescriptorKind::Curried { arity, flag, number: place, ref completion, ref saturating } => {
            pieces.extend(place.map(number).into_iter().chain([static_node, label]));
            for held in 0..arity {
                let special = saturating.iter().find(|entry| entry.held == held).map(|entry| entry.apply);
                let entry = match *completion {
                    Completion::Never => None,
                    Completion::Call { apply, .. } if held + 1 == arity => Some(apply),
                    _ => special.or_else(|| Some(symbols.runtime(&runtime::add_argument(held.into())))),
                };
                pieces.extend([
                    Piece::Halves(held, (arity - held) * STRIDE),
                    entry.map_or(number(0), |entry| address(entry, 0)),
                ]);
            }
            pieces.extend([Piece::Halves(arity, 0), Piece::Halves(flag, arity), module]);
        }
        DescriptorKind::Named { arity, flag } => {
            pieces.extend([static_node, label, Piece::Halves(arity, 0), Piece::Halves(flag, 0), module]);
        }
        DescriptorKind::Selector { result, offsets: [first, second] } => {
            let offsets = Piece::Halves(first * WORD as u16, second * WORD as u16);
            pieces.extend(result.map(|result| address(result, descriptor::TAG)));
            pieces.extend([label, Piece::Halves(0, STRIDE), offsets, Piece::Halves(1, 0), Piece::Halves(0, 1), module]);
        }
        DescriptorKind::Record { pointers, unboxed, ref types, ref nested } => {
            let types: Box<[u8]> = [types, &b"\0"[..]].concat().into();
            let name = WORD * (1 + types.len().div_ceil(WORD as usize) + nested.len()) as i32;
            let sizes = Piece::Halves(descriptor::RECORD_FLAG as u16 + pointers + unboxed, pointers);
            pieces.extend([module, address(symbol, name), label, sizes, Piece::Bytes(types)]);
            pieces.extend(nested.iter().map(|&record| address(record, 0)));
        }
    }
    pieces.extend(text(&descriptor.name));
    pieces
}

fn text(bytes: &[u8]) -> [Piece; 2] {
    [number(bytes.len() as u32), Piece::Bytes(bytes.into())]
}

fn number(value: u32) -> Piece {
    Piece::Word(Word::Number(value))
}

fn address(symbol: Symbol, offset: i32) -> Piece {
    Piece::Word(Word::Address(symbol, offset))
}
