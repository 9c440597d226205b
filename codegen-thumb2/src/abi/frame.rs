//! Frame layouts, which tell the collector where the pointers on the stack are.

use super::slot_tree::SlotTree;
use smallvec::SmallVec;

/// The most words in a frame that has no [`FrameLayout::older_pointers`].
pub const SHALLOW_WORDS: u32 = 127;

/// The frame of a function that waits at one return address. Slots count words up from the frame's low end.
///
/// A frame includes the stack arguments that its function received, and not those that it passed on. Where the
/// callee is a register-saving routine, it includes the registers that the routine pushed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FrameLayout {
    /// The distance to the caller's frame.
    pub words: u32,
    /// The slot with the address at which the caller waits.
    pub return_slot: u32,
    /// The slots that hold nodes, ascending.
    pub pointers: SmallVec<[u32; 6]>,
    /// In a deep frame, more of them, which count down from its high end.
    pub older_pointers: SlotTree,
}
