//! Restores SSA form after a pass has given a value several definitions.

use crate::ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Gives each use of `value` the definition that reaches it, adding parameters where several do. Uses in the blocks
/// for which `is_settled` holds, stay as they are.
pub fn repair(
    function: &mut Function,
    predecessors: &BlockMap<SmallVec<[Block; 2]>>,
    value: Value,
    definitions: &[(Block, Value)],
    is_settled: impl Fn(Block) -> bool,
) {
    let uses_it = |(block, data): &(Block, &BlockData)| !is_settled(*block) && data.uses().any(|used| used == value);
    let users: Vec<_> = function.blocks.iter().filter(uses_it).map(|entry| entry.0).collect();
    let mut reaching: FxHashMap<Block, Value> = definitions.iter().copied().collect();
    let mut joins = Vec::new();
    let mut at = |function: &mut Function, joins: &mut Vec<Block>, mut block: Block| {
        let mut passed = Vec::new();
        let definition = loop {
            match (reaching.get(&block), &predecessors[block][..]) {
                (Some(&known), _) => break known,
                (None, &[only]) => passed.push(std::mem::replace(&mut block, only)),
                (None, _) => {
                    let param = function.new_value(function.ty(value));
                    function[block].params.push(param);
                    joins.push(block);
                    passed.push(block);
                    break param;
                }
            }
        };
        reaching.extend(passed.into_iter().map(|block| (block, definition)));
        definition
    };
    for user in users {
        let new = at(function, &mut joins, user);
        function[user].uses_mut().filter(|used| **used == value).for_each(|used| *used = new);
    }
    while let Some(join) = joins.pop() {
        for &from in &predecessors[join] {
            let arg = at(function, &mut joins, from);
            function[from].exit.args.push(arg);
        }
    }
}

/// Puts an empty block on an edge, so that the edge's target may get further predecessors. Returns that block.
pub fn split_edge(function: &mut Function, target: Block) -> Block {
    let edge = function.new_block([]);
    function[edge].exit = Exit::jump(target, &[]);
    edge
}
