//! Lifts the instructions that compute on the B stack. The first operand is on top.

use super::control::Lifter;
use super::problems::Lifted;
use crate::abi::runtime;
use crate::ir::*;
use abc_parser::Instruction;

const SIGNED: bool = true;
const SIGN_BIT: i32 = 31;

impl Lifter<'_> {
    pub fn arithmetic(&mut self, instruction: &Instruction) -> Lifted<bool> {
        use Instruction::*;
        match *instruction {
            PushBool { value } => self.push_constant(Constant::Int(value.into())),
            PushChar { value } => self.push_constant(Constant::Int(value.into())),
            PushInt { value } => self.push_constant(Constant::Int(value)),
            PushReal { value } => self.push_constant(Constant::Real(value.to_bits())),

            AddI => self.binary(IntOp::Add)?,
            SubI => self.binary(IntOp::Sub)?,
            MulI => self.binary(IntOp::Mul)?,
            And | AndB => self.binary(IntOp::And)?,
            Or | OrB => self.binary(IntOp::Or)?,
            Xor => self.binary(IntOp::Xor)?,
            ShiftL => self.binary(IntOp::Shift(Shift::Lsl))?,
            ShiftR => self.binary(IntOp::Shift(Shift::Asr))?,
            ShiftRU => self.binary(IntOp::Shift(Shift::Lsr))?,
            RotR => self.binary(IntOp::Shift(Shift::Ror))?,
            RotL => self.on_words(|code, [a, count]| {
                let count = negate(code, count);
                [code.binary(IntOp::Shift(Shift::Ror), a, count)]
            })?,
            IncI => self.on_words(|code, [a]| [code.binary_with(IntOp::Add, a, 1)])?,
            DecI => self.on_words(|code, [a]| [code.binary_with(IntOp::Add, a, -1)])?,
            Not => self.on_words(|code, [a]| [code.binary_with(IntOp::Xor, a, -1)])?,
            NegI => self.on_words(|code, [a]| [negate(code, a)])?,
            Clzb => self.on_words(|code, [a]| [code.value(Op::LeadingZeros, &[a], Type::Word)])?,
            NotB => self.on_words(|code, [a]| [code.compare_with(Cond::Eq, a, 0)])?,
            ItoC => self.on_words(|code, [a]| [code.binary_with(IntOp::And, a, u8::MAX.into())])?,
            CtoI => self.on_words(|_, [a]| [a])?,

            DivI | RemI | DivU | RemU | FloorDivI | ModI | DivLU => self.division(instruction)?,
            AddIo => self.on_words(|code, [a, b]| overflowing(code, IntOp::Add, a, b))?,
            SubIo => self.on_words(|code, [a, b]| overflowing(code, IntOp::Sub, a, b))?,
            MulIo => self.on_words(|code, [a, b]| {
                let [high, low] = multiply_long(code, SIGNED, a, b);
                let extension = code.binary_with(IntOp::Shift(Shift::Asr), low, SIGN_BIT);
                [code.compare(Test::UNEQUAL, high, extension), low]
            })?,
            MulUUL => self.on_words(|code, [a, b]| multiply_long(code, !SIGNED, a, b))?,
            AddLU => self.on_words(|code, [high, low, addend]| {
                let sum = code.binary(IntOp::Add, low, addend);
                let carry = code.compare(Test::Int(Cond::Lo), sum, addend);
                [code.binary(IntOp::Add, high, carry), sum]
            })?,
            SubLU => self.on_words(|code, [high, low, subtrahend]| {
                let borrow = code.compare(Test::Int(Cond::Lo), low, subtrahend);
                [code.binary(IntOp::Sub, high, borrow), code.binary(IntOp::Sub, low, subtrahend)]
            })?,

            EqB | EqC | EqI => self.compare(Test::EQUAL)?,
            LtC | LtI => self.compare(Test::Int(Cond::Lt))?,
            GtC | GtI => self.compare(Test::Int(Cond::Gt))?,
            LtU => self.compare(Test::Int(Cond::Lo))?,
            GtU => self.compare(Test::Int(Cond::Hi))?,
            EqR => self.compare(Test::Real(Cond::Eq))?,
            LtR => self.compare(Test::Real(Cond::Mi))?,
            GtR => self.compare(Test::Real(Cond::Gt))?,
            EqBoolB { value, offset } => self.test_word(offset, if value { Cond::Ne } else { Cond::Eq }, 0)?,
            EqCharB { value, offset } => self.test_word(offset, Cond::Eq, value.into())?,
            EqIntB { value, offset } => self.test_word(offset, Cond::Eq, value)?,
            EqRealB { value, offset } => {
                let real = self.stacks.real(offset, &mut self.code)?;
                self.push_equal(real, Constant::Real(value.to_bits()));
            }
            _ => return self.real_arithmetic(instruction),
        }
        Ok(true)
    }

    fn real_arithmetic(&mut self, instruction: &Instruction) -> Lifted<bool> {
        use Instruction::*;
        match instruction {
            AddR => self.real(RealOp::Add, 2)?,
            SubR => self.real(RealOp::Sub, 2)?,
            MulR => self.real(RealOp::Mul, 2)?,
            DivR => self.real(RealOp::Div, 2)?,
            NegR => self.real(RealOp::Neg, 1)?,
            AbsR => self.real(RealOp::Abs, 1)?,
            SqrtR => self.real(RealOp::Sqrt, 1)?,
            RtoI => self.real(RealOp::Round, 1)?,
            TruncateR => self.real(RealOp::Truncate, 1)?,
            EntierR => self.round_towards(Cond::Gt, IntOp::Sub, i32::MIN)?,
            CeilingR => self.round_towards(Cond::Mi, IntOp::Add, i32::MAX)?,
            ItoR => self.on_words(|code, [a]| [code.real(RealOp::FromInt, &[a])])?,
            PowR => self.mathematics(2, &["pow"])?,
            ExpR => self.mathematics(1, &["exp"])?,
            LnR => self.mathematics(1, &["log"])?,
            Log10R => self.mathematics(1, &["log10"])?,
            SinR => self.mathematics(1, &["sin"])?,
            CosR => self.mathematics(1, &["cos"])?,
            SinCosR => self.mathematics(1, &["sin", "cos"])?,
            TanR => self.mathematics(1, &["tan"])?,
            AsinR => self.mathematics(1, &["asin"])?,
            AcosR => self.mathematics(1, &["acos"])?,
            AtanR => self.mathematics(1, &["atan"])?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Replaces the top words by values computed from them.
    pub fn on_words<const IN: usize, const OUT: usize>(
        &mut self,
        compute: impl FnOnce(&mut Builder, [Value; IN]) -> [Value; OUT],
    ) -> Lifted {
        let operands = self.pop_all(Type::Word, IN)?;
        let results = compute(&mut self.code, std::array::from_fn(|index| operands[index]));
        self.push(&results);
        Ok(())
    }

    fn binary(&mut self, op: IntOp) -> Lifted {
        self.on_words(|code, [a, b]| [code.binary(op, a, b)])
    }

    fn compare(&mut self, test: Test) -> Lifted {
        let operands = self.pop_all(if let Test::Real(_) = test { Type::Real } else { Type::Word }, 2)?;
        let result = self.code.compare(test, operands[0], operands[1]);
        self.push(&[result]);
        Ok(())
    }

    fn test_word(&mut self, offset: u32, cond: Cond, constant: i32) -> Lifted {
        let word = self.stacks.word(offset, &mut self.code)?;
        let result = self.code.compare_with(cond, word, constant);
        self.push(&[result]);
        Ok(())
    }

    /// Pushes whether a value equals a constant.
    pub fn push_equal(&mut self, value: Value, constant: Constant) {
        let test = if constant.ty() == Type::Real { Test::Real(Cond::Eq) } else { Test::EQUAL };
        let constant = self.code.constant(constant);
        let result = self.code.compare(test, value, constant);
        self.push(&[result]);
    }

    fn division(&mut self, instruction: &Instruction) -> Lifted {
        use Instruction::*;
        let divisor = self.stacks.word(if *instruction == DivLU { 2 } else { 1 }, &mut self.code)?;
        let zero = self.code.int(0);
        self.code.effect(Op::Guard(Test::UNEQUAL, Failure::Division), &[divisor, zero]);
        match instruction {
            DivI | DivU => self.binary(IntOp::Div { signed: *instruction == DivI }),
            RemI | RemU => self.binary(IntOp::Rem { signed: *instruction == RemI }),
            FloorDivI => self.on_words(|code, [a, b]| {
                let (quotient, mask) =
                    (code.binary(IntOp::Div { signed: SIGNED }, a, b), floor_correction(code, a, b).1);
                [code.binary(IntOp::Add, quotient, mask)]
            }),
            ModI => self.on_words(|code, [a, b]| {
                let (remainder, mask) = floor_correction(code, a, b);
                let correction = code.binary(IntOp::And, b, mask);
                [code.binary(IntOp::Add, remainder, correction)]
            }),
            _ => {
                let operands = self.pop_all(Type::Word, 3)?;
                let results = self.compute_in_c(runtime::c::DIVIDE_LONG, &operands, &[Type::Word; 2]);
                self.push(&[results[1], results[0]]);
                Ok(())
            }
        }
    }

    fn real(&mut self, op: RealOp, operands: usize) -> Lifted {
        let operands = self.pop_all(Type::Real, operands)?;
        let result = self.code.real(op, &operands);
        self.push(&[result]);
        Ok(())
    }

    /// Truncates, then takes a step if that went the wrong way, unless it is already at the end of the range.
    fn round_towards(&mut self, wrong_way: Cond, step: IntOp, end: i32) -> Lifted {
        let real = self.stacks.pop(Type::Real, &mut self.code)?;
        let truncated = self.code.real(RealOp::Truncate, &[real]);
        let back = self.code.real(RealOp::FromInt, &[truncated]);
        let wrong = self.code.compare(Test::Real(wrong_way), back, real);
        let has_room = self.code.compare_with(Cond::Ne, truncated, end);
        let distance = self.code.binary(IntOp::And, wrong, has_room);
        let result = self.code.binary(step, truncated, distance);
        self.push(&[result]);
        Ok(())
    }

    /// Replaces the operands by the result of each function of the C library, the first on top.
    fn mathematics(&mut self, operands: usize, functions: &[&str]) -> Lifted {
        let operands = self.pop_all(Type::Real, operands)?;
        let results: Values =
            functions.iter().map(|name| self.compute_in_c(name, &operands, &[Type::Real])[0]).collect();
        self.push(&results);
        Ok(())
    }
}

fn negate(code: &mut Builder, value: Value) -> Value {
    let zero = code.int(0);
    code.binary(IntOp::Sub, zero, value)
}

/// The high and the low word.
fn multiply_long(code: &mut Builder, signed: bool, a: Value, b: Value) -> [Value; 2] {
    [code.binary(IntOp::MulHigh { signed }, a, b), code.binary(IntOp::Mul, a, b)]
}

/// Whether it overflows, and the result. It does if the result's sign is not `a`'s, though `b` pulls the same way.
fn overflowing(code: &mut Builder, op: IntOp, a: Value, b: Value) -> [Value; 2] {
    let result = code.binary(op, a, b);
    let changed = code.binary(IntOp::Xor, a, result);
    let pulled = code.binary(IntOp::Xor, b, if op == IntOp::Add { result } else { a });
    let both = code.binary(IntOp::And, changed, pulled);
    [code.compare_with(Cond::Lt, both, 0), result]
}

/// The remainder, and all ones where truncation and flooring differ: it is not 0, and its sign is not the divisor's.
fn floor_correction(code: &mut Builder, a: Value, b: Value) -> (Value, Value) {
    let remainder = code.binary(IntOp::Rem { signed: SIGNED }, a, b);
    if code.function.as_int(b).is_some_and(|divisor| divisor > 0) {
        return (remainder, code.binary_with(IntOp::Shift(Shift::Asr), remainder, SIGN_BIT));
    }
    let negated = negate(code, remainder);
    let nonzero = code.binary(IntOp::Or, remainder, negated);
    let differs = code.binary(IntOp::Xor, remainder, b);
    let both = code.binary(IntOp::And, nonzero, differs);
    (remainder, code.binary_with(IntOp::Shift(Shift::Asr), both, SIGN_BIT))
}
