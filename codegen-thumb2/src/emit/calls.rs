//! Emits calls, tail calls and returns, to Clean code and to C.

use super::emitter::Emitter;
use crate::abi::c_call::{self, Place};
use crate::abi::registers::{ARGUMENTS, EXTRA, SCRATCH};
use crate::abi::{WORD, descriptor, node, runtime};
use crate::ir::{self, CCall, Callee, Exit, ExitKind, ExitView, Symbol, Symbols, Value, Width};
use crate::isa::{Address, AluOp, Cells, Direction, Flags, Inst, Operand, Reg, RegSet, WRITEBACK_REACH};
use crate::machine::{self, Action, Call, Test};
use crate::object::Word;
use crate::regalloc::{
    Location, Places, Register, Registers, State, place_c_arguments, place_values, split_c_arguments,
};

/// Where [`runtime::CALL_C`] takes the function, and [`runtime::CALL_UPDATE`] the code.
const C_FUNCTION: Reg = Reg::R4;
const UPDATING_CODE: Reg = ARGUMENTS[runtime::MOST_UPDATING_ARGUMENTS as usize];

/// How control gets to a callee whose arguments are in place.
enum Way {
    Symbol(Symbol),
    /// Through the word at an offset from a register.
    Through(Reg, i32),
}

fn cells_of(place: Place) -> Cells {
    match place {
        Place::Core(register) => register.into(),
        Place::Single(register) => register.into(),
        Place::Double(register) => register.into(),
        Place::Stack(_) => Cells::NONE,
    }
}

impl Emitter<'_> {
    /// A frame with nothing but these values, where the calling convention has them.
    fn passing_only(&self, values: &[Value]) -> State {
        let mut state = State::default();
        for (location, value) in place_values(self.function, values).on_top_of(0, values) {
            state.place(location, value, self.function.ty(value));
        }
        state
    }

    /// Notes where a call has left its results.
    fn receive(&mut self, results: &[Value]) {
        let places = place_values(self.function, results).on_top_of(self.allocator.state().stack.len(), results);
        places.into_iter().for_each(|(location, value)| self.allocator.place(location, value));
    }

    /// Finds the callee, using a register that holds no argument.
    fn way_to(&mut self, callee: Callee, arguments: usize) -> Way {
        let spare = ARGUMENTS.get(arguments).copied().unwrap_or(SCRATCH);
        match callee {
            Callee::Direct(symbol) => Way::Symbol(symbol),
            Callee::Routine(routine) => Way::Symbol(self.target.symbols.routine(routine)),
            Callee::Apply if arguments > 2 => Way::Symbol(self.routine(&runtime::apply(arguments as u32 - 1))),
            Callee::Apply => {
                self.emit(Inst::load(spare, Address::Offset(Reg::R0, 0)));
                Way::Through(spare, descriptor::APPLY_ENTRY)
            }
            Callee::ApplyThroughHeader => Way::Through(ARGUMENTS[arguments - 1], descriptor::APPLY_ENTRY),
            Callee::Instance(missing) => {
                let last_entry = descriptor::APPLY_ENTRY + descriptor::ARITY_STRIDE * (i32::from(missing) - 1);
                self.emit(Inst::load(spare, Address::Offset(Reg::R0, 0)));
                self.emit(Inst::load(spare, Address::Offset(spare, last_entry)));
                Way::Through(spare, descriptor::INSTANCE_ENTRY - node::THUMB_BIT)
            }
            Callee::C(_) => unreachable!("C has its own convention"),
        }
    }

    pub fn call(&mut self, callee: Callee, args: &[Value], results: &[Value]) {
        self.allocator.advance(args, results);
        let is_leaf = match callee {
            Callee::C(call) => return self.call_c(call, args, results),
            Callee::Routine(routine) => routine.is_leaf(),
            _ => false,
        };
        let kept = if is_leaf { Registers::of_core(c_call::KEPT) | Registers::REAL } else { Registers::NONE };
        let placement = place_values(self.function, args);
        let waiting = self.allocator.plan_call(kept, placement.area > 0);
        let (depth, passed) = (waiting.depth, placement.on_top_of(waiting.depth, args));
        let reads = self.allocator.pass(waiting, args, &passed, depth + placement.area).into();
        let callee = match self.way_to(callee, args.len()) {
            Way::Symbol(symbol) => machine::Callee::Symbol(symbol),
            Way::Through(register, offset) => {
                self.emit(Inst::load(register, Address::Offset(register, offset)));
                machine::Callee::Register(register)
            }
        };
        self.allocator.note_depth(depth);
        let map = (!is_leaf).then(|| self.allocator.frame_map(&[]));
        self.receive(results);
        self.emit(Call { callee, reads, map, frame: Some(self.frame_shape()) });
    }

    /// Emits an exit from the function, up to the jump.
    pub fn leave(&mut self, exit: &Exit) -> machine::Exit {
        let way = match (exit.view(), exit.kind) {
            (ExitView::Return { results }, _) => return self.return_values(results),
            (ExitView::Stop, ExitKind::Stop(failure)) => return self.stop(self.target.symbols.failure(failure)),
            (ExitView::Stop, _) => return machine::Exit::default(),
            (ExitView::TailCall { callee, args }, _) => {
                self.leave_frame(args, None);
                self.way_to(callee, args.len())
            }
            (ExitView::TailEvaluate { node }, _) => return self.tail_evaluate(node),
            (ExitView::TailUpdate { node, root }, _) => {
                self.leave_frame(&[root, node], None);
                Way::Symbol(self.routine(runtime::EVALUATE_UPDATE))
            }
            (ExitView::TailCallUpdate { callee, args, root }, _) => return self.tail_call_update(callee, args, root),
            (ExitView::Jump { .. } | ExitView::Branch { .. } | ExitView::Switch { .. }, _) => {
                unreachable!("it stays in the function")
            }
        };
        self.leave_by(match way {
            Way::Symbol(symbol) => machine::Way::Symbol(symbol),
            Way::Through(register, offset) => {
                machine::Way::Inst(Inst::load(Reg::PC, Address::Offset(register, offset)))
            }
        })
    }

    /// An exit that passes on what the registers hold.
    fn leave_by(&self, way: machine::Way) -> machine::Exit {
        machine::Exit::Leave { way, reads: self.allocator.state().occupied().into() }
    }

    fn tail_call_update(&mut self, callee: Callee, args: &[Value], root: Value) -> machine::Exit {
        self.leave_frame(args, Some(root));
        match self.way_to(callee, args.len()) {
            Way::Symbol(symbol) => self.emit(Action::Constant(UPDATING_CODE, Word::Address(symbol, 0))),
            Way::Through(register, offset) => self.emit(Inst::load(UPDATING_CODE, Address::Offset(register, offset))),
        }
        let reads = Cells::from(self.allocator.state().occupied()) | UPDATING_CODE;
        machine::Exit::Leave { way: machine::Way::Symbol(self.routine(runtime::CALL_UPDATE)), reads }
    }

    /// Leaves only the arguments of a tail call, with the return address in `lr`.
    fn leave_frame(&mut self, args: &[Value], extra: Option<Value>) {
        let mut target = self.passing_only(args);
        target.set(Register::LR, Some(self.liveness.return_address));
        target.set(Register::of_core(EXTRA), extra);
        self.allocator.shuffle(&target);
    }

    fn tail_evaluate(&mut self, node: Value) -> machine::Exit {
        self.leave_frame(&[node], None);
        let [header, spare] = [ARGUMENTS[1], ARGUMENTS[2]].map(Register::of_core);
        self.load_header(header, Register::R0);
        let evaluated = self.test_bit(header.core(), node::EVALUATED_BIT, Some(spare));
        let [otherwise, taken] = [header.core(), Reg::LR]
            .map(|code| self.add_exit_block(self.leave_by(machine::Way::Inst(Inst::Bx(code))), false));
        machine::Exit::Branch { test: Test::Flags(evaluated), taken, otherwise }
    }

    fn return_values(&mut self, results: &[Value]) -> machine::Exit {
        let (mut target, return_address) = (self.passing_only(results), self.liveness.return_address);
        // From the return address's slot to the results on the stack.
        let bytes_to_pop = |slot: usize| Some(WORD * (slot.checked_sub(target.stack.len())? as i32 + 1));
        let slot = self.allocator.slot(return_address);
        let (location, inst) = match slot.zip(slot.and_then(bytes_to_pop)) {
            Some((slot, WORD)) => (Location::Slot(slot), Inst::Pop(RegSet::of(&[Reg::PC]))),
            Some((slot, bytes @ ..=WRITEBACK_REACH)) => {
                (Location::Slot(slot), Inst::load(Reg::PC, Address::PostIndexed(Reg::SP, bytes)))
            }
            _ => {
                let present = self.allocator.state().register_of(return_address);
                let register = present.filter(|&register| target.value_in(register).is_none()).unwrap_or(Register::LR);
                (Location::Register(register), Inst::Bx(register.core()))
            }
        };
        target.place(location, return_address, ir::Type::Word);
        self.allocator.shuffle(&target);
        self.leave_by(machine::Way::Inst(inst))
    }

    /// Calls C with `sp` aligned. Meanwhile `r11` points at the Clean frame, whose top slots hold the results that
    /// come through pointers, and the arguments that have yet to be copied to the aligned stack.
    fn call_c(&mut self, call: CCall, args: &[Value], results: &[Value]) {
        let assignment = place_c_arguments(self.function, call, args, results);
        let (passed, address) = split_c_arguments(call, args);
        let kept_reals = Registers::REAL - Registers::below(Register::of_real(c_call::FIRST_KEPT_REAL));
        let kept = (Registers::of_core(c_call::KEPT) | kept_reals) - Register::of_core(EXTRA);
        let kept = if call.reenters {
            Registers::NONE
        } else if address.is_none() {
            kept
        } else {
            kept - Register::of_core(C_FUNCTION)
        };

        let waiting = self.allocator.plan_call(kept, false);
        let mut depth = waiting.depth;
        let mut new_slot = |value| {
            depth += self.function.ty(value).words() as usize;
            depth - 1
        };
        // A later slot has a lower address, so the last slot of an output is the one that C gets a pointer to.
        let slots_of = |words: &[Value]| words.iter().rev().map(|&word| (new_slot(word), word)).collect::<Vec<_>>();
        let outputs: Vec<_> = call.outputs(results).map(slots_of).collect();
        let (mut places, mut staged) = (Places::new(), Vec::new());
        for (&value, &place) in passed.iter().zip(&assignment.places) {
            let location = match place {
                Place::Core(register) => Location::Register(Register::of_core(register)),
                Place::Double(register) => Location::Register(Register::of_real(register)),
                Place::Single(_) | Place::Stack(_) => {
                    let slot = new_slot(value);
                    staged.push((slot, value, place));
                    Location::Slot(slot)
                }
            };
            places.push((location, value));
        }
        places.extend(address.map(|address| (Location::Register(Register::of_core(C_FUNCTION)), address)));
        self.allocator.pass(waiting, args, &places, depth);

        self.align_stack(assignment.stack_bytes);
        staged.into_iter().for_each(|(slot, value, place)| self.pass_slot(slot, value, place));
        for (slots, &place) in outputs.into_iter().zip(&assignment.places[passed.len()..]) {
            self.pass_pointer(slots[slots.len() - 1].0, place);
            slots.into_iter().for_each(|(slot, word)| self.allocator.place(Location::Slot(slot), word));
        }
        let mut reads = assignment.places.iter().map(|&place| cells_of(place)).collect::<Cells>() | EXTRA;
        let callee = match call.function {
            function if call.reenters => {
                function.inspect(|&function| self.emit(Action::Constant(C_FUNCTION, Word::Address(function, 0))));
                reads = reads | C_FUNCTION;
                machine::Callee::Symbol(self.routine(reentering_call(self.target.symbols, call)))
            }
            Some(function) => machine::Callee::Symbol(function),
            None => machine::Callee::Register(C_FUNCTION),
        };
        let map = call.reenters.then(|| self.allocator.frame_map(&[]));
        self.emit(Call { callee, reads: reads | self.allocator.state().occupied(), map, frame: None });
        self.allocator.add_constant(Reg::SP, EXTRA, 0);
        self.receive(&results[..call.returned.into()]);
    }

    fn align_stack(&mut self, argument_bytes: i32) {
        self.allocator.add_constant(EXTRA, Reg::SP, 0);
        let rn = if argument_bytes == 0 { EXTRA } else { SCRATCH };
        self.allocator.add_constant(rn, EXTRA, -argument_bytes);
        let operand = Operand::Imm(c_call::STACK_ALIGNMENT as u32 - 1);
        self.emit(Inst::Alu { op: AluOp::Bic, flags: Flags::Any, rd: SCRATCH, rn, operand });
        self.allocator.add_constant(Reg::SP, SCRATCH, 0);
    }

    fn pass_slot(&mut self, slot: usize, value: Value, place: Place) {
        for word in 0..self.function.ty(value).words() as i32 {
            let source = self.allocator.offset(slot) + WORD * word;
            self.allocator.transfer(Direction::Load, Register::SCRATCH, Width::Word, EXTRA, source);
            match place {
                Place::Single(sd) => self.emit(Inst::SingleFromWord { sd, rt: SCRATCH }),
                Place::Stack(offset) => self.allocator.transfer(
                    Direction::Store,
                    Register::SCRATCH,
                    Width::Word,
                    Reg::SP,
                    offset + WORD * word,
                ),
                Place::Core(_) | Place::Double(_) => unreachable!("the shuffle put it there"),
            }
        }
    }

    fn pass_pointer(&mut self, slot: usize, place: Place) {
        let (register, offset) =
            (if let Place::Core(register) = place { register } else { SCRATCH }, self.allocator.offset(slot));
        self.allocator.add_constant(register, EXTRA, offset);
        if let Place::Stack(offset) = place {
            self.allocator.transfer(Direction::Store, Register::SCRATCH, Width::Word, Reg::SP, offset);
        }
    }
}

/// The name of the routine that makes a call of C which may collect.
pub(super) fn reentering_call(symbols: &Symbols, call: CCall) -> &'static str {
    runtime::reentering_call(call.function.map(|function| &*symbols[function].name))
}
