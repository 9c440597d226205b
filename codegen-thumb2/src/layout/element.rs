//! What a section is made of once everything has its place. The ELF and assembly writers see nothing else.

use crate::abi::frame_map::{INDEX_SECTION, TABLE_SECTION};
pub use crate::isa::HALFWORD;
use crate::isa::{self, Form};
use crate::object::{Item, Symbol, Word};
use cranelift_entity::{EntityRef, entity_impl};

pub const WORD: u32 = isa::WORD as u32;

/// Anything that has an address. The symbols come first, with their own numbers, then labels and literals.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place(u32);
entity_impl!(Place, ".L");

impl From<Symbol> for Place {
    fn from(symbol: Symbol) -> Place {
        Place::new(symbol.index())
    }
}

/// What a pool holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Word(Word),
    Real(u64),
}

impl Literal {
    pub(super) fn size(self) -> u32 {
        match self {
            Literal::Word(_) => WORD,
            Literal::Real(_) => 2 * WORD,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    Code,
    ReadOnly,
    Zeroed,
    FrameTable,
    FrameIndex,
    /// Not part of the image: the ELF writer makes these from its notes.
    Debug(gimli::SectionId),
}

impl SectionKind {
    pub fn name(self) -> &'static str {
        match self {
            SectionKind::Code => ".text",
            SectionKind::ReadOnly => ".rodata",
            SectionKind::Zeroed => ".bss",
            SectionKind::FrameTable => TABLE_SECTION,
            SectionKind::FrameIndex => INDEX_SECTION,
            SectionKind::Debug(id) => id.name(),
        }
    }

    pub fn alignment(self) -> u32 {
        if matches!(self, SectionKind::FrameTable | SectionKind::Debug(_)) { 1 } else { WORD }
    }

    /// Whether the section refers to the ABI version. Any of these may be all that a link keeps of the object.
    pub fn checks_version(self) -> bool {
        matches!(self, SectionKind::Code | SectionKind::ReadOnly)
    }
}

/// What the linker fills into an instruction.
#[derive(Clone, Copy)]
pub enum Linkage {
    Call,
    Jump,
    LowHalf,
    HighHalf,
}

/// A part of a section.
#[derive(Clone, Copy)]
pub enum Element<'a> {
    /// What comes next belongs to another function, prefix and all.
    NextFunction,
    /// The data that comes next belongs to the symbol after it.
    Prefix,
    Entry(Symbol),
    /// The code of an entry ends.
    End(Symbol),
    DataSymbol(Symbol),
    DataEnd(Symbol),
    Label(Place),
    /// See [`Item::is_note`].
    Note(&'a Item),
    /// Straight-line code, encoded. [`super::Image::expand`] gives its elements.
    Run(&'a [u8], &'a [Item]),
    Instruction(Form),
    /// Its distance operand leads to the place.
    Reference(Form, Place),
    /// Computes the address of the place from `pc`.
    Computed(Form, Place),
    Linked(Form, Linkage, Symbol),
    /// The table of a `tbb` or `tbh` starts.
    Table,
    /// This many bytes hold the halfwords from the table to the target.
    TableEntry {
        size: u32,
        halfwords: u32,
        target: Place,
    },
    /// A word with the address of an offset in a section.
    SectionAddress(SectionKind, u32),
    /// A word with the address of a label, which is at this offset once the Thumb bit is set.
    LabelAddress(Place, u32),
    Literal(Literal),
    Halves(u16, u16),
    Bytes(&'a [u8]),
    /// Zeros up to a multiple of this.
    Align(u32),
}
