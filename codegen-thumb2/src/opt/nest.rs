//! Makes two loops of one that walks rows and columns by itself, so that the passes on inner loops see the row.
//!
//! The jumps that step the column go to a new header, which the old one falls into. No instruction moves.

use super::clean::clean;
use crate::analysis::inner_loop::{InnerLoop, inner_loops};
use crate::ir::*;

/// Returns whether it changed anything.
pub fn nest_loops(function: &mut Function) -> bool {
    let mut loops = inner_loops(function);
    loops.retain(|the_loop| the_loop.latches.len() > 1 && the_loop.checks_indices(function));
    let mut changed = false;
    for the_loop in &loops {
        if let Some(inner_latches) = inner_latches(function, the_loop) {
            split_header(function, the_loop.body.header, &inner_latches);
            changed = true;
        }
    }
    if changed {
        clean(function);
    }
    changed
}

/// The jumps that step a counter which the others start anew, if they leave another parameter alone.
fn inner_latches(function: &Function, the_loop: &InnerLoop) -> Option<Vec<Block>> {
    let params = &function[the_loop.body.header].params;
    params.iter().find_map(|&column| {
        let steps = |&latch: &Block| the_loop.step_at(function, column, latch).is_some();
        let (inner, outer): (Vec<_>, Vec<_>) = the_loop.latches.iter().copied().partition(steps);
        let restarts = |&latch: &Block| function.passed_for(column, latch) != column;
        let is_row = |&row: &Value| inner.iter().all(|&latch| function.passed_for(row, latch) == row);
        let is_nested =
            !inner.is_empty() && !outer.is_empty() && outer.iter().all(restarts) && params.iter().any(is_row);
        is_nested.then_some(inner)
    })
}

fn split_header(function: &mut Function, header: Block, inner_latches: &[Block]) {
    let inner = function.split_off_body(header);
    for &latch in inner_latches {
        let latch = if latch == header { inner } else { latch };
        function[latch].exit = Exit::jump(inner, &function[latch].exit.args);
    }
}
