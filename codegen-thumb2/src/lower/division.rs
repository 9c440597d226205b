//! Expands division and remainder into what the processor has.

use super::helpers::{SIGN_BIT, copy, helper};
use super::reciprocal;
use crate::abi::runtime;
use crate::cpu::Cpu;
use crate::ir::*;

/// Leaves no remainders, and divisions only where the processor has a divider.
pub fn expand_division(symbols: &Symbols, cpu: Cpu, function: &mut Function) {
    if !function.insts().any(|inst| matches!(inst.op, Op::Int(IntOp::Div { .. } | IntOp::Rem { .. }))) {
        return;
    }
    let mut last: Option<Division> = None;
    Builder::rewrite(function, |code, inst| {
        let View::Int { op: op @ (IntOp::Div { signed } | IntOp::Rem { signed }), left: dividend, right: divisor } =
            inst.view()
        else {
            last = last.take().filter(|_| !inst.op.is_safepoint());
            return code.push(inst);
        };
        let key = (code.block, signed, dividend, divisor);
        let same = last.take().filter(|last| last.key == key);
        let parts = same.map_or_else(|| divide(symbols, cpu, code, signed, dividend, divisor), |same| same.parts);
        match (op, &parts[..]) {
            (IntOp::Div { .. }, &[value, ..]) | (_, &[_, value]) => copy(code, &[value], &inst.results),
            _ => {
                let product = code.binary(IntOp::Mul, parts[0], divisor);
                code.push(Inst::new(Op::Int(IntOp::Sub), &[dividend, product], &inst.results));
            }
        }
        last = Some(Division { key, parts });
    });
}

/// The last division, whose quotient and remainder come from one instruction or call.
struct Division {
    /// Its block, whether it is signed, its dividend and its divisor.
    key: (Block, bool, Value, Value),
    parts: Values,
}

/// The quotient, and the remainder if it comes free.
fn divide(symbols: &Symbols, cpu: Cpu, code: &mut Builder, signed: bool, dividend: Value, divisor: Value) -> Values {
    let power = code.function.as_int(divisor).filter(|&divisor| signed && divisor > 1 && divisor.count_ones() == 1);
    match power.map(|divisor| divisor.trailing_zeros() as i32) {
        // A negative dividend is first raised by the divisor less one, which makes the shift round towards zero.
        Some(bits) if bits == 1 || !cpu.divider => {
            let sign =
                if bits == 1 { dividend } else { code.binary_with(IntOp::Shift(Shift::Asr), dividend, SIGN_BIT) };
            let bias = code.binary_with(IntOp::Shift(Shift::Lsr), sign, SIGN_BIT + 1 - bits);
            let raised = code.binary(IntOp::Add, dividend, bias);
            Values::from_slice(&[code.binary_with(IntOp::Shift(Shift::Asr), raised, bits)])
        }
        _ if cpu.divider => code.many(Op::Int(IntOp::Div { signed }), &[dividend, divisor], [Type::Word]),
        _ => divide_without_divider(symbols, code, signed, dividend, divisor),
    }
}

fn divide_without_divider(
    symbols: &Symbols,
    code: &mut Builder,
    signed: bool,
    dividend: Value,
    divisor: Value,
) -> Values {
    let quotient = match code.function.as_int(divisor) {
        Some(divisor @ (..-1 | 2..)) if signed => reciprocal::signed_quotient(code, dividend, divisor),
        Some(divisor @ (..0 | 2..)) if !signed => reciprocal::unsigned_quotient(code, dividend, divisor as u32),
        _ => {
            let name = if signed { runtime::c::DIVIDE } else { runtime::c::DIVIDE_UNSIGNED };
            return code.many(helper(symbols, name, 2), &[dividend, divisor], [Type::Word; 2]);
        }
    };
    Values::from_slice(&[quotient])
}
