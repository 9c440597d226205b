//! For a processor without a double-precision unit: makes every Real two words, the low one first, and every
//! operation on Reals a call. No value of type Real is in use afterwards, but for a result that C leaves in d0, which
//! is taken apart at once. A single-precision unit can do that, though it cannot move a Real.

use super::helpers::{copy, helper};
use crate::abi::WORD;
use crate::abi::c_call::{self, Class, Place};
use crate::abi::runtime::MOST_UPDATING_ARGUMENTS;
use crate::abi::runtime::soft_float::*;
use crate::cpu::Cpu;
use crate::ir::*;

pub fn split_reals(symbols: &Symbols, cpu: Cpu, function: &mut Function) {
    if cpu.fpu.is_some() {
        return;
    }
    let reals: Values = function.values.keys().filter(|&value| function.ty(value) == Type::Real).collect();
    let mut splitter =
        Splitter { symbols, has_hard_float_abi: cpu.has_hard_float_abi(), halves: function.value_map(None) };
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
    has_hard_float_abi: bool,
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
            RealOp::Sqrt => self.call_library(code, SQUARE_ROOT, args, results),
            RealOp::FromInt => call(FROM_INT),
            RealOp::Truncate => call(TRUNCATE),
            RealOp::FromSingle => call(FROM_SINGLE),
            RealOp::ToSingle => call(TO_SINGLE),
            RealOp::Round => {
                let whole = [code.function.new_value(Type::Word), code.function.new_value(Type::Word)];
                self.call_library(code, ROUND, args, &whole);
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

    /// Calls a function that takes its arguments in core registers under any float ABI, as the ARM ABI's helpers do.
    fn call(&self, code: &mut Builder, name: &str, args: &[Value], results: &[Value]) {
        code.push(Inst::new(helper(self.symbols, name, results.len()), args, results));
    }

    /// Calls a function of the C library from a Real to a Real.
    fn call_library(&self, code: &mut Builder, name: &str, args: &[Value], results: &[Value]) {
        let call = CCall::plain(self.symbols.runtime(name), 1);
        self.call_by_abi(code, call, &[(Class::Double, Values::from_slice(args))], &[], results, &[]);
    }

    /// If C writes a Real through a pointer, each of its pointers gets two words.
    fn call_c(&self, code: &mut Builder, call: CCall, inst: &Inst) {
        let (passed, address) = inst.args.split_at(inst.args.len() - usize::from(call.function.is_none()));
        let (returned, outputs) = inst.results.split_at(call.returned.into());
        let class = |index: u32, arg| match self.halves[arg] {
            Some(_) => Class::Double,
            None if call.singles >> index & 1 != 0 => Class::Single,
            None => Class::Word,
        };
        let args: Vec<_> = (0..).zip(passed).map(|(index, &arg)| (class(index, arg), self.words(&[arg]))).collect();
        let writes_pairs = outputs.iter().any(|&output| self.halves[output].is_some());
        let mut written = Values::new();
        for &output in outputs {
            written.extend(self.words(&[output]));
            written
                .extend((writes_pairs && self.halves[output].is_none()).then(|| code.function.new_value(Type::Word)));
        }
        self.call_by_abi(code, CCall { writes_pairs, ..call }, &args, address, &self.words(returned), &written);
    }

    /// `returned` has the words of the call's results. One result of two words is a Real.
    fn call_by_abi(
        &self,
        code: &mut Builder,
        call: CCall,
        args: &[Argument],
        address: &[Value],
        returned: &[Value],
        outputs: &[Value],
    ) {
        let padding = code.constant(Constant::Undefined);
        let (call, words) = if self.has_hard_float_abi {
            hard_float_words(call, args, padding)
        } else {
            (CCall { singles: 0, ..call }, soft_float_words(args, padding))
        };
        let is_in_d0 = self.has_hard_float_abi && call.returned == 1 && returned.len() == 2;
        let whole = is_in_d0.then(|| code.function.new_value(Type::Real));
        let results = if is_in_d0 { whole.as_slice() } else { returned };
        let op = Op::Call(Callee::C(CCall { returned: results.len() as u8, ..call }));
        code.push(Inst::new(op, &[&words, address].concat(), &[results, outputs].concat()));
        for (half, &word) in [RealOp::Low, RealOp::High].into_iter().zip(returned).filter(|_| is_in_d0) {
            code.push(Inst::new(Op::Real(half), whole.as_slice(), &[word]));
        }
    }
}

/// One of C's arguments, with its words.
type Argument = (Class, Values);

fn put(row: &mut Values, position: usize, words: &[Value], padding: Value) {
    row.resize(row.len().max(position + words.len()), padding);
    row[position..][..words.len()].copy_from_slice(words);
}

fn soft_float_words(args: &[Argument], padding: Value) -> Values {
    let mut row = Values::new();
    for ((_, words), position) in args.iter().zip(c_call::soft_float_positions(args.iter().map(|arg| arg.0))) {
        put(&mut row, position, words, padding);
    }
    row
}

/// The words for the single registers, for the core registers and for the stack, and the call that passes them so.
fn hard_float_words(call: CCall, args: &[Argument], padding: Value) -> (CCall, Values) {
    let (mut singles, mut core, mut stacked) = (Values::new(), Values::new(), Values::new());
    for ((_, words), place) in args.iter().zip(c_call::assign(args.iter().map(|arg| arg.0)).places) {
        let (row, position) = match place {
            Place::Single(register) => (&mut singles, usize::from(register.0)),
            Place::Double(register) => (&mut singles, 2 * usize::from(register.0)),
            Place::Core(register) => (&mut core, usize::from(register.0)),
            Place::Stack(offset) => (&mut stacked, (offset / WORD) as usize),
        };
        put(row, position, words, padding);
    }
    let call = CCall { singles: (1 << singles.len()) - 1, stacked: stacked.len() as u8, ..call };
    (call, singles.into_iter().chain(core).chain(stacked).collect())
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
