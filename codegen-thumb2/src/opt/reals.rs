//! Loads a Real as one value. ABC loads the fields of a record as words, and only their use shows them to be a Real.
//!
//! The two loads are next to each other, so one load of both words finds the same.

use crate::abi::WORD;
use crate::ir::*;

pub fn load_reals_whole(function: &mut Function) {
    let mut high_of: ValueMap<Option<Value>> = ValueMap::new();
    for inst in function.insts() {
        if let View::Real { op: RealOp::Join, operands: &[low, high] } = inst.view() {
            high_of[low] = Some(high);
        }
    }
    if high_of.is_empty() {
        return;
    }
    for block in function.blocks.keys() {
        let mut insts = std::mem::take(&mut function[block].insts).into_iter().peekable();
        let mut code = Builder::new(function, block);
        while let Some(low) = insts.next() {
            let is_high = |high: &Inst| {
                next_word(low.op) == Some(high.op)
                    && high.args == low.args
                    && high_of[low.result()] == Some(high.result())
            };
            let Some(high) = insts.next_if(is_high) else {
                code.push(low);
                continue;
            };
            let real = code.value(low.op, &low.args, Type::Real);
            code.push(Inst::new(Op::Real(RealOp::Low), &[real], &low.results));
            code.push(Inst::new(Op::Real(RealOp::High), &[real], &high.results));
        }
    }
}

/// The load of the word after this one's.
fn next_word(load: Op) -> Option<Op> {
    match load {
        Op::Load(field) if field != Field::HEADER => Some(Op::Load(field.next())),
        Op::Select(access) if access.width == Width::Word && i32::from(access.stride) > WORD => {
            Some(Op::Select(Access { offset: access.offset + WORD, ..access }))
        }
        _ => None,
    }
}
