//! Where the calling conventions want their values.

use super::{Location, Places, Register};
use crate::abi::c_call::{self, Assignment, Class};
use crate::abi::registers::{ARGUMENTS, REAL_ARGUMENTS};
use crate::ir::*;
use crate::isa::DReg;
use smallvec::SmallVec;

/// The places of arguments or results. Slots count from the high end of their area.
pub struct Placement {
    pub locations: SmallVec<[Location; 8]>,
    pub area: usize,
}

impl Placement {
    /// Each value with its place, where the area is on top of a stack of this depth.
    pub fn on_top_of(&self, depth: usize, values: &[Value]) -> Places {
        let rebase =
            |&location| if let Location::Slot(slot) = location { Location::Slot(depth + slot) } else { location };
        self.locations.iter().map(rebase).zip(values.iter().copied()).collect()
    }
}

/// See [`crate::abi::registers`].
pub fn place_values(function: &Function, values: &[Value]) -> Placement {
    let mut core = ARGUMENTS.into_iter().map(Register::of_core);
    let mut real = (0..REAL_ARGUMENTS).map(|number| Register::of_real(DReg(number)));
    let in_register = |ty| if ty == Type::Real { real.next() } else { core.next() };
    let location = |register: Option<Register>| register.map_or(Location::Slot(0), Location::Register);
    let mut placement = Placement { locations: SmallVec::new(), area: 0 };
    function.types(values).map(in_register).for_each(|register| placement.locations.push(location(register)));
    if values.len() <= ARGUMENTS.len().min(REAL_ARGUMENTS.into()) {
        return placement;
    }
    // The bottom of each stack goes at the high end, since those entries are the likeliest to be passed on unchanged.
    for nodes in [true, false] {
        for (index, &value) in values.iter().enumerate().rev() {
            if matches!(placement.locations[index], Location::Slot(_)) && (function.ty(value) == Type::Node) == nodes {
                placement.area += function.ty(value).words() as usize;
                placement.locations[index] = Location::Slot(placement.area - 1);
            }
        }
    }
    placement
}

/// What a C function gets, and its address if the call does not name it.
pub fn split_c_arguments(call: CCall, args: &[Value]) -> (&[Value], Option<Value>) {
    match (call.function, args) {
        (None, [passed @ .., address]) => (passed, Some(*address)),
        _ => (args, None),
    }
}

/// The places of a C call's arguments, and then of the pointers to the results that do not come in registers.
pub fn place_c_arguments(function: &Function, call: CCall, args: &[Value], results: &[Value]) -> Assignment {
    let (passed, _) = split_c_arguments(call, args);
    let classes = function.types(passed).enumerate().map(|(index, ty)| match ty {
        Type::Real => Class::Double,
        _ if call.singles.unbounded_shr(index as u32) & 1 != 0 => Class::Single,
        _ if index + usize::from(call.stacked) >= passed.len() => Class::Stacked,
        _ => Class::Word,
    });
    c_call::assign(classes.chain(call.outputs(results).map(|_| Class::Word)))
}
