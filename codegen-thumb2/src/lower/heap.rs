//! Places heap checks. One check covers [`HEAP_SLACK_WORDS`] along every path from it, up to the next safepoint.
//!
//! A *stretch* is the part of a block between two safepoints. It gets one check at most, for all that it allocates, and
//! before anything that takes an address. So an address is good to the end of its stretch, which `code` blocks rely
//! on. A thunk is a black hole before the check where it can be, as the collector may replace a selector. No pass moves
//! the load of a field past that, since a black hole overwrites the whole node.
//!
//! Where every way on from a branch starts with a check, one before the branch takes their place.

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
    let needs_stretch = |inst: &Inst| uses::needs_whole_stretch(inst, &overwritten);
    let cold = function.cold_blocks();
    let needed_at = if stress { BlockMap::new() } else { needed_at_start(function, &cold) };
    for block in function.blocks.keys() {
        let data = &function[block];
        let (mut checks, mut free) = match stress && !data.insts.iter().any(needs_stretch) {
            true => (at_each_allocation(function, data), 0),
            false => in_each_stretch(function, data, if stress { 0 } else { free_at[block] }),
        };
        let words = needed_by_all(block, &data.exit, &needed_at, &cold);
        if words > free && !data.insts.iter().any(|inst| inst.op.handles_address()) {
            checks.push(Check { position: data.insts.len(), words });
            free = HEAP_SLACK_WORDS;
        }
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

/// For each block, the most words that it or those after it allocate before any safepoint, if it is sure to allocate
/// some, or else 0. Those that stop the program do not count.
fn needed_at_start(function: &Function, cold: &BlockMap<bool>) -> BlockMap<u32> {
    let mut needed = function.block_map(0);
    for (block, data) in function.blocks.iter().rev() {
        let first_stretch = data.insts.iter().take_while(|inst| !inst.op.is_safepoint());
        // A check before a black hole would keep the thunk's fields, or replace it if it is a selector.
        if first_stretch.clone().any(|inst| inst.op == Op::BlackHole) {
            continue;
        }
        let own: u32 = first_stretch.clone().map(|inst| inst.allocated_words(function)).sum();
        let runs_on = own == 0 && first_stretch.count() == data.insts.len();
        needed[block] = if runs_on { needed_by_all(block, &data.exit, &needed, cold) } else { own };
    }
    needed
}

/// What the targets of a branch need, if one check before it can take the place of one in each.
fn needed_by_all(block: Block, exit: &Exit, needed_at: &BlockMap<u32>, cold: &BlockMap<bool>) -> u32 {
    let warm = exit.targets.iter().filter(|&&target| !cold[target]);
    let needs = warm.map(|&target| if target > block { needed_at[target] } else { 0 });
    let is_shared = exit.targets.len() > 1 && needs.clone().all(|words| (1..=HEAP_SLACK_WORDS).contains(&words));
    needs.max().filter(|_| is_shared).unwrap_or(0)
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
    last_black_hole.filter(|_| !stretch.iter().any(|inst| inst.op.handles_address())).map_or(0, |position| position + 1)
}

fn insert(function: &mut Function, block: Block, checks: &[Check]) {
    if checks.is_empty() {
        return;
    }
    let mut insts = std::mem::take(&mut function[block].insts).into_iter().enumerate().peekable();
    let mut code = Builder::new(function, block);
    for &Check { position, words } in checks {
        while let Some((_, inst)) = insts.next_if(|&(at, _)| at < position) {
            code.push(inst);
        }
        code.origin = insts.peek().map(|(_, next)| next.origin).unwrap_or_default();
        if words <= HEAP_SLACK_WORDS {
            code.effect(Op::CheckHeap, &[]);
        } else {
            let words = code.int(words as i32);
            code.effect(Op::Call(Callee::Routine(Routine::Reserve)), &[words]);
        }
    }
    insts.for_each(|(_, inst)| code.push(inst));
}
