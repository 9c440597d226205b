//! Makes an indirection of each `fill_a` whose source is not evaluated, so that an [`Op::Copy`] always has one that is.
//!
//! The Clean compiler writes that only for a lazy pattern on a cycle, as in `(Pair least tree) = walk old least`. The
//! target is then a hole that this function has made. The source is on the cycle too: a thunk or a hole that was made here
//! and has only been stored since, or the function's root, which is filled next. The compiler gives a node one state at
//! each place, so any one path through the `fill_a` tells.

use super::control::Context;
use super::holes;
use crate::ir::*;
use rustc_hash::FxHashSet;

pub fn point_at_thunks(context: Context, function: &mut Function) {
    let mut made_lazy: ValueMap<bool> = ValueMap::new();
    let mut predecessors = None;
    for block in function.blocks.keys() {
        for position in 0..function[block].insts.len() {
            let inst = &function[block].insts[position];
            match inst.view() {
                View::Allocate { form, .. } if !form.is_evaluated() => made_lazy[inst.result()] = true,
                View::Copy { node, source } if made_lazy[node] && source != node => {
                    let (origin, predecessors) =
                        (inst.origin, predecessors.get_or_insert_with(|| function.predecessors()));
                    let before = |block: Block| predecessors[block].iter().copied().find(|&from| from < block);
                    let is_lazy = match last_event(function, block, position, source, before) {
                        Some(event) => event == Event::Written { is_evaluated: false },
                        None => is_filled_next(function, block, position, source),
                    };
                    if is_lazy {
                        function[block].insts[position] =
                            Inst { origin, ..holes::indirection(context, function, node, source) };
                    }
                }
                _ => {}
            }
        }
    }
}

/// What tells the state of a node. To be stored, copied or read does not: a thunk's own code reads its fields.
#[derive(PartialEq)]
enum Event {
    Written {
        is_evaluated: bool,
    },
    /// It is evaluated, or is the operand or result of something that needs it so.
    Demanded,
}

fn event(inst: &Inst, of: Value) -> Option<Event> {
    let written = |node, is_evaluated| (node == of).then_some(Event::Written { is_evaluated });
    match inst.view() {
        View::Allocate { form, .. } => written(inst.result(), form.is_evaluated()),
        View::Fill { form, node, .. } => written(node, form.is_evaluated()),
        View::Copy { node, .. } => written(node, true),
        View::BlackHole { node, .. } => written(node, false),
        View::Load { .. } | View::Keep { .. } => inst.results.contains(&of).then_some(Event::Demanded),
        _ => (inst.args.contains(&of) || inst.results.contains(&of)).then_some(Event::Demanded),
    }
}

/// The last event on one path to a place. Only a parameter has none.
fn last_event(
    function: &Function,
    block: Block,
    position: usize,
    node: Value,
    before: impl Fn(Block) -> Option<Block>,
) -> Option<Event> {
    let earlier = std::iter::successors(before(block), |&block| before(block));
    let earlier = earlier.flat_map(|block| function[block].insts.iter().rev());
    function[block].insts[..position].iter().rev().chain(earlier).find_map(|inst| event(inst, node))
}

/// Whether the first event on some path from a place is a filling. A jump back ends a path, as it renames every node.
fn is_filled_next(function: &Function, block: Block, position: usize, node: Value) -> bool {
    let (mut due, mut seen) = (vec![(block, position)], FxHashSet::default());
    while let Some((block, position)) = due.pop() {
        match function[block].insts[position..].iter().find_map(|inst| event(inst, node)) {
            Some(Event::Written { .. }) => return true,
            Some(Event::Demanded) => {}
            None => {
                let onward = function[block].exit.targets.iter().filter(|&&to| to > block && seen.insert(to));
                due.extend(onward.map(|&to| (to, 0)));
            }
        }
    }
    false
}
