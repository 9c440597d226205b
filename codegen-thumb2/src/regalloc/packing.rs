//! Keeps a frame that is about to wait within twice what its ABC needs. Recursion may stack any number of such frames.
//!
//! Its *waste* is its gaps, second copies of values, and what an evaluation pushes idly. Its *slack* is the room for that
//! which [`crate::analysis::space`] leaves: a word for each pointer and for the return address, or at `-Os` for each word.

use super::{Allocator, Register, Registers};
use crate::abi::runtime::KEPT_BY_EVALUATIONS;
use crate::ir::{Type, Value};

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
    pub fn close_gaps(&mut self, evaluated: &[Value]) {
        let pushed = self.unsaved(|_, value| !evaluated.contains(&value));
        let idle = if self.target.favours_size() { idle_in_routine((pushed - Register::LR).len()) } else { 1 };
        let Some((values, slack)) = self.waiting_values(pushed, |_| true) else { return };
        let words = self.function.words(&values) as usize;
        let (gaps, slack) = (self.state.stack.len() - words, slack.saturating_sub(idle));
        let is_copy = |&(_, value): &(Register, Value)| self.slot(value).is_some() && !evaluated.contains(&value);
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
        let types = held.map(|value| self.function.ty(value));
        let (words, pointers) = types.fold((0, 0), |(words, pointers), ty| {
            (words + ty.words() as usize, pointers + usize::from(ty == Type::Node))
        });
        Some((values, if self.target.favours_size() || words > LARGEST_TIGHT { words } else { pointers + 1 }))
    }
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
