//! Takes index checks out of loops, keeping the point of failure.
//!
//! Tests before the loop see whether every index that it can come to is in range. If so, a copy without the checks
//! runs, and otherwise the loop as it was. Where the tests are sure to pass, simplification removes the original.
//!
//! The tests have no effect, so which loop runs cannot be told. [`plan`] says why the copy needs no checks.

mod plan;
mod preamble;
mod progression;

use super::repair::{repair, split_edge};
use crate::analysis::inner_loop::{InnerLoop, inner_loops};
use crate::ir::*;
use plan::Plan;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most instructions in a loop that is copied, and the most loops in one function.
const LONGEST: usize = 120;
const MOST_LOOPS: usize = 16;

/// Returns whether it changed anything.
pub fn hoist_index_checks(function: &mut Function) -> bool {
    // Blocks are numbered anew after each copy, so a loop is known by its parameters.
    let mut tried: FxHashSet<Values> = FxHashSet::default();
    for copied in 0..MOST_LOOPS {
        let loops = inner_loops(function);
        let is_worth_trying = |the_loop: &&InnerLoop| {
            the_loop.checks_indices(function)
                && the_loop.insts(function).count() <= LONGEST
                && tried.insert(function[the_loop.body.header].params.clone())
        };
        let candidates: Vec<_> = loops.iter().filter(is_worth_trying).collect();
        if candidates.is_empty() {
            return copied > 0;
        }
        let (flow, aliases) = (Flow::new(function), Aliases::new(function));
        let mut candidates = candidates.into_iter();
        let planned = candidates.find_map(|it| Some((it, Plan::find(function, &flow, &aliases, it)?)));
        let Some((the_loop, plan)) = planned else { return copied > 0 };
        candidates.for_each(|untried| _ = tried.remove(&function[untried.body.header].params));

        let unchecked = copy_loop(function, the_loop, &plan);
        tried.insert(function[unchecked].params.clone());
        choose_loop(&mut Builder::new(function, the_loop.before), plan.tests, unchecked);
        function.sort_blocks();
    }
    true
}

/// Copies the loop without what the plan makes needless, and returns the copy's header.
fn copy_loop(function: &mut Function, the_loop: &InnerLoop, plan: &Plan) -> Block {
    let originals = &the_loop.body.blocks;
    let blocks: FxHashMap<_, _> = originals.iter().map(|&block| (block, function.new_block([]))).collect();
    let defined: Vec<_> =
        originals.iter().flat_map(|&block| function[block].definitions().map(move |value| (block, value))).collect();
    let mut name_in_copy =
        |value| plan.loaded_before.get(&value).copied().unwrap_or_else(|| function.new_value(function.ty(value)));
    let values: FxHashMap<_, _> = defined.iter().map(|&(_, value)| (value, name_in_copy(value))).collect();
    for &block in originals {
        let mut copy = function[block].clone();
        let mut positions = 0..;
        copy.insts.retain(|_| positions.next().is_some_and(|position| !plan.needless.contains(&(block, position))));
        copy.rename(|value| values.get(&value).copied().unwrap_or(value));
        for (index, target) in copy.exit.targets.iter_mut().enumerate() {
            *target = blocks.get(target).copied().unwrap_or_else(|| {
                function[block].exit.targets[index] = split_edge(function, *target);
                split_edge(function, *target)
            });
        }
        function[blocks[&block]] = copy;
    }
    let predecessors = function.predecessors();
    for (home, value) in defined {
        let definitions = [(home, value), (blocks[&home], values[&value])];
        repair(function, &predecessors, value, &definitions, |block| the_loop.body.contains(block));
    }
    blocks[&the_loop.body.header]
}

/// Ends the block before the loop with the tests. Each guard among them becomes a branch to the original.
fn choose_loop(code: &mut Builder, tests: Vec<Inst>, unchecked: Block) {
    let entry = code.function[code.block].exit.clone();
    let checked = code.function.new_block([]);
    for inst in tests {
        let View::Guard { test, left, right, .. } = inst.view() else {
            code.push(inst);
            continue;
        };
        let [passed, failed] = code.branch(test, left, right);
        code.function[failed].exit = Exit::jump(checked, &[]);
        code.block = passed;
    }
    code.finish(Exit::jump(unchecked, &entry.args));
    code.function[checked].exit = entry;
}
