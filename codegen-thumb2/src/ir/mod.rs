//! The intermediate representation: SSA form with block parameters, in which graph reduction stays visible.
//!
//! [`op`] lists the operations, [`view`] names their operands, and [`effects`] and [`alias`] say what each may do.
//! No pass keeps a list of its own. [`verify`] has the invariants that hold between passes, and checks them.

mod alias;
mod block;
mod builder;
mod effects;
mod flow;
mod function;
mod op;
mod program;
mod routine;
mod symbols;
pub mod text;
mod value;
pub mod verify;
mod view;

pub use alias::{Aliases, Place};
pub use block::{Block, BlockData, BlockMap, Call, Exit, Inst};
pub use builder::Builder;
pub use effects::{Heap, Role};
pub use flow::{Flow, Loop};
pub use function::{Entry, Function};
pub use op::*;
pub use program::{Functions, Program};
pub use routine::{Failure, Routine};
pub use symbols::*;
pub use value::{Constant, Replacements, Type, Types, Value, ValueMap, Values};
pub use view::{ExitView, Patches, View};

pub use crate::isa::{Cond, Shift, Width};
pub use crate::symbol::{Origin, Symbol};
