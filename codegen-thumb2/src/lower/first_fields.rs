//! Lets an evaluation yield the node's first field too, so that its load fills the wait for the header's.
//!
//! The field is read as soon as the node is evaluated, with no write or guard between there and where it was read. It
//! is also read from a thunk, which has room for it, and is then read again after the thunk has run.

use crate::abi::{WORD, node};
use crate::ir::*;

/// How far after an evaluation the read may stand.
const WINDOW: usize = 4;
/// From a longer row, the first word costs nothing.
const LONGEST_ROW: usize = 2;

pub fn read_with_evaluations(function: &mut Function) {
    let cold = function.cold_blocks();
    for block in function.blocks.keys().filter(|&block| !cold[block]) {
        for evaluation in 0..function[block].insts.len() {
            if let Some(read) = read_of_first_field(function, &function[block].insts[evaluation..]) {
                let insts = &mut function[block].insts;
                let field = insts[evaluation + read].results.remove(0);
                insts[evaluation + read].op = Op::ReadMany(node::FIRST_FIELD + WORD);
                insts[evaluation].results.push(field);
            }
        }
        function[block].insts.retain(|inst| !matches!(inst.op, Op::ReadMany(_)) || !inst.results.is_empty());
    }
}

/// Its position, if the instructions start with the evaluation of its node.
fn read_of_first_field(function: &Function, insts: &[Inst]) -> Option<usize> {
    let View::Evaluate { node } = insts[0].view() else { return None };
    let only_reads = |inst: &&Inst| inst.op.is_pure() || matches!(inst.op, Op::ReadMany(_));
    let reads_field = |inst: &Inst| {
        let is_short = (1..=LONGEST_ROW).contains(&inst.results.len()) && function.ty(inst.results[0]) != Type::Real;
        matches!(inst.view(), View::ReadMany { base, offset: node::FIRST_FIELD } if base == node) && is_short
    };
    Some(1 + insts[1..].iter().take(WINDOW).take_while(only_reads).position(reads_field)?)
}
