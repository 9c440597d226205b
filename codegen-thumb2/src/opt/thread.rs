//! Copies a short block into the blocks that jump to it, where what they pass decides its branch.
//!
//! So a function that returned a Bool or a constructor, once inlined, goes straight to the case that it picked. Each
//! path runs the same instructions as before, in the same order.

use super::repair::{repair, split_edge};
use crate::ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The most instructions in a block that is copied.
const LONGEST: usize = 5;
/// The most blocks that are copied in one run, each of which costs a walk of the function.
const MOST_COPIED: usize = 40;

/// With `exits`, short blocks that leave the function are copied too. Returns whether it changed anything.
pub fn thread_jumps(function: &mut Function, exits: bool) -> bool {
    for copied in 0..MOST_COPIED {
        let Some(block) = find_block(function, exits) else { return copied > 0 };
        copy_into_predecessors(function, block);
        function.sort_blocks();
    }
    true
}

fn find_block(function: &Function, exits: bool) -> Option<Block> {
    let is_short = |block: &BlockData| {
        !block.params.is_empty() && block.insts.len() <= LONGEST && !block.insts.iter().any(|inst| inst.op.is_call())
    };
    if !function.blocks.values().skip(1).any(is_short) {
        return None;
    }
    let predecessors = function.predecessors();
    function.blocks.keys().skip(1).find(|&block| {
        let (data, ways_in) = (&function[block], &predecessors[block]);
        let is_join = ways_in.len() > 1 && ways_in.iter().all(|&from| from < block);
        is_join
            && is_short(data)
            && match data.exit.kind {
                ExitKind::Branch(_) => ways_in.iter().any(|&from| decides(function, from, block)),
                ExitKind::Return => {
                    let is_quiet = || !data.insts.iter().any(|inst| inst.op.runs_code());
                    data.insts.is_empty() || exits && is_quiet() && !ends_choice(function, &predecessors, block)
                }
                _ => false,
            }
    })
}

/// Whether the block joins the two ways of one branch that only choose a word, which can then do without the branch.
fn ends_choice(function: &Function, predecessors: &BlockMap<SmallVec<[Block; 2]>>, block: Block) -> bool {
    let is_slight =
        |way: Block| function[way].insts.len() <= 1 && function[way].insts.iter().all(|inst| inst.op.is_pure());
    let takes_words = function.types(&function[block].params).all(|ty| ty == Type::Word);
    matches!(predecessors[block][..], [one, other] if predecessors[one] == predecessors[other] && is_slight(one) && is_slight(other) && takes_words)
}

/// Whether the branch of `block` is likely to follow from constants and new nodes when it is reached from `from`.
fn decides(function: &Function, from: Block, block: Block) -> bool {
    let is_telling = |arg: Value| {
        let definition = function[from].insts.iter().rev().find(|inst| inst.results.contains(&arg));
        function.constant(arg).is_some()
            || matches!(definition.map(|inst| inst.op), Some(Op::Allocate(Form::Inline | Form::Split) | Op::Compare(_)))
    };
    let passed = function[block].params.iter().zip(&function[from].exit.args);
    let mut known: Values = passed.filter(|&(_, &arg)| is_telling(arg)).map(|(&param, _)| param).collect();
    let are_known = |known: &Values, args: &[Value]| {
        args.iter().all(|arg| known.contains(arg) || function.constant(*arg).is_some())
    };
    for inst in &function[block].insts {
        let would_fold = inst.op.is_pure() || matches!(inst.op, Op::Evaluate | Op::Load(Field::HEADER) | Op::Unbox);
        if would_fold && are_known(&known, &inst.args) {
            known.extend_from_slice(&inst.results);
        }
    }
    are_known(&known, &function[block].exit.args)
}

fn copy_into_predecessors(function: &mut Function, block: Block) {
    let ways_in = function.predecessors()[block].clone();
    let original = std::mem::take(&mut function[block]);
    let mut copies: Vec<(Block, FxHashMap<Value, Value>)> = Vec::new();
    for from in ways_in {
        let mut renamed: FxHashMap<_, _> =
            original.params.iter().copied().zip(function[from].exit.args.iter().copied()).collect();
        let mut copy = original.clone();
        let results = original.insts.iter().flat_map(|inst| &inst.results);
        renamed.extend(results.map(|&result| (result, function.new_value(function.ty(result)))));
        copy.rename(|value| renamed.get(&value).copied().unwrap_or(value));
        copy.exit.targets.iter_mut().for_each(|target| *target = split_edge(function, *target));
        let home = function.blocks.push(BlockData { params: Values::new(), ..copy });
        function[from].exit = Exit::jump(home, &[]);
        copies.push((home, renamed));
    }
    let predecessors = function.predecessors();
    for value in original.definitions() {
        let definitions: Vec<_> = copies.iter().map(|(home, renamed)| (*home, renamed[&value])).collect();
        repair(function, &predecessors, value, &definitions, |_| false);
    }
}
