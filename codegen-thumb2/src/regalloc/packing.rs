//! Closes the gaps in a frame that is about to wait. Recursion may stack any number of such frames.

use super::{Allocator, Registers};
use crate::ir::{Type, Value};

/// So many empty slots may stay in a frame while it waits, if it has as many that are filled.
pub const MOST_WASTED: usize = 3;
/// Or one for this many that are filled.
const FILLED_PER_GAP: usize = 2;
/// The other words of a frame may stand two for one pointer of the ABC's, and so have used up all room to grow. Up to
/// this size, a frame therefore has one gap at most for each pointer and for its return address.
const LARGEST_TIGHT: usize = 64;
/// A shuffle takes time in the square of the values that it moves, so a frame with more words of them is not packed.
const MOST_PACKED: usize = 1024;

impl Allocator<'_> {
    /// Packs a frame that has many gaps, before a node is evaluated.
    pub fn close_gaps(&mut self) {
        let Some(values) = self.to_pack(self.state.stack.len(), self.state.occupied(), |_| true) else { return };
        let mut packed = self.state.without_stack();
        values.into_iter().for_each(|value| _ = packed.push(value, self.function.ty(value)));
        self.shuffle(&packed);
    }

    /// The values on the stack that wait, the oldest first, if they leave too many gaps in a frame of this depth, on
    /// which `pushed` are yet to go.
    pub(super) fn to_pack(&self, depth: usize, pushed: Registers, waits: impl Fn(Value) -> bool) -> Option<Vec<Value>> {
        if self.state.stack.filled() > MOST_PACKED {
            return None;
        }
        let stacked = self.state.stacked(self.function).filter(|&(slot, value)| self.slot(value) == Some(slot));
        let mut values: Vec<_> = stacked.map(|(_, value)| value).filter(|&value| waits(value)).collect();
        values.reverse();
        let words = self.function.words(&values) as usize;
        let held = values.iter().copied().chain(pushed.iter().filter_map(|register| self.state.value_in(register)));
        let pointers = held.filter(|&value| self.function.ty(value) == Type::Node).count();
        let affordable = if words <= LARGEST_TIGHT { pointers + 1 } else { words };
        let most_gaps = MOST_WASTED.min(words + pushed.len()).max(words / FILLED_PER_GAP).min(affordable);
        (depth - words > most_gaps).then_some(values)
    }
}
