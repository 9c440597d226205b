//! Emits evaluation and heap checks. Their fast paths leave the registers alone, and their slow paths restore them.

use super::emitter::Emitter;
use crate::abi::registers::{HEAP, HEAP_LIMIT, VALUES};
use crate::abi::{node, runtime};
use crate::analysis::space::MOST_GROWTH;
use crate::ir::{self, Cond, Value, Width};
use crate::isa::{CompareOp, Direction, Inst, Operand, RegSet};
use crate::machine::{Action, Call, Callee, Detour, Purpose};
use crate::regalloc::{Register, Registers};

impl Emitter<'_> {
    pub fn load_header(&mut self, header: Register, node: Register) {
        self.allocator.transfer(Direction::Load, header, Width::Word, node.core(), 0);
    }

    fn load_first_field(&mut self, field: Register, node: Register) {
        self.allocator.transfer(Direction::Load, field, Width::Word, node.core(), node::FIRST_FIELD);
    }

    /// Calls a register-saving routine, which may read the `operands` beside the values in registers. `lr` must hold
    /// nothing.
    fn call_saving(&mut self, routine: &str, kept: RegSet, operands: Registers) {
        let saved = self.allocator.pushed(Registers::of_core(kept) | Register::LR);
        let callee = Callee::Symbol(self.routine(routine));
        let reads = (self.allocator.state().occupied() | operands).into();
        let map = Some(self.allocator.frame_map(&saved));
        self.emit(Call { callee, reads, map, frame: None });
    }

    /// Calls code that takes a node in r0, and keeps no register.
    fn call_on_node(&mut self, callee: Callee) {
        let map = Some(self.allocator.frame_map(&[]));
        self.emit(Call { callee, reads: Register::R0.core().into(), map, frame: None });
    }

    /// Runs what `emit` emits only under a condition. That may read the `operands`, beside the values in registers.
    fn detour(&mut self, cond: Cond, purpose: Purpose, operands: Registers, emit: impl FnOnce(&mut Self)) {
        let start = self.allocator.code.ops.len();
        emit(self);
        let (ops, reads) = (self.allocator.code.ops.split_off(start), self.allocator.state().occupied() | operands);
        self.emit(Action::Detour(Box::new(Detour {
            cond,
            reads: reads.into(),
            ops,
            purpose,
            out_of_line: purpose == Purpose::Collect,
        })));
    }

    pub fn check_heap(&mut self) {
        if self.target.favours_size() {
            self.allocator.vacate_link_register();
            return self.call_saving(runtime::CHECK_HEAP, VALUES, Registers::NONE);
        }
        self.emit(Inst::Compare { op: CompareOp::Cmp, rn: HEAP, operand: Operand::Reg(HEAP_LIMIT) });
        self.detour(Cond::Hs, Purpose::Collect, Registers::NONE, |emitter| {
            let in_link = emitter.allocator.state().value_in(Register::LR);
            match in_link.zip((Registers::of_core(VALUES) - emitter.allocator.state().occupied()).lowest()) {
                // Two moves are shorter than a push and a pop.
                Some((value, spare)) => {
                    emitter.allocator.relocate(value, Register::LR, spare);
                    emitter.call_saving(runtime::COLLECT, VALUES, Registers::NONE);
                    emitter.allocator.relocate(value, spare, Register::LR);
                }
                None => emitter.preserving(emitter.allocator.state().occupied() & Register::LR.into(), |emitter| {
                    emitter.allocator.clear(Register::LR);
                    emitter.call_saving(runtime::COLLECT, VALUES, Registers::NONE);
                }),
            }
        });
    }

    /// Runs `call` with the registers pushed, and leaves the state as it was.
    fn preserving(&mut self, registers: Registers, call: impl FnOnce(&mut Self)) {
        let pushed = self.allocator.preserve(registers);
        call(self);
        self.allocator.restore(pushed);
    }

    pub fn evaluate(&mut self, inst: &ir::Inst, thunk: Value) {
        let holds_reals = self
            .allocator
            .state()
            .held()
            .any(|(register, value)| register.is_real() && self.function.constant(value).is_none());
        if self.target.favours_size() && !holds_reals {
            return self.evaluate_by_call(inst, thunk);
        }
        let (node, wants_header) =
            (self.allocator.operand(thunk, Registers::NONE), self.allocator.is_result_used(inst));
        self.allocator.advance(&inst.args, &inst.results);
        let field = inst.results.get(1).map(|&field| self.allocator.define(field, Registers::NONE));
        let header = match wants_header {
            true => self.allocator.define(inst.results[0], Registers::CORE - Register::R0),
            false => self.allocator.temporary(Registers::CORE - Register::R0, Registers::NONE),
        };
        self.load_header(header, node);
        field.inspect(|&field| self.load_first_field(field, node));
        let spare = self.allocator.free(Registers::LOW).lowest();
        let evaluated = self.test_bit(header.core(), node::EVALUATED_BIT, spare);
        let purpose =
            if wants_header && !self.is_applied[inst.results[0]] { Purpose::Match } else { Purpose::Evaluate };
        self.detour(evaluated.inverse(), purpose, Registers::only(node) | header, |emitter| {
            emitter.enter_thunk(thunk, node, header, wants_header, field);
        });
    }

    /// Runs the thunk in `node`, whose code is in `header`, and loads the new header and first field where they are wanted.
    fn enter_thunk(
        &mut self,
        thunk: Value,
        node: Register,
        header: Register,
        wants_header: bool,
        field: Option<Register>,
    ) {
        self.allocator.release_early(thunk);
        self.allocator.drop_constants();
        // The thunk's code returns the node in r0, so that register needs no saving if the node is there.
        let mut saved = self.allocator.state().occupied() - header - (Registers::only(node) & Register::R0.into());
        saved = saved - field.into_iter().collect::<Registers>();
        let moves_back = saved == node.into();
        saved = if moves_back { Registers::NONE } else { saved };
        self.preserving(saved, |emitter| {
            emitter.allocator.copy(Register::R0, node);
            let code = if header == Register::R0 { Register::SCRATCH } else { header };
            if code != header {
                emitter.load_header(code, Register::R0);
            }
            emitter.call_on_node(Callee::Register(code.core()));
            if moves_back {
                emitter.allocator.copy(node, Register::R0);
            }
            // The load that overwrites the node comes last.
            field
                .filter(|&field| field != Register::R0)
                .inspect(|&field| emitter.load_first_field(field, Register::R0));
            if wants_header {
                emitter.load_header(header, Register::R0);
            }
            field
                .filter(|&field| field == Register::R0)
                .inspect(|&field| emitter.load_first_field(field, Register::R0));
        });
    }

    /// An evaluation routine pushes all the registers that it keeps. So the values move to those of the largest routine
    /// with which the frame is at most twice what it needs, or recursion would multiply the stack.
    fn gather_for_evaluation(&mut self, thunk: Value) {
        let (state, sets) = (self.allocator.state(), runtime::KEPT_BY_EVALUATIONS.map(Registers::of_core));
        let (count, depth) = (state.occupied().len(), state.stack.len());
        let places_of_thunk = 1 + usize::from(self.allocator.slot(thunk).is_some());
        let most_words = MOST_GROWTH as usize * (state.stack.filled() + count - places_of_thunk);
        let mut fitting = sets.into_iter().filter(|set| set.len() >= count);
        let affordable = fitting.clone().rfind(|set| depth + set.len() < most_words);
        let target = if count == 1 { Some(Register::R0.into()) } else { affordable.or(fitting.next()) };
        target.into_iter().for_each(|target| self.allocator.gather(target));
    }

    fn evaluate_by_call(&mut self, inst: &ir::Inst, thunk: Value) {
        self.allocator.vacate_link_register();
        let (mut node, wants_header) =
            (self.allocator.operand(thunk, Registers::NONE), self.allocator.is_result_used(inst));
        if !VALUES.contains(node.core()) {
            self.allocator.clear(node);
            self.allocator.unlock_all_but(Registers::NONE);
            node = self.allocator.temporary(Registers::of_core(VALUES), Registers::NONE);
            self.allocator.load(node, thunk);
        }
        self.allocator.drop_constants();
        self.allocator.drop_saved(node);
        if self.allocator.state().value_in(node) == Some(thunk) {
            self.gather_for_evaluation(thunk);
            node = self.allocator.state().register_of(thunk).expect("it has only moved");
        }
        let needed = self.allocator.state().occupied() | node;
        if needed == Register::R0.into() {
            self.call_on_node(Callee::Symbol(self.routine(runtime::EVALUATE)));
        } else {
            let mut sets = runtime::KEPT_BY_EVALUATIONS.into_iter();
            let kept = sets.find(|&kept| (needed - Registers::of_core(kept)).is_empty()).unwrap_or(VALUES);
            self.call_saving(&runtime::evaluate_register(node.core(), kept), kept, node.into());
        }
        if wants_header {
            let header = self.result(inst, &[]);
            self.load_header(header, node);
        } else {
            self.allocator.advance(&inst.args, &inst.results);
        }
    }
}
