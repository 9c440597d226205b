//! The code section while it is laid out: a flat list of small nodes, with side tables.

use super::element::{HALFWORD, Literal, Place, WORD};
use super::reference::{Kind, Reference};
use crate::isa::Reg;
use crate::object::{Symbol, Word};
use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, entity_impl};
use std::ops::Range;

/// Equal literals have one number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LiteralId(u32);
entity_impl!(LiteralId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SwitchId(u32);
entity_impl!(SwitchId);

pub struct Switch {
    pub index: Reg,
    /// All come after the table.
    pub targets: Vec<Place>,
    /// The bytes in an entry: 1 for `tbb`, 2 for `tbh`, or a word.
    pub entry_size: u32,
}

impl Switch {
    /// `lsl`, `add` and `ldr`, which jump through a table of words.
    pub const WORD_DISPATCH_SIZE: u32 = 10;

    /// The address of the table, for a switch at `at`.
    pub fn table(&self, at: u32) -> u32 {
        if self.entry_size == WORD { (at + Self::WORD_DISPATCH_SIZE).next_multiple_of(WORD) } else { at + WORD }
    }

    fn size(&self, at: u32) -> u32 {
        self.table(at) - at + (self.entry_size * self.targets.len() as u32).next_multiple_of(HALFWORD)
    }
}

#[derive(Clone)]
pub enum Node {
    /// The items that follow are those of the function with this index.
    Function(u32),
    /// Pads to a word, then holds this many words of the function's prefix.
    Prefix(u32),
    /// The `b.w` of a second entry. It goes by the [`Kind::Trampoline`] before it, if that takes room.
    EntryJump(Symbol, Place),
    Place(Place),
    /// Items of fixed size, which are the next bytes of [`Text::bytes`].
    Run {
        items: Range<u32>,
        size: u16,
        ends_flow: bool,
    },
    Reference(Reference),
    /// Of a high register, which `cbz` cannot test.
    CompareWithZero(Reg),
    /// A load that has no pool yet.
    Constant(Kind, LiteralId),
    Switch(SwitchId),
    /// The item with the frame that waits here.
    Safepoint(u32),
    /// The function's code ends. Where its last jump vanished, control goes on into the next.
    End {
        falls_through: bool,
    },
    /// Pads to a word.
    Align,
    Literal(Place, LiteralId),
    /// A jump to what follows.
    Vanished,
}

/// The code section.
#[derive(Default)]
pub struct Text {
    pub nodes: Vec<Node>,
    pub bytes: Vec<u8>,
    pub literals: PrimaryMap<LiteralId, Literal>,
    pub switches: PrimaryMap<SwitchId, Switch>,
    /// The symbols that this section defines.
    pub code_symbols: EntitySet<Symbol>,
    /// How many of the places are symbols.
    pub symbols: usize,
    pub places: usize,
    /// Whether the section may outgrow the reach of `b.w`. If not, no branch takes a far form.
    pub huge: bool,
}

impl Text {
    pub fn new_place(&mut self) -> Place {
        self.places += 1;
        Place::new(self.places - 1)
    }

    pub fn symbol_at(&self, place: Place) -> Option<Symbol> {
        (place.index() < self.symbols).then(|| Symbol::new(place.index()))
    }

    /// Whether only the linker knows the distance to `place`.
    pub fn is_external(&self, place: Place) -> bool {
        self.symbol_at(place).is_some_and(|symbol| !self.code_symbols.contains(symbol))
    }

    pub fn reference(&self, kind: Kind, target: Place) -> Node {
        Node::Reference(Reference::new(kind, target, self.is_external(target)))
    }

    /// The present size of `node`, if it is at `at`.
    #[inline]
    pub fn size(&self, node: &Node, at: u32) -> u32 {
        match *node {
            Node::Run { size, .. } => size.into(),
            Node::Reference(reference) => reference.size(),
            Node::Constant(..) | Node::EntryJump(..) | Node::CompareWithZero(_) => WORD,
            Node::Switch(switch) => self.switches[switch].size(at),
            Node::Prefix(words) => at % WORD + WORD * words,
            Node::Align => at % WORD,
            Node::Literal(_, literal) => self.literals[literal].size(),
            Node::Function(_) | Node::Place(_) | Node::Safepoint(_) | Node::End { .. } | Node::Vanished => 0,
        }
    }

    /// A size that `node` never exceeds, wherever it ends up.
    pub fn largest_size(&self, node: &Node) -> u32 {
        match *node {
            Node::Reference(reference) => reference.largest_size(self.huge),
            Node::Constant(Kind::Load(register), literal) if self.code_address(literal).is_some() => {
                Reference::new(Kind::Address(register, 0), Place::new(0), false).largest_size(self.huge)
            }
            Node::Switch(switch) => {
                Switch::WORD_DISPATCH_SIZE + HALFWORD + WORD * self.switches[switch].targets.len() as u32
            }
            _ => self.size(node, HALFWORD),
        }
    }

    /// The place in this section and the small offset that make up `literal`, if they do.
    pub fn code_address(&self, literal: LiteralId) -> Option<(Place, i8)> {
        match self.literals[literal] {
            Literal::Word(Word::Address(symbol, offset)) if self.code_symbols.contains(symbol) => {
                Some((symbol.into(), offset.try_into().ok()?))
            }
            _ => None,
        }
    }
}
