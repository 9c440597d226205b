//! Moves values to the stack and back, several to an instruction where their order allows.

use super::state::slots;
use super::{Allocator, Location, Register, Registers};
use crate::abi::WORD;
use crate::ir::{Type, Value};
use crate::isa::{
    Address, Direction, Flags, Inst, Operand, PAIR_REACH, RealUnaryOp, Reg, WIDE_REACH, WRITEBACK_REACH, Width,
};
use crate::machine::Action;
use smallvec::SmallVec;

/// The most empty slots that one `pop` passes over. Each costs a load, and together they save an instruction.
pub const MOST_SKIPPED: usize = 2;
/// The slots in a page. The guard below the stack is larger, so no frame reaches past it unnoticed.
const PROBE_INTERVAL: usize = 1024;

impl Allocator<'_> {
    pub fn offset(&self, slot: usize) -> i32 {
        WORD * (self.state.stack.len() - 1 - slot) as i32
    }

    /// Moves `sp`, so that the stack has this depth. A frame is written at least every [`PROBE_INTERVAL`] slots.
    pub fn set_depth(&mut self, depth: usize) {
        let first_probe = (self.state.stack.len() + 1).next_multiple_of(PROBE_INTERVAL);
        for probe in (first_probe..=depth).step_by(PROBE_INTERVAL) {
            self.move_stack_pointer(probe);
            self.transfer(Direction::Store, Register::R0, Width::Word, Reg::SP, 0);
        }
        self.move_stack_pointer(depth);
    }

    fn move_stack_pointer(&mut self, depth: usize) {
        self.add_constant(Reg::SP, Reg::SP, WORD * (self.state.stack.len() as i32 - depth as i32));
        self.state.stack.resize(depth);
        self.deepest = self.deepest.max(depth);
    }

    /// Loads or stores a register at an offset from a base.
    pub fn transfer(&mut self, direction: Direction, register: Register, width: Width, base: Reg, offset: i32) {
        self.transfer_as(Action::Inst, direction, register, width, base, offset);
    }

    /// As [`Allocator::transfer`], where `kind` makes an operation of the load or store. A far offset takes more.
    pub fn transfer_as(
        &mut self,
        kind: fn(Inst) -> Action,
        direction: Direction,
        register: Register,
        width: Width,
        base: Reg,
        offset: i32,
    ) {
        let reach = if register.is_real() { -PAIR_REACH..=PAIR_REACH } else { -WRITEBACK_REACH..=WIDE_REACH };
        if reach.contains(&offset) && (!register.is_real() || offset % WORD == 0) {
            return self.code.push(kind(match register.is_real() {
                true => Inst::RealTransfer { direction, dd: register.real(), base, offset },
                false => {
                    Inst::Transfer { direction, width, rt: register.core(), address: Address::Offset(base, offset) }
                }
            }));
        }
        if direction == Direction::Load && !register.is_real() {
            self.add_constant(register.core(), base, offset);
            return self.transfer_as(kind, direction, register, width, register.core(), 0);
        }
        // `sp` cannot move up, so a register is borrowed for the address.
        let borrowed = (Registers::LOW - register - Register::of_core(base)).lowest().expect("there are eight");
        self.emit(Inst::Push(Registers::only(borrowed).core()));
        self.add_constant(borrowed.core(), base, offset + if base == Reg::SP { WORD } else { 0 });
        self.transfer_as(kind, direction, register, width, borrowed.core(), 0);
        self.emit(Inst::Pop(Registers::only(borrowed).core()));
    }

    pub fn copy(&mut self, to: Register, from: Register) {
        match to.is_real() {
            _ if to == from => {}
            true => self.emit(Inst::RealUnary { op: RealUnaryOp::Mov, dd: to.real(), dm: from.real() }),
            false => self.emit(Inst::Mov { flags: Flags::Any, rd: to.core(), operand: Operand::Reg(from.core()) }),
        }
    }

    /// Moves a value from its register to a free one.
    pub fn relocate(&mut self, value: Value, from: Register, to: Register) {
        self.copy(to, from);
        self.state.set(to, Some(value));
        self.state.set(from, None);
    }

    /// Brings a value to a register, from wherever it is cheapest.
    pub fn load(&mut self, register: Register, value: Value) {
        match (self.state.register_of(value), self.function.constant(value)) {
            (Some(source), _) => self.copy(register, source),
            (None, Some(constant)) => self.load_constant(register, constant),
            (None, None) => {
                let slot = self.slot(value).expect("a live value is somewhere");
                self.transfer(Direction::Load, register, Width::Word, Reg::SP, self.offset(slot));
            }
        }
        self.state.set(register, Some(value));
    }

    /// Pushes registers and notes what the new slots hold.
    pub(super) fn push(&mut self, registers: Registers) {
        let core = registers & Registers::CORE;
        if !core.is_empty() {
            self.emit(Inst::Push(core.core()));
        }
        for (first, count) in real_runs(registers).into_iter().rev() {
            self.emit(Inst::RealPush { first: first.real(), count });
        }
        for value in self.pushed(registers) {
            self.state.stack.push(value);
            value.inspect(|&value| self.slot_of[value] = self.state.stack.len() as u32 - 1);
        }
        self.deepest = self.deepest.max(self.state.stack.len());
    }

    /// The slots that pushing the registers makes.
    pub fn pushed(&self, registers: Registers) -> SmallVec<[Option<Value>; 12]> {
        let mut slots = SmallVec::new();
        for class in [Registers::REAL, Registers::CORE] {
            let words = if class == Registers::REAL { 2 } else { 1 };
            slots.extend(
                (registers & class)
                    .iter()
                    .flat_map(|register| std::iter::repeat_n(self.state.value_in(register), words)),
            );
        }
        slots.reverse();
        slots
    }

    /// Undoes a [`Allocator::push`] in the code alone.
    pub(super) fn emit_pop(&mut self, registers: Registers) {
        for (first, count) in real_runs(registers) {
            self.emit(Inst::RealPop { first: first.real(), count });
        }
        if !(registers & Registers::CORE).is_empty() {
            self.emit(Inst::Pop(registers.core()));
        }
    }

    /// The registers whose values are live, and neither constants nor on the stack.
    pub(super) fn unsaved(&self, wanted: impl Fn(Register, Value) -> bool) -> Registers {
        let is_unsaved = |&(register, value): &(Register, Value)| {
            self.is_live(value)
                && self.function.constant(value).is_none()
                && self.slot(value).is_none()
                && self.state.register_of(value) == Some(register)
                && wanted(register, value)
        };
        self.state.held().filter(is_unsaved).map(|held| held.0).collect()
    }

    /// Saves registers: a single one in an empty slot if there is one, and otherwise all by pushing.
    fn save(&mut self, registers: Registers) {
        let Some((slot, register, value)) = self.gap_for(registers, self.state.stack.len(), Option::is_none) else {
            return self.push(registers);
        };
        self.transfer(Direction::Store, register, Width::Word, Reg::SP, self.offset(slot));
        self.place(Location::Slot(slot), value);
    }

    /// If there is just one register, a vacant slot in easy reach of `depth`, with the register and its value.
    pub(super) fn gap_for(
        &self,
        registers: Registers,
        depth: usize,
        is_vacant: impl Fn(&Option<Value>) -> bool,
    ) -> Option<(usize, Register, Value)> {
        let register = registers.lowest().filter(|_| registers.len() == 1)?;
        let value = self.state.value_in(register)?;
        let (ty, farthest) = (self.function.ty(value), depth.saturating_sub((PAIR_REACH / WORD) as usize));
        let mut candidates = farthest + ty.words() as usize - 1..depth;
        let slot = candidates.find(|&slot| self.state.stack[slots(slot, ty)].iter().all(&is_vacant))?;
        Some((slot, register, value))
    }

    /// Frees a register at the cost of the value that is needed last.
    pub(super) fn evict(&mut self, class: Registers) -> Register {
        let candidates = (self.target.allocatable() & class) - self.locked;
        let cost_free = |value| self.function.constant(value).is_some();
        let held = self.state.held().filter(|held| candidates.contains(held.0));
        let (register, value) =
            held.max_by_key(|held| (cost_free(held.1), self.future(held.1).next_use)).expect("not all are locked");
        // An operand of the current instruction may be dead after it, and yet to be read.
        if !cost_free(value) && self.slot(value).is_none() {
            let others = self.unsaved(|_, other| {
                self.future(other).last_use > self.next_call() && self.next_call() < super::liveness::NO_CALL
            });
            self.save(((others & class) - self.defined) | register);
        }
        self.state.set(register, None);
        register
    }

    /// Frees a register if its value only waits for the next call to save it, by saving all such values now.
    pub(super) fn vacate_before_call(&mut self, register: Register) -> bool {
        let Some(value) = self.state.value_in(register) else { return false };
        let is_constant = self.function.constant(value).is_some();
        let waits = is_constant || self.future(value).next_use > self.next_call() && self.is_live(value);
        if !waits || !(self.target.allocatable() - self.locked).contains(register) {
            return false;
        }
        if !is_constant && self.slot(value).is_none() {
            self.save(self.unsaved(|_, value| self.outlives_call(value)) - self.defined);
        }
        self.state.set(register, None);
        true
    }

    /// Frees `lr` for a call of a register-saving routine.
    pub fn vacate_link_register(&mut self) {
        if self.state.value_in(Register::LR).is_some() {
            self.save(
                self.unsaved(|register, value| {
                    register == Register::LR || self.future(value).next_use > self.next_call()
                }),
            );
            self.state.set(Register::LR, None);
        }
    }

    /// If a value is among those on top of the stack that no call needs there any more, pops them all.
    pub(super) fn pop_through(&mut self, wanted: Value) -> Option<Register> {
        let class = Registers::class(self.function.ty(wanted));
        if let Some(hint) = self.hint(wanted) {
            self.send_ahead(hint);
        }
        let (mut free, mut target, mut found) = (self.free(class), self.state.without_stack(), None);
        let (mut skipped, mut depth) = (0, self.state.stack.len());
        for (slot, value) in self.state.stacked(self.function) {
            let ty = self.function.ty(value);
            let is_return_address = value == self.liveness.return_address;
            let hint = self.hint(value).filter(|&hint| free.contains(hint));
            skipped += depth - 1 - slot;
            let stays =
                slot < self.floor || self.outlives_call(value) || is_return_address && hint != Some(Register::LR);
            if stays || found.is_some() && (skipped > MOST_SKIPPED || Registers::class(ty) != class) {
                break;
            }
            // A copy in the scratch register is gone after this instruction.
            if !(self.state.registers_of(value) - Register::SCRATCH).is_empty() {
                skipped += ty.words() as usize;
            } else {
                let room = if ty == Type::Real { Registers::NONE } else { self.room_to_skip(free, skipped) };
                let Some(register) = hint.or((free & Registers::class(ty)).prefer(free - room).lowest()) else { break };
                target.set(register, Some(value));
                (free, skipped) = (free & Registers::above(register), 0);
                found = found.or((value == wanted).then_some(register));
            }
            depth = slots(slot, ty).start;
        }
        found.inspect(|_| self.pop_to(&target, depth))
    }

    /// The lowest free registers, which a `pop` needs for the empty slots before a value.
    fn room_to_skip(&self, free: Registers, skipped: usize) -> Registers {
        free.iter().take(if skipped <= MOST_SKIPPED { skipped } else { 0 }).collect()
    }
}

/// The double-precision registers of a set as runs of neighbours, each as its first and its length.
fn real_runs(registers: Registers) -> SmallVec<[(Register, u8); 2]> {
    let mut runs: SmallVec<[(Register, u8); 2]> = SmallVec::new();
    for register in (registers & Registers::REAL).iter() {
        match runs.last_mut() {
            Some((first, count)) if first.index() + usize::from(*count) == register.index() => *count += 1,
            _ => runs.push((register, 1)),
        }
    }
    runs
}
