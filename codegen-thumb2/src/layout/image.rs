//! Reads an image out as a sequence of elements, so that the ELF and assembly writers have nothing left to decide.

use super::element::{Element, HALFWORD, Literal, Place, SectionKind, WORD};
use super::node::{Node, Switch, Text};
use super::reference::{Kind, Reference, THUMB_BIT, in_reach};
use super::relax::Addresses;
use super::straight;
use crate::abi::frame::FrameLayout;
use crate::abi::frame_map::FrameMap;
use crate::abi::registers::SCRATCH;
use crate::isa::encodings::{PC_AHEAD, form};
use crate::isa::{Address, CompareOp, Direction, Flags, Inst, Operand, Reg, Shift, Width};
use crate::object::{Code, Item, Object, Piece, Prefix, Section, Symbol, Word};

/// An object in which everything has its place.
pub struct Image {
    pub(crate) object: Object,
    /// The symbol for [`VERSION_SYMBOL`](crate::abi::VERSION_SYMBOL).
    pub(crate) version: Symbol,
    pub(super) text: Text,
    pub(super) addresses: Addresses,
    pub(super) frame_map: FrameMap,
}

impl Image {
    /// The sections that hold anything. The code section is first, and always there.
    pub(crate) fn sections(&self) -> impl Iterator<Item = SectionKind> {
        use SectionKind::*;
        let has_data = |section| self.object.data.iter().any(|datum| datum.section == section);
        let has_frames = !self.frame_map.index.is_empty();
        let sections = [
            (Code, true),
            (ReadOnly, has_data(Section::ReadOnly)),
            (Zeroed, has_data(Section::Zeroed)),
            (FrameTable, has_frames),
            (FrameIndex, has_frames),
        ];
        sections.into_iter().filter_map(|(section, present)| present.then_some(section))
    }

    pub(crate) fn emit<'a>(&'a self, section: SectionKind, out: &mut impl FnMut(Element<'a>)) {
        match section {
            SectionKind::Code => self.emit_code(out),
            SectionKind::ReadOnly => self.emit_data(Section::ReadOnly, out),
            SectionKind::Zeroed => self.emit_data(Section::Zeroed, out),
            SectionKind::FrameTable => out(Element::Bytes(&self.frame_map.table)),
            SectionKind::Debug(_) => {}
            SectionKind::FrameIndex => {
                for entry in &self.frame_map.index {
                    out(Element::SectionAddress(SectionKind::Code, entry.code));
                    out(Element::SectionAddress(SectionKind::FrameTable, entry.table));
                }
            }
        }
    }

    /// Emits the instructions and notes of an [`Element::Run`].
    pub(crate) fn expand<'a>(&self, mut items: &'a [Item], out: &mut impl FnMut(Element<'a>)) {
        while !items.is_empty() {
            items = &items[straight::emit_next(items, &self.object.cpu, out)..];
        }
    }

    pub(crate) fn symbol_at(&self, place: Place) -> Option<Symbol> {
        self.text.symbol_at(place)
    }

    /// The contents of the pools.
    pub(crate) fn literals(&self) -> impl Iterator<Item = (Place, Literal)> {
        self.text.nodes.iter().filter_map(|node| match *node {
            Node::Literal(place, literal) => Some((place, self.text.literals[literal])),
            _ => None,
        })
    }

    fn emit_data<'a>(&'a self, section: Section, out: &mut impl FnMut(Element<'a>)) {
        self.object
            .data
            .iter()
            .filter(|datum| datum.section == section)
            .for_each(|datum| emit_datum(&datum.pieces, out));
    }

    fn emit_code<'a>(&'a self, out: &mut impl FnMut(Element<'a>)) {
        let (text, addresses) = (&self.text, &self.addresses);
        let (mut bytes, mut previous) = (&text.bytes[..], 0);
        for (node, at, code) in placed_nodes(&self.object, text) {
            match *node {
                Node::Function(_) => out(Element::NextFunction),
                Node::Prefix(_) => {
                    align(at, WORD, out);
                    if let Prefix::Words(words) = &code.prefix
                        && !words.is_empty()
                    {
                        out(Element::Prefix);
                        words.iter().for_each(|&word: &Word| out(Element::Literal(Literal::Word(word))));
                    }
                }
                Node::EntryJump(entry, target) => self.emit_entry_jump(entry, target, previous, at, out),
                Node::Place(place) => out(text.symbol_at(place).map_or(Element::Label(place), Element::Entry)),
                Node::Run { ref items, size, .. } => {
                    let run = bytes.split_off(..usize::from(size)).expect("every run has its bytes");
                    out(Element::Run(run, &code.items[items.start as usize..items.end as usize]));
                }
                Node::Reference(reference) => reference.emit(at, addresses.target(reference), out),
                Node::CompareWithZero(rn) => {
                    out(instruction(Inst::Compare { op: CompareOp::Cmp, rn, operand: Operand::Imm(0) }));
                }
                Node::Switch(switch) => emit_switch(&text.switches[switch], at, addresses, out),
                Node::End { .. } => out(Element::End(code.symbol)),
                Node::Align => align(at, WORD, out),
                Node::Literal(place, literal) => {
                    out(Element::Label(place));
                    out(Element::Literal(text.literals[literal]));
                }
                Node::Safepoint(_) | Node::Vanished => {}
                Node::Constant(..) => unreachable!("every constant has been given a source"),
            }
            previous = at;
        }
    }

    fn emit_entry_jump<'a>(
        &self,
        entry: Symbol,
        target: Place,
        trampoline: u32,
        at: u32,
        out: &mut impl FnMut(Element<'a>),
    ) {
        out(Element::Entry(entry));
        if trampoline == at {
            let jump = Reference::new(Kind::Jump, target, self.text.is_external(target));
            jump.emit_near(false, at, self.addresses.target(jump), out);
        } else {
            out(Element::Instruction(in_reach(form!(JUMP_WIDE, trampoline as i32 - at as i32 - PC_AHEAD))));
        }
        out(Element::End(entry));
    }
}

fn emit_datum<'a>(pieces: &'a [Piece], out: &mut impl FnMut(Element<'a>)) {
    if !matches!(pieces.first(), Some(Piece::Symbol(_))) {
        out(Element::Prefix);
    }
    let mut latest = None;
    for piece in pieces {
        match *piece {
            Piece::Symbol(symbol) => {
                latest.replace(symbol).into_iter().for_each(|before| out(Element::DataEnd(before)));
                out(Element::DataSymbol(symbol));
            }
            Piece::Word(word) => out(Element::Literal(Literal::Word(word))),
            Piece::Halves(first, second) => out(Element::Halves(first, second)),
            Piece::Bytes(ref bytes) => {
                out(Element::Bytes(bytes));
                align(bytes.len() as u32, WORD, out);
            }
        }
    }
    latest.into_iter().for_each(|symbol| out(Element::DataEnd(symbol)));
}

/// Each node, with its address and the latest function.
fn placed_nodes<'a>(object: &'a Object, text: &'a Text) -> impl Iterator<Item = (&'a Node, u32, &'a Code)> {
    text.nodes.iter().scan((0, 0), |(next, function), node| {
        if let Node::Function(index) = *node {
            *function = index as usize;
        }
        let at = *next;
        *next += text.size(node, at);
        Some((node, at, object.code.get(*function)?))
    })
}

/// Each return address, with the frame that waits there.
pub fn safepoints<'a>(object: &'a Object, text: &'a Text) -> impl Iterator<Item = (u32, &'a FrameLayout)> {
    placed_nodes(object, text).filter_map(|(node, at, code)| match *node {
        Node::Safepoint(item) if let Item::Safepoint(frame) = &code.items[item as usize] => Some((at, &**frame)),
        _ => None,
    })
}

fn instruction(inst: Inst) -> Element<'static> {
    Element::Instruction(inst.form(false))
}

fn align<'a>(at: u32, multiple: u32, out: &mut impl FnMut(Element<'a>)) {
    if !at.is_multiple_of(multiple) {
        out(Element::Align(multiple));
    }
}

fn emit_switch<'a>(switch: &Switch, at: u32, addresses: &Addresses, out: &mut impl FnMut(Element<'a>)) {
    let (size, table) = (switch.entry_size, switch.table(at));
    if size == WORD {
        emit_word_dispatch(switch.index, at, table, out);
        for &target in &switch.targets {
            out(Element::LabelAddress(target, addresses.of(target) | THUMB_BIT));
        }
        return;
    }
    let dispatch = if size == 1 { form!(TABLE_OF_BYTES, switch.index) } else { form!(TABLE_OF_HALVES, switch.index) };
    out(Element::Instruction(in_reach(dispatch)));
    out(Element::Table);
    for &target in &switch.targets {
        out(Element::TableEntry { size, halfwords: (addresses.of(target) - table) / HALFWORD, target });
    }
    align(size * switch.targets.len() as u32, HALFWORD, out);
}

/// Thumb-2 has no `ldr pc, [pc, index, lsl #2]`, and the index may be in the only scratch register.
fn emit_word_dispatch<'a>(index: Reg, at: u32, table: u32, out: &mut impl FnMut(Element<'a>)) {
    let scaled = Operand::Shifted(index, Shift::Lsl, WORD.ilog2() as u8);
    out(instruction(Inst::Mov { flags: Flags::Keep, rd: SCRATCH, operand: scaled }));
    out(Element::Instruction(in_reach(form!(ADD_REG, SCRATCH, Reg::PC))));
    let address = Address::Offset(SCRATCH, (table - (at + WORD)) as i32 - PC_AHEAD);
    out(instruction(Inst::Transfer { direction: Direction::Load, width: Width::Word, rt: Reg::PC, address }));
    align(at + Switch::WORD_DISPATCH_SIZE, WORD, out);
}
