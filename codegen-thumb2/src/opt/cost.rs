//! About how many instructions code takes.

use crate::ir::*;

/// A load, a test, a branch, and a call between a push and a pop.
const EVALUATION: u32 = 5;
/// What takes one instruction to get ready and one to do: a guard, a branch, an indexed access, a call.
const TWO_STEPS: u32 = 2;
/// Some operations and exits are free, but code that is full of them is not. Else inlining could double it for ever.
const MOST_PARTS_PER_INSTRUCTION: u32 = 4;

pub fn size(function: &Function) -> u32 {
    let of_block = |block: &BlockData| block.insts.iter().map(inst_size).sum::<u32>() + exit_size(&block.exit);
    let parts = function.blocks.values().map(|block| block.insts.len() as u32 + 1).sum::<u32>();
    function.blocks.values().map(of_block).sum::<u32>().max(parts / MOST_PARTS_PER_INSTRUCTION)
}

/// About two operands in three need a move, or a store.
pub fn call_size(operands: &[Value]) -> u32 {
    TWO_STEPS + operands.len() as u32 * 2 / 3
}

fn inst_size(inst: &Inst) -> u32 {
    match inst.view() {
        // A comparison becomes part of its branch.
        View::Keep { .. } | View::Compare { .. } => 0,
        View::Evaluate { .. } => EVALUATION,
        View::Allocate { .. } | View::Fill { .. } | View::Call { .. } | View::NewArray { .. } => call_size(&inst.args),
        View::FillCaf { .. } => EVALUATION + inst.args.len() as u32,
        View::Patch { patches, .. } => patches.pairs.len() as u32,
        View::Guard { .. } | View::Select { .. } | View::Update { .. } | View::Copy { .. } => TWO_STEPS,
        _ => 1,
    }
}

fn exit_size(exit: &Exit) -> u32 {
    match exit.kind {
        ExitKind::Jump | ExitKind::Return | ExitKind::Unreachable => 0,
        ExitKind::Branch(_) | ExitKind::Stop(_) => TWO_STEPS,
        _ => call_size(&exit.args),
    }
}
