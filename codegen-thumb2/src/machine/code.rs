//! A function as blocks of machine operations, with registers allocated.
//!
//! Everything that a call or an exit needs is listed in its `reads`, so what is live follows from the code alone.

use crate::abi::frame::FrameLayout;
use crate::abi::registers::{BLACK_HOLE, CONS, HEAP, HEAP_LIMIT, SCRATCH};
use crate::isa::{Cells, Cond, DReg, Effects, HALFWORD, Inst, Reg, RegSet};
use crate::object::{FrameShape, Label, Origin, Symbol, Word};
use cranelift_entity::{EntitySet, PrimaryMap};
use std::hash::{Hash, Hasher};

/// The registers whose roles are fixed. They are live everywhere.
pub const FIXED: Cells = Cells::of_core(RegSet::of(&[Reg::SP, HEAP, HEAP_LIMIT, BLACK_HOLE, CONS]));

#[derive(Clone, Debug)]
pub struct Routine {
    /// The entry is the first. A jump to a label that is no higher closes a loop.
    pub blocks: PrimaryMap<Label, Block>,
    /// The blocks that are in use, as they will lie in memory. The entry is the first.
    pub order: Vec<Label>,
    /// The frame at the entry.
    pub frame: FrameShape,
    /// The most words that the frame takes.
    pub deepest: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub ops: Vec<Op>,
    pub exit: Exit,
    pub exit_origin: Origin,
    /// Whether every path from it stops the program.
    pub cold: bool,
    /// See [`crate::analysis::rarity`].
    pub rarity: u32,
    /// How many loops it is in.
    pub depth: u32,
}

/// Two are equal if they do the same, wherever they come from.
#[derive(Clone, Debug)]
pub struct Op {
    pub action: Action,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Action {
    /// Never one that branches.
    Inst(Inst),
    /// A load or store at a raw address, which may be a device's. It keeps its place among all accesses outside the frame.
    Volatile(Inst),
    /// Runs only under a condition, and keeps the flags.
    If(Cond, Inst),
    /// See [`crate::object::Item::Constant`].
    Constant(Reg, Word),
    RealConstant(DReg, u64),
    /// If the test holds, goes to a block that stops the program.
    Guard(Test, Label),
    Call(Box<Call>),
    Detour(Box<Detour>),
}

/// What a branch depends on.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Test {
    Flags(Cond),
    /// Whether a register is zero, or unless `zero`, whether it is not.
    Zero {
        zero: bool,
        register: Reg,
    },
}

/// A call. It counts as writing every register, even one that the callee keeps: the collector may move a node that
/// is in it, and would not know of a copy elsewhere.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Call {
    pub callee: Callee,
    /// The arguments, and the values that wait in registers.
    pub reads: Cells,
    /// The frame that waits, if the callee may collect.
    pub map: Option<FrameLayout>,
    /// The frame afterwards, if the callee may have moved `sp`.
    pub frame: Option<FrameShape>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Callee {
    Symbol(Symbol),
    Register(Reg),
}

/// Operations that run only under a condition, and make a call. Like a [`Call`], it counts as writing every register.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Detour {
    pub cond: Cond,
    /// What its operations need, and the values that wait in registers.
    pub reads: Cells,
    /// They leave the frame as they find it.
    pub ops: Vec<Op>,
    pub purpose: Purpose,
    pub out_of_line: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Purpose {
    Collect,
    Evaluate,
    /// An evaluation whose header is then compared with constructors.
    Match,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Exit {
    Jump(Label),
    Branch {
        test: Test,
        taken: Label,
        otherwise: Label,
    },
    /// See [`crate::object::Item::Switch`].
    Switch {
        index: Reg,
        targets: Box<[Label]>,
    },
    /// Out of the function. It `reads` the results or arguments, and the register with the return address.
    Leave {
        way: Way,
        reads: Cells,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Way {
    Symbol(Symbol),
    /// One that writes `pc`, or traps.
    Inst(Inst),
    /// To a routine that stops the program, and is told from where.
    Stop(Symbol),
}

impl Default for Exit {
    fn default() -> Exit {
        Exit::Leave { way: Way::Inst(Inst::Trap), reads: Cells::NONE }
    }
}

impl PartialEq for Op {
    fn eq(&self, other: &Op) -> bool {
        self.action == other.action
    }
}

impl Hash for Op {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.action.hash(hasher);
    }
}

impl From<Inst> for Action {
    fn from(inst: Inst) -> Action {
        Action::Inst(inst)
    }
}

impl From<Call> for Action {
    fn from(call: Call) -> Action {
        Action::Call(Box::new(call))
    }
}

impl Test {
    pub fn inverse(self) -> Test {
        match self {
            Test::Flags(cond) => Test::Flags(cond.inverse()),
            Test::Zero { zero, register } => Test::Zero { zero: !zero, register },
        }
    }

    /// A far branch may go through the scratch register, and a high register is tested by a compare.
    fn effects(self) -> Effects {
        match self {
            Test::Flags(_) => Effects { reads: Cells::FLAGS, writes: SCRATCH.into() },
            Test::Zero { register, .. } => Effects { reads: register.into(), writes: Cells::FLAGS | SCRATCH },
        }
    }
}

impl Action {
    /// For a guard, this leaves out what the block that it goes to reads.
    #[inline]
    pub fn effects(&self) -> Effects {
        let only_writes = |writes| Effects { reads: Cells::NONE, writes };
        match *self {
            Action::Inst(inst) | Action::Volatile(inst) => inst.effects(),
            Action::If(_, inst) => {
                let Effects { reads, writes } = inst.effects();
                // Where it does not run, the old contents go on.
                Effects { reads: reads | writes | Cells::FLAGS, writes: writes - Cells::FLAGS }
            }
            Action::Constant(register, _) => only_writes(register.into()),
            Action::RealConstant(register, _) => only_writes(register.into()),
            Action::Guard(test, _) => test.effects(),
            Action::Call(ref call) => {
                let code = if let Callee::Register(register) = call.callee { register.into() } else { Cells::NONE };
                Effects { reads: call.reads | code | FIXED, writes: Cells::ALL }
            }
            Action::Detour(ref detour) => Effects { reads: detour.reads | Cells::FLAGS | FIXED, writes: Cells::ALL },
        }
    }

    /// Roughly its bytes, without those of a literal, an `it` or a detour's operations.
    pub fn size(&self) -> u32 {
        match *self {
            Action::Inst(inst) | Action::Volatile(inst) => inst.size(false),
            Action::If(_, inst) => inst.size(true),
            Action::Constant(register, _) | Action::Guard(Test::Zero { register, .. }, _) if register.is_low() => {
                HALFWORD
            }
            _ => 2 * HALFWORD,
        }
    }

    /// Roughly how many instructions it puts in line.
    fn length(&self) -> usize {
        match self {
            Action::Detour(detour) if !detour.out_of_line => 1 + detour.ops.len(),
            _ => 1,
        }
    }
}

impl Exit {
    pub fn effects(&self) -> Effects {
        match *self {
            Exit::Jump(_) => Effects { reads: Cells::NONE, writes: SCRATCH.into() },
            Exit::Branch { test, .. } => test.effects(),
            Exit::Switch { index, .. } => Effects { reads: index.into(), writes: SCRATCH.into() },
            Exit::Leave { way: Way::Inst(inst), reads } => {
                Effects { reads: inst.effects().live_before(reads) | FIXED, writes: Cells::ALL }
            }
            Exit::Leave { reads, .. } => Effects { reads: reads | FIXED, writes: Cells::ALL },
        }
    }

    pub fn targets(&self) -> impl Iterator<Item = Label> {
        let (first, rest) = match self {
            Exit::Jump(target) => (Some(*target), &[][..]),
            Exit::Branch { taken, otherwise, .. } => (Some(*taken), std::slice::from_ref(otherwise)),
            Exit::Switch { targets, .. } => (None, &targets[..]),
            Exit::Leave { .. } => (None, &[][..]),
        };
        first.into_iter().chain(rest.iter().copied())
    }

    pub fn targets_mut(&mut self) -> impl Iterator<Item = &mut Label> {
        let (first, rest) = match self {
            Exit::Jump(target) => (Some(target), &mut [][..]),
            Exit::Branch { taken, otherwise, .. } => (Some(taken), std::slice::from_mut(otherwise)),
            Exit::Switch { targets, .. } => (None, &mut targets[..]),
            Exit::Leave { .. } => (None, &mut [][..]),
        };
        first.into_iter().chain(rest)
    }
}

impl Block {
    /// Those of its guards, and then those of its exit.
    pub fn successors(&self) -> impl Iterator<Item = Label> {
        let guarded = |op: &Op| if let Action::Guard(_, label) = op.action { Some(label) } else { None };
        self.ops.iter().filter_map(guarded).chain(self.exit.targets())
    }

    /// Roughly how many instructions it puts in line, its exit included.
    pub fn length(&self) -> usize {
        1 + self.ops.iter().map(|op| op.action.length()).sum::<usize>()
    }

    /// The function that it jumps to, if that is all it does. A conditional branch can go there directly.
    pub fn bare_tail_call(&self) -> Option<Symbol> {
        match self.exit {
            Exit::Leave { way: Way::Symbol(symbol), .. } if self.ops.is_empty() && !self.cold => Some(symbol),
            _ => None,
        }
    }
}

impl Routine {
    pub fn entry(&self) -> Label {
        self.order[0]
    }

    /// Takes the blocks that cannot be reached out of the order.
    pub fn drop_unreachable(&mut self) {
        let (mut reached, mut pending) = (EntitySet::with_capacity(self.blocks.len()), vec![self.entry()]);
        while let Some(label) = pending.pop() {
            if reached.insert(label) {
                pending.extend(self.blocks[label].successors());
            }
        }
        self.order.retain(|&label| reached.contains(label));
    }

    /// Each block of the order, with the one that follows it.
    pub fn neighbours(order: &[Label]) -> impl Iterator<Item = (Label, Option<Label>)> {
        order.iter().enumerate().map(|(position, &label)| (label, order.get(position + 1).copied()))
    }
}

/// Collects operations, each with the place in the input that it comes from.
#[derive(Default)]
pub struct Buffer {
    pub ops: Vec<Op>,
    pub origin: Origin,
}

impl Buffer {
    /// Notes where the next operations come from, if that is known.
    pub fn come_from(&mut self, origin: Origin) {
        if origin.line != 0 {
            self.origin = origin;
        }
    }

    pub fn push(&mut self, action: impl Into<Action>) {
        self.ops.push(Op { action: action.into(), origin: self.origin });
    }
}
