//! On a Cortex-M3, splits an `ldrd` whose first register is its base (ARM's erratum 602117: if it is interrupted,
//! it may start again with the base overwritten).
//!
//! The second word is loaded first, so the base is intact for both loads.

use crate::abi::WORD;
use crate::isa::{Address, AluOp, Direction, Flags, Inst, Operand, WRITEBACK_REACH};
use crate::machine::code::{Action, Op, Routine};
use crate::options::Options;

pub fn avoid_pair_over_base(routine: &mut Routine, options: &Options) {
    if options.cpu.name != "cortex-m3" {
        return;
    }
    for block in routine.blocks.values_mut() {
        for op in std::mem::take(&mut block.ops) {
            match split(&op.action) {
                Some(insts) => block.ops.extend(insts.map(|inst| Op { action: inst.into(), origin: op.origin })),
                None => block.ops.push(op),
            }
        }
    }
}

fn split(action: &Action) -> Option<impl Iterator<Item = Inst> + use<>> {
    let &Action::Inst(pair @ Inst::TransferPair { direction: Direction::Load, first, second, address }) = action else {
        return None;
    };
    let Address::Offset(base, offset) = address else { return None };
    // The 16-bit form is an `ldm`.
    if first != base || pair.size(false) < WORD as u32 {
        return None;
    }
    let is_far = offset < -WRITEBACK_REACH;
    let operand = Operand::Imm(offset.unsigned_abs());
    let approach = is_far.then_some(Inst::Alu { op: AluOp::Sub, flags: Flags::Keep, rd: base, rn: base, operand });
    let offset = if is_far { 0 } else { offset };
    let loads = [(second, offset + WORD), (first, offset)];
    Some(
        approach.into_iter().chain(loads.map(|(register, offset)| Inst::load(register, Address::Offset(base, offset)))),
    )
}
