//! Splits a recursive function into a test for its base case, which is small enough to inline, and the rest.
//!
//! The rest computes again what the test did. That has no effect, and nothing runs in between, so it finds the same.

use super::clean::clean;
use super::context::{Survey, Tidy};
use super::inline::inline_all;
use super::loops::recursive_functions;
use crate::ir::*;

/// The most instructions in the test for a base case, and in the base case.
const LONGEST_TEST: usize = 3;
const LONGEST_BASE_CASE: usize = 3;

pub fn split_base_cases(program: &mut Program, tidy: Tidy) {
    let mut workers = Vec::new();
    for symbol in recursive_functions(program) {
        let mut wrapper = program.function(symbol).clone();
        open_loop(symbol, &mut wrapper);
        let Some(rest) = recursive_case(&wrapper) else { continue };
        let name = program.symbols.derive(symbol, "step", Definition::Function);

        let mut worker = wrapper.clone();
        worker[Block::ENTRY].exit = Exit::jump(rest, &[]);
        clean(&mut worker);
        let exit = Exit::leave(ExitKind::TailCall(Callee::Direct(name)), wrapper.params());
        wrapper[rest] = BlockData { exit, ..BlockData::default() };
        clean(&mut wrapper);

        inline_all(&program.symbols, symbol, &wrapper, &mut worker);
        program.define(symbol, wrapper);
        workers.push((name, worker));
    }
    for (name, mut worker) in workers {
        tidy(program, &Survey::default(), name, &mut worker);
        program.define(name, worker);
    }
}

/// Where the entry goes on if it does not return at once.
fn recursive_case(function: &Function) -> Option<Block> {
    let is_short = |block: &BlockData, most: usize| {
        let is_plain = |inst: &Inst| inst.op.effects().heap == Heap::Untouched && !inst.op.is_call();
        block.insts.len() <= most && block.insts.iter().all(is_plain)
    };
    let is_base =
        |block: Block| function[block].exit.kind == ExitKind::Return && is_short(&function[block], LONGEST_BASE_CASE);
    let entry = &function[Block::ENTRY];
    let ExitView::Branch { holds, fails, .. } = entry.exit.view() else { return None };
    if !is_short(entry, LONGEST_TEST) || !entry.insts.iter().all(|inst| inst.op.is_removable()) {
        return None;
    }
    [(holds, fails), (fails, holds)].into_iter().find(|&(base, _)| is_base(base)).map(|(_, rest)| rest)
}

/// If the function is a loop from its start, turns that back into tail calls.
fn open_loop(symbol: Symbol, function: &mut Function) {
    let (entry, uses) = (function[Block::ENTRY].clone(), function.use_counts());
    let ExitView::Jump { target: head, args: passed } = entry.exit.view() else { return };
    if !entry.insts.is_empty() || !passed.iter().all(|arg| entry.params.contains(arg) && uses[*arg] == 1) {
        return;
    }
    for block in function.blocks.values_mut().skip(1).filter(|block| block.exit.jump_target() == Some(head)) {
        let next =
            |param: &Value| passed.iter().position(|arg| arg == param).map_or(*param, |index| block.exit.args[index]);
        let args: Values = entry.params.iter().map(next).collect();
        block.exit = Exit::leave(ExitKind::TailCall(Callee::Direct(symbol)), &args);
    }
    clean(function);
}
