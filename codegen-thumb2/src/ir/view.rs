//! Instructions and exits with their operands by name. This is the one place that knows their order.

use super::block::{Block, Exit, Inst};
use super::function::Function;
use super::op::{Access, Callee, Elements, ExitKind, Field, Form, IntOp, Op, RealOp, Test};
use super::routine::Failure;
use super::value::{Value, Values};
use crate::isa::Shift;

/// See [`Op`]. A node's *contents* are its header, and then its fields.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Int {
        op: IntOp,
        left: Value,
        right: Value,
    },
    LeadingZeros {
        word: Value,
    },
    Real {
        op: RealOp,
        operands: &'a [Value],
    },
    Compare {
        test: Test,
        left: Value,
        right: Value,
    },
    Guard {
        test: Test,
        failure: Failure,
        left: Value,
        right: Value,
    },
    Hold {
        constant: Value,
    },

    Evaluate {
        node: Value,
    },
    Allocate {
        form: Form,
        header: Value,
        fields: &'a [Value],
        contents: &'a [Value],
    },
    Fill {
        form: Form,
        node: Value,
        header: Value,
        fields: &'a [Value],
        contents: &'a [Value],
    },
    Patch {
        node: Value,
        patches: Patches<'a>,
    },
    Copy {
        node: Value,
        source: Value,
    },
    BlackHole {
        node: Value,
        header: Value,
    },
    Load {
        node: Value,
        field: Field,
    },
    Unbox {
        node: Value,
    },
    Keep {
        node: Value,
    },

    /// The descriptor word is that of the elements, or 0.
    NewArray {
        elements: Elements,
        size: Value,
        descriptor: Value,
        values: &'a [Value],
    },
    Size {
        array: Value,
    },
    Select {
        access: Access,
        array: Value,
        index: Value,
    },
    Update {
        access: Access,
        array: Value,
        index: Value,
        value: Value,
    },
    FillCaf {
        caf: Value,
        fields: &'a [Value],
    },

    Expose {
        node: Value,
    },
    Peek {
        node: Value,
        field: Field,
    },
    Forge {
        address: Value,
    },
    Address {
        base: Value,
        offset: i32,
    },
    Store {
        field: Field,
        address: Value,
        value: Value,
    },
    Read {
        access: Access,
        base: Value,
        index: Option<Value>,
    },
    Write {
        access: Access,
        base: Value,
        index: Option<Value>,
        value: Value,
    },
    Call {
        callee: Callee,
        args: &'a [Value],
    },

    CheckHeap,
    AllocateRow {
        words: u16,
        values: &'a [Value],
    },
    ReadMany {
        base: Value,
        offset: i32,
    },
    ReadHalves {
        node: Value,
        block: Value,
    },
    WriteMany {
        base: Value,
        offset: i32,
        values: &'a [Value],
    },
    Shifted {
        op: IntOp,
        shift: Shift,
        amount: u8,
        reversed: bool,
        left: Value,
        right: Value,
    },
    MulAdd {
        subtract: bool,
        sum: Value,
        left: Value,
        right: Value,
    },
    Extract {
        low: u8,
        width: u8,
        word: Value,
    },
}

/// The words that a [`Op::Patch`] overwrites, in ascending order. Each is a word's number, then the new value.
#[derive(Clone, Copy)]
pub struct Patches<'a> {
    pub form: Form,
    pub pairs: &'a [[Value; 2]],
}

impl<'a> Patches<'a> {
    pub fn iter(self, function: &'a Function) -> impl Iterator<Item = (Field, Value)> + 'a {
        self.pairs.iter().map(move |&[word, value]| {
            let word = function.as_int(word).expect("a word's number is constant");
            (if word == 0 { Field::HEADER } else { Field::of(self.form, word as u32) }, value)
        })
    }

    /// The node's new header, if it gets one.
    pub fn header(self, function: &Function) -> Option<Value> {
        self.iter(function).next().filter(|&(field, _)| field == Field::HEADER).map(|(_, header)| header)
    }
}

impl Inst {
    pub fn fill(form: Form, node: Value, contents: &[Value]) -> Inst {
        Inst::new(Op::Fill(form), &[&[node], contents].concat(), &[])
    }

    pub fn patch(function: &mut Function, form: Form, node: Value, patches: &[(Field, Value)]) -> Inst {
        let pairs = patches.iter().flat_map(|&(field, value)| [function.int(field.word.into()), value]);
        Inst::new(Op::Patch(form), &[node].into_iter().chain(pairs).collect::<Values>(), &[])
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        self.try_view().unwrap_or_else(|| panic!("{self:?} has the wrong number of operands"))
    }

    /// None if it has the wrong number of operands.
    #[inline]
    pub fn try_view(&self) -> Option<View<'_>> {
        let args = &self.args[..];
        Some(match (self.op, args) {
            (Op::Int(op), &[left, right]) => View::Int { op, left, right },
            (Op::LeadingZeros, &[word]) => View::LeadingZeros { word },
            (Op::Real(op), operands) => View::Real { op, operands },
            (Op::Compare(test), &[left, right]) => View::Compare { test, left, right },
            (Op::Guard(test, failure), &[left, right]) => View::Guard { test, failure, left, right },
            (Op::Hold, &[constant]) => View::Hold { constant },

            (Op::Evaluate, &[node]) => View::Evaluate { node },
            (Op::Allocate(form), &[header, ref fields @ ..]) => View::Allocate { form, header, fields, contents: args },
            (Op::Fill(form), &[node, header, ref fields @ ..]) => {
                View::Fill { form, node, header, fields, contents: &args[1..] }
            }
            (Op::Patch(form), &[node, ref rest @ ..]) => match rest.as_chunks() {
                (pairs, []) => View::Patch { node, patches: Patches { form, pairs } },
                _ => return None,
            },
            (Op::Copy, &[node, source]) => View::Copy { node, source },
            (Op::BlackHole, &[node, header]) => View::BlackHole { node, header },
            (Op::Load(field), &[node]) => View::Load { node, field },
            (Op::Unbox, &[node]) => View::Unbox { node },
            (Op::Keep, &[node]) => View::Keep { node },

            (Op::NewArray(elements), &[size, descriptor, ref values @ ..]) => {
                View::NewArray { elements, size, descriptor, values }
            }
            (Op::Size, &[array]) => View::Size { array },
            (Op::Select(access), &[array, index]) => View::Select { access, array, index },
            (Op::Update(access), &[array, index, value]) => View::Update { access, array, index, value },
            (Op::FillCaf, &[caf, ref fields @ ..]) => View::FillCaf { caf, fields },

            (Op::Expose, &[node]) => View::Expose { node },
            (Op::Peek(field), &[node]) => View::Peek { node, field },
            (Op::Forge, &[address]) => View::Forge { address },
            (Op::Address(offset), &[base]) => View::Address { base, offset },
            (Op::Store(field), &[address, value]) => View::Store { field, address, value },
            (Op::Read(access), &[base, ref index @ ..]) => View::Read { access, base, index: index_of(access, index)? },
            (Op::Write(access), &[base, ref index @ .., value]) => {
                View::Write { access, base, index: index_of(access, index)?, value }
            }
            (Op::Call(callee), args) => View::Call { callee, args },

            (Op::CheckHeap, []) => View::CheckHeap,
            (Op::AllocateRow(words), values) => View::AllocateRow { words, values },
            (Op::ReadMany(offset), &[base]) => View::ReadMany { base, offset },
            (Op::ReadHalves, &[node, block]) => View::ReadHalves { node, block },
            (Op::WriteMany(offset), &[base, ref values @ ..]) => View::WriteMany { base, offset, values },
            (Op::Shifted { op, shift, amount, reversed }, &[left, right]) => {
                View::Shifted { op, shift, amount, reversed, left, right }
            }
            (Op::MulAdd { subtract }, &[sum, left, right]) => View::MulAdd { subtract, sum, left, right },
            (Op::Extract { low, width }, &[word]) => View::Extract { low, width, word },
            _ => return None,
        })
    }
}

/// An access has an index if, and only if, it has a stride.
fn index_of(access: Access, operands: &[Value]) -> Option<Option<Value>> {
    (operands.len() == usize::from(access.stride != 0)).then(|| operands.first().copied())
}

/// See [`ExitKind`].
#[derive(Clone, Copy)]
pub enum ExitView<'a> {
    Jump { target: Block, args: &'a [Value] },
    Branch { test: Test, left: Value, right: Value, holds: Block, fails: Block },
    Switch { index: Value },
    Return { results: &'a [Value] },
    TailCall { callee: Callee, args: &'a [Value] },
    TailEvaluate { node: Value },
    TailUpdate { node: Value, root: Value },
    TailCallUpdate { callee: Callee, args: &'a [Value], root: Value },
    Stop,
}

impl Exit {
    #[inline]
    pub fn view(&self) -> ExitView<'_> {
        self.try_view().unwrap_or_else(|| panic!("{self:?} has the wrong number of operands or targets"))
    }

    /// None if it has the wrong number of operands or targets.
    #[inline]
    pub fn try_view(&self) -> Option<ExitView<'_>> {
        Some(match (self.kind, &self.args[..], &self.targets[..]) {
            (ExitKind::Jump, args, &[target]) => ExitView::Jump { target, args },
            (ExitKind::Branch(test), &[left, right], &[holds, fails]) => {
                ExitView::Branch { test, left, right, holds, fails }
            }
            (ExitKind::Switch { .. }, &[index], [_, ..]) => ExitView::Switch { index },
            (ExitKind::Return, results, []) => ExitView::Return { results },
            (ExitKind::TailCall(callee), args, []) => ExitView::TailCall { callee, args },
            (ExitKind::TailEvaluate, &[node], []) => ExitView::TailEvaluate { node },
            (ExitKind::TailUpdate, &[node, root], []) => ExitView::TailUpdate { node, root },
            (ExitKind::TailCallUpdate(callee), &[ref args @ .., root], []) => {
                ExitView::TailCallUpdate { callee, args, root }
            }
            (ExitKind::Stop(_) | ExitKind::Unreachable, [], []) => ExitView::Stop,
            _ => return None,
        })
    }
}
