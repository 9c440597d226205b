//! For a processor without a double-precision unit: makes every Real two words, the low one first, and every
//! operation on Reals a call. No value of type Real is in use afterwards.

use super::helpers::{copy, helper};
use crate::abi::WORD;
use crate::abi::c_call::{self, Class};
use crate::abi::runtime::MOST_UPDATING_ARGUMENTS;
use crate::abi::runtime::soft_float::*;
use crate::cpu::Cpu;
use crate::ir::*;

/// What each result that C writes through a pointer gets of the borrowed memory.
const OUTPUT_BYTES: i32 = 2 * WORD;

pub fn split_reals(symbols: &Symbols, cpu: Cpu, function: &mut Function) {
    if cpu.fpu.is_some() {
        return;
    }
    let reals: Values = function.values.keys().filter(|&value| function.ty(value) == Type::Real).collect();
    let mut splitter = Splitter { symbols, halves: function.value_map(None) };
    for real in reals {
        splitter.halves[real] = Some(match function.constant(real) {
            Some(Constant::Real(bits)) => [bits, bits >> u32::BITS].map(|half| function.int(half as i32)),
            _ => [function.new_value(Type::Word), function.new_value(Type::Word)],
        });
    }
    let words = |&ty: &Type| std::iter::repeat_n(if ty == Type::Real { Type::Word } else { ty }, ty.words() as usize);
    function.results = function.results.as_ref().map(|results| results.iter().flat_map(words).collect());
    Builder::rewrite(function, |code, inst| splitter.split(code, inst));
    for block in function.blocks.keys() {
        function[block].params = splitter.words(&function[block].params);
        let mut exit = std::mem::take(&mut function[block].exit);
        let mut code = Builder { function, block, origin: exit.origin };
        exit.args = splitter.words(&exit.args);
        match &mut exit.kind {
            ExitKind::Branch(test) => splitter.compare(&mut code, test, &mut exit.args),
            &mut ExitKind::TailCallUpdate(callee) => fit_update(symbols, &mut code, callee, &mut exit),
            _ => {}
        }
        code.finish(exit);
    }
}

/// Calls and then updates, where the arguments have outgrown the registers of an updating tail call.
fn fit_update(symbols: &Symbols, code: &mut Builder, callee: Callee, exit: &mut Exit) {
    let (&root, args) = exit.args.split_last().expect("there is a root");
    if args.len() > MOST_UPDATING_ARGUMENTS as usize {
        code.call_and_update(callee, args, root, symbols.black_hole());
        *exit = Exit::leave(ExitKind::Return, &[root]);
    }
}

struct Splitter<'a> {
    symbols: &'a Symbols,
    halves: ValueMap<Option<[Value; 2]>>,
}

impl Splitter<'_> {
    fn words(&self, values: &[Value]) -> Values {
        let words = |value: &Value| Values::from_slice(self.halves[*value].as_ref().map_or(&[*value], |pair| pair));
        values.iter().flat_map(words).collect()
    }

    fn split(&self, code: &mut Builder, inst: Inst) {
        let (mut op, mut args, results) = (inst.op, self.words(&inst.args), self.words(&inst.results));
        let has_reals = args.len() + results.len() > inst.args.len() + inst.results.len();
        match &mut op {
            Op::Call(Callee::C(call)) => return self.call_c(code, *call, &inst),
            _ if !has_reals => {}
            Op::Real(op) => return self.operate(code, *op, &args, &results),
            Op::Compare(test) | Op::Guard(test, _) => self.compare(code, test, &mut args),
            Op::Load(_) | Op::Unbox | Op::Select(_) | Op::Read(_) => return read_words(code, op, &args, &results),
            Op::Store(_) | Op::Update(_) | Op::Write(_) => {
                let (place, halves) = args.split_at(args.len() - 2);
                for (op, &half) in [op, next_word(op)].into_iter().zip(halves) {
                    code.effect(op, &[place, &[half]].concat());
                }
                return;
            }
            _ => {}
        }
        code.push(Inst::new(op, &args, &results));
    }

    fn operate(&self, code: &mut Builder, op: RealOp, args: &[Value], results: &[Value]) {
        let mut call = |name| self.call(code, name, args, results);
        match op {
            RealOp::Add => call(ADD),
            RealOp::Sub => call(SUBTRACT),
            RealOp::Mul => call(MULTIPLY),
            RealOp::Div => call(DIVIDE),
            RealOp::Sqrt => call(SQUARE_ROOT),
            RealOp::FromInt => call(FROM_INT),
            RealOp::Truncate => call(TRUNCATE),
            RealOp::FromSingle => call(FROM_SINGLE),
            RealOp::ToSingle => call(TO_SINGLE),
            RealOp::Round => {
                let whole = [code.function.new_value(Type::Word), code.function.new_value(Type::Word)];
                self.call(code, ROUND, args, &whole);
                self.call(code, TRUNCATE, &whole, results);
            }
            RealOp::Neg | RealOp::Abs => {
                let (op, mask) = if op == RealOp::Neg { (IntOp::Xor, i32::MIN) } else { (IntOp::And, i32::MAX) };
                let high = code.binary_with(op, args[1], mask);
                copy(code, &[args[0], high], results);
            }
            RealOp::Join | RealOp::Low => copy(code, args, results),
            RealOp::High => copy(code, &args[1..], results),
        }
    }

    /// Makes a test of Reals into one of a helper's answer.
    fn compare(&self, code: &mut Builder, test: &mut Test, args: &mut Values) {
        let Test::Real(cond) = *test else { return };
        let (name, cond) = match (helper_for(cond), helper_for(cond.inverse())) {
            (Some(name), _) => (name, Cond::Ne),
            (None, name) => (name.expect("a condition or its inverse has a helper"), Cond::Eq),
        };
        let answer = code.function.new_value(Type::Word);
        self.call(code, name, args, &[answer]);
        (*test, *args) = (Test::Int(cond), Values::from_slice(&[answer, code.int(0)]));
    }

    fn call(&self, code: &mut Builder, name: &str, args: &[Value], results: &[Value]) {
        code.push(Inst::new(helper(self.symbols, name, results.len()), args, results));
    }

    /// The emitter gives C one stack slot for each value that it writes through a pointer. A Real needs two in a row,
    /// so such a call writes to borrowed memory.
    fn call_c(&self, code: &mut Builder, call: CCall, inst: &Inst) {
        let (passed, address) = inst.args.split_at(inst.args.len() - usize::from(call.function.is_none()));
        let (returned, outputs) = inst.results.split_at(call.returned.into());
        let (mut args, returned) = (self.aligned_words(code, passed), self.words(returned));
        let op = Op::Call(Callee::C(CCall { returned: returned.len() as u8, singles: 0, ..call }));
        if outputs.iter().all(|&output| self.halves[output].is_none()) {
            return code.push(Inst::new(op, &[&args, address].concat(), &[&returned, outputs].concat()));
        }
        let (memory, bytes) = (code.function.new_value(Type::Word), code.int(OUTPUT_BYTES * outputs.len() as i32));
        self.call(code, BORROW, &[bytes], &[memory]);
        let places = (0..).step_by(OUTPUT_BYTES as usize).zip(outputs);
        args.extend(places.clone().map(|(offset, _)| code.binary_with(IntOp::Add, memory, offset)));
        code.push(Inst::new(op, &[&args, address].concat(), &returned));
        for (offset, &output) in places {
            read_words(code, Op::Read(Access::word_at(offset)), &[memory], &self.words(&[output]));
        }
        self.call(code, GIVE_BACK, &[memory], &[]);
    }

    /// The words of C's arguments, with padding where a pair needs it.
    fn aligned_words(&self, code: &mut Builder, args: &[Value]) -> Values {
        let classes = args.iter().map(|&arg| if self.halves[arg].is_some() { Class::Double } else { Class::Word });
        let mut words = Values::new();
        for (&arg, position) in args.iter().zip(c_call::soft_float_positions(classes)) {
            words.resize(position, code.constant(Constant::Undefined));
            words.extend(self.words(&[arg]));
        }
        words
    }
}

/// The helper that answers just as this condition does after `vcmp`.
fn helper_for(cond: Cond) -> Option<&'static str> {
    match cond {
        Cond::Eq => Some(EQUAL),
        Cond::Mi | Cond::Lo => Some(LESS),
        Cond::Ls => Some(LESS_OR_EQUAL),
        Cond::Ge => Some(GREATER_OR_EQUAL),
        Cond::Gt => Some(GREATER),
        Cond::Vs => Some(UNORDERED),
        _ => None,
    }
}

fn read_words(code: &mut Builder, op: Op, place: &[Value], words: &[Value]) {
    for (op, &word) in [op, next_word(op)].into_iter().zip(words) {
        code.push(Inst::new(op, place, &[word]));
    }
}

/// The same read or write, one word further on.
fn next_word(op: Op) -> Op {
    let next = |access: Access| Access { offset: access.offset.wrapping_add(WORD), ..access };
    match op {
        Op::Unbox => Op::Load(Field::FIRST.next()),
        Op::Load(field) => Op::Load(field.next()),
        Op::Store(field) => Op::Store(field.next()),
        Op::Select(access) => Op::Select(next(access)),
        Op::Update(access) => Op::Update(next(access)),
        Op::Read(access) => Op::Read(next(access)),
        Op::Write(access) => Op::Write(next(access)),
        _ => unreachable!("{op:?} does not reach memory"),
    }
}
