//! Parser for ABC, the intermediate code of the Clean compiler.
//!
//! ```
//! use abc_parser::{Instruction, Item};
//!
//! let module = abc_parser::parse(b".comp 920 000\n.endinfo\nspin\n\tjmp spin\n").unwrap();
//! let target = module.find("spin").unwrap();
//! assert_eq!(module.lines()[3], Item::Instruction(Instruction::Jmp { target }));
//! ```
//!
//! Input is bytes: literals hold the bytes of the Clean source, whatever its encoding. The parser checks the form of
//! each line and of the header. Whether labels are defined and stacks balance is for its callers to check.
//!
//! [`widen()`] turns a program of 64-bit ABC into one of 32-bit ABC.

mod c_signature;
mod diagnostic;
mod directive;
mod header;
mod instruction;
mod label;
mod label_operand;
mod layout;
mod module;
mod number;
mod operand;
mod parser;
mod reach;
mod rewrite;
mod source;
mod table;
mod text;
mod tokens;
mod widen;

pub use c_signature::{CSignature, CType};
pub use diagnostic::{Diagnostic, Diagnostics};
pub use directive::Directive;
pub use header::Header;
pub use instruction::Instruction;
pub use label::{EvalEntry, Label};
pub use layout::{Kind, StackLayout};
pub use module::{Item, Line, Lines, Module};
pub use number::{BigInteger, Rational};
pub use operand::{Comparison, FillMask};
pub use parser::{parse, parse_header};
pub use reach::Reach;
pub use rewrite::Rewriter;
pub use table::{Description, STACK_EFFECT_NOTATION, Section};
pub use widen::{Obstacle, Unwidened, widen};

/// The size of the largest input, in bytes.
pub const MAX_INPUT_BYTES: usize = 128 << 20;

/// The largest count, size, arity or stack offset. Sums of a few thousand of them still fit 32 bits.
pub const MAX_COUNT: u32 = 1 << 20;

/// The most digits, and the largest decimal exponent, of an Integer or Rational literal.
pub const MAX_DIGITS: usize = 10_000;

/// The most errors reported for one file.
pub const MAX_DIAGNOSTICS: usize = 20;
