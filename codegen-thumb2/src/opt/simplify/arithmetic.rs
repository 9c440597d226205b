//! Folds arithmetic. Ints wrap around, and Reals are only folded where the result is exactly the processor's.

use super::Simplifier;
use super::decisions::Decision;
use crate::analysis::Definition;
use crate::analysis::ranges::Range;
use crate::ir::*;

impl Simplifier<'_> {
    /// The value of a pure instruction if it needs no code. Otherwise it may be changed into a better one.
    pub(super) fn fold(&mut self, inst: &mut Inst) -> Option<Value> {
        match inst.view() {
            View::Int { op, left, right } if op.commutes() && self.constant(left).is_some() => {
                inst.args.reverse();
                self.fold_int(op, right, left)
            }
            View::Int { op, left, right } => self.fold_int(op, left, right),
            View::Real { op, operands } => self.fold_real(op, operands),
            View::LeadingZeros { word } => self.as_int(word).map(|number| self.code.int(number.leading_zeros() as i32)),
            View::Compare { test, left, right } => match self.decide(test, left, right) {
                Decision::Known(holds) => Some(self.code.int(holds.into())),
                Decision::Open(Test::UNEQUAL, flag, zero)
                    if self.as_int(zero) == Some(0) && self.is_within(flag, Range::FLAG) =>
                {
                    Some(flag)
                }
                Decision::Open(test, left, right) => {
                    *inst = Inst::new(Op::Compare(test), &[left, right], &inst.results);
                    None
                }
            },
            _ => None,
        }
    }

    fn is_within(&self, value: Value, range: Range) -> bool {
        self.known.range(self.code.function, value).is_within(range)
    }

    fn fold_int(&mut self, op: IntOp, left: Value, right: Value) -> Option<Value> {
        match (op, self.as_int(left), self.as_int(right)) {
            (_, Some(left), Some(right)) => op.compute(left, right).map(|result| self.code.int(result)),
            (_, None, Some(number)) => self.fold_with_constant(op, left, number),
            (IntOp::Sub | IntOp::Xor, ..) if left == right => Some(self.code.int(0)),
            (IntOp::And | IntOp::Or, ..) if left == right => Some(left),
            _ => None,
        }
    }

    fn fold_with_constant(&mut self, op: IntOp, word: Value, number: i32) -> Option<Value> {
        let is_power = number > 0 && number.count_ones() == 1;
        let is_mask = number & number.wrapping_add(1) == 0;
        let divides_naturally = |signed: bool| is_power && (!signed || self.is_within(word, Range::NATURAL));
        let (op, word, number) = match (op, number) {
            (IntOp::Add | IntOp::Sub | IntOp::Or | IntOp::Xor | IntOp::Shift(_), 0) => return Some(word),
            (IntOp::And, -1) | (IntOp::Mul | IntOp::Div { .. }, 1) => return Some(word),
            (IntOp::Mul | IntOp::And, 0) => return Some(self.code.int(0)),
            (IntOp::And, _) if is_mask && self.is_within(word, Range::new(0, number.into())?) => return Some(word),
            (IntOp::Sub, _) => (IntOp::Add, word, number.wrapping_neg()),
            (IntOp::Div { signed }, _) if divides_naturally(signed) => {
                (IntOp::Shift(Shift::Lsr), word, number.trailing_zeros() as i32)
            }
            (IntOp::Rem { signed }, _) if divides_naturally(signed) => (IntOp::And, word, number - 1),
            (IntOp::Add | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Xor, _) => {
                let inner = self.known.recent_definition(word).filter(|inner| inner.op == Op::Int(op))?;
                (op, inner.left, op.compute(self.as_int(inner.right)?, number)?)
            }
            _ => return None,
        };
        Some(self.binary_with(op, word, number))
    }

    pub(super) fn binary_with(&mut self, op: IntOp, word: Value, number: i32) -> Value {
        let number = self.code.int(number);
        self.value(Op::Int(op), &[word, number], Type::Word)
    }

    fn fold_real(&mut self, op: RealOp, operands: &[Value]) -> Option<Value> {
        let (&first, &last) = (operands.first()?, operands.last()?);
        let joined = self.known.recent_definition(first).filter(|definition| definition.op == Op::Real(RealOp::Join));
        let constant = match (op, self.constant(first), self.constant(last), joined) {
            (RealOp::Low, .., Some(Definition { left: low, .. })) => return Some(low),
            (RealOp::High, .., Some(Definition { right: high, .. })) => return Some(high),
            (RealOp::Join, Some(Constant::Int(low)), Some(Constant::Int(high)), _) => {
                Constant::Real(u64::from(high as u32) << u32::BITS | u64::from(low as u32))
            }
            (RealOp::Join, ..) => return self.whole_real(first, last),
            (RealOp::FromInt, Some(Constant::Int(number)), ..) => Constant::Real(f64::from(number).to_bits()),
            (_, Some(Constant::Real(first)), Some(Constant::Real(last)), _) => {
                compute_real(op, f64::from_bits(first), f64::from_bits(last))?
            }
            (_, None, Some(Constant::Real(bits)), _) => return self.fold_with_real(op, first, f64::from_bits(bits)),
            (RealOp::Mul, Some(Constant::Real(bits)), None, _) => {
                return self.fold_with_real(op, last, f64::from_bits(bits));
            }
            _ => return None,
        };
        Some(self.code.constant(constant))
    }

    /// Only where both ways round the same exact result, signed zeros included.
    fn fold_with_real(&mut self, op: RealOp, real: Value, number: f64) -> Option<Value> {
        const FRACTION: u64 = (1 << (f64::MANTISSA_DIGITS - 1)) - 1;
        let is_power = |number: f64| number.is_normal() && number.to_bits() & FRACTION == 0;
        let (op, other) = match op {
            RealOp::Sub if number.to_bits() == 0 => return Some(real),
            RealOp::Mul if number == 1.0 => return Some(real),
            RealOp::Mul if number == 2.0 => (RealOp::Add, real),
            RealOp::Div if is_power(number) && is_power(number.recip()) => {
                (RealOp::Mul, self.code.constant(Constant::Real(number.recip().to_bits())))
            }
            _ => return None,
        };
        Some(self.value(Op::Real(op), &[real, other], Type::Real))
    }

    /// Splits a Real again where its halves are used after a wait, so that the frame holds it only as a whole.
    pub(super) fn renew_halves(&mut self, args: &mut [Value]) {
        for arg in args {
            if let Some(Definition { op: half @ Op::Real(RealOp::Low | RealOp::High), left: real, .. }) =
                self.known.definition(*arg)
                && self.known.recent_definition(*arg).is_none()
            {
                *arg = self.value(half, &[real], Type::Word);
            }
        }
    }

    /// The Real whose halves these are, unless a frame might then wait with both it and them.
    pub(super) fn whole_real(&self, low: Value, high: Value) -> Option<Value> {
        let (low, high) = (self.known.recent_definition(low)?, self.known.recent_definition(high)?);
        let are_halves = (low.op, high.op) == (Op::Real(RealOp::Low), Op::Real(RealOp::High));
        (are_halves && low.left == high.left).then_some(low.left)
    }
}

/// Leaves NaN to the processor, whose choice of sign and payload is not the host's.
fn compute_real(op: RealOp, a: f64, b: f64) -> Option<Constant> {
    let result = match op {
        RealOp::Add => a + b,
        RealOp::Sub => a - b,
        RealOp::Mul => a * b,
        RealOp::Div => a / b,
        RealOp::Neg => -a,
        RealOp::Abs => a.abs(),
        RealOp::Sqrt => a.sqrt(),
        RealOp::Round => return Some(Constant::Int(a.round_ties_even() as i32)),
        RealOp::Truncate => return Some(Constant::Int(a as i32)),
        RealOp::Low => return Some(Constant::Int(a.to_bits() as i32)),
        RealOp::High => return Some(Constant::Int((a.to_bits() >> u32::BITS) as i32)),
        RealOp::FromInt | RealOp::FromSingle | RealOp::ToSingle | RealOp::Join => return None,
    };
    (!result.is_nan()).then(|| Constant::Real(result.to_bits()))
}
