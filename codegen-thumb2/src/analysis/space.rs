//! Keeps a program's live data and stack within twice what its ABC needs, after all passes together.
//!
//! A frame waits while other code runs, and recursion may stack any number of such frames. So each value in a frame or
//! a thunk has a *weight*: its words, but two for a pointer. A pass may hold other values in place of a pointer if they
//! weigh no more. However often that happens, the weight stays at most twice the words that the ABC holds.
//!
//! And no frame may wait with the field of a selector, which the collector would let go of if the selector were in the
//! heap.

use crate::ir::*;

/// How many times its size a frame or a node may become.
pub const MOST_GROWTH: u32 = 2;
/// The weight of a pointer.
pub const POINTER: u32 = MOST_GROWTH;
/// The words that a frame may gain outright, as its return address never grows.
pub const SPARE_WORDS: u32 = MOST_GROWTH - 1;

/// A constant takes no room in a frame.
pub fn weight(function: &Function, value: Value) -> u32 {
    if function.constant(value).is_some() { 0 } else { weight_of(function.ty(value)) }
}

fn weight_of(ty: Type) -> u32 {
    if ty == Type::Node { POINTER } else { ty.words() }
}

/// Whether these values may be handed on in place of one pointer. They are constants no longer where they arrive.
pub fn are_light_to_pass(function: &Function, values: &[Value]) -> bool {
    function.types(values).map(weight_of).sum::<u32>() <= POINTER
}

/// Whether these values may be held in place of one pointer.
pub fn are_light(function: &Function, values: &[Value]) -> bool {
    values.iter().map(|&value| weight(function, value)).sum::<u32>() <= POINTER
}

/// Whether these values may be held as well as a pointer.
pub fn fit_beside_pointer(function: &Function, values: &[Value]) -> bool {
    let held = values.iter().filter(|&&value| function.constant(value).is_none());
    held.map(|&value| function.ty(value).words()).sum::<u32>() < MOST_GROWTH
}

/// Whether a node may be allocated after these instructions instead of before them.
pub fn may_delay(function: &Function, form: Form, fields: &[Value], past: &[Inst]) -> bool {
    let may_carry = form != Form::Selector && are_light(function, fields);
    past.iter().all(|inst| !inst.op.exposes_address() && (may_carry || !inst.op.runs_code()))
}
