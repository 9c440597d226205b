//! Holds calls, safepoints and exits to [`crate::abi`], and does to the machine the worst that a callee may.

use super::machine::{Machine, Place};
use super::operations::{expect_settled, expect_stored};
use super::term::{Root, Term};
use super::verdict::{Verdict, require};
use super::{Checker, Step};
use crate::abi::frame::FrameLayout;
use crate::abi::registers::{ARGUMENTS, EXTRA, VALUES};
use crate::abi::{WORD, c_call, runtime};
use crate::emit::calls::reentering_call;
use crate::ir::*;
use crate::isa::{self, Reg, RegSet};
use crate::regalloc::{Location, Register, Registers, place_c_arguments, place_values};

/// See [`runtime::CALL_C`].
const C_FUNCTION: Reg = Reg::R4;

fn expect_code(code: &Term, is_right: bool) -> Verdict {
    require(is_right, || format!("control goes to the wrong code: {code}"))
}

/// The arguments that the callee gets. A header only serves to find it.
fn passed_to(callee: Callee, args: &[Value]) -> &[Value] {
    &args[..args.len() - usize::from(callee == Callee::ApplyThroughHeader)]
}

impl Checker<'_> {
    fn routine(&self, name: &str) -> Term {
        self.address_of(self.target.symbols.runtime(name))
    }

    /// The locations of arguments or results whose area starts at this depth.
    fn by_convention(&self, values: &[Value], base: usize) -> impl Iterator<Item = (Location, Value)> {
        place_values(self.function, values).on_top_of(base, values).into_iter()
    }

    /// Takes in parameters or results, with their area on top of the stack.
    pub(super) fn receive(&self, machine: &mut Machine, values: &[Value]) {
        let base = machine.stack.len();
        machine.set_depth(base + place_values(self.function, values).area);
        self.by_convention(values, base).for_each(|(location, value)| self.assume(machine, location, value));
    }

    /// Checks arguments or results, with their area on top of a stack of this depth.
    fn expect_passed(&self, machine: &Machine, values: &[Value], base: usize) -> Verdict {
        machine.expect_depth(base + place_values(self.function, values).area)?;
        self.by_convention(values, base).try_for_each(|(location, value)| self.expect(machine, location, value))
    }

    fn is_code_of(&self, callee: Callee, args: &[Value], code: &Term) -> bool {
        match (callee, args) {
            (Callee::Direct(symbol) | Callee::C(CCall { function: Some(symbol), .. }), _) => {
                *code == self.address_of(symbol)
            }
            (Callee::Routine(routine), _) => *code == self.address_of(self.target.symbols.routine(routine)),
            (Callee::Apply, [_, applied @ ..]) if applied.len() > 1 => {
                *code == self.routine(&runtime::apply(applied.len() as u32))
            }
            (Callee::Apply | Callee::Instance(_), &[function, ..]) => code.is_reached_from(&self.word(function)),
            (Callee::ApplyThroughHeader, &[.., header]) => code.is_reached_from(&self.word(header)),
            (Callee::C(_), &[.., address]) => *code == self.word(address),
            (_, []) => false,
        }
    }

    pub(super) fn call(&self, step: Step, code: &Term, map: Option<&FrameLayout>, machine: &mut Machine) -> Verdict {
        machine.forget(Reg::LR);
        let Step::Inst(inst) = step else { return expect_code(code, false) };
        match inst.view() {
            View::Call { callee: Callee::C(call), .. } => self.call_c(call, inst, code, map, machine),
            View::Call { callee, .. } => self.call_clean(callee, inst, code, map, machine),
            View::Evaluate { node } => self.evaluate(self.word(node), code, map, machine),
            View::CheckHeap => {
                let collects = [runtime::COLLECT, runtime::CHECK_HEAP].iter().any(|name| *code == self.routine(name));
                expect_code(code, collects)?;
                self.collect_saving(VALUES, Registers::REAL, map, machine)
            }
            _ => expect_code(code, false),
        }
    }

    fn call_clean(
        &self,
        callee: Callee,
        inst: &Inst,
        code: &Term,
        map: Option<&FrameLayout>,
        machine: &mut Machine,
    ) -> Verdict {
        expect_code(code, self.is_code_of(callee, &inst.args, code))?;
        let base = machine.stack.len().saturating_sub(place_values(self.function, &inst.args).area);
        self.expect_passed(machine, passed_to(callee, &inst.args), base)?;
        machine.set_depth(base);
        if matches!(callee, Callee::Routine(routine) if routine.is_leaf()) {
            machine.clobber(Registers::of_core(c_call::KEPT) | Registers::REAL);
        } else {
            self.collect(map, machine)?;
            machine.clobber(Registers::NONE);
        }
        self.receive(machine, &inst.results);
        Ok(())
    }

    fn evaluate(&self, node: Term, code: &Term, map: Option<&FrameLayout>, machine: &mut Machine) -> Verdict {
        if *code == Term::loaded(node.clone()) || *code == self.routine(runtime::EVALUATE) {
            machine.expect(Place::core(Reg::R0), &node)?;
            self.collect(map, machine)?;
            machine.clobber(Registers::NONE);
            return machine.set(Place::core(Reg::R0), node);
        }
        let mut routines =
            runtime::KEPT_BY_EVALUATIONS.into_iter().flat_map(|kept| kept.iter().map(move |register| (register, kept)));
        let routine =
            routines.find(|&(register, kept)| *code == self.routine(&runtime::evaluate_register(register, kept)));
        let Some((register, kept)) = routine else { return expect_code(code, false) };
        machine.expect(Place::core(register), &node)?;
        self.collect_saving(kept, Registers::NONE, map, machine)
    }

    /// A register-saving routine, which pushes the `saved` registers and leaves the `kept` ones alone.
    fn collect_saving(
        &self,
        saved: RegSet,
        kept: Registers,
        map: Option<&FrameLayout>,
        machine: &mut Machine,
    ) -> Verdict {
        machine.execute(isa::Inst::Push(saved.with(Reg::LR)))?;
        self.collect(map, machine)?;
        machine.clobber(kept);
        machine.execute(isa::Inst::Pop(saved.with(Reg::LR)))
    }

    fn collect(&self, map: Option<&FrameLayout>, machine: &mut Machine) -> Verdict {
        let (map, depth) = (map.ok_or("a call that may collect has no map")?, machine.stack.len());
        require(map.words as usize == depth, || format!("the map has {} words, and the frame {depth}", map.words))?;
        let return_slot =
            depth.checked_sub(map.return_slot as usize + 1).ok_or("the return slot is outside the frame")?;
        machine.expect(Place::Slot(return_slot), &self.return_address)?;
        machine.roots.collect(self.function, map, &mut machine.stack)
    }

    fn call_c(
        &self,
        call: CCall,
        inst: &Inst,
        code: &Term,
        map: Option<&FrameLayout>,
        machine: &mut Machine,
    ) -> Verdict {
        let (assignment, low_end) = (
            place_c_arguments(self.function, call, &inst.args, &inst.results),
            Machine::stack_pointer(machine.stack.len()),
        );
        let sp = machine.core(Reg::SP);
        let has_room = matches!(sp.root, Root::Aligned(offset) if offset + assignment.stack_bytes <= low_end.offset);
        require(has_room, || format!("sp is {sp}, which is not aligned below the frame and the arguments"))?;
        let (returned, outputs) = (&inst.results[..call.returned.into()], call.outputs(&inst.results));
        let (passed, pointers) = assignment.places.split_at(assignment.places.len() - outputs.len());
        passed.iter().zip(&inst.args).try_for_each(|(&place, &value)| self.expect_c_argument(machine, place, value))?;
        let pointers: Vec<_> = pointers.iter().map(|&place| take_c_pointer(machine, place)).collect();
        if call.reenters {
            expect_code(code, *code == self.routine(reentering_call(self.target.symbols, call)))?;
            let function = machine.core(C_FUNCTION);
            expect_code(&function, self.is_code_of(Callee::C(call), &inst.args, &function))?;
            machine.expect(Place::core(EXTRA), &low_end)?;
            self.collect(map, machine)?;
            machine.clobber(Register::of_core(EXTRA).into());
        } else {
            expect_code(code, self.is_code_of(Callee::C(call), &inst.args, code))?;
            let kept_reals = Registers::REAL - Registers::below(Register::of_real(c_call::FIRST_KEPT_REAL));
            machine.clobber(Registers::of_core(c_call::KEPT) | kept_reals);
        }
        for (pointer, output) in pointers.iter().zip(outputs) {
            for (term, word) in output.iter().flat_map(|&value| self.words(value)).zip(0..) {
                machine.assume(machine.slot_at(&pointer.plus(WORD * word))?, term);
            }
        }
        self.by_convention(returned, 0).for_each(|(location, value)| self.assume(machine, location, value));
        Ok(())
    }

    fn expect_c_argument(&self, machine: &mut Machine, place: c_call::Place, value: Value) -> Verdict {
        match place {
            c_call::Place::Core(register) => machine.expect(Place::core(register), &self.word(value)),
            c_call::Place::Single(register) => machine.expect(Place::Cell(register.into()), &self.word(value)),
            c_call::Place::Double(register) => {
                self.expect(machine, Location::Register(Register::of_real(register)), value)
            }
            c_call::Place::Stack(offset) => {
                let address = machine.core(Reg::SP).plus(offset).into();
                expect_stored(machine, &address, &self.words(value))
            }
        }
    }

    /// Checks a jump out of the function.
    pub(super) fn leave(&self, step: Step, code: &Term, machine: &Machine) -> Verdict {
        let exit = match step {
            Step::Inst(&Inst { op: Op::Guard(_, failure), .. })
            | Step::Exit(&Exit { kind: ExitKind::Stop(failure), .. }) => {
                return expect_code(code, *code == self.routine(failure.symbol()));
            }
            Step::Exit(Exit { kind: ExitKind::Unreachable, .. }) => return Ok(()),
            Step::Exit(exit) => exit,
            Step::Inst(_) => return expect_code(code, false),
        };
        expect_settled(machine)?;
        let returns = *code == self.return_address;
        let (is_right, args) = match exit.view() {
            ExitView::Return { results } => (returns, results),
            ExitView::TailCall { callee, args } => (self.is_code_of(callee, args, code), passed_to(callee, args)),
            ExitView::TailEvaluate { node } => (returns || *code == Term::loaded(self.word(node)), &exit.args[..]),
            ExitView::TailUpdate { node, root } => (*code == self.routine(runtime::EVALUATE_UPDATE), &[root, node][..]),
            ExitView::TailCallUpdate { callee, args, root } => {
                machine.expect(Place::core(EXTRA), &self.word(root))?;
                let updating = machine.core(ARGUMENTS[runtime::MOST_UPDATING_ARGUMENTS as usize]);
                expect_code(&updating, self.is_code_of(callee, args, &updating))?;
                (*code == self.routine(runtime::CALL_UPDATE), passed_to(callee, args))
            }
            _ => return expect_code(code, false),
        };
        expect_code(code, is_right)?;
        if !returns {
            machine.expect(Place::core(Reg::LR), &self.return_address)?;
        }
        self.expect_passed(machine, args, 0)
    }
}

/// The pointer that C gets for a result.
fn take_c_pointer(machine: &mut Machine, place: c_call::Place) -> Term {
    match place {
        c_call::Place::Core(register) => machine.core(register),
        c_call::Place::Stack(offset) => {
            machine.stores.remove(&machine.core(Reg::SP).plus(offset).into()).unwrap_or_default()
        }
        c_call::Place::Single(_) | c_call::Place::Double(_) => unreachable!("a pointer is a word"),
    }
}
