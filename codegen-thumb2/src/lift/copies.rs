//! Makes an indirection of each `fill_a` whose source is not evaluated, so that an [`Op::Copy`] always has one that is.
//!
//! The Clean compiler writes that for a lazy pattern on a cycle, as in `(Pair least tree) = walk old least`. The source is
//! then on the cycle too, so it is a thunk or a hole that this function has made, and has since only stored or filled with
//! a thunk. Every other `fill_a` follows something else that is done to its source: an evaluation, a call or a filling.

use super::control::Context;
use super::holes;
use crate::ir::*;

pub fn point_at_thunks(context: Context, function: &mut Function) {
    // None for a value that has not come by yet.
    let mut is_lazy: ValueMap<Option<bool>> = function.value_map(None);
    for block in function.blocks.keys() {
        for position in 0..function[block].insts.len() {
            if let View::Copy { node, source } = function[block].insts[position].view()
                && is_lazy[source] == Some(true)
                && source != node
            {
                let origin = function[block].insts[position].origin;
                function[block].insts[position] =
                    Inst { origin, ..holes::indirection(context, function, node, source) };
            }
            let inst = &function[block].insts[position];
            match inst.view() {
                View::Allocate { form, .. } => is_lazy[inst.result()] = Some(!form.is_evaluated()),
                View::Fill { form, node, .. } => is_lazy[node] = Some(!form.is_evaluated()),
                _ => inst.args.iter().for_each(|&arg| is_lazy[arg] = Some(false)),
            }
        }
        if let ExitView::Jump { target, args } = function[block].exit.view() {
            for (&arg, &param) in args.iter().zip(&function[target].params) {
                is_lazy[param] = Some(is_lazy[arg] == Some(true) && is_lazy[param] != Some(false));
            }
        }
    }
}
