//! Words that change by the same amount each time round a loop, and the tests that keep one within an array.

use super::preamble::Preamble;
use crate::ir::*;

/// In round `n` it is `start + n * step`, wrapping around as all Ints do. Both are known before the loop.
#[derive(Clone, Copy)]
pub struct Progression {
    pub start: Value,
    pub step: Value,
}

impl Progression {
    /// Of an operation on two, where that is one too.
    pub fn combine(code: &mut Preamble, op: IntOp, left: Progression, right: Progression) -> Option<Progression> {
        let stands_still = |it: Progression| code.function.as_int(it.step) == Some(0);
        let (step, change) = match op {
            IntOp::Add | IntOp::Sub if stands_still(right) => (left.step, None),
            IntOp::Add if stands_still(left) => (right.step, None),
            IntOp::Add | IntOp::Sub => (left.step, Some(right.step)),
            IntOp::Mul | IntOp::Shift(Shift::Lsl) if stands_still(right) => (left.step, Some(right.start)),
            IntOp::Mul if stands_still(left) => (right.step, Some(left.start)),
            _ => return None,
        };
        let step = change.map_or(step, |change| code.binary(op, step, change));
        Some(Progression { start: code.binary(op, left.start, right.start), step })
    }
}

/// How far a loop's counter gets.
#[derive(Clone, Copy)]
pub struct Extent {
    step: Value,
    /// Without a sign, the most that the counter has moved in a round in which the loop goes on.
    distance: Value,
}

impl Extent {
    /// Of a loop that goes on only while a counter and an end compare so.
    pub fn of(code: &mut Preamble, counter: Progression, cond: Cond, end: Value) -> Option<Extent> {
        let Progression { start, step } = counter;
        let known_step = code.function.as_int(step);
        let rises = match (cond, known_step) {
            (Cond::Ne, Some(1)) | (Cond::Lt | Cond::Le, None | Some(1..)) => true,
            (Cond::Ne, Some(-1)) | (Cond::Gt | Cond::Ge, Some(..0)) => false,
            _ => return None,
        };
        let includes_end = matches!(cond, Cond::Le | Cond::Ge);
        if known_step.is_none() {
            code.require_with(Cond::Gt, step, 0);
        }
        // A counter that could step over the last Int would come round again.
        if includes_end || !matches!(known_step, Some(1 | -1)) {
            let beyond = code.binary(IntOp::Add, end, step);
            code.require(Test::Int(if rises { Cond::Gt } else { Cond::Lt }), beyond, end);
        }
        let gap = if rises { code.binary(IntOp::Sub, end, start) } else { code.binary(IntOp::Sub, start, end) };
        Some(Extent { step, distance: if includes_end { gap } else { code.binary_with(IntOp::Add, gap, -1) } })
    }

    /// Requires an index to be below a size in all rounds in which the loop goes on. None if that cannot be told.
    ///
    /// The first index is in range, and so is the whole way from there, reckoned without wrapping around.
    pub fn require_within(self, code: &mut Preamble, index: Progression, size: Value) -> Option<()> {
        let index_step = code.function.as_int(index.step);
        if let (Some(1 | -1), Some(1)) = (code.function.as_int(self.step), index_step) {
            // These tests pass for an empty loop too, so they fold away where it runs over a whole array.
            let (rounds, room) =
                (code.binary_with(IntOp::Add, self.distance, 1), code.binary(IntOp::Sub, size, index.start));
            code.require(Test::Int(Cond::Ls), index.start, size);
            code.require(Test::Int(Cond::Ls), rounds, room);
            return Some(());
        }
        let span = match (code.function.as_int(self.step), index_step) {
            _ if index.step == self.step => self.distance,
            (Some(1 | -1), Some(-1)) => self.distance,
            (Some(1 | -1), _) => {
                let stride = index_step.map_or(index.step, |step| code.function.int(step.wrapping_abs()));
                let overflow = code.binary(IntOp::MulHigh { signed: false }, self.distance, stride);
                code.require_with(Cond::Eq, overflow, 0);
                code.binary(IntOp::Mul, self.distance, stride)
            }
            _ => return None,
        };
        code.require(Test::Int(Cond::Lo), index.start, size);
        // A step that is not known counts without a sign, so the index rises.
        if index_step.is_some_and(|step| step < 0) {
            code.require(Test::Int(Cond::Ls), span, index.start);
        } else {
            let room = code.binary(IntOp::Sub, size, index.start);
            code.require(Test::Int(Cond::Lo), span, room);
        }
        Some(())
    }
}
