//! Makes the stacks agree where paths meet.
//!
//! The compiler gives each way into a label the same depth, but a slot that is dead there may hold a Real on one and a
//! word on another. Such a slot is unused at the label, and takes one word. So the Real loses a word on the way.

use rustc_hash::FxHashMap;

use super::infer::{Edge, Inferred};
use super::shuffle::replace_top;
use super::slots::Stack;
use crate::{Instruction, Label, Rewriter};

/// The code before a label.
#[derive(Default)]
struct Approaches {
    /// For control that falls into it.
    falling: Vec<Instruction>,
    /// For jumps, each with a label of its own.
    detours: Vec<(Label, Vec<Instruction>)>,
}

#[derive(Default)]
pub struct Joins {
    approaches: FxHashMap<Label, Approaches>,
    /// By the position of a jump and its target.
    detours: FxHashMap<(usize, Label), Label>,
}

impl Joins {
    pub fn new(found: &Inferred, out: &mut Rewriter) -> Joins {
        let mut joins = Joins::default();
        for &Edge { jump, label, position, stack } in &found.edges {
            let code = narrowing(found, stack, found.before[position].expect("an edge leads there"));
            if code.is_empty() {
                continue;
            }
            let approaches = joins.approaches.entry(label).or_default();
            match jump {
                None => approaches.falling = code,
                Some(jump) => {
                    let detour = out.fresh_label("join");
                    approaches.detours.push((detour, code));
                    joins.detours.insert((jump, label), detour);
                }
            }
        }
        joins
    }

    /// Where the jump at this position goes, to get to `target`.
    pub fn way_to(&self, jump: usize, target: Label) -> Label {
        self.detours.get(&(jump, target)).copied().unwrap_or(target)
    }

    /// Writes what comes just before a label.
    pub fn approach(&mut self, target: Label, out: &mut Rewriter) {
        let Some(Approaches { falling, detours }) = self.approaches.remove(&target) else { return };
        falling.into_iter().for_each(|instruction| out.instruction(instruction));
        for (detour, code) in detours {
            out.instruction(Instruction::Jmp { target });
            out.define(detour);
            code.into_iter().for_each(|instruction| out.instruction(instruction));
        }
    }
}

/// The code that turns one stack into another, whose slots are as wide or narrower.
fn narrowing(found: &Inferred, from: Stack, to: Stack) -> Vec<Instruction> {
    let (mut count, mut sources) = (0, Vec::new());
    let words = |value| found.widths.settled(value).words();
    for (old, new) in found.stacks.differences(from, to) {
        sources.extend(count..count + words(new));
        count += words(old);
    }
    replace_top(count, &sources)
}
