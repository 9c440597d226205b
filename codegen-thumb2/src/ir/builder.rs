//! Appends instructions to a block.

use super::block::{Block, Exit, Inst};
use super::function::Function;
use super::op::{Access, Callee, ExitKind, Field, Form, IntOp, Op, RealOp, Test};
use super::value::{Constant, Type, Value, Values};
use crate::isa::{Cond, Width};
use crate::symbol::Origin;

/// Builds at the end of one block of a function.
pub struct Builder<'a> {
    pub function: &'a mut Function,
    pub block: Block,
    /// For what has none of its own.
    pub origin: Origin,
}

impl<'a> Builder<'a> {
    pub fn new(function: &'a mut Function, block: Block) -> Self {
        Builder { function, block, origin: Origin::default() }
    }

    /// Rebuilds each block of a function from what `rewrite` emits for its instructions.
    pub fn rewrite(function: &mut Function, mut rewrite: impl FnMut(&mut Builder, Inst)) {
        for block in function.blocks.keys() {
            let data = &mut function[block];
            let (insts, exit) = (std::mem::take(&mut data.insts), std::mem::take(&mut data.exit));
            data.insts.reserve(insts.len());
            let mut code = Builder::new(function, block);
            for inst in insts {
                code.origin = inst.origin;
                rewrite(&mut code, inst);
            }
            // The rewriting may have gone on in a new block.
            code.function[code.block].exit = exit;
        }
    }

    pub fn push(&mut self, mut inst: Inst) {
        inst.origin = if inst.origin.line == 0 { self.origin } else { inst.origin };
        self.function[self.block].insts.push(inst);
    }

    /// An instruction with any number of results.
    pub fn many(&mut self, op: Op, args: &[Value], results: impl IntoIterator<Item = Type>) -> Values {
        let results: Values = results.into_iter().map(|ty| self.function.new_value(ty)).collect();
        self.push(Inst::new(op, args, &results));
        results
    }

    /// An instruction with one result.
    pub fn value(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        let result = self.function.new_value(ty);
        self.push(Inst::new(op, args, &[result]));
        result
    }

    /// An instruction without results.
    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.push(Inst::new(op, args, &[]));
    }

    pub fn constant(&mut self, constant: Constant) -> Value {
        self.function.intern(constant)
    }

    pub fn int(&mut self, value: i32) -> Value {
        self.function.int(value)
    }

    pub fn binary(&mut self, op: IntOp, a: Value, b: Value) -> Value {
        self.value(Op::Int(op), &[a, b], Type::Word)
    }

    /// `a op b` for a constant `b`.
    pub fn binary_with(&mut self, op: IntOp, a: Value, b: i32) -> Value {
        let b = self.int(b);
        self.binary(op, a, b)
    }

    pub fn real(&mut self, op: RealOp, args: &[Value]) -> Value {
        self.value(Op::Real(op), args, if op.yields_word() { Type::Word } else { Type::Real })
    }

    pub fn compare(&mut self, test: Test, a: Value, b: Value) -> Value {
        self.value(Op::Compare(test), &[a, b], Type::Word)
    }

    /// Compares with a constant.
    pub fn compare_with(&mut self, cond: Cond, a: Value, b: i32) -> Value {
        let b = self.int(b);
        self.compare(Test::Int(cond), a, b)
    }

    pub fn load(&mut self, node: Value, field: Field, ty: Type) -> Value {
        self.value(Op::Load(field), &[node], ty)
    }

    pub fn size(&mut self, array: Value) -> Value {
        self.value(Op::Size, &[array], Type::Word)
    }

    /// A pointer so many bytes into a node, or on from another such pointer.
    pub fn address(&mut self, base: Value, offset: i32) -> Value {
        self.value(Op::Address(offset), &[base], Type::Interior)
    }

    pub fn read(&mut self, base: Value, width: Width, offset: i32) -> Value {
        self.value(Op::Read(Access { width, stride: 0, offset }), &[base], Type::Word)
    }

    pub fn evaluate(&mut self, node: Value) -> Value {
        self.value(Op::Evaluate, &[node], Type::Word)
    }

    pub fn allocate(&mut self, form: Form, header: Constant, fields: &[Value]) -> Value {
        let mut args = Values::from_slice(&[self.constant(header)]);
        args.extend_from_slice(fields);
        self.value(Op::Allocate(form), &args, Type::Node)
    }

    pub fn black_hole(&mut self, node: Value, header: Constant) {
        let header = self.constant(header);
        self.effect(Op::BlackHole, &[node, header]);
    }

    pub fn copy(&mut self, node: Value, source: Value) {
        self.effect(Op::Copy, &[node, source]);
    }

    /// What [`ExitKind::TailCallUpdate`] does before it returns the root.
    pub fn call_and_update(&mut self, callee: Callee, args: &[Value], root: Value, black_hole: Constant) {
        self.black_hole(root, black_hole);
        let result = self.call(callee, args);
        self.copy(root, result);
    }

    /// A call with one node as its result.
    pub fn call(&mut self, callee: Callee, args: &[Value]) -> Value {
        self.value(Op::Call(callee), args, Type::Node)
    }

    pub fn finish(&mut self, mut exit: Exit) {
        exit.origin = if exit.origin.line == 0 { self.origin } else { exit.origin };
        self.function[self.block].exit = exit;
    }

    /// Ends the block with a branch, and returns the new blocks for when the test holds and for when it does not.
    pub fn branch(&mut self, test: Test, a: Value, b: Value) -> [Block; 2] {
        let targets = [self.function.new_block([]), self.function.new_block([])];
        self.finish(Exit::new(ExitKind::Branch(test), &[a, b], &targets));
        targets
    }
}
