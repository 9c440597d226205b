//! Turns operations on nodes, arrays and CAFs into reads and writes of rows of words.

use super::rows::{read, write};
use crate::abi::{WORD, node, runtime};
use crate::ir::*;
use smallvec::SmallVec;

/// How many derived pointers are remembered.
const REMEMBERED: usize = 8;
/// A constant index becomes an offset if that stays below this, so that the offsets of its neighbours cannot overflow.
const FARTHEST_ELEMENT: i64 = 1 << 30;

pub fn lower_memory(symbols: &Symbols, for_library: bool, function: &mut Function) {
    let only_stored_through = only_stored_through(function);
    let mut lowering = Lowering {
        symbols,
        for_library,
        only_stored_through,
        block: Block::ENTRY,
        derived: SmallVec::new(),
        nodes: Replacements::default(),
    };
    Builder::rewrite(function, |code, inst| lowering.lower(code, inst));
    function.return_address = Some(function.new_value(Type::Word));
    function.stage = Stage::Lowered;
}

/// The addresses that serve for nothing but stores.
fn only_stored_through(function: &Function) -> ValueMap<bool> {
    let mut stores: ValueMap<u32> = ValueMap::new();
    for inst in function.insts() {
        if let View::Store { address, .. } = inst.view() {
            stores[address] += 1;
        }
    }
    let uses = if stores.is_empty() { ValueMap::new() } else { function.use_counts() };
    stores.iter().map(|(address, &stores)| (address, stores == uses[address])).collect()
}

/// A pointer that is computed from a node.
#[derive(Clone, Copy, PartialEq)]
enum Derived {
    ArgumentBlock(Value),
    /// The first element of an array, at this offset.
    Elements(Value, i32),
    /// An array plus an index times a stride.
    Element(Value, Value, u16),
}

struct Lowering<'a> {
    symbols: &'a Symbols,
    for_library: bool,
    block: Block,
    /// Those computed since the last call or safepoint in this block.
    derived: SmallVec<[(Derived, Value); REMEMBERED]>,
    only_stored_through: ValueMap<bool>,
    /// For those addresses, the nodes themselves, which need no further register.
    nodes: Replacements,
}

impl Lowering<'_> {
    fn lower(&mut self, code: &mut Builder, inst: Inst) {
        if std::mem::replace(&mut self.block, code.block) != code.block || inst.op.is_safepoint() || inst.op.is_call() {
            self.derived.clear();
        }
        match inst.view() {
            View::Allocate { form, contents, .. } => {
                let row = node_row(code, form, contents);
                let words = code.function.words(&row).max(if form.is_evaluated() { 0 } else { node::THUNK_WORDS });
                code.push(Inst::new(Op::AllocateRow(words as u16), &row, &inst.results));
            }
            View::Fill { form, node, contents, .. } => {
                let row = node_row(code, form, contents);
                self.write_row(code, node, &row);
            }
            View::Copy { node, source } => {
                // Any of them may be a pointer.
                let row = code.many(Op::ReadMany(0), &[source], [Type::Interior; node::THUNK_WORDS as usize]);
                self.write_row(code, node, &row);
            }
            View::BlackHole { node, .. } => {
                // Before the fields are read, so that the last use of the thunk's register may overwrite it.
                let insts = &mut code.function[code.block].insts;
                let reads_fields =
                    |read: &&Inst| matches!(read.view(), View::ReadMany { base, offset: 1.. } if base == node);
                let reads = insts.iter().rev().take_while(reads_fields).count();
                insts.insert(insts.len() - reads, Inst { op: Op::WriteMany(0), ..inst });
            }
            View::Unbox { node } => read(code, node, node::FIRST_FIELD, inst.result()),
            View::Size { array } => read(code, array, node::ARRAY_SIZE, inst.result()),
            View::Load { node, field } | View::Peek { node, field } => self.load(code, node, field, inst.result()),
            View::Address { base, offset: 0 } if self.only_stored_through[inst.result()] => {
                self.nodes.insert(inst.result(), base);
            }
            View::Store { field, address, value } => self.store(code, self.nodes.resolve(address), field, value),
            View::Select { access, array, index } => match self.element(code, access, array, index) {
                (Access { width: Width::Word, stride: 0, offset }, base, _) => read(code, base, offset, inst.result()),
                (access, base, index) => {
                    code.push(Inst::new(Op::Read(access), &operands(base, index, None), &inst.results))
                }
            },
            View::Update { access, array, index, value } => match self.element(code, access, array, index) {
                (Access { width: Width::Word, stride: 0, offset }, base, _) => write(code, base, offset, value),
                (access, base, index) => code.effect(Op::Write(access), &operands(base, index, Some(value))),
            },
            View::FillCaf { caf, fields } => self.fill_caf(code, caf, fields),
            _ => code.push(inst),
        }
    }

    fn load(&mut self, code: &mut Builder, node: Value, field: Field, result: Value) {
        if straddles(code, field, result) {
            let block = self.derive(code, Derived::ArgumentBlock(node));
            return code.push(Inst::new(Op::ReadHalves, &[node, block], &[result]));
        }
        let (base, offset) = self.place(code, node, field);
        read(code, base, offset, result);
    }

    fn store(&mut self, code: &mut Builder, node: Value, field: Field, value: Value) {
        if straddles(code, field, value) {
            let halves = [field, field.next()].into_iter().zip(halves(code, value));
            return halves.for_each(|(field, half)| self.store(code, node, field, half));
        }
        let (base, offset) = self.place(code, node, field);
        write(code, base, offset, value);
        if base == node {
            self.forget_blocks();
        }
    }

    fn fill_caf(&self, code: &mut Builder, caf: Value, fields: &[Value]) {
        let pointers = code.function.types(fields).filter(|&ty| ty == Type::Node).count();
        if pointers > 0 || self.for_library {
            let list = self.list_to_join(code, caf);
            let rest = code.read(list, Width::Word, 0);
            code.effect(Op::Write(Access::word_at(0)), &[list, caf]);
            write(code, caf, node::CAF_LINK, rest);
        }
        let state = code.int(if pointers > 0 { pointers as i32 } else { node::CAF_WITHOUT_POINTERS });
        code.effect(Op::WriteMany(node::CAF_STATE), &[&[caf, state], fields].concat());
    }

    /// The head of the list of CAFs. A CAF that is filled again is in that list already, so it gets its own link
    /// instead, which joining leaves as it was.
    fn list_to_join(&self, code: &mut Builder, caf: Value) -> Value {
        let list = code.constant(Constant::Address(self.symbols.runtime(runtime::CAF_LIST), 0));
        let state = code.read(caf, Width::Word, node::CAF_STATE);
        let is_filled = code.compare_with(Cond::Ne, state, 0);
        let own_link = code.binary_with(IntOp::Add, caf, node::CAF_LINK);
        let distance = code.binary(IntOp::Sub, own_link, list);
        let offset = code.binary(IntOp::Mul, distance, is_filled);
        code.binary(IntOp::Add, list, offset)
    }

    fn derive(&mut self, code: &mut Builder, derived: Derived) -> Value {
        if let Some(&(_, pointer)) = self.derived.iter().find(|&&(known, _)| known == derived) {
            return pointer;
        }
        let pointer = match derived {
            Derived::ArgumentBlock(node) => {
                let block = code.function.new_value(Type::Interior);
                read(code, node, node::ARGUMENT_BLOCK, block);
                block
            }
            Derived::Elements(array, offset) => code.address(array, offset),
            Derived::Element(array, index, stride) if stride.is_power_of_two() => {
                let op =
                    Op::Shifted { op: IntOp::Add, shift: Shift::Lsl, amount: stride.ilog2() as u8, reversed: false };
                code.value(op, &[array, index], Type::Interior)
            }
            Derived::Element(array, index, stride) => {
                let stride = code.int(stride.into());
                code.value(Op::MulAdd { subtract: false }, &[array, index, stride], Type::Interior)
            }
        };
        if self.derived.len() == REMEMBERED {
            self.derived.remove(0);
        }
        self.derived.push((derived, pointer));
        pointer
    }

    /// The base and offset of a field.
    fn place(&mut self, code: &mut Builder, node: Value, field: Field) -> (Value, i32) {
        let (in_block, offset) = field.location();
        (if in_block { self.derive(code, Derived::ArgumentBlock(node)) } else { node }, offset)
    }

    fn write_row(&mut self, code: &mut Builder, node: Value, row: &[Value]) {
        code.effect(Op::WriteMany(0), &[&[node], row].concat());
        self.forget_blocks();
    }

    fn forget_blocks(&mut self) {
        self.derived.retain(|(known, _)| !matches!(known, Derived::ArgumentBlock(_)));
    }

    /// An addressing mode for an element, with its base and its index.
    fn element(
        &mut self,
        code: &mut Builder,
        access: Access,
        array: Value,
        index: Value,
    ) -> (Access, Value, Option<Value>) {
        let offset_of = |index| i64::from(access.offset) + i64::from(index) * i64::from(access.stride);
        if let Some(offset) =
            code.function.as_int(index).map(offset_of).filter(|offset| offset.abs() < FARTHEST_ELEMENT)
        {
            let offset = offset as i32;
            return (Access { stride: 0, offset, ..access }, array, None);
        }
        if i32::from(access.stride) <= WORD {
            let elements = self.derive(code, Derived::Elements(array, access.offset));
            return (Access { offset: 0, ..access }, elements, Some(index));
        }
        (Access { stride: 0, ..access }, self.derive(code, Derived::Element(array, index, access.stride)), None)
    }
}

/// Of a read, or of a write of a value.
fn operands(base: Value, index: Option<Value>, value: Option<Value>) -> Values {
    [Some(base), index, value].into_iter().flatten().collect()
}

/// Whether the value is a Real with one word in the node and one in its argument block.
fn straddles(code: &Builder, field: Field, value: Value) -> bool {
    field.reaches_block(code.function.ty(value)) && !field.location().0
}

fn halves(code: &mut Builder, real: Value) -> [Value; 2] {
    match code.function.constant(real) {
        Some(Constant::Real(bits)) => [code.int(bits as i32), code.int((bits >> u32::BITS) as i32)],
        _ => [code.real(RealOp::Low, &[real]), code.real(RealOp::High, &[real])],
    }
}

/// The inline words of a node with this header and these fields. Allocates its argument block.
fn node_row(code: &mut Builder, form: Form, contents: &[Value]) -> Values {
    let (Form::Split, &[header, first, ref rest @ ..]) = (form, contents) else { return Values::from_slice(contents) };
    let (first, in_block) = match code.function.ty(first) {
        Type::Real => {
            let [low, high] = halves(code, first);
            (low, [&[high], rest].concat().into())
        }
        _ => (first, Values::from_slice(rest)),
    };
    let block = code.value(Op::AllocateRow(code.function.words(&in_block) as u16), &in_block, Type::Interior);
    Values::from_slice(&[header, first, block])
}
