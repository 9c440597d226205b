//! A set of a deep frame's slots, which shares all that is unchanged with the sets that it was made from.
//!
//! Slots count from the frame's high end, which stays put while the frame grows and shrinks. So a safepoint costs time
//! and bytes for the leaves that have changed since the one before, however deep the frame is.

use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

/// The slots in a leaf: as many bits as four bytes of a frame map hold.
pub const LEAF_SLOTS: u32 = 28;

/// A binary tree whose leaves are all at one depth.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SlotTree {
    height: u32,
    root: Branch,
}

/// A part of a [`SlotTree`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Branch {
    /// A bit for each slot of a leaf. At any height, 0 stands for a part without members.
    Bits(u32),
    /// Not both empty.
    Halves(Arc<Halves>),
}

/// The part with the lower slots, and the one with the higher.
#[derive(Debug, PartialEq, Eq)]
pub struct Halves {
    /// First, so that most unequal trees are told apart at once.
    digest: u64,
    /// In that order.
    pub parts: [Branch; 2],
}

impl Hash for Halves {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.digest.hash(hasher);
    }
}

const EMPTY: Branch = Branch::Bits(0);

impl Default for Branch {
    fn default() -> Branch {
        EMPTY
    }
}

impl Branch {
    fn join(parts: [Branch; 2]) -> Branch {
        if parts == [EMPTY, EMPTY] {
            return EMPTY;
        }
        Branch::Halves(Arc::new(Halves { digest: FxBuildHasher.hash_one(&parts), parts }))
    }

    fn half(&self, which: usize) -> &Branch {
        match self {
            Branch::Halves(halves) => &halves.parts[which],
            Branch::Bits(_) => &EMPTY,
        }
    }

    fn bits(&self) -> u32 {
        if let Branch::Bits(bits) = *self { bits } else { 0 }
    }

    fn with_leaf(&self, height: u32, leaf: u32, bits: u32) -> Branch {
        let Some(below) = height.checked_sub(1) else { return Branch::Bits(bits) };
        let chosen = (leaf >> below & 1) as usize;
        let part = |which| match self.half(which) {
            half if which == chosen => half.with_leaf(below, leaf, bits),
            half => half.clone(),
        };
        Branch::join([part(0), part(1)])
    }

    fn differences(&self, other: &Branch, height: u32, first_slot: u32, found: &mut impl FnMut(u32)) {
        if self == other {
            return;
        }
        match height.checked_sub(1) {
            Some(below) => {
                self.half(0).differences(other.half(0), below, first_slot, found);
                self.half(1).differences(other.half(1), below, first_slot + (LEAF_SLOTS << below), found);
            }
            None => {
                let differing = self.bits() ^ other.bits();
                (0..LEAF_SLOTS).filter(|bit| differing >> bit & 1 != 0).for_each(|bit| found(first_slot + bit));
            }
        }
    }
}

impl SlotTree {
    /// Where it starts.
    pub fn root(&self) -> &Branch {
        &self.root
    }

    /// The slots that the root stands for.
    pub fn span(&self) -> u32 {
        LEAF_SLOTS << self.height
    }

    /// Says which of the slots from `leaf * LEAF_SLOTS` on are members.
    pub fn set_leaf(&mut self, leaf: u32, bits: u32) {
        self.grow_to(u32::BITS - leaf.leading_zeros());
        self.root = self.root.with_leaf(self.height, leaf, bits);
    }

    fn grow_to(&mut self, height: u32) {
        while self.height < height {
            (self.root, self.height) = (Branch::join([std::mem::take(&mut self.root), EMPTY]), self.height + 1);
        }
    }

    /// Whether the slot is a member.
    pub fn contains(&self, slot: u32) -> bool {
        let half_at = |below: u32| ((slot / LEAF_SLOTS) >> below & 1) as usize;
        let leaf = (0..self.height).rev().fold(&self.root, |branch, below| branch.half(half_at(below)));
        slot < self.span() && leaf.bits() >> (slot % LEAF_SLOTS) & 1 != 0
    }

    /// One more than the highest member.
    pub fn end(&self) -> u32 {
        let (mut branch, mut first_slot) = (&self.root, 0);
        for below in (0..self.height).rev() {
            let is_higher = *branch.half(1) != EMPTY;
            (branch, first_slot) =
                (branch.half(is_higher.into()), first_slot + u32::from(is_higher) * (LEAF_SLOTS << below));
        }
        first_slot + u32::BITS - branch.bits().leading_zeros()
    }

    /// Reports each slot that is a member of just one of the two.
    pub fn differences(&self, other: &SlotTree, mut found: impl FnMut(u32)) {
        let (mut own, mut other) = (self.clone(), other.clone());
        own.grow_to(other.height);
        other.grow_to(own.height);
        own.root.differences(&other.root, own.height, 0, &mut found);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn agrees_with_a_plain_set() {
        let (mut random, mut tree, mut plain) = (fastrand::Rng::with_seed(1), SlotTree::default(), BTreeSet::new());
        for leaves in 1..200 {
            let (before, plain_before) = (tree.clone(), plain.clone());
            let (leaf, bits) = (random.u32(..leaves), if random.bool() { 0 } else { random.u32(..1 << LEAF_SLOTS) });
            tree.set_leaf(leaf, bits);
            plain.retain(|slot| slot / LEAF_SLOTS != leaf);
            plain.extend((0..LEAF_SLOTS).filter(|bit| bits >> bit & 1 != 0).map(|bit| leaf * LEAF_SLOTS + bit));

            let mut changed = BTreeSet::new();
            tree.differences(&before, |slot| _ = changed.insert(slot));
            assert_eq!(changed, &plain ^ &plain_before);
            assert_eq!(tree.end(), plain.last().map_or(0, |slot| slot + 1));
            assert!((0..2 * tree.span()).step_by(5).all(|slot| tree.contains(slot) == plain.contains(&slot)));
        }
    }
}
