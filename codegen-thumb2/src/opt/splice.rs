//! Puts a copy of a function's body in the middle of another.

use crate::ir::*;
use cranelift_entity::EntityRef;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// Takes out the instruction at a position, and moves the rest of its block to a new one, whose parameters are the
/// instruction's results. Returns both. The old block is left without an exit.
pub fn cut_at(function: &mut Function, block: Block, position: usize) -> (Inst, Block) {
    let data = &mut function[block];
    let (insts, exit) = (data.insts.split_off(position + 1), std::mem::take(&mut data.exit));
    let inst = data.insts.pop().expect("the instruction is there");
    let rest = function.blocks.push(BlockData { params: inst.results.clone(), insts, exit });
    (inst, rest)
}

/// Appends a copy of a body that passes its results to `continuation`, and returns its entry.
pub fn append_returning_to(symbols: &Symbols, function: &mut Function, body: &Function, continuation: Block) -> Block {
    let entry = function.append(body);
    for block in function.blocks.keys().skip(entry.index()) {
        return_to(symbols, &mut Builder::new(function, block), continuation);
    }
    entry
}

/// For debug information: the blocks from `entry` on, which are the last, stand in place of a call of `body`.
pub fn note_inlined(symbols: &Symbols, function: &mut Function, entry: Block, call: Origin, body: &Function) {
    function.inlined = FxBuildHasher.hash_one((function.inlined, call.module, call.line, body.inlined));
    symbols.inlinings.record(call, function.blocks.values_mut().skip(entry.index()).flat_map(origins));
}

fn origins(block: &mut BlockData) -> impl Iterator<Item = &mut Origin> {
    block.insts.iter_mut().map(|inst| &mut inst.origin).chain([&mut block.exit.origin])
}

/// If the block leaves the function with results, makes it pass them to `continuation` instead.
fn return_to(symbols: &Symbols, code: &mut Builder, continuation: Block) {
    let exit = code.function[code.block].exit.clone();
    code.origin = exit.origin;
    let results = match exit.view() {
        ExitView::Return { results } => Values::from_slice(results),
        ExitView::TailCall { callee, args } => {
            let types: Types = code.function.types(&code.function[continuation].params).collect();
            code.many(Op::Call(callee), args, types)
        }
        ExitView::TailEvaluate { node } => {
            code.evaluate(node);
            Values::from_slice(&[node])
        }
        ExitView::TailUpdate { node, root } => {
            code.black_hole(root, symbols.black_hole());
            code.evaluate(node);
            code.copy(root, node);
            Values::from_slice(&[root])
        }
        ExitView::TailCallUpdate { callee, args, root } => {
            code.call_and_update(callee, args, root, symbols.black_hole());
            Values::from_slice(&[root])
        }
        ExitView::Jump { .. } | ExitView::Branch { .. } | ExitView::Switch { .. } | ExitView::Stop => return,
    };
    code.finish(Exit::jump(continuation, &results));
}
