//! Turns a function's tail calls of itself into a loop, and finds the recursion that remains.
//!
//! Such a call keeps nothing but its arguments, and neither does the jump.

use super::clean::clean;
use crate::ir::*;

/// Returns whether it changed anything.
pub fn close_loops(symbol: Symbol, function: &mut Function) -> bool {
    let recurs = |block: &BlockData| block.exit.kind == ExitKind::TailCall(Callee::Direct(symbol));
    if !function.blocks.values().any(recurs) {
        return false;
    }
    let head = function.split_off_body(Block::ENTRY);
    for block in function.blocks.values_mut().filter(|block| recurs(block)) {
        block.exit = Exit::jump(head, &block.exit.args);
    }
    clean(function);
    true
}

/// The plain functions that call themselves other than last, which no loop can replace.
pub fn recursive_functions(program: &Program) -> Vec<Symbol> {
    let recurs = |&(symbol, function): &(Symbol, &Function)| {
        function.entry == Entry::Plain && function.calls().any(|call| call.callee == symbol && call.results.is_some())
    };
    program.functions().filter(recurs).map(|(symbol, _)| symbol).collect()
}
