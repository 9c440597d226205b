//! Thumb-2 instructions. One type prints the text and encodes the bytes, and both give the same code.
//!
//! `choice` gives an [`Inst`] the shortest entry of `encodings` that holds its operands. The result is a `Form`,
//! from which both the text and the bytes come. `effects` says what an instruction reads and writes.

mod cells;
mod choice;
mod effects;
pub(crate) mod encodings;
mod field;
mod form;
mod instruction;
pub(crate) mod opcodes;
mod reach;
mod registers;
mod rename;

pub use cells::{Cell, Cells};
pub use effects::{Effects, Operation, Row, Transfer};
use form::Encoding;
pub(crate) use form::Form;
pub use instruction::*;
pub use reach::*;
pub use registers::*;
pub use rename::{AnyReg, Role};
