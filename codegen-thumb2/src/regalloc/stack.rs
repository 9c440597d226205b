//! What the slots of a frame hold, and the map of that for the collector.

use crate::abi::frame::{FrameLayout, SHALLOW_WORDS};
use crate::abi::slot_tree::{LEAF_SLOTS, SlotTree};
use crate::ir::Value;
use std::ops::Range;

const LEAF: usize = LEAF_SLOTS as usize;

/// A frame from its high end down to `sp`. It reads as a slice, in which a Real fills two slots.
#[derive(Clone, Debug, Default)]
pub struct Stack {
    slots: Vec<Option<Value>>,
    /// How many slots hold a value.
    filled: usize,
    /// Once the frame has been deep at a safepoint.
    summary: Option<Box<Summary>>,
}

/// The pointers as they were at the last safepoint with a deep frame, and what has changed since.
#[derive(Clone, Debug, Default)]
struct Summary {
    pointers: SlotTree,
    /// How many leaves were full, and are in the tree.
    leaves: usize,
    changed_leaves: Vec<usize>,
}

impl std::ops::Deref for Stack {
    type Target = [Option<Value>];

    fn deref(&self) -> &Self::Target {
        &self.slots
    }
}

impl Stack {
    fn touch(&mut self, slots: Range<usize>) {
        if let Some(summary) = &mut self.summary {
            summary.changed_leaves.extend(slots.start / LEAF..slots.end.div_ceil(LEAF).min(summary.leaves));
        }
    }

    pub fn filled(&self) -> usize {
        self.filled
    }

    pub fn fill(&mut self, slots: Range<usize>, value: Option<Value>) {
        self.touch(slots.clone());
        self.filled -= self.slots[slots.clone()].iter().flatten().count();
        self.filled += value.map_or(0, |_| slots.len());
        self.slots[slots].fill(value);
    }

    pub fn push(&mut self, value: Option<Value>) {
        self.filled += usize::from(value.is_some());
        self.slots.push(value);
    }

    /// New slots are empty.
    pub fn resize(&mut self, depth: usize) {
        if depth < self.slots.len() {
            self.fill(depth..self.slots.len(), None);
        }
        self.slots.resize(depth, None);
    }

    /// Replaces each value, or empties its slot.
    pub fn map_values(&mut self, mut replace: impl FnMut(Value) -> Option<Value>) {
        for slot in 0..self.slots.len() {
            let new = self.slots[slot].and_then(&mut replace);
            if new != self.slots[slot] {
                self.fill(slot..slot + 1, new);
            }
        }
    }

    /// The frame map, with `extra` slots after the stack. `return_slot` counts from the high end.
    pub fn layout(
        &mut self,
        extra: &[Option<Value>],
        return_slot: usize,
        is_pointer: impl Fn(Value) -> bool,
    ) -> FrameLayout {
        let words = self.slots.len() + extra.len();
        let leaves = if words > SHALLOW_WORDS as usize { self.slots.len() / LEAF } else { 0 };
        let newest = (0..).zip(self.slots[leaves * LEAF..].iter().chain(extra).rev());
        FrameLayout {
            words: words as u32,
            return_slot: (words - 1 - return_slot) as u32,
            pointers: newest.filter(|(_, value)| value.is_some_and(&is_pointer)).map(|(slot, _)| slot).collect(),
            older_pointers: if leaves == 0 { SlotTree::default() } else { self.summarise(leaves, is_pointer) },
        }
    }

    /// The pointers in so many leaves.
    fn summarise(&mut self, leaves: usize, is_pointer: impl Fn(Value) -> bool) -> SlotTree {
        let summary = self.summary.get_or_insert_default();
        let (changed, before) = (&mut summary.changed_leaves, std::mem::replace(&mut summary.leaves, leaves));
        changed.extend(before.min(leaves)..before.max(leaves));
        changed.sort_unstable();
        changed.dedup();
        for leaf in changed.drain(..) {
            let slots = if leaf < leaves { &self.slots[leaf * LEAF..][..LEAF] } else { &[] };
            let bits = slots.iter().rev().fold(0, |bits, value| bits << 1 | u32::from(value.is_some_and(&is_pointer)));
            summary.pointers.set_leaf(leaf as u32, bits);
        }
        summary.pointers.clone()
    }
}
