//! What a function does with its nodes, wherever that may be.

use crate::abi::node;
use crate::ir::*;
use rustc_hash::FxHashSet;
use std::cell::LazyCell;

/// The values on which an effect depends. `is_used` says whether a callee uses its parameter with some index.
pub fn needed(function: &Function, is_used: impl Fn(Symbol, usize) -> bool) -> ValueMap<bool> {
    let (mut needed, has_loops) = (function.value_map(false), function.has_loops());
    loop {
        let mut changed = false;
        let mut need = |needed: &mut ValueMap<bool>, args: &[Value], callee: Option<Symbol>| {
            for (_, &arg) in args.iter().enumerate().filter(|&(index, _)| callee.is_none_or(|it| is_used(it, index))) {
                changed |= !std::mem::replace(&mut needed[arg], true);
            }
        };
        for block in function.blocks.values().rev() {
            let callee_at = |position| block.call_at(position).map(|call| call.callee);
            match block.exit.view() {
                ExitView::Jump { target, args } => {
                    for (&arg, &param) in args.iter().zip(&function[target].params) {
                        if needed[param] {
                            need(&mut needed, &[arg], None);
                        }
                    }
                }
                _ => need(&mut needed, &block.exit.args, callee_at(block.insts.len())),
            }
            for (position, inst) in block.insts.iter().enumerate().rev() {
                if is_needed(inst, &needed) {
                    need(&mut needed, &inst.args, callee_at(position));
                }
            }
        }
        if !(changed && has_loops) {
            return needed;
        }
    }
}

/// Whether an instruction has an effect, or yields one of the [`needed`] values.
pub fn is_needed(inst: &Inst, needed: &ValueMap<bool>) -> bool {
    inst.results.iter().any(|&result| needed[result]) || !inst.op.is_removable()
}

/// How far a thunk that the function builds has come.
#[derive(Clone, Copy)]
enum Stage {
    Built,
    EvaluatedIn(Block),
}

/// The nodes that a function writes to, and the thunks that it takes apart or hands straight to their own code. Each
/// must be just as it is built.
pub fn overwritten(function: &Function) -> ValueMap<bool> {
    let mut overwritten = function.value_map(false);
    let (mut stages, mut codes, flow) = (ValueMap::new(), FxHashSet::default(), LazyCell::new(|| Flow::new(function)));
    for (block, data) in &function.blocks {
        for inst in &data.insts {
            match inst.view() {
                View::Allocate { form, header, .. } if !form.is_evaluated() => {
                    stages[inst.result()] = Some(Stage::Built);
                    codes.extend(function.symbol(header));
                }
                View::Evaluate { node } if stages[node].is_some() => stages[node] = Some(Stage::EvaluatedIn(block)),
                View::Load { node, field } if field != Field::HEADER => {
                    overwritten[node] |= stages[node].is_some_and(|stage| match stage {
                        Stage::Built => true,
                        Stage::EvaluatedIn(earlier) => earlier != block && !flow.dominates(earlier, block),
                    });
                }
                _ if inst.op.writes_memory() => {
                    inst.operand(Role::Overwritten).inspect(|&node| overwritten[node] = true);
                }
                _ => {}
            }
        }
        for (node, _) in data.exit.operands().filter(|&(_, role)| role == Role::Overwritten) {
            overwritten[node] = true;
        }
    }
    for call in function.calls() {
        if let &[node] = call.args {
            overwritten[node] |= codes.contains(&call.callee);
        }
    }
    // A write to a parameter is a write to every node that is passed for it.
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in function.blocks.values().rev() {
            let ExitView::Jump { target, args } = block.exit.view() else { continue };
            for (&arg, &param) in args.iter().zip(&function[target].params) {
                changed |= overwritten[param] && !std::mem::replace(&mut overwritten[arg], true);
            }
        }
    }
    overwritten
}

/// Whether an instruction relies on the collector not running between it and the next safepoint or the end of its
/// block: it handles an address, or builds a selector that is among the [`overwritten`] nodes.
pub fn needs_whole_stretch(inst: &Inst, overwritten: &ValueMap<bool>) -> bool {
    inst.op.handles_address() || inst.op == Op::Allocate(Form::Selector) && overwritten[inst.result()]
}

/// The value that a thunk's code loads each of its pointers into, for those that it loads.
pub fn thunk_fields(function: &Function) -> Vec<Option<Value>> {
    let Entry::Thunk { arity: arity @ 0.., .. } = function.entry else { return Vec::new() };
    let (pointers, _) = node::thunk_shape(arity);
    let (entry, mut fields) = (&function[Block::ENTRY], vec![None; pointers as usize]);
    // After any other use of the thunk, a load may find something else.
    for inst in entry.insts.iter().filter(|inst| inst.args.iter().any(|arg| entry.params.contains(arg))) {
        let View::Load { field, .. } = inst.view() else { break };
        if let Some(slot) = usize::from(field.word).checked_sub(1).and_then(|index| fields.get_mut(index)) {
            *slot = Some(inst.result()).filter(|&loaded| function.ty(loaded) == Type::Node);
        }
    }
    fields
}

/// Whether a thunk's code loads its fields first, and then has no more use for them or for their room. Only such code
/// also runs on a thunk with other fields, or none.
pub fn lets_go_of_thunk(symbols: &Symbols, function: &Function) -> bool {
    let (Entry::Thunk { .. }, &[thunk]) = (function.entry, &function.params()[..]) else { return false };
    let mut uses = function[Block::ENTRY].insts.iter().filter(|inst| inst.args.contains(&thunk)).map(Inst::view);
    let lets_go = match uses.find(|view| !matches!(view, View::Load { field: Field { word: 1.., .. }, .. })) {
        Some(View::BlackHole { header, .. }) => function.constant(header) == Some(symbols.black_hole()),
        Some(View::Fill { node, .. } | View::Copy { node, .. }) => node == thunk,
        _ => false,
    };
    lets_go && !function.insts().any(|inst| needs_room(function, inst).is_some())
}

/// The node that an instruction makes a thunk of, if that relies on more of it than any node under evaluation has.
pub fn needs_room(function: &Function, inst: &Inst) -> Option<Value> {
    match inst.view() {
        View::Fill { form: Form::Thunk, node, fields, .. } => {
            (Form::Thunk.words(function.words(fields)) > node::THUNK_WORDS).then_some(node)
        }
        View::Patch { node, patches } => (!patches.form.is_evaluated()).then_some(node),
        _ => None,
    }
}
