//! Replaces a jump by a copy of the short block that it goes to. For a loop, that puts the test at the bottom.
//!
//! The copy runs in the same state as the block would, and goes where that goes.

use crate::machine::code::{Exit, Routine};
use crate::options::Options;

/// The most instructions that are copied in place of a jump that closes a loop, and in place of another jump.
const LONGEST_LOOP_TEST: usize = 15;
const LONGEST_TAIL: usize = 3;
/// In a rarer block, a jump saved does not repay the bytes.
const GREATEST_RARITY: u32 = 1;

pub fn copy_tails(routine: &mut Routine, _: &Options) {
    let mut has_copied = false;
    for (label, next) in Routine::neighbours(&routine.order) {
        let Exit::Jump(target) = routine.blocks[label].exit else { continue };
        let (tail, longest) = (&routine.blocks[target], if target <= label { LONGEST_LOOP_TEST } else { LONGEST_TAIL });
        let saves_jump = Some(target) != next && !matches!(tail.exit, Exit::Jump(_) | Exit::Switch { .. });
        if saves_jump
            && !routine.blocks[label].cold
            && routine.blocks[label].rarity <= tail.rarity.min(GREATEST_RARITY)
            && tail.ops.len() < longest
            && tail.length() <= longest
        {
            let (tail, block) = (tail.clone(), &mut routine.blocks[label]);
            block.ops.extend(tail.ops);
            (block.exit, block.exit_origin) = (tail.exit, tail.exit_origin);
            has_copied = true;
        }
    }
    if has_copied {
        routine.drop_unreachable();
    }
}
