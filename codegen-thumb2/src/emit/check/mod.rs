//! Checks a function's register allocation by running its machine code on symbols, as the emitter leaves it.
//! `machine::equivalence` carries the result on through each step after that.
//!
//! The allocator makes two kinds of [`Claims`], and neither is trusted: where the values are at the target of a jump,
//! which every jump there must bring about, and which register has a result, which must then hold what the machine
//! made from the right operands. All else follows from the instructions and from [`crate::abi`]. So each block is run
//! once: a value that is lost, or a node that a map leaves out, shows where it is next needed. A map that keeps a dead
//! node is refused too. Whether an opcode or a condition is the right one is not checked.

mod calls;
mod frames;
mod machine;
mod operations;
mod paths;
mod term;
#[cfg(test)]
mod tests;
mod verdict;

use crate::ir::*;
use crate::isa::Reg;
use crate::machine::Routine;
use crate::object::Label;
use crate::regalloc::{Allocator, Location, Register, State, Target};
use cranelift_entity::EntityRef;
use frames::{LiveNodes, Roots};
use machine::{Machine, Place};
use smallvec::{SmallVec, smallvec};
use term::{Root, Term};
use verdict::Verdict;

/// What the allocator says that it did.
#[derive(Default)]
pub struct Claims {
    starts: BlockMap<State>,
    insts: BlockMap<Vec<InstClaim>>,
}

#[derive(Clone)]
struct InstClaim {
    /// Where its code ends, in the block.
    end: usize,
    results: SmallVec<[Option<Register>; 4]>,
}

impl Claims {
    pub fn note_start(&mut self, block: Block, allocator: &Allocator) {
        self.starts[block] = allocator.state().clone();
    }

    /// Notes the instruction just emitted.
    pub fn note_inst(&mut self, block: Block, inst: &Inst, allocator: &Allocator) {
        let results = inst.results.iter().map(|&result| allocator.state().register_of(result)).collect();
        self.insts[block].push(InstClaim { end: allocator.code.ops.len(), results });
    }
}

/// Says where and how the routine fails to do what the function does, if it does.
pub fn check(target: Target, function: &Function, routine: &Routine, claims: &Claims) -> Result<(), String> {
    let return_address = Root::Value(function.return_address.expect("lowering names the return address")).into();
    let (live_nodes, handed_on) = (LiveNodes::of(function), function.block_map(None));
    let mut checker = Checker { target, function, routine, claims, return_address, live_nodes, handed_on };
    function.blocks.keys().try_for_each(|block| checker.block(block))
}

/// The part of the IR that some machine code stands for.
#[derive(Clone, Copy)]
enum Step<'a> {
    Inst(&'a Inst),
    Exit(&'a Exit),
}

struct Checker<'a> {
    target: Target<'a>,
    function: &'a Function,
    routine: &'a Routine,
    claims: &'a Claims,
    return_address: Term,
    live_nodes: LiveNodes,
    /// The machine at the target of a branch or switch.
    handed_on: BlockMap<Option<Box<Machine>>>,
}

impl Checker<'_> {
    fn block(&mut self, block: Block) -> Verdict {
        let (data, code) = (&self.function[block], &self.routine.blocks[Label::new(block.index())]);
        let mut machine = self.handed_on[block].take().map_or_else(|| self.machine_at(block), |machine| *machine);
        let lifetimes = self.live_nodes.lifetimes(self.function, block);
        machine.roots = Roots::new(lifetimes.at_start, machine.stack.len());
        let mut start = 0;
        for (position, (inst, claim)) in data.insts.iter().zip(&self.claims.insts[block]).enumerate() {
            let ops = &code.ops[std::mem::replace(&mut start, claim.end)..claim.end];
            machine.roots.start(self.function, inst, &lifetimes.deaths[position]);
            self.run(Step::Inst(inst), ops, &mut machine)
                .and_then(|()| self.conclude(inst, &claim.results, &mut machine))
                .map_err(|cause| format!("{block}, instruction {position} ({:?}): {cause}\nin {ops:?}", inst.op))?;
            machine.roots.bury(&lifetimes.deaths[position]);
        }
        let ops = &code.ops[start..];
        self.run(Step::Exit(&data.exit), ops, &mut machine)
            .and_then(|()| self.exit(&data.exit, &code.exit, machine))
            .map_err(|cause| format!("{block}, exit ({:?}): {cause}\nin {ops:?}, {:?}", data.exit.kind, code.exit))
    }

    /// The machine at the entry, or at the target of a jump.
    fn machine_at(&self, block: Block) -> Machine {
        if block == Block::ENTRY {
            let mut machine = Machine::new(self.target, 0);
            self.receive(&mut machine, self.function.params());
            machine.assume(Place::core(Reg::LR), self.return_address.clone());
            return machine;
        }
        let mut machine = Machine::new(self.target, self.claims.starts[block].stack.len());
        self.claimed_at(block).for_each(|(location, value)| self.assume(&mut machine, location, value));
        machine
    }

    fn claimed_at(&self, block: Block) -> impl Iterator<Item = (Location, Value)> {
        let state = &self.claims.starts[block];
        let in_registers = state.held().map(|(register, value)| (Location::Register(register), value));
        in_registers.chain(state.stacked(self.function).map(|(slot, value)| (Location::Slot(slot), value)))
    }

    /// The words of a value, the low one first.
    fn words(&self, value: Value) -> SmallVec<[Term; 2]> {
        match (self.function.constant(value), self.function.ty(value)) {
            (Some(constant), _) => Term::of_constant(self.target, constant),
            (None, Type::Real) => smallvec![Root::Value(value).into(), Root::HighWord(value).into()],
            (None, _) => smallvec![Root::Value(value).into()],
        }
    }

    fn word(&self, value: Value) -> Term {
        self.words(value).swap_remove(0)
    }

    fn row(&self, values: &[Value]) -> Vec<Term> {
        values.iter().flat_map(|&value| self.words(value)).collect()
    }

    fn placed(&self, location: Location, value: Value) -> impl Iterator<Item = (Place, Term)> + use<> {
        let words = self.words(value);
        Place::of(location, words.len()).into_iter().zip(words)
    }

    fn assume(&self, machine: &mut Machine, location: Location, value: Value) {
        self.placed(location, value).for_each(|(place, term)| machine.assume(place, term));
    }

    fn expect(&self, machine: &Machine, location: Location, value: Value) -> Verdict {
        self.placed(location, value).try_for_each(|(place, term)| machine.expect(place, &term))
    }
}
