//! What the steps of lowering emit in place of an operation that the processor lacks.

use crate::ir::*;

pub const SIGN_BIT: i32 = 31;

/// A call of one of the runtime's symbols, which is a C function that returns so many words.
pub fn helper(symbols: &Symbols, name: &str, returned: usize) -> Op {
    Op::Call(Callee::C(CCall::plain(symbols.runtime(name), returned)))
}

/// Defines words as copies of others, in a form that instruction selection removes.
pub fn copy(code: &mut Builder, sources: &[Value], results: &[Value]) {
    let zero = code.int(0);
    for (&source, &result) in sources.iter().zip(results) {
        code.push(Inst::new(Op::Int(IntOp::Add), &[source, zero], &[result]));
    }
}
