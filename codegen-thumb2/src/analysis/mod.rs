//! What can be known of a program. Nothing here changes it, and each question has one answer for all passes.
//!
//! All rest on what compiled Clean guarantees, which is less than it may seem:
//!
//! - **Any node may be overwritten**, even a head normal form. The compiler reuses a unique node for another
//!   constructor or for a thunk, and `code` blocks write to the fields of shared ones.
//! - **Only its owner changes what a node is.** Code that hands a unique node on does not use it again. So a node that
//!   a function still uses has kept its constructor and its size while other code ran, though not its fields. No
//!   pass may add such a use, by taking what a call returns for what it was given.
//! - **A few nodes never change** once others can see them: see [`contents::never_changes`].
//! - **A node may not be filled yet.** In a cyclic `where`, the compiler passes a `create`d node for an evaluated
//!   one, even into a strict field, if it is filled before anything looks. So that code loads from a node without
//!   evaluating it says nothing of the node at an earlier point.
//! - **The source of a `fill_a` may be a thunk**, in a cyclic `where` too. Lifting makes no [`crate::ir::Op::Copy`] of that.
//! - **A node need not be of its type** until code looks into it. It may have been cast, or fill a new array.
//! - **The collector may replace a selector by its value**, in all that points at it.
//! - **Code that cannot be reached may hold contradictions.**

pub mod array_flow;
pub mod call_graph;
pub mod contents;
pub mod demand;
mod evaluatedness;
mod facts;
pub mod inner_loop;
mod knowledge;
pub mod ranges;
pub mod rarity;
pub mod space;
mod summary;
pub mod uses;
pub mod writes;

pub use evaluatedness::find_evaluated;
pub use facts::{Era, Source};
pub use knowledge::{Definition, Knowledge};
pub use summary::Evaluated;
