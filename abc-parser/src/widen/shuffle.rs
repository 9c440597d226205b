//! The instructions that only move slots of the B stack.
//!
//! Where a Real takes the place of a word, all words above it move. So a run of such instructions is widened as a whole,
//! which moves each word once.

use std::collections::VecDeque;

use super::obstacle::Obstacle;
use crate::Instruction::{self, *};
use crate::{Item, Module};

/// What a run does: it puts copies of some slots in the place of the top ones.
#[derive(Default)]
pub struct Shuffle {
    /// How many slots are replaced.
    pub replaced: u32,
    /// The offsets that the new ones had before, from the top down.
    pub sources: VecDeque<u32>,
    /// Of the run.
    pub length: usize,
}

impl Shuffle {
    /// The run that starts at this position, if one does. `depth` is that of the stack there.
    pub fn at(module: &Module, position: usize, depth: u32) -> Result<Option<Shuffle>, Obstacle> {
        let mut shuffle = Shuffle::default();
        while let Some(Item::Instruction(instruction)) =
            module.lines().get(position + shuffle.length).map(|line| line.item)
        {
            let slots = depth - shuffle.replaced + shuffle.sources.len() as u32;
            match *instruction {
                PushB { offset } if offset < slots => shuffle.sources.push_front(shuffle.source(offset)),
                PopB { count } if count <= slots => shuffle.pop(count),
                UpdateB { from, to } if from.max(to) < slots => shuffle.update(from, to),
                UpdatePopB { from, to } if from.max(to) < slots => {
                    let source = shuffle.source(from);
                    shuffle.pop(to + 1);
                    shuffle.sources.push_front(source);
                }
                PushB { .. } | PopB { .. } | UpdateB { .. } | UpdatePopB { .. } => return Err(Obstacle::Depth),
                _ => break,
            }
            shuffle.length += 1;
        }
        Ok((shuffle.length > 0).then_some(shuffle))
    }

    fn source(&self, offset: u32) -> u32 {
        let below = || self.replaced + offset - self.sources.len() as u32;
        self.sources.get(offset as usize).copied().unwrap_or_else(below)
    }

    fn pop(&mut self, count: u32) {
        let own = self.sources.len().min(count as usize);
        self.sources.drain(..own);
        self.replaced += count - own as u32;
    }

    fn update(&mut self, from: u32, to: u32) {
        while self.sources.len() <= to as usize {
            self.sources.push_back(self.replaced);
            self.replaced += 1;
        }
        self.sources[to as usize] = self.source(from);
    }
}

/// Puts copies of the words at `sources`, the first on top, in the place of the top `count` words.
pub fn replace_top(count: u32, sources: &[u32]) -> Vec<Instruction> {
    let (extra, replacing) = sources.split_at(sources.len().saturating_sub(count as usize));
    let dropped = count - replacing.len() as u32;
    let changes: Vec<_> = replacing.iter().copied().zip(dropped..).filter(|(source, place)| source != place).collect();
    let pushed = extra.iter().rev().chain(changes.iter().rev().map(|(source, _)| source));
    let mut code: Vec<_> = (0..).zip(pushed).map(|(above, source)| PushB { offset: source + above }).collect();
    let above = code.len() as u32;
    code.extend((0..).zip(&changes).map(|(from, (_, place))| UpdateB { from, to: place + above }));
    let count = changes.len() as u32 + dropped;
    code.extend((count > 0).then_some(PopB { count }));
    code
}
