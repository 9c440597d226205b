//! Brings the IR down to what Thumb-2 instructions do, in steps that [`crate::pipeline`] lists.
//!
//! Heap checks come first. Only then is an operation that must be whole when the collector runs taken apart, and
//! pointers into nodes appear. No later step adds a safepoint while such a pointer is live, which the verifier checks.

mod arithmetic;
mod division;
mod expand;
mod first_fields;
mod heap;
mod helpers;
mod memory;
mod reciprocal;
mod rows;
mod soft_float;

pub use arithmetic::select_instructions;
pub use division::expand_division;
pub use expand::expand;
pub use first_fields::read_with_evaluations;
pub use heap::check_heap;
pub use memory::lower_memory;
pub use soft_float::split_reals;
