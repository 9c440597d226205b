//! Gives a sum of recursive calls an accumulator: `f x = a + f y + f z` becomes `g x sum = g z (g y (sum + a))`.
//!
//! Ints wrap around, so the order of the terms does not matter. The calls keep their order, and the last is a loop.
//! A frame holds the sum so far in place of the terms, and so one word more at most.

use super::loops::{close_loops, recursive_functions};
use crate::ir::*;

/// Taking a sum apart costs the cube of its terms, so a function with more instructions is left alone.
const MOST_INSTRUCTIONS: usize = 500;

pub fn accumulate(program: &mut Program) {
    for original in recursive_functions(program) {
        let function = program.functions[original].as_deref().expect("the function is defined");
        if function.insts().count() > MOST_INSTRUCTIONS {
            continue;
        }
        let uses = function.use_counts();
        let Some((op, start)) = accumulating_operation(original, function, &uses) else { continue };
        let name = program.symbols.derive(original, "accumulating", Definition::Function);
        let sum = Sum { op, uses, original, worker: name };

        let mut worker = function.clone();
        let total = worker.new_value(Type::Word);
        worker[Block::ENTRY].params.push(total);
        for block in returning_blocks(function) {
            sum.return_total(&mut Builder::new(&mut worker, block), total);
        }
        close_loops(name, &mut worker);

        let mut wrapper = Function::returning(function.types(function.params()), function.results.clone());
        let mut args = wrapper.params().clone();
        args.push(wrapper.int(start));
        wrapper[Block::ENTRY].exit = Exit::leave(ExitKind::TailCall(Callee::Direct(name)), &args);
        program.define(original, wrapper);
        program.define(name, worker);
    }
}

fn returning_blocks(function: &Function) -> impl Iterator<Item = Block> {
    function.blocks.keys().filter(|&block| function[block].exit.kind == ExitKind::Return)
}

fn identity(op: IntOp) -> Option<i32> {
    match op {
        IntOp::Add | IntOp::Or | IntOp::Xor => Some(0),
        IntOp::Mul => Some(1),
        _ => None,
    }
}

/// The operation by which some block combines the result of its last call, a recursive one, into its own; and that
/// operation's identity.
fn accumulating_operation(symbol: Symbol, function: &Function, uses: &ValueMap<u32>) -> Option<(IntOp, i32)> {
    // Another tail call would have to become an ordinary one.
    let returns_one_word = |exit: &Exit| match exit.kind {
        ExitKind::Return => function.types(&exit.args).eq([Type::Word]),
        kind => matches!(kind, ExitKind::Jump | ExitKind::Branch(_) | ExitKind::Stop(_) | ExitKind::Unreachable),
    };
    if !function.blocks.values().all(|block| returns_one_word(&block.exit)) || has_linear_path(symbol, function) {
        return None;
    }
    returning_blocks(function).map(|block| &function[block]).find_map(|block| {
        let Op::Int(op) = block.insts.last().filter(|last| last.results == block.exit.args)?.op else { return None };
        let last_effect = block.insts.iter().rfind(|inst| !inst.op.is_pure())?;
        is_recursive_term(last_effect, symbol, &terms(block, op, uses), uses).then_some((op, identity(op)?))
    })
}

/// Whether a path ends in its only recursive call. As a loop, a runaway would hang instead of overflowing.
fn has_linear_path(symbol: Symbol, function: &Function) -> bool {
    let recursive_calls = |block: Block| function[block].calls().filter(|call| call.callee == symbol).count();
    let calling: Vec<_> = function.blocks.keys().filter(|&block| recursive_calls(block) > 0).collect();
    let flow = Flow::new(function);
    let follows_call = |block: Block| calling.iter().any(|&above| above != block && flow.dominates(above, block));
    returning_blocks(function).any(|block| recursive_calls(block) == 1 && !follows_call(block))
}

fn is_recursive_term(inst: &Inst, symbol: Symbol, terms: &[Value], uses: &ValueMap<u32>) -> bool {
    inst.op == Op::Call(Callee::Direct(symbol)) && uses[inst.result()] == 1 && terms.contains(&inst.result())
}

/// The operands of the tree of one operation that makes a block's result.
fn terms(block: &BlockData, op: IntOp, uses: &ValueMap<u32>) -> Values {
    let mut terms = block.exit.args.clone();
    for inst in block.insts.iter().rev().filter(|inst| inst.op == Op::Int(op) && uses[inst.result()] == 1) {
        if let Some(index) = terms.iter().position(|&term| term == inst.result()) {
            terms.remove(index);
            terms.extend_from_slice(&inst.args);
        }
    }
    terms
}

/// Removes the instructions that only combine the terms into the block's result.
fn remove_tree(block: &mut BlockData, terms: &[Value]) {
    let mut tree = block.exit.args.clone();
    let is_inner = |inst: &Inst, tree: &Values| {
        inst.results.first().is_some_and(|result| tree.contains(result) && !terms.contains(result))
    };
    for inst in block.insts.iter().rev() {
        if is_inner(inst, &tree) {
            tree.extend_from_slice(&inst.args);
        }
    }
    block.insts.retain(|inst| !is_inner(inst, &tree));
}

struct Sum {
    op: IntOp,
    uses: ValueMap<u32>,
    original: Symbol,
    worker: Symbol,
}

impl Sum {
    /// Makes a block return its result combined with `total`, which passes through the recursive calls among the terms.
    fn return_total(&self, code: &mut Builder, mut total: Value) {
        let mut block = std::mem::take(&mut code.function[code.block]);
        code.function[code.block].params = block.params.clone();
        let mut terms = terms(&block, self.op, &self.uses);
        remove_tree(&mut block, &terms);
        // The last call goes after the pure instructions that follow it, to become a tail call.
        if let Some(last) = block.insts.iter().rposition(|inst| !inst.op.is_pure())
            && is_recursive_term(&block.insts[last], self.original, &terms, &self.uses)
        {
            block.insts[last..].rotate_left(1);
        }
        let worker = Callee::Direct(self.worker);
        let mut undefined: Values = block.insts.iter().flat_map(|inst| inst.results.clone()).collect();
        for mut inst in block.insts {
            if is_recursive_term(&inst, self.original, &terms, &self.uses) {
                let (later, ready): (Values, Values) = terms.iter().copied().partition(|term| undefined.contains(term));
                inst.op = Op::Call(worker);
                inst.args.push(self.combine(code, total, &ready));
                total = inst.result();
                terms = later.into_iter().filter(|&term| term != total).collect();
            }
            undefined.retain(|value| !inst.results.contains(value));
            code.push(inst);
        }
        let total = self.combine(code, total, &terms);
        let is_tail_call = |last: &mut Inst| last.op == Op::Call(worker) && last.result() == total;
        let exit = match code.function[code.block].insts.pop_if(is_tail_call) {
            Some(call) => Exit::leave(ExitKind::TailCall(worker), &call.args),
            None => Exit::leave(ExitKind::Return, &[total]),
        };
        code.finish(exit);
    }

    fn combine(&self, code: &mut Builder, total: Value, terms: &[Value]) -> Value {
        terms.iter().fold(total, |total, &term| code.binary(self.op, total, term))
    }
}
