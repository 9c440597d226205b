//! On a Cortex-M3, splits an `ldrd` whose first register is its base (ARM's erratum 602117: if it is interrupted,
//! it may start again with the base overwritten).
//!
//! The second word is loaded first, so the base is intact for both loads.

use crate::abi::WORD;
use crate::isa::{Address, Direction, Inst};
use crate::machine::code::{Action, Op, Routine};
use crate::options::Options;

pub fn avoid_pair_over_base(routine: &mut Routine, options: &Options) {
    if options.cpu.name != "cortex-m3" {
        return;
    }
    for block in routine.blocks.values_mut() {
        for op in std::mem::take(&mut block.ops) {
            let (cond, loads) = match op.action {
                Action::Inst(inst) => (None, split(inst)),
                Action::If(cond, inst) => (Some(cond), split(inst)),
                _ => (None, None),
            };
            let action = |inst| cond.map_or(Action::Inst(inst), |cond| Action::If(cond, inst));
            match loads {
                Some(insts) => block.ops.extend(insts.map(|inst| Op { action: action(inst), origin: op.origin })),
                None => block.ops.push(op),
            }
        }
    }
}

fn split(pair: Inst) -> Option<[Inst; 2]> {
    let Inst::TransferPair { direction: Direction::Load, first, address, .. } = pair else { return None };
    let Address::Offset(base, _) = address else { return None };
    // The 16-bit form is an `ldm`.
    if first != base || pair.size(false) < WORD as u32 {
        return None;
    }
    Some(pair.as_two_loads().expect("a pair is made only where single loads reach too"))
}
