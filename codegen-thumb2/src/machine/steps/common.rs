//! Moves the instructions that both ways of a branch start with in front of it.
//!
//! Each ran on either way, in the same state: it keeps the flags, and writes nothing that the branch reads or writes.

use crate::isa::Cells;
use crate::machine::code::{Action, Exit, FIXED, Op, Routine};
use crate::options::Options;

pub fn share_common_starts(routine: &mut Routine, _: &Options) {
    let ways_in = routine.ways_in();
    for &label in &routine.order {
        let Exit::Branch { taken, otherwise, .. } = routine.blocks[label].exit else { continue };
        if ways_in[taken] != 1 || ways_in[otherwise] != 1 || [taken, otherwise].contains(&routine.entry()) {
            continue;
        }
        let branch = routine.blocks[label].exit.effects();
        let pairs = routine.blocks[taken].ops.iter().zip(&routine.blocks[otherwise].ops);
        let may_move = |(one, other): (&Op, &Op)| {
            let Action::Inst(inst) = one.action else { return None };
            let effects = inst.effects();
            let is_apart = !effects.writes.overlaps(branch.reads | branch.writes | Cells::FLAGS | FIXED)
                && !effects.reads.overlaps(branch.writes);
            (one == other && is_apart).then(|| one.clone())
        };
        let common: Vec<_> = pairs.map_while(may_move).collect();
        [taken, otherwise].into_iter().for_each(|way| _ = routine.blocks[way].ops.drain(..common.len()));
        routine.blocks[label].ops.extend(common);
    }
}
