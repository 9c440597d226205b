//! Moves the loads and computations that both ways of a branch start with in front of it.
//!
//! Each ran on either way, with nothing else before it, so it finds the same and is as safe. An address stays where it
//! is, since a heap check may come to stand between the two places.

use crate::ir::*;

pub fn share_common_starts(function: &mut Function) {
    let mut replacements = Replacements::default();
    // From the end, so that what moves may move on.
    for block in function.blocks.keys().rev() {
        let ExitView::Branch { holds, fails, .. } = function[block].exit.view() else { continue };
        let mut shared = 0;
        for (one, other) in function[holds].insts.iter().zip(&function[fails].insts) {
            let op = one.op;
            let may_move =
                op.is_removable() && op.effects().heap == Heap::Untouched && !op.is_call() && !op.handles_address();
            let resolved = |&arg: &Value| replacements.resolve(arg);
            let is_same = op == other.op
                && one.args.iter().map(resolved).eq(other.args.iter().map(resolved))
                && function.types(&one.results).eq(function.types(&other.results));
            if !may_move || !is_same {
                break;
            }
            other.results.iter().zip(&one.results).for_each(|(&old, &new)| replacements.insert(old, new));
            shared += 1;
        }
        function[fails].insts.drain(..shared);
        let common: Vec<_> = function[holds].insts.drain(..shared).collect();
        function[block].insts.extend(common);
    }
    function.substitute(&replacements);
}
