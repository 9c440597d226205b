//! Places heap checks. One check covers [`HEAP_SLACK_WORDS`] along every path from it, up to the next safepoint.
//!
//! A *stretch* is the part of a block between two safepoints. It gets one check at most, for all that it allocates, and
//! before anything that takes an address. So an address is good to the end of its stretch, which `code` blocks rely
//! on. A thunk is a black hole before the check where it can be, as the collector may replace a selector. No pass moves
//! the load of a field past that, since a black hole overwrites the whole node.

use crate::abi::registers::HEAP_SLACK_WORDS;
use crate::analysis::uses;
use crate::ir::*;

/// With `stress`, each allocation has a check of its own where that is safe, for testing.
pub fn check_heap(function: &mut Function, stress: bool) {
    // The words that are sure to be free at the start of each block. Going round a loop may use up any number.
    let mut free_at = function.block_map(HEAP_SLACK_WORDS);
    free_at[Block::ENTRY] = 0;
    for (block, data) in &function.blocks {
        data.exit.targets.iter().filter(|&&target| target <= block).for_each(|&target| free_at[target] = 0);
    }
    let overwritten = if stress { uses::overwritten(function) } else { ValueMap::new() };
    let needs_stretch =
        |inst: &Inst| handles_address(inst) || inst.op == Op::Allocate(Form::Selector) && overwritten[inst.result()];
    for block in function.blocks.keys() {
        let data = &function[block];
        let (checks, free) = match stress && !data.insts.iter().any(needs_stretch) {
            true => (at_each_allocation(function, data), 0),
            false => in_each_stretch(function, data, if stress { 0 } else { free_at[block] }),
        };
        data.exit.targets.iter().for_each(|&target| free_at[target] = free_at[target].min(free));
        insert(function, block, &checks);
    }
    function.stage = Stage::Checked;
}

/// So many words are made sure of, before the instruction at a position.
struct Check {
    position: usize,
    words: u32,
}

fn handles_address(inst: &Inst) -> bool {
    inst.op.exposes_address() || matches!(inst.op, Op::Forge | Op::Address(_))
}

fn at_each_allocation(function: &Function, block: &BlockData) -> Vec<Check> {
    let checks = block
        .insts
        .iter()
        .enumerate()
        .map(|(position, inst)| Check { position, words: inst.allocated_words(function) });
    checks.filter(|check| check.words > 0).collect()
}

/// Also returns the words that are free at the end.
fn in_each_stretch(function: &Function, block: &BlockData, mut free: u32) -> (Vec<Check>, u32) {
    let (mut checks, mut start) = (Vec::new(), 0);
    for stretch in block.insts.split(|inst| inst.op.is_safepoint()) {
        let words: u32 = stretch.iter().map(|inst| inst.allocated_words(function)).sum();
        free = if start == 0 { free } else { 0 };
        if words > free {
            checks.push(Check { position: start + place_in(stretch), words });
            free = words.max(HEAP_SLACK_WORDS);
        }
        free -= words;
        start += stretch.len() + 1;
    }
    (checks, free)
}

fn place_in(stretch: &[Inst]) -> usize {
    let first_allocation = stretch.iter().position(|inst| inst.op.effects().heap == Heap::Allocates);
    let last_black_hole = stretch[..first_allocation.unwrap_or(0)].iter().rposition(|inst| inst.op == Op::BlackHole);
    last_black_hole.filter(|_| !stretch.iter().any(handles_address)).map_or(0, |position| position + 1)
}

fn insert(function: &mut Function, block: Block, checks: &[Check]) {
    if checks.is_empty() {
        return;
    }
    let insts = std::mem::take(&mut function[block].insts);
    let (mut code, mut checks) = (Builder::new(function, block), checks.iter().peekable());
    for (position, inst) in insts.into_iter().enumerate() {
        match checks.next_if(|check| check.position == position) {
            Some(&Check { words: ..=HEAP_SLACK_WORDS, .. }) => code.effect(Op::CheckHeap, &[]),
            Some(&Check { words, .. }) => {
                let words = code.int(words as i32);
                code.effect(Op::Call(Callee::Routine(Routine::Reserve)), &[words]);
            }
            None => {}
        }
        code.push(inst);
    }
}
