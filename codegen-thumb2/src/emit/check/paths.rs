//! Follows control through the code of one IR instruction or exit.

use super::machine::{Machine, Place};
use super::operations::expect_settled;
use super::term::Term;
use super::verdict::{Verdict, require};
use super::{Checker, Step};
use crate::ir::{self, Block, Constant, ExitKind, Value};
use crate::isa::{Cell, Cells, Inst, Reg};
use crate::machine::{Action, Callee, Detour, Exit, Op, Test, Way};
use crate::object::{Label, Word};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

impl Checker<'_> {
    pub(super) fn run(&self, step: Step, ops: &[Op], machine: &mut Machine) -> Verdict {
        ops.iter().try_for_each(|op| self.execute(step, &op.action, machine))
    }

    fn execute(&self, step: Step, action: &Action, machine: &mut Machine) -> Verdict {
        match *action {
            Action::Inst(inst) if inst.branches() => Err(format!("a stray {inst:?}")),
            Action::Inst(inst) | Action::Volatile(inst) => machine.execute(inst),
            Action::If(_, Inst::Mov { rd, .. }) => machine.set(Place::core(rd), machine.flags()),
            Action::If(_, inst) => Err(format!("the check does not know a conditional {inst:?}")),
            Action::Constant(rd, word) => machine.set(Place::core(rd), Term::of_word(self.target, word)),
            Action::RealConstant(dd, bits) => {
                let mut words = Cells::from(dd).iter().zip(Term::of_constant(self.target, Constant::Real(bits)));
                words.try_for_each(|(cell, term)| machine.set(Place::Cell(cell), term))
            }
            Action::Guard(test, label) => {
                self.expect_test(step, test, machine)?;
                machine.forget(action.effects().writes);
                match self.routine.blocks[label].exit {
                    Exit::Leave { way: Way::Stop(routine), .. } => self.leave(step, &self.address_of(routine), machine),
                    _ => Err(format!("a guard goes to {label}, which does not stop the program")),
                }
            }
            Action::Call(ref call) => {
                machine.keep_only(action.effects().reads);
                let code = match call.callee {
                    Callee::Symbol(symbol) => self.address_of(symbol),
                    Callee::Register(register) => machine.core(register),
                };
                self.call(step, &code, call.map.as_ref(), machine)
            }
            Action::Detour(ref detour) => {
                machine.keep_only(action.effects().reads);
                self.detour(step, detour, machine)
            }
        }
    }

    fn expect_test(&self, step: Step, test: Test, machine: &Machine) -> Verdict {
        match test {
            Test::Flags(_) => self.expect_tested(step, machine.flags()),
            Test::Zero { register, .. } => self.expect_tested(step, machine.core(register)),
        }
    }

    fn detour(&self, step: Step, detour: &Detour, machine: &mut Machine) -> Verdict {
        self.expect_test(step, Test::Flags(detour.cond), machine)?;
        machine.forget(Cell::FLAGS);
        let bypass = machine.fork();
        self.run(step, &detour.ops, machine)?;
        expect_settled(machine)?;
        machine.meet(bypass)
    }

    /// Follows the machine's exit wherever it goes.
    pub(super) fn exit(&mut self, exit: &ir::Exit, code: &Exit, mut machine: Machine) -> Verdict {
        let step = Step::Exit(exit);
        match *code {
            Exit::Jump(_) => {}
            Exit::Branch { test, .. } => self.expect_test(step, test, &machine)?,
            Exit::Switch { index, .. } => self.expect_tested(step, machine.core(index))?,
            Exit::Leave { way, .. } => {
                machine.keep_only(code.effects().reads);
                let destination = match way {
                    Way::Inst(inst) => machine.execute(inst).map(|()| machine.core(Reg::PC))?,
                    Way::Symbol(symbol) | Way::Stop(symbol) => self.address_of(symbol),
                };
                return self.leave(step, &destination, &machine);
            }
        }
        machine.forget(code.effects().writes);
        let mut labels: Vec<_> = code.targets().collect();
        labels.sort_unstable();
        labels.dedup();
        let machines = std::iter::repeat_n(machine, labels.len());
        labels.into_iter().zip(machines).try_for_each(|(label, machine)| self.go_to(exit, label, machine))
    }

    /// A block that the function does not have is a further part of the exit.
    fn go_to(&mut self, exit: &ir::Exit, label: Label, machine: Machine) -> Verdict {
        if label.index() < self.function.blocks.len() {
            return self.arrive(exit, Block::new(label.index()), machine);
        }
        let block = &self.routine.blocks[label];
        require(block.ops.is_empty() && block.exit.targets().next().is_none(), || format!("a stray jump to {label}"))?;
        self.exit(exit, &block.exit, machine)
    }

    /// Follows an edge of the function.
    fn arrive(&mut self, exit: &ir::Exit, block: Block, machine: Machine) -> Verdict {
        require(exit.targets.contains(&block), || format!("{block} is not a successor"))?;
        expect_settled(&machine)?;
        if exit.kind != ExitKind::Jump {
            self.handed_on[block] = Some(Box::new(machine));
            return Ok(());
        }
        machine.expect_depth(self.claims.starts[block].stack.len())?;
        let passed: FxHashMap<_, _> = self.function[block].params.iter().zip(&exit.args).collect();
        let source = |value: Value| passed.get(&value).map_or(value, |&&arg| arg);
        self.claimed_at(block).try_for_each(|(location, value)| self.expect(&machine, location, source(value)))
    }

    pub(super) fn address_of(&self, symbol: ir::Symbol) -> Term {
        Term::of_word(self.target, Word::Address(symbol, 0))
    }
}
