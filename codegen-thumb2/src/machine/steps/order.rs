//! Puts the blocks in an order in which control mostly falls through, and turns branches to suit it.
//!
//! Every exit names all its targets, so the order means nothing; and a branch on the inverse test, with its targets
//! exchanged, is the same branch.

use crate::machine::code::{Exit, Routine, Test};
use crate::object::Label;
use crate::options::Options;
use cranelift_entity::{EntitySet, SecondaryMap};
use std::cmp::Reverse;

/// Each block is followed by a successor that waits for no other, but for rarer ones. The cold ones come last.
pub fn order_blocks(routine: &mut Routine, _: &Options) {
    let (blocks, entry) = (&routine.blocks, routine.entry());
    let is_awaited = |from: Label, by: Label| from < by && blocks[from].rarity <= blocks[by].rarity;
    let mut waits_for = SecondaryMap::<Label, u32>::with_capacity(blocks.len());
    for &label in routine.order.iter().filter(|&&label| !blocks[label].cold) {
        blocks[label]
            .exit
            .targets()
            .filter(|&target| is_awaited(label, target))
            .for_each(|target| waits_for[target] += 1);
    }
    let with_coldness = |cold| routine.order.iter().copied().filter(move |&label| blocks[label].cold == cold);
    let (mut order, mut placed) = (Vec::with_capacity(routine.order.len()), EntitySet::with_capacity(blocks.len()));
    for start in [entry].into_iter().chain(with_coldness(false)).chain(with_coldness(true)) {
        let mut next = Some(start);
        while let Some(label) = next.filter(|&label| placed.insert(label)) {
            order.push(label);
            let block = &blocks[label];
            let onward = || block.exit.targets().filter(|&target| !placed.contains(target));
            onward()
                .filter(|&target| is_awaited(label, target))
                .for_each(|target| waits_for[target] = waits_for[target].saturating_sub(1));
            let is_ready = |&target: &Label| {
                waits_for[target] == 0 && (block.cold || !blocks[target].cold) && !is_bypassed(routine, label, target)
            };
            // A short way out goes first, so that the branch over it is short too.
            next = onward()
                .filter(is_ready)
                .max_by_key(|&target| (blocks[target].depth, Reverse(blocks[target].rarity), Reverse(target)));
        }
    }
    routine.order = order;
}

/// Whether the branch goes straight to the function that its target would jump to.
fn is_bypassed(routine: &Routine, from: Label, target: Label) -> bool {
    matches!(routine.blocks[from].exit, Exit::Branch { test: Test::Flags(_), .. })
        && routine.blocks[target].bare_tail_call().is_some()
}

/// How much a target deserves the conditional branch, which leaves the other to a fall or a second jump.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    FollowsDirectly,
    Cold,
    InLoops(u32),
}

pub fn orient_branches(routine: &mut Routine, _: &Options) {
    for (label, next) in Routine::neighbours(&routine.order) {
        let Exit::Branch { test, taken, otherwise } = routine.blocks[label].exit else { continue };
        let claim = |target: Label| match &routine.blocks[target] {
            _ if Some(target) == next && !is_bypassed(routine, label, target) => Claim::FollowsDirectly,
            block if block.cold => Claim::Cold,
            block => Claim::InLoops(block.depth),
        };
        if claim(taken) < claim(otherwise) {
            routine.blocks[label].exit = Exit::Branch { test: test.inverse(), taken: otherwise, otherwise: taken };
        }
    }
}
