//! Sends branches past the blocks that only jump on.
//!
//! Such a block changes nothing but the scratch register, which no block expects to hold anything.

use crate::machine::code::{Exit, Routine};
use crate::object::Label;
use crate::options::Options;
use cranelift_entity::PrimaryMap;

pub fn skip_empty_blocks(routine: &mut Routine, _: &Options) {
    // Going backwards resolves a chain of forward jumps in one round, and never follows an empty loop for ever.
    let mut onward: PrimaryMap<Label, Label> = routine.blocks.keys().collect();
    for (label, block) in routine.blocks.iter().rev() {
        if let ([], Exit::Jump(target)) = (&block.ops[..], &block.exit) {
            onward[label] = onward[*target];
        }
    }
    for label in routine.blocks.keys() {
        routine.blocks[label].exit.targets_mut().for_each(|target| *target = onward[*target]);
        if let Exit::Jump(target) = routine.blocks[label].exit
            && routine.blocks[target].bare_tail_call().is_some()
        {
            routine.blocks[label].exit = routine.blocks[target].exit.clone();
        }
    }
    routine.drop_unreachable();
}
