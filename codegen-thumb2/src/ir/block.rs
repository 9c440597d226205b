//! Basic blocks: parameters, instructions and an exit.

use super::op::{Callee, ExitKind, Op};
use super::value::{Value, Values};
use crate::symbol::{Origin, Symbol};
use cranelift_entity::{SecondaryMap, entity_impl};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

impl Block {
    pub const ENTRY: Block = Block(0);
}

pub type BlockMap<T> = SecondaryMap<Block, T>;

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub args: Values,
    pub results: Values,
    pub origin: Origin,
}

impl Inst {
    pub fn new(op: Op, args: &[Value], results: &[Value]) -> Inst {
        Inst { op, args: Values::from_slice(args), results: Values::from_slice(results), origin: Origin::default() }
    }

    /// The result of an operation that has just one.
    pub fn result(&self) -> Value {
        debug_assert_eq!(self.results.len(), 1, "{self:?}");
        self.results[0]
    }
}

#[derive(Clone, Debug)]
pub struct Exit {
    pub kind: ExitKind,
    pub args: Values,
    pub targets: SmallVec<[Block; 2]>,
    pub origin: Origin,
}

impl Exit {
    pub fn new(kind: ExitKind, args: &[Value], targets: &[Block]) -> Exit {
        Exit { kind, args: Values::from_slice(args), targets: SmallVec::from_slice(targets), origin: Origin::default() }
    }

    pub fn jump(target: Block, args: &[Value]) -> Exit {
        Exit::new(ExitKind::Jump, args, &[target])
    }

    /// An exit from the function.
    pub fn leave(kind: ExitKind, args: &[Value]) -> Exit {
        Exit::new(kind, args, &[])
    }

    /// The block that it jumps to, if it is a jump.
    pub fn jump_target(&self) -> Option<Block> {
        (self.kind == ExitKind::Jump).then(|| self.targets[0])
    }
}

impl Default for Exit {
    fn default() -> Exit {
        Exit::leave(ExitKind::Unreachable, &[])
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Values,
    pub insts: Vec<Inst>,
    pub exit: Exit,
}

impl BlockData {
    /// Every use of a value.
    pub fn uses(&self) -> impl DoubleEndedIterator<Item = Value> {
        self.insts.iter().flat_map(|inst| &inst.args).chain(&self.exit.args).copied()
    }

    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.insts.iter_mut().flat_map(|inst| &mut inst.args).chain(&mut self.exit.args)
    }

    /// Replaces every value that it defines or uses.
    pub fn rename(&mut self, mut new_name: impl FnMut(Value) -> Value) {
        let results = self.insts.iter_mut().flat_map(|inst| &mut inst.results);
        self.params.iter_mut().chain(results).for_each(|value| *value = new_name(*value));
        self.uses_mut().for_each(|value| *value = new_name(*value));
    }

    /// Every value that it defines.
    pub fn definitions(&self) -> impl Iterator<Item = Value> {
        self.params.iter().chain(self.insts.iter().flat_map(|inst| &inst.results)).copied()
    }

    /// Whether it takes a node's address as a number. No allocation may move in after that, as the collector could
    /// then run where the ABC does not let it.
    pub fn exposes_address(&self) -> bool {
        self.insts.iter().any(|inst| inst.op.exposes_address())
    }

    /// The direct call of Clean code at a position. One past the instructions is the tail call.
    pub fn call_at(&self, position: usize) -> Option<Call<'_>> {
        match (self.insts.get(position), &self.exit) {
            (Some(Inst { op: Op::Call(Callee::Direct(callee)), args, results, .. }), _) => {
                Some(Call { callee: *callee, args, results: Some(results) })
            }
            (None, Exit { kind: ExitKind::TailCall(Callee::Direct(callee)), args, .. }) => {
                Some(Call { callee: *callee, args, results: None })
            }
            _ => None,
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = Call<'_>> {
        (0..=self.insts.len()).filter_map(|position| self.call_at(position))
    }

    /// The same calls as their callees and arguments.
    pub fn calls_mut(&mut self) -> impl Iterator<Item = (Symbol, &mut Values)> {
        let calls = self.insts.iter_mut().filter_map(|inst| match inst.op {
            Op::Call(Callee::Direct(callee)) => Some((callee, &mut inst.args)),
            _ => None,
        });
        calls.chain(match self.exit.kind {
            ExitKind::TailCall(Callee::Direct(callee)) => Some((callee, &mut self.exit.args)),
            _ => None,
        })
    }
}

/// A direct call of Clean code.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub callee: Symbol,
    pub args: &'a [Value],
    /// None for a tail call.
    pub results: Option<&'a [Value]>,
}
