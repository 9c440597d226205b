//! Keeps a program's live data and stack within twice what its ABC needs.
//!
//! A frame waits while other code runs, and recursion may stack any number of such frames. Where the ABC waits with one
//! pointer to a node, a pass may wait with the node's fields instead only if they are few. And it may not wait with
//! the field of a selector, which the collector would let go of if the selector were in the heap.

use crate::ir::*;

/// The most words that a frame or thunk may hold in place of one pointer.
pub const MOST_CARRIED: u32 = 2;
/// How many times its size a node may become.
pub const MOST_GROWTH: u32 = 2;

/// The words that a frame needs for a value.
pub fn words(function: &Function, value: Value) -> u32 {
    if function.constant(value).is_some() { 0 } else { function.ty(value).words() }
}

pub fn total_words(function: &Function, values: &[Value]) -> u32 {
    values.iter().map(|&value| words(function, value)).sum()
}

/// Whether a node may be allocated after these instructions instead of before them.
pub fn may_delay(function: &Function, form: Form, fields: &[Value], past: &[Inst]) -> bool {
    let may_carry = form != Form::Selector && total_words(function, fields) <= MOST_CARRIED;
    past.iter().all(|inst| inst.op != Op::Expose && (may_carry || !inst.op.runs_code()))
}
