//! Reorders the instructions of each stretch, so that others run while a load or the VFP is waited for.
//!
//! `graph` says which orders are sound, and `loosen` first makes more of them so. The new order is kept only where
//! [`Clock`] finds it quicker by enough to pay for any bytes that it adds.

mod graph;
mod loosen;

use crate::isa::{Cells, Effects, Flags, Reg};
use crate::machine::code::{Action, Op, Routine};
use crate::machine::stretch::{self, Stretch};
use crate::machine::timing::{Clock, Timing};
use crate::options::Options;
use graph::Graph;
use std::cmp::Reverse;

/// The bytes that a cycle is worth, outside loops and within them.
const BYTES_A_CYCLE: u32 = 2;
const BYTES_A_CYCLE_IN_LOOPS: u32 = 4;

pub fn schedule(routine: &mut Routine, _: &Options) {
    // Where another register points into the frame, the base no longer tells the frame from other memory.
    let is_schedulable = |ops: &[Op]| ops.len() > 1 && !ops.iter().any(copies_stack_pointer);
    stretch::rewrite(routine, is_schedulable, |stretch| {
        let bytes_a_cycle = if stretch.depth == 0 { BYTES_A_CYCLE } else { BYTES_A_CYCLE_IN_LOOPS };
        let cost = |stretch: &Stretch| half_cycles(stretch) * bytes_a_cycle + 2 * stretch.size();
        let mut least = cost(stretch);
        let mut attempt = stretch.clone();
        let loosenings: [fn(&mut Stretch) -> bool; 5] =
            [|_| true, loosen::split_pairs, loosen::rename_freely, loosen::rename_to_any, loosen::use_single_transfers];
        for loosen in loosenings {
            if loosen(&mut attempt) {
                let reordered = reordered(&attempt);
                let cost = cost(&reordered);
                if cost < least {
                    (least, stretch.ops) = (cost, reordered.ops);
                }
            }
        }
    });
}

fn copies_stack_pointer(op: &Op) -> bool {
    let (Action::Inst(inst) | Action::If(_, inst)) = op.action else { return false };
    let Effects { reads, writes } = inst.effects();
    reads.overlaps(Reg::SP) && !writes.overlaps(Reg::SP) && inst.transfer().is_none()
}

/// The time up to the call or exit after a stretch. What is still on its way then counts half, as it may be waited for.
fn half_cycles(stretch: &Stretch) -> u32 {
    let mut clock = Clock::after(&stretch.ops);
    clock.issue(&Timing::SIMPLE, Effects { reads: stretch.read_next, writes: Cells::NONE });
    clock.now() + clock.ready(stretch.live_after).max(clock.now())
}

/// Takes, time after time, the operation that can issue first; of those, the one that most is waiting for.
fn reordered<'a>(stretch: &Stretch<'a>) -> Stretch<'a> {
    let (graph, mut clock, mut done) = (Graph::of(stretch), Clock::START, 0);
    let mut result = stretch.clone();
    for op in &mut result.ops {
        let urgency = |&position: &usize| {
            let node = &graph.nodes[position];
            (clock.issue_time(&node.timing, node.effects.reads), !node.tests_flags, Reverse(node.height))
        };
        let next = graph.ready(done).min_by_key(urgency).expect("the graph has no cycle");
        clock.issue(&graph.nodes[next].timing, graph.nodes[next].effects);
        done |= 1 << next;
        op.clone_from(&stretch.ops[next]);
    }
    keep_live_flags(&mut result);
    result
}

/// Gives an instruction that has come between a compare and its use the form that leaves the flags alone.
fn keep_live_flags(stretch: &mut Stretch) {
    let mut live = stretch.live_after;
    for op in stretch.ops.iter_mut().rev() {
        if let Action::Inst(inst) = &mut op.action
            && inst.spoils_flags()
            && live.overlaps(Cells::FLAGS)
        {
            *inst = inst.with_flags(Flags::Keep);
        }
        live = op.action.effects().live_before(live);
    }
}
