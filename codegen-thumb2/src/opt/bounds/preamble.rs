//! The code that is to run before a loop, while it is not yet sure to be wanted.

use crate::ir::*;

pub struct Preamble<'a> {
    pub function: &'a mut Function,
    /// A guard here stands for a test that the copy of the loop relies on.
    pub insts: Vec<Inst>,
}

impl Preamble<'_> {
    pub fn value(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        let result = self.function.new_value(ty);
        self.insts.push(Inst::new(op, args, &[result]));
        result
    }

    /// A sum, difference or product of constants is a constant.
    pub fn binary(&mut self, op: IntOp, left: Value, right: Value) -> Value {
        let constants = self.function.as_int(left).zip(self.function.as_int(right));
        match constants.and_then(|(left, right)| op.compute(left, right)) {
            Some(result) => self.function.int(result),
            None => self.value(Op::Int(op), &[left, right], Type::Word),
        }
    }

    pub fn binary_with(&mut self, op: IntOp, left: Value, right: i32) -> Value {
        let right = self.function.int(right);
        self.binary(op, left, right)
    }

    pub fn require(&mut self, test: Test, left: Value, right: Value) {
        self.insts.push(Inst::new(Op::Guard(test, Failure::Index), &[left, right], &[]));
    }

    pub fn require_with(&mut self, cond: Cond, left: Value, right: i32) {
        let right = self.function.int(right);
        self.require(Test::Int(cond), left, right);
    }
}
