//! Holds each frame map to the stack: it names every node that is read afterwards, and nothing else.
//!
//! So a map neither loses a node, nor keeps one alive for longer than the IR does. Only the slots that may have
//! changed since the last map are looked at, in the stack, in the map or in being live.

use super::term::{Root, Term};
use super::verdict::{Verdict, require};
use crate::abi::frame::FrameLayout;
use crate::ir::{Block, BlockMap, Function, Inst, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

type Nodes = FxHashSet<Value>;

fn nodes<'a>(function: &'a Function, values: &'a [Value]) -> impl Iterator<Item = Value> + 'a {
    values.iter().copied().filter(|&value| function.ty(value) == Type::Node && function.constant(value).is_none())
}

/// The nodes that are live at the start of each block, without its parameters. The allocator has no part in this.
pub struct LiveNodes(BlockMap<Nodes>);

/// When the nodes of one block die.
pub struct Lifetimes {
    pub at_start: Nodes,
    /// For each instruction, the arguments and results that are dead after it.
    pub deaths: Vec<SmallVec<[Value; 2]>>,
}

impl LiveNodes {
    pub fn of(function: &Function) -> LiveNodes {
        let mut live = LiveNodes(function.block_map(Nodes::default()));
        loop {
            let mut has_grown = false;
            for block in function.blocks.keys().rev() {
                let mut at_start = live.lifetimes(function, block).at_start;
                function[block].params.iter().for_each(|param| _ = at_start.remove(param));
                has_grown |= at_start.len() > live.0[block].len();
                live.0[block] = at_start;
            }
            if !has_grown {
                return live;
            }
        }
    }

    pub fn lifetimes(&self, function: &Function, block: Block) -> Lifetimes {
        let data = &function[block];
        let onward = data.exit.targets.iter().flat_map(|&target| self.0[target].iter().copied());
        let mut live: Nodes = onward.chain(nodes(function, &data.exit.args)).collect();
        let deaths_at = |inst: &Inst| {
            let mut dead: SmallVec<[Value; 2]> =
                nodes(function, &inst.results).filter(|node| !live.remove(node)).collect();
            dead.extend(nodes(function, &inst.args).filter(|&node| live.insert(node)));
            dead
        };
        let mut deaths: Vec<_> = data.insts.iter().rev().map(deaths_at).collect();
        deaths.reverse();
        Lifetimes { at_start: live, deaths }
    }
}

/// What the last map said, and what has happened since.
#[derive(Clone, Default)]
pub struct Roots {
    live: Nodes,
    last_map: FrameLayout,
    /// The slots in which maps have found each node.
    homes: FxHashMap<Value, SmallVec<[usize; 2]>>,
    /// The slots to look at again, counted from the high end.
    doubtful: Vec<usize>,
}

impl Roots {
    /// At the start of a block, whose frame is so deep.
    pub fn new(live: Nodes, depth: usize) -> Roots {
        Roots { live, doubtful: (0..depth).collect(), ..Roots::default() }
    }

    pub fn note_changed(&mut self, slots: impl IntoIterator<Item = usize>) {
        self.doubtful.extend(slots);
    }

    /// Notes what is live once an instruction has read its arguments. An evaluation may hold its node to the end, as
    /// the thunk's own code does.
    pub fn start(&mut self, function: &Function, inst: &Inst, deaths: &[Value]) {
        self.live.extend(nodes(function, &inst.results));
        if inst.op != Op::Evaluate {
            self.bury(deaths);
        }
    }

    pub fn bury(&mut self, deaths: &[Value]) {
        for node in deaths {
            self.live.remove(node);
            self.doubtful.extend(self.homes.remove(node).into_iter().flatten());
        }
    }

    /// A collection, which moves every node, and updates only the words that the map names.
    pub fn collect(&mut self, function: &Function, map: &FrameLayout, stack: &mut [Term]) -> Verdict {
        let newest = |map: &FrameLayout| -> SmallVec<[u32; 8]> {
            map.pointers.iter().map(|word| map.words.wrapping_sub(word + 1)).collect()
        };
        let (named, older) = (newest(map), &map.older_pointers);
        let is_inside = older.end() <= map.words && named.iter().all(|slot| (older.end()..map.words).contains(slot));
        require(is_inside, || "the map names a word twice, or one outside the frame".into())?;
        self.doubtful.extend(named.iter().chain(&newest(&self.last_map)).map(|&slot| slot as usize));
        older.differences(&self.last_map.older_pointers, |slot| self.doubtful.push(slot as usize));
        self.last_map = map.clone();

        for slot in std::mem::take(&mut self.doubtful) {
            let Some(term) = stack.get_mut(slot) else { continue };
            let is_mapped = named.contains(&(slot as u32)) || older.contains(slot as u32);
            match term.root {
                Root::Value(node) if function.ty(node) == Type::Node && !is_mapped => term.root = Root::Stale(node),
                Root::Value(node) if function.ty(node) == Type::Node && term.offset == 0 => {
                    require(self.live.contains(&node), || format!("the map keeps {node}, which is dead"))?;
                    let homes = self.homes.entry(node).or_default();
                    homes.extend((!homes.contains(&slot)).then_some(slot));
                }
                _ => require(!is_mapped, || format!("the map takes word {slot} for a node, and it holds {term}"))?,
            }
        }
        Ok(())
    }
}
