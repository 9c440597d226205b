//! The invariants that hold between passes.
//!
//! - Blocks are reachable and numbered in reverse postorder, so an edge to an earlier block closes a loop.
//! - The entry block's parameters are the function's, and nothing jumps to it.
//! - Only a jump passes arguments. The target of a branch or switch has no other predecessor and no parameters.
//! - A definition dominates its uses. Constants belong to no block.
//! - Each operation belongs to the function's stage, and has operands and results of its types.
//! - Returns, calls and tail calls agree with the signatures of the functions.
//! - No pointer into a node is live where the collector may run, and none is passed to Clean code or stored.
//! - The collector cannot run between allocating a selector and running its code by name.
//! - Once heap checks are placed, one covers every allocation on every path.

mod collector;
mod structure;
mod types;

use super::function::Function;
use super::program::Program;

/// An error says what is wrong, and where.
pub type Verdict = Result<(), String>;

/// Checks all that needs no other function.
pub fn function(function: &Function) -> Verdict {
    structure::check(function)?;
    types::check(function)?;
    collector::check(function)
}

/// Checks a function's direct calls against their callees.
pub fn calls(program: &Program, caller: &Function) -> Verdict {
    for (block, data) in &caller.blocks {
        for call in data.calls() {
            let Some(callee) = program.functions[call.callee].as_deref() else { continue };
            let name = &program.symbols[call.callee].name;
            if !callee.types(callee.params()).eq(caller.types(call.args)) {
                return Err(format!("{block}: the arguments do not fit `{name}`"));
            }
            let expected = call.results.map(|results| caller.types(results).collect()).or(caller.results.clone());
            if callee.results.is_some() && callee.results != expected {
                return Err(format!("{block}: the results do not fit `{name}`"));
            }
        }
    }
    Ok(())
}
