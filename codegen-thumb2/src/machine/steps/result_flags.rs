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
        match (*test, &mut ops[..]) {
            // Going forward from a low register, `cbz` is as good.
            (Test::Zero { register, .. }, _) if register.is_low() && !passed.contains(*taken) => {}
            (Test::Zero { zero, register }, [.., source]) => {
                if set_flags_from(source, register) {
                    *test = Test::Flags(if zero { Cond::Eq } else { Cond::Ne });
                }
            }
            (Test::Flags(cond @ (Cond::Lt | Cond::Ge)), [.., source, compare]) => {
                if compared_with_zero(compare).is_some_and(|register| set_flags_from(source, register)) {
                    *test = Test::Flags(if cond == Cond::Lt { Cond::Mi } else { Cond::Pl });
                    ops.pop();
                }
            }
            _ => {}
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
