//! Makes the node of a `create`, which is a *hole*, as large as the thunk that it is filled with.
//!
//! For a lazy update of a record in a cyclic `where`, the Clean compiler asks for too little. It may even put such a thunk
//! in the function's root, which then becomes an indirection to it.

use super::control::Context;
use crate::abi::{node, runtime};
use crate::ir::*;

/// The header and the fields of a hole for a thunk with so many words of fields.
pub fn contents(context: Context, function: &mut Function, size: u32) -> (Constant, Values) {
    match context.literals.large_holes.get(&size) {
        Some(&code) => {
            (Constant::Address(code, 0), Values::from_elem(function.intern(Constant::Undefined), size as usize))
        }
        None => (context.symbols.black_hole(), Values::new()),
    }
}

pub fn enlarge(context: Context, function: &mut Function) {
    let needs = needed_sizes(function);
    if needs.is_empty() {
        return;
    }
    if function.params().iter().any(|&param| needs[param] > 0) {
        return fill_indirectly(context, function);
    }
    for block in function.blocks.keys() {
        for position in 0..function[block].insts.len() {
            let inst = &function[block].insts[position];
            let View::Allocate { form: Form::Thunk, header, fields, .. } = inst.view() else { continue };
            let (size, needed, header) = (fields.len() as u32, needs[inst.result()], function.constant(header));
            if size < needed && header == Some(contents(context, function, size).0) {
                let (header, fields) = contents(context, function, needed);
                function[block].insts[position].args = [function.intern(header)].into_iter().chain(fields).collect();
            }
        }
    }
}

/// Makes a node stand for another, which need not be evaluated or even filled.
pub fn indirection(context: Context, function: &mut Function, node: Value, target: Value) -> Inst {
    let code = function.intern(Constant::Address(context.symbols.runtime(runtime::INDIRECTION), 0));
    Inst::fill(Form::of_thunk(node::INDIRECTION), node, &[code, target])
}

/// Builds each large thunk apart from the node that was to hold it.
fn fill_indirectly(context: Context, function: &mut Function) {
    for block in function.blocks.keys() {
        let insts = std::mem::take(&mut function[block].insts);
        let mut code = Builder::new(function, block);
        for inst in insts {
            code.origin = inst.origin;
            match inst.view() {
                View::Fill { form: Form::Thunk, node, fields, contents, .. }
                    if code.function.words(fields) >= node::THUNK_WORDS =>
                {
                    let thunk = code.value(Op::Allocate(Form::Thunk), contents, Type::Node);
                    let fill = indirection(context, code.function, node, thunk);
                    code.push(fill);
                }
                _ => code.push(inst),
            }
        }
    }
}

/// The words of fields of the largest thunk that each node is filled with, if that is more than any node has room for.
/// A block comes after those that jump forward to it, and no hole stays unfilled around a loop.
fn needed_sizes(function: &Function) -> ValueMap<u32> {
    let mut needs: ValueMap<u32> = ValueMap::new();
    for block in function.blocks.values().rev() {
        let mut fills = Vec::new();
        if let (ExitView::Jump { target, .. }, false) = (block.exit.view(), needs.is_empty()) {
            fills
                .extend(block.exit.args.iter().zip(&function[target].params).map(|(&arg, &param)| (arg, needs[param])));
        }
        fills.extend(block.insts.iter().filter_map(|inst| match inst.view() {
            View::Fill { form: Form::Thunk, node, fields, .. } => Some((node, function.words(fields))),
            _ => None,
        }));
        for (node, size) in fills.into_iter().filter(|&(_, size)| size >= node::THUNK_WORDS) {
            needs[node] = needs[node].max(size);
        }
    }
    needs
}
