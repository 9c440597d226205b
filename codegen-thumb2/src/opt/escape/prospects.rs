//! What is yet to be done with each node. Positions count instructions and exits through the whole function.
//!
//! No loop mentions a virtual node that enters it, so all that can still happen to one has a later position.

use super::tracked::Virtual;
use crate::analysis::uses;
use crate::ir::*;

pub type Position = u32;

/// A bit for each word of a node. The last stands for all from there on.
type WordSet = u32;

fn word_set(first: u32, count: u32) -> WordSet {
    (first..first + count).fold(0, |set, word| set | 1 << word.min(WordSet::BITS - 1))
}

#[derive(Clone, Copy, Default)]
struct Prospect {
    /// Whether anything looks into the node, overwrites it, or holds it in a node that is looked into.
    inspected: bool,
    /// See [`uses::needs_room`].
    needs_room: bool,
    last_use: Position,
    /// The last use that may need all of its contents.
    last_whole_use: Position,
    /// The last use of it, or of a new node that holds it.
    last_reach: Position,
    loaded: WordSet,
}

pub struct Prospects {
    of: ValueMap<Prospect>,
    starts: BlockMap<Position>,
    /// Where the nodes that are still virtual may next be allocated unasked: at the block's end, or for an address.
    horizons: BlockMap<Position>,
}

impl Prospects {
    pub fn find(function: &Function) -> Prospects {
        let mut prospects = Prospects {
            of: function.value_map(Prospect::default()),
            starts: function.block_map(0),
            horizons: function.block_map(0),
        };
        let mut position = function.blocks.values().map(|block| block.insts.len() as Position + 1).sum();
        for (block, data) in function.blocks.iter().rev() {
            position -= 1;
            prospects.horizons[block] = if data.exposes_address() { 0 } else { position };
            data.exit.operands().for_each(|(node, role)| prospects.note(node, role, position, true));
            for inst in data.insts.iter().rev() {
                position -= 1;
                prospects.note_inst(function, inst, position);
            }
            prospects.starts[block] = position;
        }
        prospects
    }

    fn note_inst(&mut self, function: &Function, inst: &Inst, position: Position) {
        let words = || function.ty(inst.result()).words();
        match inst.view() {
            View::Load { node, field } => self.of[node].loaded |= word_set(field.word.into(), words()),
            View::Unbox { node } => self.of[node].loaded |= word_set(Field::FIRST.word.into(), words()),
            View::Allocate { fields, .. } => {
                let holder = self.of[inst.result()];
                for &field in fields {
                    self.of[field].inspected |= holder.inspected;
                    self.of[field].last_reach = self.of[field].last_reach.max(holder.last_reach);
                }
            }
            _ => _ = uses::needs_room(function, inst).inspect(|&node| self.of[node].needs_room = true),
        }
        for (node, role) in inst.operands() {
            let needs_part = match inst.op {
                Op::Load(_) | Op::Unbox | Op::Evaluate => true,
                Op::Fill(_) | Op::Copy | Op::BlackHole => role == Role::Overwritten,
                _ => false,
            };
            self.note(node, role, position, !needs_part);
        }
    }

    fn note(&mut self, node: Value, role: Role, position: Position, needs_all: bool) {
        let prospect = &mut self.of[node];
        prospect.last_use = prospect.last_use.max(position);
        prospect.last_reach = prospect.last_reach.max(position);
        prospect.last_whole_use = prospect.last_whole_use.max(if needs_all { position } else { 0 });
        prospect.inspected |= matches!(role, Role::Inspected | Role::Evaluated | Role::Overwritten);
    }

    /// The new nodes that may gain by being virtual. With `sinks`, so may one that is only passed on in a later block,
    /// as it is then allocated on just the paths that do so.
    pub fn candidates(&self, function: &Function, sinks: bool) -> ValueMap<bool> {
        let mut candidates = ValueMap::new();
        for (block, data) in &function.blocks {
            let end = self.starts[block] + data.insts.len() as Position;
            for node in data.insts.iter().filter(|inst| matches!(inst.op, Op::Allocate(_))).map(Inst::result) {
                if self.of[node].inspected || sinks && self.of[node].last_reach > end {
                    candidates[node] = true;
                }
            }
        }
        candidates
    }

    pub fn start_of(&self, block: Block) -> Position {
        self.starts[block]
    }

    pub fn is_used_from(&self, node: Value, position: Position) -> bool {
        self.of[node].last_use >= position
    }

    pub fn needs_room(&self, node: Value) -> bool {
        self.of[node].needs_room
    }

    /// The contents of a virtual node that later uses of this name for it may need. None if there is no such use.
    pub fn needed_after(
        &self,
        block: Block,
        position: Position,
        function: &Function,
        name: Value,
        node: &Virtual,
    ) -> Option<Values> {
        let prospect = Some(self.of[name]).filter(|prospect| prospect.last_use > position)?;
        let needs_all = prospect.last_whole_use > position
            || prospect.last_use >= self.horizons[block]
            || !node.form.is_evaluated();
        let mut word = 0;
        let is_needed = |part: &Value| {
            let words = function.ty(*part).words();
            word += words;
            needs_all || prospect.loaded & word_set(word - words, words) != 0
        };
        Some(node.contents.iter().copied().filter(is_needed).collect())
    }

    /// Adds the uses of a value to those of the one that replaces it.
    pub fn merge(&mut self, old: Value, new: Value) {
        let (old, new) = (self.of[old], &mut self.of[new]);
        new.inspected |= old.inspected;
        new.needs_room |= old.needs_room;
        new.last_use = new.last_use.max(old.last_use);
        new.last_whole_use = new.last_whole_use.max(old.last_whole_use);
        new.loaded |= old.loaded;
    }
}
