//! Takes apart the operations that the collector must not see half done, now that no heap check can come between.
//!
//! Each works through a pointer into its node, so the verifier would refuse a safepoint in the middle of one.

use crate::abi::{WORD, node};
use crate::ir::*;

/// A byte times this is a word of four of them.
const EVERY_BYTE: i32 = 0x0101_0101;

pub fn expand(function: &mut Function) {
    let is_compound = |inst: &Inst| matches!(inst.op, Op::Patch(_) | Op::NewArray(_) | Op::Call(Callee::C(_)));
    if !function.insts().any(is_compound) {
        return;
    }
    let blocks = function.blocks.len();
    Builder::rewrite(function, |code, inst| match inst.view() {
        View::Patch { node, patches } => patch(code, node, patches),
        View::NewArray { elements, size, descriptor, values } => {
            NewArray { elements, size, descriptor, values, result: inst.result() }.expand(code)
        }
        View::Call { callee: Callee::C(_), args } => {
            let args = c_arguments(code, args);
            code.push(Inst { args, ..inst });
        }
        _ => code.push(inst),
    });
    if function.blocks.len() > blocks {
        function.sort_blocks();
    }
}

fn patch(code: &mut Builder, node: Value, patches: Patches) {
    let address = code.address(node, 0);
    for (field, value) in patches.iter(code.function).collect::<Vec<_>>() {
        code.effect(Op::Store(field), &[address, value]);
    }
}

/// Replaces each node and its offset by their sum.
fn c_arguments(code: &mut Builder, args: &[Value]) -> Values {
    let (mut args, mut passed) = (args.iter().copied(), Values::new());
    while let Some(arg) = args.next() {
        let offset = (code.function.ty(arg) == Type::Node).then(|| args.next().and_then(|it| code.function.as_int(it)));
        passed.push(offset.map_or(arg, |offset| code.address(arg, offset.expect("an offset follows a node"))));
    }
    passed
}

struct NewArray<'a> {
    elements: Elements,
    size: Value,
    descriptor: Value,
    values: &'a [Value],
    result: Value,
}

impl NewArray<'_> {
    fn expand(&self, code: &mut Builder) {
        let is_word = |value: Value| code.function.ty(value) == Type::Word;
        let word = self.values.first().copied().filter(|&value| self.values.len() == 1 && is_word(value));
        match (self.elements, word) {
            (Elements::Nodes, _) => self.call(code, Routine::ArrayOfNodes, &[self.values, &[self.size]].concat()),
            (Elements::Characters, None) => self.call(code, Routine::StringUnfilled, &[self.size]),
            (Elements::Characters, Some(byte)) => {
                let word = repeat_byte(code, byte);
                self.call(code, Routine::StringOfWords, &[self.size, word]);
            }
            (Elements::Unboxed(bytes), Some(word)) => {
                let word = if bytes == 1 { repeat_byte(code, word) } else { word };
                let bytes = code.int(bytes.into());
                self.call(code, Routine::ArrayOfWords, &[self.size, self.descriptor, bytes, word]);
            }
            (Elements::Unboxed(bytes), None) => {
                let stride = code.int(bytes.into());
                self.call(code, Routine::ArrayUnfilled, &[self.size, self.descriptor, stride]);
                if !self.values.is_empty() {
                    self.fill(code, bytes.into());
                }
            }
        }
    }

    fn call(&self, code: &mut Builder, routine: Routine, args: &[Value]) {
        code.push(Inst::new(Op::Call(Callee::Routine(routine)), args, &[self.result]));
    }

    /// Writes the values at the start of each element, in a loop, and goes on in the block after that.
    fn fill(&self, code: &mut Builder, stride: i32) {
        let first = code.address(self.result, node::ARRAY_ELEMENTS);
        let head = code.function.new_block([Type::Interior, Type::Word]);
        let &[element, left] = &code.function[head].params[..] else { unreachable!("it has two parameters") };
        code.finish(Exit::jump(head, &[first, self.size]));

        code.block = head;
        let zero = code.int(0);
        let [body, done] = code.branch(Test::UNEQUAL, left, zero);

        code.block = body;
        let mut offset = 0;
        for &value in self.values {
            code.effect(Op::Write(Access::word_at(offset)), &[element, value]);
            offset += WORD * code.function.ty(value).words() as i32;
        }
        let next = [code.address(element, stride), code.binary_with(IntOp::Add, left, -1)];
        code.finish(Exit::jump(head, &next));
        code.block = done;
    }
}

/// A word that has another's low byte in all four of its own.
fn repeat_byte(code: &mut Builder, word: Value) -> Value {
    if let Some(number) = code.function.as_int(word) {
        return code.int(i32::from(number as u8).wrapping_mul(EVERY_BYTE));
    }
    let byte = code.binary_with(IntOp::And, word, u8::MAX.into());
    code.binary_with(IntOp::Mul, byte, EVERY_BYTE)
}
