//! How much lifting accepts, which keeps the time and memory of every stage in proportion to the input.

use super::problems::Lifted;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The deepest that either stack may be within one function. An array denotation holds all its elements there.
const DEEPEST_STACK: usize = 1 << 18;
/// The most entries of either stack that are arguments or results, or that are there at a join.
const MOST_PASSED: usize = 1 << 15;
/// The steps that any module may take.
const FREE_STEPS: usize = 1 << 21;
/// The steps that each line adds to those.
const STEPS_PER_LINE: usize = 64;
/// The entries of the stacks that cost a step at each call.
pub const ENTRIES_PER_STEP: usize = 256;

pub fn check_depth(depth: usize) -> Lifted {
    match depth <= DEEPEST_STACK {
        true => Ok(()),
        false => Err(format!("a stack grows past the limit of {DEEPEST_STACK} entries")),
    }
}

pub fn check_passed(entries: usize) -> Lifted {
    match entries <= MOST_PASSED {
        true => Ok(()),
        false => Err(format!("this passes on more than the limit of {MOST_PASSED} entries of a stack")),
    }
}

/// The steps left to a module. One line can stand for thousands of values, and be lifted into many functions.
/// So each time it takes a step, one for each value it makes, at a jump one for each stack entry, and at a call
/// a few for a deep frame.
pub struct Budget {
    spent: AtomicUsize,
    allowed: usize,
}

impl Budget {
    pub fn new(lines: usize) -> Budget {
        Budget { spent: AtomicUsize::new(0), allowed: FREE_STEPS + lines * STEPS_PER_LINE }
    }

    pub fn spend(&self, steps: usize) -> Lifted {
        self.spent.fetch_add(steps, Ordering::Relaxed);
        self.check()
    }

    pub fn check(&self) -> Lifted {
        match self.spent.load(Ordering::Relaxed) <= self.allowed {
            true => Ok(()),
            false => Err(format!(
                "this module keeps too many values on the stacks: \
                 the limit is {FREE_STEPS} steps, and {STEPS_PER_LINE} for each line"
            )),
        }
    }
}
