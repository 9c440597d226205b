//! An object file before layout: code whose branches and constants have no size yet, and data.

#![allow(missing_docs)]

mod item_flow;

use crate::abi::frame::FrameLayout;
use crate::cpu::Cpu;
use crate::isa::{Cond, DReg, Inst, Reg};
use cranelift_entity::{PrimaryMap, entity_impl};

pub use crate::symbol::{Inlinings, Origin, Symbol};

/// A place within one [`Code`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(u32);
entity_impl!(Label, "label");

/// A symbol that nothing defines or mentions is left out of the object.
#[derive(Clone, Debug, Default)]
pub struct SymbolInfo {
    /// Distinct within the object.
    pub name: String,
    /// Whether other objects see the definition. An undefined symbol is global regardless.
    pub global: bool,
    pub origin: Option<Origin>,
    /// For a function, a fingerprint of the lines that its code comes from, those of inlined functions included.
    pub lines: u64,
    /// A second, local name for a global definition.
    pub alias: Option<String>,
}

impl SymbolInfo {
    /// What a definition is called within the object.
    pub fn local_name(&self) -> Option<&str> {
        if self.global { self.alias.as_deref() } else { Some(&self.name) }
    }
}

/// A 32-bit constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    Number(u32),
    /// A symbol's value plus an offset. The value of a code symbol has bit 0 set.
    Address(Symbol, i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Label(Label),
    Symbol(Symbol),
}

/// A step of a function. Layout gives each the shortest form that reaches; a far branch may change `r12`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Label(Label),
    Inst(Inst),
    /// Runs only under a condition, and keeps the flags unless it compares. Neighbours share an IT block.
    If(Cond, Inst),
    /// Takes no room where the target follows directly, be that the next function.
    Jump(Target),
    Branch(Cond, Target),
    /// `cbz`, or `cbnz` unless `zero`; for a high register, a compare and a branch. May change the flags.
    BranchOnZero {
        zero: bool,
        register: Reg,
        target: Target,
    },
    /// `tbb`, `tbh` or a table of words, on an index known to be in range. May change `r12`, which may be the index.
    Switch {
        index: Reg,
        targets: Box<[Label]>,
    },
    /// `bl`
    Call(Symbol),
    /// Puts a later label's address in `lr`, with bit 0 set. The label is within a few instructions.
    CaptureReturn(Label),
    /// Loads a constant from a literal pool, or computes it from `pc` where it is nearby code. Keeps the flags.
    Constant(Reg, Word),
    /// Loads the Real with these bits: `vmov` where it fits, else from a literal pool. Keeps the flags.
    RealConstant(DReg, u64),
    /// Directly after a call: the frame that waits at its return address.
    Safepoint(Box<FrameLayout>),
    /// After a safepoint: the call does not return.
    NoReturn,
    /// With [`crate::Options::annotate`]: the code from here on comes from this line of this input module.
    Source(Origin),
    /// With [`crate::Options::annotate`]: how the frame looks here. It stands at the entry, and after each call that
    /// may move `sp`. In between, the instructions show what happens to it.
    Frame(FrameShape),
    /// How to leave the frame from here on.
    Unwind(UnwindRule),
    /// The same, for when the call that comes next has been made: the stack arguments are then the callee's.
    UnwindInCall(UnwindRule),
    /// For the reader of the assembly. Any text, on one line.
    Comment(Box<str>),
}

impl Item {
    /// Whether it only describes the code, and never changes it.
    pub fn is_note(&self) -> bool {
        use Item::*;
        matches!(self, NoReturn | Source(_) | Frame(_) | Unwind(_) | UnwindInCall(_) | Comment(_))
    }
}

/// Where a frame ends, which is the caller's `sp` without the arguments that it passed, and where the caller waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UnwindRule {
    pub base: Reg,
    /// The bytes from `base` to the frame's high end.
    pub depth: i32,
    pub return_address: Saved,
    /// Whether the caller finds its frame by `r11`, which this code may have yet to set to its own frame's high end.
    pub sets_frame_pointer: bool,
}

impl UnwindRule {
    /// Of a function without stack arguments.
    pub const AT_ENTRY: UnwindRule =
        UnwindRule { base: Reg::SP, depth: 0, return_address: Saved::In(Reg::LR), sets_frame_pointer: false };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Saved {
    In(Reg),
    /// At this offset from the frame's high end.
    At(i32),
    Nowhere,
}

/// A function's part of the stack, which includes the stack arguments that it received.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameShape {
    /// From `sp` to the high end.
    pub words: u32,
    pub return_address: ReturnAddress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReturnAddress {
    In(Reg),
    /// So many words above `sp`.
    Slot(u32),
}

/// What comes directly before a function's entry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Prefix {
    #[default]
    None,
    /// Data. The entry is word-aligned.
    Words(Vec<Word>),
    /// A second entry, named `entry`, of exactly four bytes: a jump to `target`.
    Jump { entry: Symbol, target: Symbol },
}

/// A function. Control does not run off its end.
#[derive(Clone, Debug)]
pub struct Code {
    pub symbol: Symbol,
    pub prefix: Prefix,
    pub items: Vec<Item>,
    /// One more than the highest label.
    pub labels: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    ReadOnly,
    /// Writable, and all zero at the start.
    Zeroed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Symbol(Symbol),
    Word(Word),
    Halves(u16, u16),
    /// Padded with zeros to whole words.
    Bytes(Box<[u8]>),
}

/// Word-aligned data. Within a section, each follows the one before it without a gap.
#[derive(Clone, Debug)]
pub struct Datum {
    pub section: Section,
    pub pieces: Vec<Piece>,
}

/// An input module.
#[derive(Clone, Debug)]
pub struct Source {
    pub module: String,
    /// Where a debugger finds its ABC.
    pub path: std::path::PathBuf,
    /// In a debuggable object: the line of each entry, in order, with the name of its function.
    pub functions: Vec<(u32, String)>,
}

impl Source {
    /// The name of the function that a line is in.
    pub fn function_at(&self, line: u32) -> Option<&str> {
        let entries = &self.functions[..self.functions.partition_point(|entry| entry.0 <= line)];
        entries.last().map(|entry| entry.1.as_str())
    }
}

/// All code goes in one section, in order.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub cpu: Cpu,
    /// Whether a literal is preferred to a computed address, where sharing it saves room.
    pub favour_size: bool,
    pub symbols: PrimaryMap<Symbol, SymbolInfo>,
    pub code: Vec<Code>,
    pub data: Vec<Datum>,
    /// By the numbers that origins use.
    pub sources: Vec<Source>,
    pub inlinings: Inlinings,
    /// Whether the code has the notes that debug information is made of.
    pub debuggable: bool,
}
