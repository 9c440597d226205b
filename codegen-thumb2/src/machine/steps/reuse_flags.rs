//! Drops the compare of a block that only branches, where every way in has just made the same one.
//!
//! Only a branch on the flags lies between the two, and that changes neither them nor the operands.

use crate::isa::Inst;
use crate::machine::code::{Action, Block, Exit, Op, Routine, Test};
use crate::object::Label;
use crate::options::Options;
use cranelift_entity::SecondaryMap;

/// What the flags say at the start of a block.
#[derive(Clone, Copy, Default, PartialEq)]
enum Known {
    #[default]
    NotReached,
    Compared(Inst),
    Nothing,
}

pub fn drop_repeated_compares(routine: &mut Routine, _: &Options) {
    let mut known = SecondaryMap::<Label, Known>::with_capacity(routine.blocks.len());
    known[routine.entry()] = Known::Nothing;
    for &label in &routine.order {
        let block = &routine.blocks[label];
        let leaves = last_compare(block).map_or(Known::Nothing, Known::Compared);
        for target in block.exit.targets() {
            let agrees = label < target && [Known::NotReached, leaves].contains(&known[target]);
            known[target] = if agrees { leaves } else { Known::Nothing };
        }
    }
    for &label in &routine.order {
        let block = &mut routine.blocks[label];
        if block.ops.len() == 1 && last_compare(block).map(Known::Compared) == Some(known[label]) {
            block.ops.clear();
        }
    }
}

fn last_compare(block: &Block) -> Option<Inst> {
    let Exit::Branch { test: Test::Flags(_), .. } = block.exit else { return None };
    as_compare(block.ops.last()?)
}

fn as_compare(op: &Op) -> Option<Inst> {
    if let Action::Inst(compare @ Inst::Compare { .. }) = op.action { Some(compare) } else { None }
}
