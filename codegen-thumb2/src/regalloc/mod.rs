//! Register allocation, in one forward pass that runs while the instructions are emitted.
//!
//! A [`State`] says which value each register and stack slot holds. It flows along the edges of the function: a
//! branch hands it on unchanged, a join picks one predecessor's and the others shuffle their values to fit it. There
//! is no fixed frame. Values are pushed when a call or the lack of registers asks for it, so a path without calls
//! touches no stack, and the return address is saved like any other value. A backward pass tells the allocator when
//! each value is next used, whether it outlives a call, and which register its user wants.
//!
//! Invariants: every live value is in a register or a slot; slots hold live values only, so the state is the frame
//! map; nothing is below `sp`; and `r12` holds nothing between instructions, but from a load to its one test.

mod allocator;
mod calls;
mod constants;
mod convention;
mod joins;
mod liveness;
mod packing;
mod shuffle;
mod spill;
mod stack;
mod state;

pub use allocator::{Allocator, Target};
pub use convention::{place_c_arguments, place_values, split_c_arguments};
pub use liveness::Liveness;
pub use state::{Location, Places, Register, Registers, State};
