//! Divides by a constant with a multiplication, after Granlund and Montgomery, "Division by Invariant Integers using
//! Multiplication" (1994).

use super::helpers::SIGN_BIT;
use crate::ir::*;

/// `n / divisor` is `n * factor >> (32 + shift)`, rounded down.
struct Reciprocal {
    /// Has one bit more than the dividends at most.
    factor: u64,
    shift: i32,
}

impl Reciprocal {
    /// The smallest that is exact for magnitudes of so many bits. The divisor is above 1.
    fn of(divisor: u32, bits: u32) -> Reciprocal {
        let exact = (0..=u32::BITS).find_map(|shift| {
            let (scale, divisor) = (1_u128 << (u32::BITS + shift), u128::from(divisor));
            let factor = scale / divisor + 1;
            ((factor * divisor - scale) << bits <= scale).then_some((factor as u64, shift as i32))
        });
        let (factor, shift) = exact.expect("a shift by the divisor's length is exact");
        Reciprocal { factor, shift }
    }
}

fn shift(code: &mut Builder, kind: Shift, value: Value, amount: i32) -> Value {
    if amount == 0 { value } else { code.binary_with(IntOp::Shift(kind), value, amount) }
}

/// For a divisor other than -1, 0 and 1.
pub fn signed_quotient(code: &mut Builder, dividend: Value, divisor: i32) -> Value {
    let reciprocal = Reciprocal::of(divisor.unsigned_abs(), SIGN_BIT as u32);
    let mut high = code.binary_with(IntOp::MulHigh { signed: true }, dividend, reciprocal.factor as i32);
    if i32::try_from(reciprocal.factor).is_err() {
        high = code.binary(IntOp::Add, high, dividend);
    }
    let floor = shift(code, Shift::Asr, high, reciprocal.shift);
    let sign = shift(code, Shift::Asr, dividend, SIGN_BIT);
    if divisor > 0 { code.binary(IntOp::Sub, floor, sign) } else { code.binary(IntOp::Sub, sign, floor) }
}

/// For a divisor above 1.
pub fn unsigned_quotient(code: &mut Builder, dividend: Value, divisor: u32) -> Value {
    if divisor.is_power_of_two() {
        return shift(code, Shift::Lsr, dividend, divisor.ilog2() as i32);
    }
    let reciprocal = Reciprocal::of(divisor, u32::BITS);
    let high = code.binary_with(IntOp::MulHigh { signed: false }, dividend, reciprocal.factor as i32);
    if u32::try_from(reciprocal.factor).is_ok() {
        return shift(code, Shift::Lsr, high, reciprocal.shift);
    }
    // The factor's 33rd bit adds the dividend. Taking the mean keeps that sum within a word.
    let difference = code.binary(IntOp::Sub, dividend, high);
    let half = shift(code, Shift::Lsr, difference, 1);
    let mean = code.binary(IntOp::Add, high, half);
    shift(code, Shift::Lsr, mean, reciprocal.shift - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the code for a quotient.
    fn run(dividend: i32, emit: impl Fn(&mut Builder, Value) -> Value) -> i32 {
        let mut function = Function::new([]);
        let argument = function.int(dividend);
        let quotient = emit(&mut Builder::new(&mut function, Block::ENTRY), argument);
        let mut known = function.value_map(0);
        for inst in function.insts() {
            let [a, b] = [0, 1].map(|index| function.as_int(inst.args[index]).unwrap_or(known[inst.args[index]]));
            known[inst.results[0]] = match inst.op {
                Op::Int(IntOp::Add) => a.wrapping_add(b),
                Op::Int(IntOp::Sub) => a.wrapping_sub(b),
                Op::Int(IntOp::Shift(Shift::Asr)) => a >> b,
                Op::Int(IntOp::Shift(Shift::Lsr)) => (a as u32 >> b) as i32,
                Op::Int(IntOp::MulHigh { signed: true }) => ((i64::from(a) * i64::from(b)) >> u32::BITS) as i32,
                _ => ((u64::from(a as u32) * u64::from(b as u32)) >> u32::BITS) as i32,
            };
        }
        known[quotient]
    }

    #[test]
    fn quotients_are_exact_around_the_largest_multiples() {
        let near = |number: i32| (-2..=2).map(move |step| number.wrapping_add(step));
        let magnitudes = (2..300).chain((9..u32::BITS).flat_map(|bits| near(1 << bits)));
        for divisor in magnitudes.flat_map(|magnitude| [magnitude, magnitude.wrapping_neg()]) {
            let multiples = [i32::MIN / divisor, i32::MAX / divisor, (u32::MAX / divisor as u32) as i32, 0, 1];
            let edges = multiples.map(|times| times.wrapping_mul(divisor)).into_iter().chain([i32::MIN]);
            for n in edges.flat_map(near) {
                assert_eq!(run(n, |code, n| signed_quotient(code, n, divisor)), n / divisor, "{n} / {divisor}");
                let unsigned = run(n, |code, n| unsigned_quotient(code, n, divisor as u32));
                assert_eq!(unsigned as u32, n as u32 / divisor as u32, "{n} / {divisor}, unsigned");
            }
        }
    }
}
