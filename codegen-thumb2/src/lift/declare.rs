//! Gives every label and literal its symbol, and defines the data. This is the one sequential step of lifting.

use super::labels::{LabelInfo, data_label, types_of};
use super::problems::Problems;
use super::unit::Unit;
use super::unsupported::{PLACEHOLDER, is_unsupported};
use crate::abi::node::MOST_FIELDS;
use crate::abi::{self, node};
use crate::ir::*;
use abc_parser::{Directive, Instruction, Item, Label};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most words in a record, which the type string and argument block allow.
pub const MOST_RECORD_FIELDS: u32 = 16_000;

/// The symbols of what instructions spell out, shared by all modules.
#[derive(Default)]
pub struct Literals {
    pub strings: FxHashMap<Box<[u8]>, Symbol>,
    pub texts: FxHashMap<Box<[u8]>, Symbol>,
    /// By their number of fields, the code of unfilled nodes that are larger than a black hole.
    pub large_holes: FxHashMap<u32, Symbol>,
    /// The labels whose name a C function has too.
    pub hidden_from_c: FxHashSet<Symbol>,
}

/// Declares the labels that a module defines, in order, which is the order that descriptors must keep.
pub fn definitions(unit: &mut Unit, symbols: &mut Symbols, whole: bool, problems: &mut Problems) {
    let is_function = |&(_, info): &(Label, &LabelInfo)| info.is_function();
    let lines = unit.module.lines();
    let is_data = |position: usize| matches!(lines[position], Item::Directive(_));
    let mut defined: Vec<_> = (unit.labels.iter())
        .filter(|entry| is_function(entry) || entry.1.position.is_some_and(is_data))
        .filter_map(|(label, info)| Some((info.position?, label)))
        .collect();
    defined.sort_unstable();
    let prefix = unit.module.header().name.as_deref().unwrap_or("abc");
    for (position, label) in defined {
        let (name, exported) = (unit.module.name(label), unit.labels[label].exported);
        let origin = unit.origin(position);
        let name = if exported { abi::symbol_name(name) } else { abi::symbol_name(&format!("{prefix}.{name}")) };
        if exported && symbols.find(&name).is_some() {
            problems.error(origin, "another module exports this label too");
        }
        let symbol = symbols.add(name, Definition::Function, Some(origin));
        symbols.table[symbol].exported = exported && !whole;
        unit.symbols[label.index()] = Some(symbol);
    }
}

/// Declares the labels that a module uses and does not define.
pub fn imports(unit: &mut Unit, symbols: &mut Symbols) {
    for (label, info) in unit.labels.iter() {
        if let (None, Some(line)) = (info.position, info.first_use) {
            let symbol = symbols.global(&abi::symbol_name(unit.module.name(label)));
            symbols.table[symbol].origin.get_or_insert(Origin::new(unit.index, line));
            unit.symbols[label.index()] = Some(symbol);
        }
    }
}

/// Defines a module's descriptors, texts and CAFs, and the literals of its instructions.
pub fn data(unit: &Unit, symbols: &mut Symbols, literals: &mut Literals, problems: &mut Problems) {
    let mut module_name = None;
    if unit.has_placeholders() {
        intern(&mut literals.texts, PLACEHOLDER, symbols, "text", Definition::Text);
    }
    for item in unit.module.items() {
        match item {
            Item::Instruction(instruction) => literals.declare(instruction, symbols),
            Item::Directive(directive) => {
                let Some(symbol) = data_label(directive).and_then(|label| unit.symbols[label.index()]) else {
                    continue;
                };
                match definition(unit, directive, module_name) {
                    Ok(definition) => symbols.table[symbol].definition = definition,
                    Err(message) => problems.error(symbols[symbol].origin.expect("it is defined"), message),
                }
                if let Directive::Module { .. } = directive {
                    module_name = Some(symbol);
                }
            }
            Item::Label(_) => {}
        }
    }
}

fn definition(unit: &Unit, directive: &Directive, module: Option<Symbol>) -> Result<Definition, String> {
    let half = |count: &u32, most: u32| match *count <= most {
        true => Ok(*count as u16),
        false => Err(format!("{count} is more than the limit of {most}")),
    };
    let curried = |arity, flags, number, completion| -> Result<_, String> {
        let (arity, flag) = (half(arity, MOST_FIELDS)?, half(flags, u16::MAX.into())?);
        Ok(DescriptorKind::Curried { arity, flag, number, completion, saturating: Vec::new() })
    };
    let (kind, name) = match directive {
        Directive::Desc { apply_entry, arity, flags, name, .. }
        | Directive::DescExp { apply_entry, arity, flags, name, .. } => {
            (curried(arity, flags, None, completion(unit, *apply_entry, *arity)?)?, name)
        }
        Directive::Desc0 { number, name, .. } => (curried(&0, &0, Some(*number), Completion::Never)?, name),
        Directive::DescN { arity, flags, name, .. } => {
            (DescriptorKind::Named { arity: half(arity, MOST_FIELDS)?, flag: half(flags, 1)? }, name)
        }
        Directive::DescS { result_descriptor, offset1, offset2, name, .. } => {
            let result = result_descriptor.map(|label| unit.symbol(label)).transpose()?;
            let offsets = [half(offset1, MOST_RECORD_FIELDS)?, half(offset2, MOST_RECORD_FIELDS)?];
            (DescriptorKind::Selector { result, offsets }, name)
        }
        Directive::Record { types, a_size, b_size, descriptors, name, .. } => {
            half(&(a_size + b_size), MOST_RECORD_FIELDS)?;
            let nested = descriptors.iter().map(|&label| unit.symbol(label)).collect::<Result<_, _>>()?;
            // A process id is an Int, and a World a node.
            let types = types.replace('p', "i").replace('w', "a").into_bytes().into();
            (DescriptorKind::Record { pointers: *a_size as u16, unboxed: *b_size as u16, types, nested }, name)
        }
        Directive::String { text, .. } | Directive::Module { name: text, .. } => {
            return Ok(Definition::Text(text.clone()));
        }
        Directive::Caf { a_size, b_size, .. } => {
            return Ok(Definition::Caf { words: half(&(a_size + b_size), MOST_RECORD_FIELDS)?.into() });
        }
        _ => unreachable!("{directive:?} defines no data"),
    };
    Ok(Definition::Descriptor(Box::new(Descriptor { kind, name: name.clone(), module })))
}

fn completion(unit: &Unit, apply_entry: Option<Label>, arity: u32) -> Result<Completion, String> {
    let Some(label) = apply_entry.filter(|&label| arity > 0 && unit.module.name(label) != "_hnf") else {
        return Ok(Completion::Never);
    };
    if unit.module.name(label) == "_add_arg" {
        return Ok(Completion::Construct);
    }
    let (extra, full, instance) = match unit.labels[label].role {
        Some(&Directive::A { arity, entry }) => (arity, Some(entry), None),
        Some(&Directive::Ai { arity, entry, instance_entry }) => (arity, entry, Some(instance_entry)),
        _ => (0, None, None),
    };
    let full = full.map(|entry| unit.symbol(entry).map(|code| FullEntry { code, takes_root: extra > 0 }));
    // Its results are filled in once it is lifted.
    let instance = instance.and_then(|entry| {
        let params = types_of(unit.labels[entry].layout?).collect();
        Some(Box::new(InstanceEntry { code: unit.symbol(entry).ok()?, params, results: None }))
    });
    Ok(Completion::Call { apply: unit.symbol(label)?, full: full.transpose()?, instance })
}

impl Literals {
    fn declare(&mut self, instruction: &Instruction, symbols: &mut Symbols) {
        use Instruction::*;
        match instruction {
            BuildString { text } | EqStringA { text } => {
                intern(&mut self.strings, text, symbols, "string", Definition::String);
            }
            Print { text } | PrintSc { text } => intern(&mut self.texts, text, symbols, "text", Definition::Text),
            PushZs { text } => intern(&mut self.texts, &terminated(text), symbols, "text", Definition::Text),
            PushL { symbol: name } | CEntry { function: name, .. } => _ = symbols.global(&c_name(name)),
            PushLc { symbol: name } | CCall { function: name, .. } => {
                let symbol = symbols.global(&c_name(name));
                if !matches!(symbols[symbol].definition, Definition::External) {
                    self.hidden_from_c.insert(symbol);
                }
            }
            &Create { size: Some(size) } => self.declare_hole(size, symbols),
            &Fill { arity, .. } => self.declare_hole(arity.try_into().unwrap_or(0), symbols),
            &FillU { a_size, b_size, .. } => self.declare_hole(a_size + b_size, symbols),
            _ if is_unsupported(instruction) => {
                intern(&mut self.texts, instruction.mnemonic().as_bytes(), symbols, "text", Definition::Text);
            }
            _ => {}
        }
    }

    fn declare_hole(&mut self, size: u32, symbols: &mut Symbols) {
        if (node::THUNK_WORDS..=MOST_FIELDS).contains(&size) {
            let add = || symbols.add(format!("hole.{size}"), Definition::Function, None);
            self.large_holes.entry(size).or_insert_with(add);
        }
    }
}

fn intern(
    table: &mut FxHashMap<Box<[u8]>, Symbol>,
    bytes: &[u8],
    symbols: &mut Symbols,
    name: &str,
    define: fn(Box<[u8]>) -> Definition,
) {
    if !table.contains_key(bytes) {
        table.insert(bytes.into(), symbols.add(format!("{name}.{}", table.len()), define(bytes.into()), None));
    }
}

/// A C string.
pub fn terminated(text: &[u8]) -> Vec<u8> {
    [text, b"\0"].concat()
}

/// The ELF name of a C symbol. A valid C name stays as it is.
pub fn c_name(name: &str) -> String {
    abi::symbol_name(name)
}
