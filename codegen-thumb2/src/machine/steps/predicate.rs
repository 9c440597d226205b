//! Turns a branch around a few instructions, or between two such arms, into an IT block. That cannot be mispredicted.
//!
//! Each instruction runs under the condition on which its arm was reached. None of them sets the flags, so the
//! condition is the same for all, and nothing after the arms reads flags that one might have spoilt.
//!
//! An instruction whose result replaces nothing that is live runs on both paths. A conditional one keeps the old
//! contents of its result, so it would make a dead register live.

use crate::cpu::Cpu;
use crate::isa::{Cells, CompareOp, Cond, Flags, Inst, Operand, WORD};
use crate::machine::code::{Action, Exit, FIXED, Op, Routine, Test};
use crate::machine::liveness::Liveness;
use crate::machine::timing::Clock;
use crate::object::Label;
use crate::options::Options;
use cranelift_entity::SecondaryMap;

/// As many as one `it` covers.
const MOST_INSTRUCTIONS: usize = 4;
/// A skipped instruction still takes its time. With more than half of a mispredicted branch's, the branch is better.
const MOST_CYCLES: u32 = 4;

pub fn predicate(routine: &mut Routine, options: &Options) {
    let mut ways_in = SecondaryMap::<Label, u32>::with_capacity(routine.blocks.len());
    let targets = routine.order.iter().flat_map(|&label| routine.blocks[label].exit.targets());
    targets.for_each(|target| ways_in[target] += 1);
    let (mut liveness, mut has_changed) = (None, false);
    for &label in &routine.order {
        let Exit::Branch { test, taken, otherwise } = routine.blocks[label].exit else { continue };
        let arm = |start: Label| match (&routine.blocks[start].ops, &routine.blocks[start].exit) {
            (ops, &Exit::Jump(end)) if ways_in[start] == 1 => (&ops[..], end),
            _ => (&[][..], start),
        };
        let ((if_taken, end), (if_not, other_end)) = (arm(taken), arm(otherwise));
        if end != other_end || if_taken.len() + if_not.len() > MOST_INSTRUCTIONS {
            continue;
        }
        let (compare, cond) = on_flags(test);
        let arms = if_taken.iter().map(|op| (cond, op)).chain(if_not.iter().map(|op| (cond.inverse(), op)));
        let liveness = liveness.get_or_insert_with(|| Liveness::of(routine));
        let mut defined = liveness.at_targets(&routine.blocks[label]);
        let ops: Option<Vec<_>> = arms.map(|(cond, op)| conditional(cond, op, &mut defined, options.cpu)).collect();
        let Some(ops) = ops.filter(|ops| cycles(ops) <= MOST_CYCLES) else { continue };
        let block = &mut routine.blocks[label];
        block.ops.extend(compare.map(|compare| Op { action: compare.into(), origin: block.exit_origin }));
        block.ops.extend(ops);
        (block.exit, has_changed) = (Exit::Jump(end), true);
    }
    if has_changed {
        routine.drop_unreachable();
    }
}

/// The test as a condition, and the compare that this takes.
fn on_flags(test: Test) -> (Option<Inst>, Cond) {
    match test {
        Test::Flags(cond) => (None, cond),
        Test::Zero { zero, register } => {
            let compare = Inst::Compare { op: CompareOp::Cmp, rn: register, operand: Operand::Imm(0) };
            (Some(compare), if zero { Cond::Eq } else { Cond::Ne })
        }
    }
}

/// `defined` are the cells that are live before the arms, or that earlier instructions of theirs have written.
fn conditional(cond: Cond, op: &Op, defined: &mut Cells, cpu: Cpu) -> Option<Op> {
    let Action::Inst(inst) = op.action else { return None };
    let unflagged = inst.with_flags(Flags::Keep);
    let results = unflagged.effects().writes;
    let keeps_flags = inst.spoils_flags() || !inst.effects().writes.overlaps(Cells::FLAGS);
    // The unwind rules know of no frame that depends on a condition.
    if !keeps_flags || results.overlaps(FIXED) {
        return None;
    }
    let action = if (results - *defined).is_empty() {
        (!cpu.short_it_blocks || inst.size(true) < WORD as u32).then_some(Action::If(cond, inst))
    } else {
        let may_fault = inst.transfer().is_some() || matches!(inst, Inst::Div { .. });
        (!may_fault && !results.overlaps(*defined)).then_some(Action::Inst(unflagged))
    };
    *defined = *defined | results;
    Some(Op { action: action?, origin: op.origin })
}

/// Until the last result is there.
fn cycles(ops: &[Op]) -> u32 {
    let clock = Clock::after(ops);
    clock.ready(Cells::ALL).max(clock.now()) - Clock::START.now()
}
