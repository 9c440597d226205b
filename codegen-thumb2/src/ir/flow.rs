//! The shape of a function's control flow: predecessors, dominators and loops.

use super::block::{Block, BlockMap};
use super::function::Function;
use super::op::ExitKind;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Predecessors and dominators of a function whose blocks are sorted.
pub struct Flow {
    /// Ascending.
    pub predecessors: BlockMap<SmallVec<[Block; 2]>>,
    /// The entry's is itself.
    pub dominator: BlockMap<Block>,
    /// The range that a block and those it dominates take in a preorder of the dominator tree.
    subtree: BlockMap<(u32, u32)>,
}

/// The blocks from which a header, which dominates them, can be reached again.
pub struct Loop {
    pub header: Block,
    /// Ascending, the header first.
    pub blocks: Vec<Block>,
}

impl Loop {
    pub fn contains(&self, block: Block) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }
}

impl Flow {
    pub fn new(function: &Function) -> Flow {
        let predecessors = function.predecessors();
        let dominator = dominators(function, &predecessors);
        let mut sizes = function.block_map(1);
        for block in function.blocks.keys().skip(1).rev() {
            sizes[dominator[block]] += sizes[block];
        }
        let mut subtree = function.block_map((0, sizes[Block::ENTRY]));
        let mut next_child = function.block_map(1);
        for block in function.blocks.keys().skip(1) {
            let start = next_child[dominator[block]];
            next_child[dominator[block]] += sizes[block];
            next_child[block] = start + 1;
            subtree[block] = (start, start + sizes[block]);
        }
        Flow { predecessors, dominator, subtree }
    }

    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (start, end) = self.subtree[above];
        (start..end).contains(&self.subtree[below].0)
    }

    /// Whether a later block, or the block itself, jumps to it.
    pub fn is_loop_header(&self, block: Block) -> bool {
        self.predecessors[block].last().is_some_and(|&last| last >= block)
    }

    /// Whether the block dominates all that jump back to it.
    pub fn is_only_way_in(&self, block: Block) -> bool {
        self.predecessors[block].iter().all(|&from| from < block || self.dominates(block, from))
    }

    /// The loops, outer ones before those inside them.
    pub fn loops(&self, function: &Function) -> Vec<Loop> {
        function.blocks.keys().filter(|&block| self.is_loop_header(block)).map(|header| self.loop_at(header)).collect()
    }

    pub fn loop_at(&self, header: Block) -> Loop {
        let (mut members, mut pending) = (FxHashSet::from_iter([header]), self.predecessors[header].to_vec());
        while let Some(block) = pending.pop() {
            if self.dominates(header, block) && members.insert(block) {
                pending.extend(&self.predecessors[block]);
            }
        }
        let mut blocks = Vec::from_iter(members);
        blocks.sort_unstable();
        Loop { header, blocks }
    }
}

impl Function {
    pub fn predecessors(&self) -> BlockMap<SmallVec<[Block; 2]>> {
        let mut predecessors = self.block_map(SmallVec::new());
        for (block, data) in &self.blocks {
            data.exit.targets.iter().for_each(|&target| predecessors[target].push(block));
        }
        predecessors
    }

    pub fn has_loops(&self) -> bool {
        self.blocks.iter().any(|(block, data)| data.exit.targets.iter().any(|&target| target <= block))
    }

    pub fn blocks_in_loops(&self) -> BlockMap<bool> {
        let mut in_loop = BlockMap::new();
        let loops = if self.has_loops() { Flow::new(self).loops(self) } else { Vec::new() };
        loops.into_iter().flat_map(|the_loop| the_loop.blocks).for_each(|block| in_loop[block] = true);
        in_loop
    }

    /// The blocks after which the program is sure to stop.
    pub fn cold_blocks(&self) -> BlockMap<bool> {
        let mut cold = self.block_map(false);
        for (block, data) in self.blocks.iter().rev() {
            let targets = &data.exit.targets;
            cold[block] = matches!(data.exit.kind, ExitKind::Stop(_) | ExitKind::Unreachable)
                || !targets.is_empty() && targets.iter().all(|&target| cold[target]);
        }
        cold
    }
}

/// Cooper, Harvey and Kennedy's iteration over the reverse postorder.
fn dominators(function: &Function, predecessors: &BlockMap<SmallVec<[Block; 2]>>) -> BlockMap<Block> {
    let mut dominator = function.block_map(Block::ENTRY);
    let repeats = function.has_loops();
    for round in 0.. {
        let mut changed = false;
        for block in (1..function.blocks.len()).map(Block::new) {
            let known = predecessors[block].iter().rev().copied().filter(|&from| round > 0 || from < block);
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = dominator[a] } else { b = dominator[b] }
                }
                a
            });
            let common = common.expect("a reachable block has an earlier predecessor");
            changed |= std::mem::replace(&mut dominator[block], common) != common;
        }
        if !repeats || round > 0 && !changed {
            break;
        }
    }
    dominator
}
