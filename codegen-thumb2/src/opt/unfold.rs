//! Inlines a small recursive function into itself, which halves its calls, and a tiny one twice. See [`super::inline`] for why that is
//! sound.

use super::context::{Survey, Tidy};
use super::cost::size;
use super::inline::inline_all;
use super::loops::recursive_functions;
use crate::ir::*;

/// The most that a function may grow to, the first time and the second. It must stay well within the instruction cache, and the branch predictor.
const LARGEST: [u32; 2] = [100, 60];

pub fn unfold_recursion(program: &mut Program, tidy: Tidy) {
    for symbol in recursive_functions(program) {
        let body = program.function(symbol);
        let recursive_calls =
            |function: &Function| function.calls().filter(|call| call.callee == symbol).count() as u32;
        // Beside an evaluation or another call, a call saved is little gained.
        let only_recurs = body.insts().all(|inst| !inst.op.runs_code() || inst.op == Op::Call(Callee::Direct(symbol)));
        let mut unfolded = body.clone();
        for largest in LARGEST {
            if only_recurs && size(&unfolded) + recursive_calls(&unfolded) * size(body) <= largest {
                inline_all(&program.symbols, symbol, body, &mut unfolded);
                tidy(program, &Survey::default(), symbol, &mut unfolded);
            }
        }
        program.define(symbol, unfolded);
    }
}
