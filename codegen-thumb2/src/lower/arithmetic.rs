//! Picks the instructions for arithmetic: joins what one instruction can do.

use super::helpers::SIGN_BIT;
use crate::abi::WORD;
use crate::ir::*;
use crate::isa::is_modified_immediate;

/// The constant amounts that an instruction can shift an operand by.
const SHIFT_AMOUNTS: std::ops::Range<i32> = 1..u32::BITS as i32;
/// The offsets that every load and store can have.
const NEAR: std::ops::Range<i32> = -255..1020;

/// Folds operations into the one instruction that uses them. What it leaves unused is for the caller to remove.
pub fn select_instructions(function: &mut Function, favours_speed: bool) {
    let mut selector = Selector {
        uses: function.use_counts(),
        binary: ValueMap::new(),
        computed_in: ValueMap::new(),
        favours_speed,
        copies: Replacements::default(),
    };
    Builder::rewrite(function, |code, inst| selector.select(code, inst));
    for block in function.blocks.keys() {
        if let ExitView::Branch { test, left, right, .. } = function[block].exit.view() {
            let (test, operands) = selector.select_test(function, block, test, left, right);
            let exit = &mut function[block].exit;
            (exit.kind, exit.args) = (ExitKind::Branch(test), Values::from_slice(&operands));
        }
    }
    function.substitute(&selector.copies);
}

/// A binary operation since the last safepoint.
#[derive(Clone, Copy)]
struct Foldable {
    block: Block,
    op: Op,
    left: Value,
    right: Value,
}

struct Selector {
    uses: ValueMap<u32>,
    binary: ValueMap<Option<Foldable>>,
    /// For the result of arithmetic on Reals, which takes long, its block.
    computed_in: ValueMap<Option<Block>>,
    favours_speed: bool,
    copies: Replacements,
}

/// What takes the place of an instruction, with the same result.
type Selected = Option<(Op, Values)>;

fn selected(op: Op, operands: &[Value]) -> Selected {
    Some((op, Values::from_slice(operands)))
}

impl Selector {
    fn folded(&self, block: Block, value: Value) -> Option<Foldable> {
        self.binary[value].filter(|foldable| foldable.block == block && self.uses[value] == 1)
    }

    fn select(&mut self, code: &mut Builder, mut inst: Inst) {
        let choice = match inst.view() {
            View::Guard { test, failure, left, right } => {
                let (test, operands) = self.select_test(code.function, code.block, test, left, right);
                selected(Op::Guard(test, failure), &operands)
            }
            View::Compare { test: Test::Int(cond), left, right } => compare_by_arithmetic(code, cond, left, right),
            View::Int { op: IntOp::Add, left, right } if code.function.as_int(right) == Some(0) => {
                return self.copies.insert(inst.result(), left);
            }
            View::Int { op: IntOp::Mul, left, right } => multiply_by_shifting(code, left, right),
            View::Int { left, right, .. } | View::Real { op: RealOp::Add | RealOp::Sub, operands: &[left, right] } => {
                let fold = |other, operand, is_first| self.fold_operand(code, inst.op, other, operand, is_first);
                fold(left, right, false).or_else(|| fold(right, left, true))
            }
            View::Select { access, array, index } => self
                .fold_offset(code, access, index)
                .and_then(|(access, index)| selected(Op::Select(access), &[array, index])),
            View::Update { access, array, index, value } => self
                .fold_offset(code, access, index)
                .and_then(|(access, index)| selected(Op::Update(access), &[array, index, value])),
            _ => None,
        };
        if let Some((op, args)) = choice {
            (inst.op, inst.args) = (op, args);
        }
        self.note(code, &inst);
        code.push(inst);
    }

    fn note(&mut self, code: &Builder, inst: &Inst) {
        // What is folded moves down, and its operands should not have to outlive a call for that.
        if inst.op.is_safepoint() {
            let recent = code.function[code.block].insts.iter().rev().take_while(|inst| !inst.op.is_safepoint());
            recent.flat_map(|inst| &inst.results).for_each(|&result| self.binary[result] = None);
        }
        if matches!(inst.op, Op::Real(RealOp::Add | RealOp::Sub | RealOp::Mul | RealOp::Div) | Op::MulAdd { .. }) {
            self.computed_in[inst.result()] = Some(code.block);
        }
        if let (&[left, right], &[result]) = (&inst.args[..], &inst.results[..])
            && inst.op.is_pure()
        {
            self.binary[result] = Some(Foldable { block: code.block, op: inst.op, left, right });
        }
    }

    /// Folds what computes one operand into an operation. `is_first` is whether that operand is the left one.
    fn fold_operand(&self, code: &Builder, outer: Op, other: Value, operand: Value, is_first: bool) -> Selected {
        let inner = self.folded(code.block, operand)?;
        let subtract = matches!(outer, Op::Int(IntOp::Sub) | Op::Real(RealOp::Sub));
        let accumulates =
            if subtract { !is_first } else { matches!(outer, Op::Int(IntOp::Add) | Op::Real(RealOp::Add)) };
        let constant = code.function.as_int(other);
        let amount = code.function.as_int(inner.right).filter(|amount| SHIFT_AMOUNTS.contains(amount));
        match (outer, inner.op, amount, constant) {
            (Op::Int(IntOp::And), Op::Int(IntOp::Shift(Shift::Lsr | Shift::Asr)), Some(low), Some(mask))
                if mask > 0 && mask & mask.wrapping_add(1) == 0 && low as u32 + mask.count_ones() <= u32::BITS =>
            {
                selected(Op::Extract { low: low as u8, width: mask.count_ones() as u8 }, &[inner.left])
            }
            // The constant would need a register.
            (.., Some(number)) if is_modified_immediate(number.unsigned_abs()) => None,
            // A product need not wait for the sum that it goes into, unless they are one instruction.
            (_, Op::Real(RealOp::Mul), ..) if self.favours_speed && self.computed_in[other] == Some(code.block) => None,
            (_, Op::Int(IntOp::Mul) | Op::Real(RealOp::Mul), ..) if accumulates => {
                selected(Op::MulAdd { subtract }, &[other, inner.left, inner.right])
            }
            (
                Op::Int(op @ (IntOp::Add | IntOp::Sub | IntOp::And | IntOp::Or | IntOp::Xor)),
                Op::Int(IntOp::Shift(shift)),
                Some(amount),
                _,
            ) => selected(
                Op::Shifted { op, shift, amount: amount as u8, reversed: is_first && subtract },
                &[other, inner.left],
            ),
            _ => None,
        }
    }

    /// A large element is reached through its own address, which its neighbours can then share.
    fn fold_offset(&self, code: &Builder, access: Access, index: Value) -> Option<(Access, Value)> {
        let sum = self.binary[index].filter(|sum| sum.block == code.block && sum.op == Op::Int(IntOp::Add))?;
        let distance = code.function.as_int(sum.right)?.checked_mul(access.stride.into())?;
        let offset = access.offset.checked_add(distance).filter(|offset| NEAR.contains(offset))?;
        (i32::from(access.stride) > WORD).then_some((Access { offset, ..access }, sum.left))
    }

    fn select_test(
        &self,
        function: &Function,
        block: Block,
        test: Test,
        left: Value,
        right: Value,
    ) -> (Test, [Value; 2]) {
        match (test, self.folded(block, left), function.as_int(right)) {
            (
                Test::Int(cond @ (Cond::Eq | Cond::Ne)),
                Some(Foldable { op: Op::Int(IntOp::And), left, right, .. }),
                Some(0),
            ) => (Test::Bits(cond), [left, right]),
            _ => (test, [left, right]),
        }
    }
}

/// A product with 2^n, 2^n + 1 or 2^n - 1 needs no register for the constant.
fn multiply_by_shifting(code: &mut Builder, word: Value, factor: Value) -> Selected {
    let shifted =
        |op, power: u32| Op::Shifted { op, shift: Shift::Lsl, amount: power.ilog2() as u8, reversed: op == IntOp::Sub };
    match code.function.as_int(factor).filter(|&factor| factor > 1)? as u32 {
        factor if factor.is_power_of_two() => {
            selected(Op::Int(IntOp::Shift(Shift::Lsl)), &[word, code.int(factor.ilog2() as i32)])
        }
        factor if (factor - 1).is_power_of_two() => selected(shifted(IntOp::Add, factor - 1), &[word, word]),
        factor if (factor + 1).is_power_of_two() => selected(shifted(IntOp::Sub, factor + 1), &[word, word]),
        _ => None,
    }
}

/// A few comparisons give their 1 or 0 in fewer instructions without the flags.
fn compare_by_arithmetic(code: &mut Builder, cond: Cond, left: Value, right: Value) -> Selected {
    let with_zero = code.function.as_int(right) == Some(0);
    let (source, bit) = match cond {
        Cond::Eq => {
            let difference = if with_zero { left } else { code.binary(IntOp::Sub, left, right) };
            (code.value(Op::LeadingZeros, &[difference], Type::Word), u32::BITS.ilog2() as i32)
        }
        Cond::Lt if with_zero => (left, SIGN_BIT),
        _ => return None,
    };
    selected(Op::Int(IntOp::Shift(Shift::Lsr)), &[source, code.int(bit)])
}
