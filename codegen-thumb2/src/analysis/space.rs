//! Keeps a program's live data and stack within twice what its ABC needs, after all passes together.
//!
//! A frame waits while other code runs, and recursion may stack any number of such frames. So each value in a frame or
//! a thunk has a *weight*: its words, but more for a pointer. A pass may hold other values in place of a pointer if they
//! weigh no more. However often that happens, the weight stays within what the ABC's values have.
//!
//! For speed a pointer weighs two words, and the register allocator may waste only what is sure to be left of that. For
//! size it weighs one, since the routines that evaluate a node need all the room.
//!
//! And no frame may wait with the field of a selector, which the collector would let go of if the selector were in the
//! heap.

use crate::ir::*;

/// How many times its size a frame or a node may become.
pub const MOST_GROWTH: u32 = 2;
/// The words that a frame may gain outright, as its return address never grows.
pub const SPARE_WORDS: u32 = MOST_GROWTH - 1;

#[derive(Clone, Copy)]
pub struct Scale {
    /// The weight of a pointer.
    pub pointer: u32,
}

impl Scale {
    pub const FOR_SPEED: Scale = Scale { pointer: MOST_GROWTH };
    pub const FOR_SIZE: Scale = Scale { pointer: 1 };

    /// Whether a frame may hold a word of a node as well as the pointer.
    pub fn has_room_beside_pointer(self) -> bool {
        self.pointer > Type::Node.words()
    }

    /// A constant takes no room in a frame.
    pub fn weight(self, function: &Function, value: Value) -> u32 {
        if function.constant(value).is_some() { 0 } else { self.weight_of(function.ty(value)) }
    }

    fn weight_of(self, ty: Type) -> u32 {
        if ty == Type::Node { self.pointer } else { ty.words() }
    }

    /// Whether these values may be handed on in place of one pointer. They are constants no longer where they arrive.
    pub fn are_light_to_pass(self, function: &Function, values: &[Value]) -> bool {
        function.types(values).map(|ty| self.weight_of(ty)).sum::<u32>() <= self.pointer
    }

    /// Whether these values may be held in place of one pointer.
    pub fn are_light(self, function: &Function, values: &[Value]) -> bool {
        values.iter().map(|&value| self.weight(function, value)).sum::<u32>() <= self.pointer
    }

    /// Whether a node may be allocated after these instructions instead of before them.
    pub fn may_delay(self, function: &Function, form: Form, fields: &[Value], past: &[Inst]) -> bool {
        let may_carry = form != Form::Selector && self.are_light(function, fields);
        past.iter().all(|inst| !inst.op.exposes_address() && (may_carry || !inst.op.runs_code()))
    }
}
