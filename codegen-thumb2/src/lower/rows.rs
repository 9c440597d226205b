//! Joins reads and writes of neighbouring words, so that one instruction can move them.

use crate::abi::WORD;
use crate::ir::*;

/// The most values that one read yields, so that they all fit in registers.
const MOST_READ_TOGETHER: usize = 4;
/// How far back a read looks for one to join.
const JOIN_WINDOW: usize = 12;

/// The offset just past a row of values.
fn end_of(function: &Function, offset: i32, values: &[Value]) -> i32 {
    offset.wrapping_add(WORD * function.words(values) as i32)
}

/// Reads into `result`, as part of a recent read from the neighbouring place if there is one. That moves the read up,
/// past no write, collection, call or guard.
pub fn read(code: &mut Builder, base: Value, offset: i32, result: Value) {
    let function = &*code.function;
    let is_real = |value| function.ty(value) == Type::Real;
    let may_pass = |inst: &Inst| {
        !inst.op.writes_memory() && !inst.op.is_safepoint() && !inst.op.is_call() && !matches!(inst.op, Op::Guard(..))
    };
    let recent = function[code.block].insts.iter().enumerate().rev().take(JOIN_WINDOW);
    let neighbour = recent.take_while(|(_, inst)| may_pass(inst)).find_map(|(position, inst)| {
        let View::ReadMany { base: other_base, offset: start } = inst.view() else { return None };
        let row = &inst.results;
        let fits = other_base == base && row.len() < MOST_READ_TOGETHER && is_real(row[0]) == is_real(result);
        let touches = end_of(function, offset, &[result]) == start || end_of(function, start, row) == offset;
        (fits && touches).then_some((position, start))
    });
    let Some((position, start)) = neighbour else {
        return code.push(Inst::new(Op::ReadMany(offset), &[base], &[result]));
    };
    let inst = &mut code.function[code.block].insts[position];
    inst.op = Op::ReadMany(start.min(offset));
    inst.results.insert(if offset < start { 0 } else { inst.results.len() }, result);
}

/// Writes a value, as part of the write before it if that ends where this starts.
pub fn write(code: &mut Builder, base: Value, offset: i32, value: Value) {
    let continues = code.function[code.block].insts.last().is_some_and(|last| match last.view() {
        View::WriteMany { base: other_base, offset: start, values } => {
            other_base == base && end_of(code.function, start, values) == offset
        }
        _ => false,
    });
    match code.function[code.block].insts.last_mut() {
        Some(last) if continues => last.args.push(value),
        _ => code.effect(Op::WriteMany(offset), &[base, value]),
    }
}
