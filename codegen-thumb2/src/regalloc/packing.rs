//! Keeps a frame that is about to wait within twice what its ABC needs. Recursion may stack any number of such frames.
//!
//! Its *waste* is its gaps, second copies of values, and what an evaluation pushes idly. Its *slack* is the room for that
//! which [`crate::analysis::space`] leaves: at `-Os`, a word for each word.
//!
//! At the other levels it is a word for each pointer, less one for each word from memory, which a pass may have kept
//! beside its node. There an evaluation also pushes its node, which takes the spare word of the next return address.

use super::{Allocator, Register, Registers};
use crate::abi::runtime::KEPT_BY_EVALUATIONS;
use crate::ir::{ExitView, Function, Type, Value, ValueMap, View};

/// So many empty slots may stay in a frame while it waits, if it has the slack.
pub const MOST_WASTED: usize = 3;
/// Or one for this many that are filled.
const FILLED_PER_GAP: usize = 2;
/// A frame with more words of values has slack for each, as packing it often would take too much code.
const LARGEST_TIGHT: usize = 64;
/// A shuffle takes time in the square of the values that it moves, so a frame with more words of them is not packed.
const MOST_PACKED: usize = 1024;

impl Allocator<'_> {
    /// Keeps the waste within the slack while a node is evaluated. All that is in registers may be pushed then.
    ///
    /// What the evaluation would do to the frame is done first. The node is then in a register, and its slot is a gap.
    pub fn close_gaps(&mut self, node: Value) {
        if self.target.favours_size() {
            self.vacate_link_register();
        }
        if self.slot(node).is_some() {
            self.operand(node, Registers::NONE);
            self.unlock_all_but(Registers::NONE);
        }
        let pushed = self.unsaved(|_, value| value != node);
        let Some((values, slack)) = self.waiting_values(pushed, |value| value != node) else { return };
        let idle = if self.target.favours_size() { idle_in_routine(pushed.len()) } else { 0 };
        let words = self.function.words(&values) as usize;
        let (gaps, slack) = (self.state.stack.len() - words, slack.saturating_sub(idle));
        let is_copy = |&(_, value): &(Register, Value)| self.slot(value).is_some() && value != node;
        let copies: Vec<_> = self.state.held().filter(is_copy).collect();
        let copied_words: u32 = copies.iter().map(|&(_, value)| self.function.ty(value).words()).sum();
        let packs = gaps > most_gaps(words, slack);
        if copied_words as usize + if packs { 0 } else { gaps } > slack {
            copies.into_iter().for_each(|(register, _)| self.state.set(register, None));
        }
        if packs {
            let mut packed = self.state.without_stack();
            values.into_iter().for_each(|value| _ = packed.push(value, self.function.ty(value)));
            self.shuffle(&packed);
        }
    }

    /// The values on the stack that wait, the oldest first, if they leave too many gaps in a frame of this depth, on
    /// which `pushed` are yet to go.
    pub(super) fn to_pack(&self, depth: usize, pushed: Registers, waits: impl Fn(Value) -> bool) -> Option<Vec<Value>> {
        let (values, slack) = self.waiting_values(pushed, waits)?;
        let words = self.function.words(&values) as usize;
        (depth - words > most_gaps(words, slack)).then_some(values)
    }

    /// The values on the stack that wait, the oldest first, and the slack of a frame of them and `pushed`.
    fn waiting_values(&self, pushed: Registers, waits: impl Fn(Value) -> bool) -> Option<(Vec<Value>, usize)> {
        if self.state.stack.filled() > MOST_PACKED {
            return None;
        }
        let stacked = self.state.stacked(self.function).filter(|&(slot, value)| self.slot(value) == Some(slot));
        let mut values: Vec<_> = stacked.map(|(_, value)| value).filter(|&value| waits(value)).collect();
        values.reverse();
        let held = values.iter().copied().chain(pushed.iter().filter_map(|register| self.state.value_in(register)));
        let (mut words, mut pointers, mut loaded_words) = (0, 0usize, 0);
        for value in held {
            let ty = self.function.ty(value);
            words += ty.words() as usize;
            pointers += usize::from(ty == Type::Node);
            loaded_words += usize::from(ty == Type::Word && self.is_loaded[value]);
        }
        let unspent = pointers.saturating_sub(loaded_words);
        Some((values, if self.target.favours_size() || words > LARGEST_TIGHT { words } else { unspent }))
    }
}

/// The values that come from memory, or stand for one that does: its distance from an address, or a block's parameter.
pub fn loaded_values(function: &Function) -> ValueMap<bool> {
    let mut is_loaded = function.value_map(false);
    for block in function.blocks.values() {
        for inst in &block.insts {
            let loads = match inst.view() {
                View::Int { left, right, .. } => is_loaded[left] && function.symbol(right).is_some(),
                _ => !inst.op.is_pure() && !inst.op.is_call(),
            };
            inst.results.iter().for_each(|&result| is_loaded[result] = loads);
        }
        if let ExitView::Jump { target, args } = block.exit.view() {
            args.iter().zip(&function[target].params).for_each(|(&arg, &param)| is_loaded[param] |= is_loaded[arg]);
        }
    }
    is_loaded
}

/// In a frame with so many words of values.
fn most_gaps(words: usize, slack: usize) -> usize {
    MOST_WASTED.max(words / FILLED_PER_GAP).min(slack)
}

/// What the smallest evaluation routine that keeps so many values pushes beside them, with its return address.
fn idle_in_routine(values: usize) -> usize {
    let mut sizes = KEPT_BY_EVALUATIONS.into_iter().map(|kept| kept.iter().count());
    sizes.find(|&size| size > values && values > 0).map_or(0, |size| size + 1 - values)
}
