//! Merges the last change of `sp` into a return that pops `pc`.
//!
//! `pc` is the highest register, so one `pop` takes it from the word after the others, as the second `pop` did. Slots
//! that were only skipped are popped into registers that the return does not read, and which are thus dead.

use crate::abi::WORD;
use crate::isa::{AluOp, Cells, Inst, Operand, Reg, RegSet};
use crate::machine::code::{Action, Exit, FIXED, Routine, Way};
use crate::options::{Level, Options};

const POP_PC: Inst = Inst::Pop(RegSet::of(&[Reg::PC]));
/// Each skipped slot costs a load. With more than these, moving `sp` is quicker.
const MOST_SKIPPED_FOR_SPEED: usize = 2;

pub fn merge_pops(routine: &mut Routine, options: &Options) {
    for block in routine.blocks.values_mut() {
        let Exit::Leave { way: Way::Inst(ref mut leave @ POP_PC), reads } = block.exit else { continue };
        let popped = match block.ops.last().map(|op| &op.action) {
            // No instruction pops both `lr` and `pc`.
            Some(&Action::Inst(Inst::Pop(registers))) if !registers.contains(Reg::LR) => Some(registers),
            Some(&Action::Inst(Inst::Alu {
                op: AluOp::Add,
                rd: Reg::SP,
                rn: Reg::SP,
                operand: Operand::Imm(bytes),
                ..
            })) => spare_registers(bytes as usize / WORD as usize, reads, options),
            _ => None,
        };
        if let Some(popped) = popped {
            block.ops.pop();
            *leave = Inst::Pop(popped.with(Reg::PC));
        }
    }
}

/// So many low registers that are dead, if there are as many and that is worth it.
fn spare_registers(count: usize, live: Cells, options: &Options) -> Option<RegSet> {
    let spare = Cells::from(RegSet::LOW) - live - FIXED;
    let most = if options.level == Level::Os { spare.len() } else { spare.len().min(MOST_SKIPPED_FOR_SPEED) };
    (count <= most).then(|| spare.iter().take(count).collect::<Cells>().core())
}
