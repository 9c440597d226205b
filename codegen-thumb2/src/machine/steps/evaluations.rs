//! Moves the calls of thunks out of line, so that control falls through where a node is evaluated already. Those before a
//! match stay in line: the spine of a lazy structure is a thunk about as often as not, and that form is the shorter.
//! So do those in a rare block.
//!
//! Where a detour lies changes nothing that it does.

use crate::machine::code::{Action, Purpose, Routine};
use crate::options::Options;

pub fn move_out_of_line(routine: &mut Routine, _: &Options) {
    for block in routine.blocks.values_mut().filter(|block| !block.cold && block.rarity == 0) {
        for op in &mut block.ops {
            if let Action::Detour(detour) = &mut op.action
                && detour.purpose == Purpose::Evaluate
            {
                detour.out_of_line = true;
            }
        }
    }
}
