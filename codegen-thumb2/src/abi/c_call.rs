//! Where AAPCS puts the arguments of a C function.

use super::WORD;
use crate::isa::{DReg, Reg, RegSet, SReg};

/// How many words travel in core registers, from r0 up.
pub const CORE_ARGUMENTS: u8 = 4;
const SINGLE_ARGUMENTS: u8 = 16;
/// The alignment of `sp` at a call, and of a double on the stack.
pub const STACK_ALIGNMENT: i32 = 8;
/// The core registers that a C function keeps.
pub const KEPT: RegSet = RegSet::of(&[Reg::R4, Reg::R5, Reg::R6, Reg::R7, Reg::R8, Reg::R9, Reg::R10, Reg::R11]);
/// A C function keeps this register and those above it.
pub const FIRST_KEPT_REAL: DReg = DReg(8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    Single,
    Double,
    /// A word that goes on the stack even if a core register is free, as that of a double does.
    Stacked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Core(Reg),
    Single(SReg),
    Double(DReg),
    /// The offset from `sp`.
    Stack(i32),
}

#[derive(Debug, Default)]
pub struct Assignment {
    pub places: Vec<Place>,
    pub stack_bytes: i32,
}

/// With VFP arguments.
pub fn assign(arguments: impl IntoIterator<Item = Class>) -> Assignment {
    let mut assignment = Assignment::default();
    let (mut next_core, mut taken_singles) = (0, 0_u32);
    for class in arguments {
        let words = if class == Class::Double { 2 } else { 1 };
        let mask = |first: u8| ((1 << words) - 1) << first;
        let register = if class == Class::Word {
            next_core += 1;
            (next_core <= u32::from(CORE_ARGUMENTS)).then(|| Place::Core(Reg(next_core as u8 - 1)))
        } else if class == Class::Stacked {
            None
        } else {
            // A single fills the gap that aligning a double left, but nothing follows one that went on the stack.
            let first = (0..SINGLE_ARGUMENTS).step_by(words).find(|&first| taken_singles & mask(first) == 0);
            taken_singles |= first.map_or(u32::MAX, mask);
            first.map(|first| if words == 2 { Place::Double(DReg(first / 2)) } else { Place::Single(SReg(first)) })
        };
        assignment.places.push(register.unwrap_or_else(|| {
            let bytes = WORD * words as i32;
            let offset = (assignment.stack_bytes + bytes - 1) / bytes * bytes;
            assignment.stack_bytes = offset + bytes;
            Place::Stack(offset)
        }));
    }
    assignment
}

/// Without VFP arguments: where each starts in the row of words that begins in r0-r3 and goes on at `sp`.
pub fn soft_float_positions(arguments: impl IntoIterator<Item = Class>) -> impl Iterator<Item = usize> {
    arguments.into_iter().scan(0_usize, |next, class| {
        let words = if class == Class::Double { 2 } else { 1 };
        let position = next.next_multiple_of(words);
        *next = position + words;
        Some(position)
    })
}

#[cfg(test)]
mod tests {
    use super::Class::*;
    use super::*;

    #[test]
    fn a_single_fills_the_gap_before_a_double() {
        let places = assign([Single, Double, Single]).places;
        assert_eq!(places, [Place::Single(SReg(0)), Place::Double(DReg(1)), Place::Single(SReg(1))]);
    }

    #[test]
    fn a_double_on_the_stack_is_aligned() {
        let assignment = assign([Word; 5].into_iter().chain([Double; 9]).chain([Word]));
        assert_eq!(assignment.places[4], Place::Stack(0));
        assert_eq!(assignment.places[13..], [Place::Stack(8), Place::Stack(16)]);
        assert_eq!(assignment.stack_bytes, 20);
    }
}
