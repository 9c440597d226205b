//! What each operation may do, and what it does with each operand.
//!
//! The matches here are exhaustive, so a new operation does not compile until it has been described.

use super::block::{Exit, Inst};
use super::function::Function;
use super::op::{Access, Callee, ExitKind, Field, Form, IntOp, Op, Stage};
use super::value::Value;
use super::view::View;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// Of the operand that it inspects.
    pub reads: Reach,
    /// Of the operand that it overwrites. Memory that it allocates does not count.
    pub writes: Reach,
    pub heap: Heap,
    pub order: Order,
}

/// How much memory a read or write covers. [`super::alias`] makes places of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Nothing,
    Field(Field),
    /// The words that its operands list.
    Patched,
    /// All of a node.
    Node,
    Element(Access),
    Anything,
}

/// Each includes what those before it may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heap {
    Untouched,
    /// It takes words that a heap check must cover.
    Allocates,
    /// The collector may run.
    Collects,
    /// Clean code may run, for any time and to any depth, while the frame waits.
    RunsCode,
}

/// How freely an instruction may move, given that what it reads stays the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// It may run on any path, or not at all.
    Free,
    /// It may be dropped, or move later. Earlier it could trap or read what is not there, as it relies on tests.
    Guarded,
    /// It stays as it is.
    Fixed,
}

/// What an instruction or exit does with a node among its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The operand is no node.
    Plain,
    /// It reads from the node, and no more.
    Inspected,
    /// It evaluates the node. An exit that does so also returns it, or a copy.
    Evaluated,
    Overwritten,
    /// It keeps the node alive.
    Kept,
    /// It puts the node in a new one, as the field with this index.
    Held(usize),
    /// It hands the node on, as the argument with this index.
    Passed(Callee, usize),
    /// It hands the node to the target's parameter with this index.
    Carried(usize),
    Returned,
    /// It stores the node, or takes its address, so that anything may come to see it.
    Escapes,
}

impl Op {
    #[inline]
    pub fn effects(self) -> Effects {
        use Op::*;
        const COMPUTES: Effects =
            Effects { reads: Reach::Nothing, writes: Reach::Nothing, heap: Heap::Untouched, order: Order::Free };
        const STAYS: Effects = Effects { order: Order::Fixed, ..COMPUTES };
        const OPAQUE: Effects = Effects { reads: Reach::Anything, writes: Reach::Anything, ..STAYS };
        const RUNS_CODE: Effects = Effects { heap: Heap::RunsCode, ..OPAQUE };
        let reads = |reads| Effects { reads, order: Order::Guarded, ..COMPUTES };
        let writes = |writes| Effects { writes, ..STAYS };
        match self {
            Int(IntOp::Div { .. } | IntOp::Rem { .. }) => Effects { order: Order::Guarded, ..COMPUTES },
            Int(_) | LeadingZeros | Real(_) | Compare(_) | Shifted { .. } | MulAdd { .. } | Extract { .. } => COMPUTES,
            Guard(..) | Hold | Keep => STAYS,

            Evaluate => RUNS_CODE,
            Allocate(_) => Effects { heap: Heap::Allocates, ..COMPUTES },
            Fill(Form::Split) => Effects { heap: Heap::Allocates, ..writes(Reach::Node) },
            Fill(Form::Inline | Form::Thunk | Form::Selector) => writes(Reach::Node),
            Patch(_) => writes(Reach::Patched),
            Copy => Effects { reads: Reach::Node, ..writes(Reach::Node) },
            BlackHole => writes(Reach::Node),
            Load(field) => reads(Reach::Field(field)),
            Unbox | Size => reads(Reach::Field(Field::FIRST)),

            NewArray(_) | CheckHeap => Effects { heap: Heap::Collects, ..STAYS },
            Select(access) => reads(Reach::Element(access)),
            Update(access) => writes(Reach::Element(access)),
            // No place but `Anywhere` covers a CAF.
            FillCaf => writes(Reach::Anything),

            // Their results depend on where the nodes are now.
            Expose | Peek(_) | Forge | Address(_) => reads(Reach::Anything),
            Read(_) | ReadMany(_) | ReadHalves => Effects { reads: Reach::Anything, ..STAYS },
            Store(_) | Write(_) | WriteMany(_) => writes(Reach::Anything),
            AllocateRow(_) => Effects { heap: Heap::Allocates, ..STAYS },

            Call(Callee::Direct(_) | Callee::Apply | Callee::ApplyThroughHeader | Callee::Instance(_)) => RUNS_CODE,
            Call(Callee::Routine(routine)) if routine.is_leaf() => reads(Reach::Anything),
            Call(Callee::Routine(_)) => Effects { reads: Reach::Anything, heap: Heap::Collects, ..STAYS },
            Call(Callee::C(call)) if call.reenters => RUNS_CODE,
            Call(Callee::C(call)) if call.pure => Effects { order: Order::Guarded, ..COMPUTES },
            Call(Callee::C(_)) => OPAQUE,
        }
    }

    /// The role of the operand with this index, if that is a node.
    pub fn role(self, operand: usize) -> Role {
        use Op::*;
        match (self, operand) {
            (Int(_) | LeadingZeros | Real(_) | Compare(_) | Guard(..) | Extract { .. } | Forge | CheckHeap, _) => {
                Role::Plain
            }
            (Evaluate, _) => Role::Evaluated,
            (Keep, _) => Role::Kept,
            (Load(_) | Unbox | Size | Select(_), _) | (Copy, 1) => Role::Inspected,
            (Allocate(_), 0) => Role::Plain,
            (Allocate(_), field) => Role::Held(field - 1),
            (Fill(_) | Patch(_) | Copy | BlackHole | Update(_), 0) => Role::Overwritten,
            (Fill(_) | Patch(_) | Copy | BlackHole | Update(_) | NewArray(_) | FillCaf | Hold, _) => Role::Escapes,
            (Expose | Peek(_) | Address(_) | Store(_) | Read(_) | Write(_), _) => Role::Escapes,
            (AllocateRow(_) | ReadMany(_) | ReadHalves | WriteMany(_) | Shifted { .. } | MulAdd { .. }, _) => {
                Role::Escapes
            }
            (Call(callee), argument) => Role::Passed(callee, argument),
        }
    }

    /// Whether it is arithmetic: its result depends on its operands alone, and it is no call.
    pub fn is_pure(self) -> bool {
        let Effects { reads, heap, order, .. } = self.effects();
        reads == Reach::Nothing && heap == Heap::Untouched && order != Order::Fixed && !self.is_call()
    }

    /// Whether it can go where nothing uses its results.
    pub fn is_removable(self) -> bool {
        self.effects().order != Order::Fixed
    }

    /// Whether the collector may run, wherever the heap checks are.
    pub fn is_safepoint(self) -> bool {
        self.effects().heap >= Heap::Collects
    }

    /// Whether the collector may run, in a function at this stage.
    pub fn may_collect(self, stage: Stage) -> bool {
        self.effects().heap >= if stage == Stage::Graph { Heap::Allocates } else { Heap::Collects }
    }

    pub fn runs_code(self) -> bool {
        self.effects().heap == Heap::RunsCode
    }

    pub fn writes_memory(self) -> bool {
        self.effects().writes != Reach::Nothing
    }

    /// Whether it yields a node's address as a number.
    pub fn exposes_address(self) -> bool {
        matches!(self, Op::Expose | Op::Peek(_))
    }

    /// Whether it yields or takes an address that a collection would make stale.
    pub fn handles_address(self) -> bool {
        self.exposes_address() || matches!(self, Op::Forge | Op::Address(_))
    }

    /// Whether it always calls, and so costs the registers that the callee does not keep.
    pub fn is_call(self) -> bool {
        matches!(self, Op::Call(_) | Op::NewArray(_))
    }
}

impl Inst {
    pub fn operands(&self) -> impl Iterator<Item = (Value, Role)> {
        self.args.iter().enumerate().map(|(index, &arg)| (arg, self.op.role(index)))
    }

    /// The first operand that has a role.
    pub fn operand(&self, wanted: Role) -> Option<Value> {
        self.operands().find(|&(_, role)| role == wanted).map(|(operand, _)| operand)
    }

    /// Whether it is arithmetic that may run on a path where it did not.
    pub fn is_speculable(&self, function: &Function) -> bool {
        let has_safe_divisor = || matches!(self.view(), View::Int { right, .. } if function.as_int(right).is_some_and(|divisor| divisor != 0));
        self.op.is_pure() && (self.op.effects().order == Order::Free || has_safe_divisor())
    }

    /// The words of the heap that it takes, which a heap check must cover.
    pub fn allocated_words(&self, function: &Function) -> u32 {
        if self.op.effects().heap != Heap::Allocates {
            return 0;
        }
        match self.view() {
            View::Allocate { form, fields, .. } => form.words(function.words(fields)),
            // The first field is inline.
            View::Fill { fields, .. } => function.words(fields) - 1,
            View::AllocateRow { words, .. } => words.into(),
            _ => unreachable!("{self:?} does not say how much it allocates"),
        }
    }
}

impl Exit {
    pub fn operands(&self) -> impl Iterator<Item = (Value, Role)> {
        let role = |index: usize| match self.kind {
            ExitKind::Jump => Role::Carried(index),
            ExitKind::Branch(_) | ExitKind::Switch { .. } | ExitKind::Stop(_) | ExitKind::Unreachable => Role::Plain,
            ExitKind::Return => Role::Returned,
            ExitKind::TailUpdate | ExitKind::TailCallUpdate(_) if index + 1 == self.args.len() => Role::Overwritten,
            ExitKind::TailEvaluate | ExitKind::TailUpdate => Role::Evaluated,
            ExitKind::TailCall(callee) | ExitKind::TailCallUpdate(callee) => Role::Passed(callee, index),
        };
        self.args.iter().enumerate().map(move |(index, &arg)| (arg, role(index)))
    }
}
