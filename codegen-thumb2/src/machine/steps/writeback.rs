//! Gives a load or store of several low registers its 16-bit form, which moves the base, where the base is then dead.
//!
//! The same words go between the same registers and addresses. Only the base ends up different, and nothing reads it.

use crate::isa::{Address, Direction, Inst, Reg, RegSet};
use crate::machine::code::{Action, FIXED, Routine};
use crate::machine::stretch;
use crate::options::Options;

pub fn move_dead_bases(routine: &mut Routine, _: &Options) {
    stretch::rewrite(
        routine,
        |ops| ops.iter().any(|op| as_multiple(&op.action).is_some()),
        |stretch| {
            for position in 0..stretch.ops.len() {
                let Some((direction, base, registers)) = as_multiple(&stretch.ops[position].action) else { continue };
                // A load that overwrites its base has a 16-bit form too.
                let writeback = !registers.contains(base);
                let is_possible = match writeback {
                    true => !stretch.live_before(position + 1).overlaps(base),
                    false => direction == Direction::Load,
                };
                if is_possible {
                    stretch.ops[position].action = Inst::TransferMany { direction, base, writeback, registers }.into();
                }
            }
        },
    );
}

/// Of a transfer that starts at its base and leaves that alone, with only low registers, which ascend.
fn as_multiple(action: &Action) -> Option<(Direction, Reg, RegSet)> {
    let (direction, base, registers) = match *action {
        Action::Inst(Inst::TransferMany { direction, base, writeback: false, registers }) => {
            (direction, base, registers)
        }
        Action::Inst(Inst::TransferPair { direction, first, second, address: Address::Offset(base, 0) })
            if first.0 < second.0 =>
        {
            (direction, base, RegSet::of(&[first, second]))
        }
        _ => return None,
    };
    (registers.with(base).iter().all(Reg::is_low) && !FIXED.overlaps(base)).then_some((direction, base, registers))
}
