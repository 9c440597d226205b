//! Lets the instruction before a branch set the flags, where the branch only asks for the sign of its result, or
//! whether that is zero.
//!
//! Those two flags are as a compare with 0 would set them. The others differ, but nothing reads them: until
//! `reuse-flags`, which comes later, no flags are live at the start of a block.

use crate::isa::{AluOp, CompareOp, Cond, Flags, Inst, Operand, Reg};
use crate::machine::code::{Action, Block, Exit, Op, Routine, Test};
use crate::options::Options;
use cranelift_entity::EntitySet;

pub fn test_results_directly(routine: &mut Routine, _: &Options) {
    let mut passed = EntitySet::with_capacity(routine.blocks.len());
    for &label in &routine.order {
        passed.insert(label);
        let Block { ops, exit: Exit::Branch { test, taken, .. }, .. } = &mut routine.blocks[label] else { continue };
        let (register, cond, compares) = match (*test, ops.last().and_then(compared_with_zero)) {
            // Going forward from a low register, `cbz` is as good.
            (Test::Zero { register, .. }, _) if register.is_low() && !passed.contains(*taken) => continue,
            (Test::Zero { zero, register }, _) => (register, if zero { Cond::Eq } else { Cond::Ne }, 0),
            (Test::Flags(Cond::Lt), Some(register)) => (register, Cond::Mi, 1),
            (Test::Flags(Cond::Ge), Some(register)) => (register, Cond::Pl, 1),
            _ => continue,
        };
        let kept = ops.len() - compares;
        if ops[..kept].last_mut().is_some_and(|source| set_flags_from(source, register)) {
            *test = Test::Flags(cond);
            ops.truncate(kept);
        }
    }
}

fn compared_with_zero(op: &Op) -> Option<Reg> {
    match op.action {
        Action::Inst(Inst::Compare { op: CompareOp::Cmp, rn, operand: Operand::Imm(0) }) => Some(rn),
        _ => None,
    }
}

/// Makes an instruction set the flags by its result, if that is `register` and it can.
fn set_flags_from(op: &mut Op, register: Reg) -> bool {
    let Action::Inst(inst @ Inst::Alu { op: AluOp::Add | AluOp::Sub | AluOp::And | AluOp::Eor, rd, .. }) = op.action
    else {
        return false;
    };
    let setting = inst.with_flags(Flags::Set);
    let can = rd == register && setting.is_encodable();
    if can {
        op.action = setting.into();
    }
    can
}
