//! Which registers and flags hold something that is yet to be read.

use super::code::{Action, Block, FIXED, Op, Routine};
use crate::isa::{Cells, Effects};
use crate::object::Label;
use cranelift_entity::SecondaryMap;

/// What is live at the start of each block.
pub struct Liveness(SecondaryMap<Label, Cells>);

impl Liveness {
    pub fn of(routine: &Routine) -> Liveness {
        let mut liveness = Liveness(SecondaryMap::with_capacity(routine.blocks.len()));
        // Labels ascend along every edge that closes no loop, so few rounds are needed.
        let mut labels = routine.order.clone();
        labels.sort_unstable();
        // What each block reads and writes up to its end. The blocks of guards lead nowhere, and have high labels.
        let mut summaries = Vec::with_capacity(labels.len());
        for &label in labels.iter().rev() {
            let block = &routine.blocks[label];
            let mut summary = block.exit.effects();
            for effects in block.ops.iter().rev().map(|op| liveness.effects(op)) {
                summary =
                    Effects { reads: effects.live_before(summary.reads), writes: summary.writes | effects.writes };
            }
            liveness.0[label] = summary.live_before(liveness.at_targets(block)) | FIXED;
            summaries.push((label, summary));
        }
        loop {
            let mut changed = false;
            for &(label, summary) in &summaries {
                let live = summary.live_before(liveness.at_targets(&routine.blocks[label])) | FIXED;
                changed |= std::mem::replace(&mut liveness.0[label], live) != live;
            }
            if !changed {
                return liveness;
            }
        }
    }

    pub fn at(&self, label: Label) -> Cells {
        self.0[label]
    }

    /// What is live after a block's exit.
    pub fn at_targets(&self, block: &Block) -> Cells {
        block.exit.targets().map(|target| self.0[target]).collect()
    }

    /// An operation's effects, in which a guard reads what its block does.
    pub fn effects(&self, op: &Op) -> Effects {
        let effects = op.action.effects();
        match op.action {
            Action::Guard(_, label) => Effects { reads: effects.reads | self.0[label], ..effects },
            _ => effects,
        }
    }
}
