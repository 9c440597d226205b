//! Moves arithmetic on Reals up, in front of a branch on Reals, for whose flags the processor waits long anyway.
//!
//! Such arithmetic cannot fail, so it may run on paths that do not use it. No frame grows: either no code runs between
//! the new place and the old, or the result takes the place of an operand that has no later use.

use crate::ir::*;

/// So many operations fit in the wait for one comparison.
const MOST_PER_BRANCH: usize = 3;

pub fn anticipate_reals(function: &mut Function) {
    let compares_reals = |data: &BlockData| matches!(data.exit.kind, ExitKind::Branch(Test::Real(_)));
    if !function.blocks.values().any(compares_reals) {
        return;
    }
    let (flow, cold) = (Flow::new(function), function.cold_blocks());
    // The block that defines each value, and how many uses it has in other blocks.
    let (mut homes, mut far_uses) = (function.value_map(Block::ENTRY), function.value_map(0_u32));
    for (block, data) in &function.blocks {
        data.definitions().for_each(|value| homes[value] = block);
        data.uses().filter(|&value| homes[value] != block).for_each(|value| far_uses[value] += 1);
    }
    let mut moved = function.block_map(0);
    for block in function.blocks.keys().skip(1).filter(|&block| !cold[block] && !flow.is_loop_header(block)) {
        let above = flow.dominator[block];
        if !compares_reals(&function[above]) {
            continue;
        }
        let mut follows_directly = flow.predecessors[block][..] == [above];
        for inst in std::mem::take(&mut function[block].insts) {
            follows_directly &= !inst.op.is_call() && !inst.op.runs_code();
            let variables: Values = inst.args.iter().copied().filter(|&arg| function.constant(arg).is_none()).collect();
            let is_ready = variables.iter().all(|&variable| homes[variable] != block);
            let replaces_operand =
                variables.iter().any(|&variable| homes[variable] == above && far_uses[variable] == 1);
            let is_quick = matches!(inst.op, Op::Real(RealOp::Add | RealOp::Sub));
            let moves =
                is_quick && is_ready && (follows_directly || replaces_operand) && moved[above] < MOST_PER_BRANCH;
            moved[above] += usize::from(moves);
            function[if moves { above } else { block }].insts.push(inst);
        }
    }
}
