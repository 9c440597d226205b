//! Saves the return address as early in a stretch as it can, and restores it as late. `outline` may only call a
//! routine where `lr` is free, and then finds longer runs, such as all of a thunk's start.
//!
//! The push or pop only passes instructions that neither touch what it writes nor write what it reads. As it writes
//! `sp`, it passes no other access to the frame.

use crate::isa::{Inst, Reg};
use crate::machine::code::{Action, Op, Routine};
use crate::machine::stretch::{self, Stretch};
use crate::options::Options;

pub fn free_link_register(routine: &mut Routine, _: &Options) {
    let has_either = |ops: &[Op]| ops.iter().any(|op| saves_link(op) || restores_link(op));
    stretch::rewrite(routine, has_either, |stretch| {
        if let Some(pop) = stretch.ops.iter().rposition(restores_link) {
            let passed = (pop + 1..stretch.ops.len()).take_while(|&other| commute(stretch, pop, other)).count();
            stretch.ops[pop..=pop + passed].rotate_left(1);
        }
        if let Some(push) = stretch.ops.iter().position(saves_link) {
            let passed = (0..push).rev().take_while(|&other| commute(stretch, push, other)).count();
            stretch.ops[push - passed..=push].rotate_right(1);
        }
    });
}

fn saves_link(op: &Op) -> bool {
    matches!(op.action, Action::Inst(Inst::Push(pushed)) if pushed.contains(Reg::LR))
}

fn restores_link(op: &Op) -> bool {
    matches!(op.action, Action::Inst(Inst::Pop(popped)) if popped.contains(Reg::LR))
}

fn commute(stretch: &Stretch, moved: usize, other: usize) -> bool {
    let (own, others) = (stretch.effects(moved), stretch.effects(other));
    matches!(stretch.ops[other].action, Action::Inst(_) | Action::Constant(..))
        && !own.writes.overlaps(others.reads | others.writes)
        && !own.reads.overlaps(others.writes)
}
