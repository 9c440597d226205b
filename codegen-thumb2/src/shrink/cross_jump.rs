//! Keeps one of a function's equal tails, and has the others jump to it.
//!
//! A *tail* is the code from a label to the jump, return or label that ends it. Two that end alike, frame maps included,
//! go on to the same place with the same frame, so either can do that work for both. A jump keeps flags and registers.
//! The stubs that report a failure stay, since each stands for another frame in a backtrace.

use super::edit::{drop_unused_labels, replace};
use super::size::{bytes, is_huge, marks_failure};
use crate::isa::{HALFWORD, Inst};
use crate::object::{Code, Item, Label, Object, Target};
use cranelift_entity::{EntityRef, SecondaryMap};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Sharing tails makes branches go to the same place, which makes more tails equal.
const ROUNDS: usize = 2;

pub fn cross_jump(object: &mut Object) {
    if is_huge(object) {
        return;
    }
    object.code.par_iter_mut().for_each(|code| {
        for _ in 0..ROUNDS {
            share_tails(code);
            skip_jumps(code);
        }
    });
}

/// Where a tail goes on, and its items from the last to the first, with their positions.
struct Tail<'a> {
    next: Option<Label>,
    items: Vec<(usize, &'a Item)>,
    /// Its jump to `next`, unless it falls there.
    jump: Option<usize>,
}

/// What comes after an item: the end of its tail, or the item at a position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Next {
    End(Option<Label>),
    Item(usize),
}

fn tails(code: &Code) -> Vec<Tail<'_>> {
    let (mut tails, mut items) = (Vec::new(), Vec::new());
    for (position, item) in code.items.iter().enumerate().filter(|(_, item)| !item.is_note() || item.ends_flow()) {
        let (next, jump) = match *item {
            Item::Label(label) => (Some(label), None),
            Item::Jump(Target::Label(label)) => (Some(label), Some(position)),
            _ => {
                items.push((position, item));
                if !item.ends_flow() {
                    continue;
                }
                (None, None)
            }
        };
        let items: Vec<_> = items.drain(..).rev().collect();
        let stops = |&(_, item): &(usize, &Item)| marks_failure(item) || *item == Item::Inst(Inst::Trap);
        tails.extend((!items.iter().any(stops)).then_some(Tail { next, items, jump }));
    }
    // One that falls into its label is the best to keep.
    tails.sort_by_key(|tail| tail.jump.is_some());
    tails
}

fn share_tails(code: &mut Code) {
    // By where control goes next, and an item: the position of the first such item.
    let mut known: FxHashMap<(Next, &Item), usize> = FxHashMap::default();
    // The items that go, and the position of those that stand in for them.
    let mut cuts: Vec<(Range<usize>, usize)> = Vec::new();
    for tail in tails(code) {
        let (mut next, mut best) = (Next::End(tail.next), None);
        let mut saved = if tail.jump.is_some() { HALFWORD } else { 0 };
        for &(position, item) in &tail.items {
            let first = *known.entry((next, item)).or_insert(position);
            saved += bytes(item);
            // Nothing may come between a call and what describes it.
            if first != position && saved > HALFWORD && !matches!(item, Item::Safepoint(_) | Item::NoReturn) {
                best = Some((position..tail.jump.unwrap_or(tail.items[0].0) + 1, first));
            }
            next = Next::Item(first);
        }
        cuts.extend(best);
    }

    let (mut labels, mut replacements) = (FxHashMap::default(), Vec::new());
    for (range, target) in cuts {
        let unused = Label::new(code.labels as usize + labels.len());
        replacements.push((range, vec![Item::Jump(Target::Label(*labels.entry(target).or_insert(unused)))]));
    }
    code.labels += labels.len() as u32;
    replacements.extend(labels.into_iter().map(|(position, label)| (position..position, vec![Item::Label(label)])));
    replace(code, replacements);
}

/// Sends jumps and branches past a label that only jumps on, and turns a branch over a jump around.
fn skip_jumps(code: &mut Code) {
    drop_unused_labels(code);
    let (mut onward, mut uses) = (SecondaryMap::<Label, Option<Target>>::new(), SecondaryMap::<Label, u32>::new());
    let mut after = None;
    for item in code.items.iter().rev().filter(|item| !item.is_note()) {
        match *item {
            Item::Label(label) => onward[label] = after,
            Item::Jump(target) => after = Some(target),
            _ => after = None,
        }
        item.targets().iter().for_each(|&label| uses[label] += 1);
    }
    for item in &mut code.items {
        // Another function is a wide branch away, which only pays where the jump to it then goes.
        let may_leave = matches!(*item, Item::Branch(_, Target::Label(label)) if uses[label] == 1);
        if let Item::Jump(target) | Item::Branch(_, target) = item
            && let Target::Label(label) = *target
            && let Some(further) = onward[label].filter(|further| may_leave || matches!(further, Target::Label(_)))
        {
            *target = further;
        }
    }
    drop_unused_labels(code);

    let real: Vec<_> = code.items.iter().enumerate().filter(|(_, item)| !item.is_note() || item.ends_flow()).collect();
    let mut replacements = Vec::new();
    for (index, &(position, item)) in real.iter().enumerate().skip(1) {
        let Item::Jump(target) = *item else { continue };
        let mut labels_after = real[index + 1..].iter().map_while(|(_, item)| match item {
            Item::Label(label) => Some(*label),
            _ => None,
        });
        match real[index - 1] {
            (start, &Item::Branch(cond, Target::Label(over))) if labels_after.any(|label| label == over) => {
                replacements.push((start..position + 1, vec![Item::Branch(cond.inverse(), target)]));
            }
            (_, before) if before.ends_flow() => replacements.push((position..position + 1, Vec::new())),
            _ => {}
        }
    }
    replace(code, replacements);
}
