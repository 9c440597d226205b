//! Moves the allocations of a stretch past the evaluation that ends it, so that the next stretch's heap check serves.
//!
//! Nothing uses such a node before its new place, and [`Scale::may_delay`] says whether the frame may wait with its
//! fields.

use crate::analysis::space::Scale;
use crate::ir::*;
use std::ops::Range;

/// Each allocation is compared with the rest of its stretch.
const LONGEST_STRETCH: usize = 32;

pub fn delay_allocations(scale: Scale, function: &mut Function) {
    let allocates = |inst: &Inst| inst.op.effects().heap == Heap::Allocates;
    for block in function.blocks.keys() {
        let mut start = 0;
        for end in 0..function[block].insts.len() {
            let insts = &function[block].insts;
            if !insts[end].op.is_safepoint() {
                continue;
            }
            let stretch = std::mem::replace(&mut start, end + 1)..end + 1;
            let mut next = insts[end + 1..].iter().take_while(|inst| !inst.op.is_safepoint());
            if insts[end].op == Op::Evaluate
                && next.any(allocates)
                && may_all_wait(scale, function, block, stretch.clone())
            {
                let insts = &mut function[block].insts[stretch];
                insts.sort_by_key(allocates);
                start -= insts.iter().filter(|inst| allocates(inst)).count();
            }
        }
    }
}

fn may_all_wait(scale: Scale, function: &Function, block: Block, stretch: Range<usize>) -> bool {
    let insts = &function[block].insts[stretch];
    let may_wait = |(position, inst): (usize, &Inst)| match inst.view() {
        View::Allocate { form, fields, .. } => {
            let later = &insts[position + 1..];
            scale.may_delay(function, form, fields, later)
                && later.iter().all(|other| !other.args.contains(&inst.result()))
        }
        _ => inst.op.effects().heap != Heap::Allocates && !inst.op.handles_address(),
    };
    insts.len() <= LONGEST_STRETCH && insts.iter().enumerate().all(may_wait)
}
