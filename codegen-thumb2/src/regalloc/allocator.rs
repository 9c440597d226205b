//! Hands out registers to the instruction being emitted.
//!
//! An instruction asks for its operands, which stay locked; then, after [`Allocator::release`], for its results, which
//! may reuse the registers of operands that die. A result asked for before the release overlaps no operand.

use super::liveness::{Future, Hint, Liveness, NO_CALL, Scan};
use super::{Location, Register, Registers, State, packing};
use crate::abi::registers;
use crate::analysis::rarity::rarities;
use crate::ir::*;
use crate::isa::{self, DReg, Reg};
use crate::machine::Buffer;
use crate::{Level, Options};
use rustc_hash::FxHashMap;

/// How many coming definitions a choice of register looks at, to stay out of their way.
const LOOKAHEAD: usize = 8;

/// What code generation needs to know beside the function.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub symbols: &'a Symbols,
    pub options: &'a Options,
    /// The symbol of each [`Constant::Boxed`].
    pub boxes: &'a FxHashMap<Constant, Symbol>,
    /// For data that lies at a known distance from the header of a list cell, that distance.
    pub near_cons: &'a FxHashMap<Symbol, i32>,
}

impl Target<'_> {
    pub fn favours_size(&self) -> bool {
        self.options.level == Level::Os
    }

    /// The registers that hold values. Code that is small calls routines often, which would cost it `lr` each time.
    pub fn allocatable(&self) -> Registers {
        let values = Registers::of_core(registers::VALUES) | Registers::REAL;
        if self.favours_size() { values } else { values | Register::LR }
    }
}

pub struct Allocator<'a> {
    pub target: Target<'a>,
    pub function: &'a Function,
    pub liveness: &'a Liveness,
    /// All 0, but at `-O2`.
    pub rarities: BlockMap<u32>,
    pub(super) is_loaded: ValueMap<bool>,
    pub(super) state: State,
    /// The code of the current block, in which moves and spills take their turns with the emitter's instructions.
    pub code: Buffer,
    pub(super) scan: Scan,
    /// The current instruction's position.
    pub(super) position: u32,
    /// Registers that the current instruction needs to stay as they are.
    pub(super) locked: Registers,
    /// Those of them that it has yet to write.
    pub(super) defined: Registers,
    /// Those that it has let go of, but has yet to read.
    read: Registers,
    /// Whether its result stays in the scratch register.
    keeps_scratch: bool,
    /// For a value on the stack, a slot that holds it. Stale for others.
    pub(super) slot_of: ValueMap<u32>,
    /// During a shuffle, how many of the moves that are left take each value.
    pub(super) moves_left: ValueMap<u32>,
    /// The register that a block parameter has, or that a value has at the head of a loop.
    pub(super) homes: ValueMap<Option<Register>>,
    /// What the uses of a block parameter want.
    param_hints: ValueMap<Hint>,
    /// The slots that the head of the current loop expects to be there.
    pub(super) floor: usize,
    /// The most slots that the frame has had.
    pub deepest: usize,
}

impl<'a> Allocator<'a> {
    pub fn new(target: Target<'a>, function: &'a Function, liveness: &'a Liveness, scan: Scan) -> Self {
        let mut param_hints = ValueMap::new();
        for (block, data) in function.blocks.iter().filter(|(_, data)| !data.params.is_empty()) {
            let live_params = liveness.blocks[block].live_in.iter().filter(|live| data.params.contains(&live.value));
            live_params.for_each(|live| param_hints[live.value] = live.hint);
        }
        Allocator {
            target,
            function,
            liveness,
            rarities: if target.options.level == Level::O2 {
                rarities(target.symbols, function)
            } else {
                BlockMap::new()
            },
            is_loaded: packing::loaded_values(function),
            state: State::default(),
            code: Buffer::default(),
            scan,
            position: 0,
            locked: Registers::NONE,
            defined: Registers::NONE,
            read: Registers::NONE,
            keeps_scratch: false,
            slot_of: ValueMap::new(),
            moves_left: function.value_map(0),
            homes: ValueMap::new(),
            param_hints,
            floor: 0,
            deepest: 0,
        }
    }

    /// Starts on a block, with values where `state` has them.
    pub fn enter(&mut self, block: Block, mut state: State, floor: usize) {
        self.liveness.scan(self.function, block, &mut self.scan);
        state.retain(|value| self.scan.futures[value].is_live() || self.function.constant(value).is_some());
        self.install(state);
        (self.position, self.floor, self.locked) = (0, floor, Registers::NONE);
    }

    pub fn install(&mut self, state: State) {
        for (slot, value) in state.stack.iter().enumerate() {
            value.inspect(|&value| self.slot_of[value] = slot as u32);
        }
        self.state = state;
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    /// Ends a block.
    pub fn take_state(&mut self) -> State {
        self.clear(Register::SCRATCH);
        std::mem::take(&mut self.state)
    }

    /// Notes that a register no longer holds a value.
    pub fn clear(&mut self, register: Register) {
        self.state.set(register, None);
    }

    pub(super) fn emit(&mut self, inst: isa::Inst) {
        self.code.push(inst);
    }

    pub fn future(&self, value: Value) -> Future {
        self.scan.futures[value]
    }

    pub fn is_live(&self, value: Value) -> bool {
        self.future(value).is_live()
    }

    /// What becomes of the current instruction's operand with this index, arguments first. Before advancing.
    fn upcoming(&self, index: usize) -> Future {
        self.scan.upcoming[self.scan.upcoming.len() - 1 - index]
    }

    /// Whether the current instruction's argument with this index lives on. Before advancing.
    pub fn is_live_after(&self, index: usize) -> bool {
        self.upcoming(index).is_live()
    }

    /// Whether an argument of the current instruction lives on. Before advancing.
    pub fn survives(&self, inst: &Inst, arg: Value) -> bool {
        self.is_live_after(inst.args.iter().position(|&other| other == arg).expect("it is an argument"))
    }

    /// Whether the result of the current instruction is used. Before advancing.
    pub fn is_result_used(&self, inst: &Inst) -> bool {
        self.upcoming(inst.args.len()).is_live()
    }

    pub(super) fn next_call(&self) -> u32 {
        self.scan.calls.last().copied().unwrap_or(NO_CALL)
    }

    pub(super) fn outlives_call(&self, value: Value) -> bool {
        let stays_saved = value == self.liveness.return_address && self.target.favours_size();
        self.function.constant(value).is_none() && (self.future(value).last_use > self.next_call() || stays_saved)
    }

    pub fn slot(&self, value: Value) -> Option<usize> {
        let slot = self.slot_of[value] as usize;
        (self.state.stack.get(slot) == Some(&Some(value))).then_some(slot)
    }

    /// Notes that a value is somewhere.
    pub fn place(&mut self, location: Location, value: Value) {
        self.state.place(location, value, self.function.ty(value));
        if let Location::Slot(slot) = location {
            self.slot_of[value] = slot as u32;
        }
    }

    /// Frees the places of a value that has died. A constant stays, in case a later block wants it.
    pub fn forget(&mut self, value: Value) {
        if self.function.constant(value).is_none() {
            self.state.registers_of(value).iter().for_each(|register| self.state.set(register, None));
            self.vacate_slot(value);
        }
    }

    /// A call may have taken one slot of a dying Real already, and left the other.
    pub(super) fn vacate_slot(&mut self, value: Value) {
        for slot in (0..=self.slot_of[value] as usize).rev().take(self.function.ty(value).words() as usize) {
            if self.state.stack.get(slot) == Some(&Some(value)) {
                self.state.stack.fill(slot..slot + 1, None);
            }
        }
    }

    /// Moves past the reading of an instruction's arguments, without yet freeing those that die.
    pub fn advance(&mut self, args: &[Value], results: &[Value]) {
        for &value in args.iter().chain(results) {
            self.scan.futures[value] = self.scan.upcoming.pop().expect("the scan saw each operand");
        }
        self.scan.calls.pop_if(|call| *call == self.position);
        while self.scan.hinted.pop_if(|hinted| hinted.0 == self.position).is_some() {}
    }

    /// Frees the arguments that die, and unlocks the others.
    pub fn release(&mut self, args: &[Value]) {
        for &arg in args {
            // It may have moved since it was locked.
            self.read = self.read | self.state.registers_of(arg);
            self.release_early(arg);
        }
        self.read = self.read | std::mem::take(&mut self.locked);
    }

    pub fn release_early(&mut self, arg: Value) {
        if !self.is_live(arg) {
            self.forget(arg);
        }
    }

    /// Ends an instruction.
    pub fn step(&mut self, inst: &Inst) {
        self.release(&inst.args);
        self.release(&inst.results);
        if !std::mem::take(&mut self.keeps_scratch) {
            self.state.set(Register::SCRATCH, None);
        }
        (self.position, self.defined, self.read) = (self.position + 1, Registers::NONE, Registers::NONE);
    }

    pub fn lock(&mut self, register: Register) {
        self.locked = self.locked | register;
    }

    pub fn unlock_all_but(&mut self, kept: Registers) {
        self.locked = kept;
        if !kept.contains(Register::SCRATCH) {
            self.state.set(Register::SCRATCH, None);
        }
    }

    /// The registers of a class that hold nothing of use.
    pub fn free(&self, class: Registers) -> Registers {
        let is_spent =
            |&(_, value): &(Register, Value)| self.function.constant(value).is_some() && !self.is_live(value);
        let spent: Registers = self.state.held().filter(is_spent).map(|held| held.0).collect();
        (self.target.allocatable() & class) - (self.state.occupied() - spent) - self.locked
    }

    /// The free registers. In code that is kept small, a low one is first freed if there is none, where its value is
    /// on the stack as well and not needed soon: loading that again is shorter than the wide instructions it avoids.
    fn free_for_use(&mut self, class: Registers) -> Registers {
        if self.target.favours_size() && (self.free(class) & Registers::LOW).is_empty() {
            let candidates = (class & Registers::LOW) - self.locked;
            let is_spare = |&(register, value): &(Register, Value)| {
                let is_elsewhere = self.function.constant(value).is_some() || self.slot(value).is_some();
                candidates.contains(register) && is_elsewhere && self.future(value).next_use > self.position
            };
            let spare = self.state.held().filter(is_spare).max_by_key(|held| self.future(held.1).next_use);
            spare.inspect(|held| self.state.set(held.0, None));
        }
        self.free(class)
    }

    /// The register that a hint comes to, if that is settled.
    pub(super) fn resolve(&self, mut hint: Hint) -> Option<Register> {
        for _ in 0..LOOKAHEAD {
            match hint {
                Hint::None => break,
                Hint::In(register) => return Some(register),
                Hint::With(param) => hint = self.homes[param].map_or(self.param_hints[param], Hint::In),
            }
        }
        None
    }

    /// Where a value is wanted before the next call.
    pub fn hint(&self, value: Value) -> Option<Register> {
        let future = self.future(value);
        self.resolve(future.hint).filter(|_| future.hinted_at <= self.next_call())
    }

    /// Where the result of the current instruction is wanted. Before advancing.
    pub fn hint_for_result(&self, inst: &Inst) -> Option<Register> {
        let future = self.upcoming(inst.args.len());
        self.resolve(future.hint).filter(|_| future.hinted_at <= self.next_call())
    }

    /// Forgets the constants in registers, which are cheaper to load again than to save.
    pub fn drop_constants(&mut self) {
        let constants = self.state.held().filter(|held| self.function.constant(held.1).is_some());
        constants.for_each(|held| self.state.set(held.0, None));
    }

    /// Forgets the values in registers other than `kept` that are on the stack too.
    pub fn drop_saved(&mut self, kept: Register) {
        for (register, value) in self.state.held().filter(|held| held.0 != kept) {
            if self.slot(value).is_some() {
                self.state.set(register, None);
            }
        }
    }

    /// The registers that the values which are defined or reloaded before `until` want.
    fn wanted(&self, until: u32) -> Registers {
        let coming =
            self.scan.hinted.iter().rev().take(LOOKAHEAD).take_while(|hinted| hinted.0 < until.min(self.next_call()));
        let waiting = self
            .state
            .stack
            .iter()
            .rev()
            .take(LOOKAHEAD)
            .flatten()
            .filter(|&&value| self.future(value).next_use <= until);
        coming
            .filter_map(|hinted| self.resolve(hinted.1))
            .chain(waiting.filter_map(|&value| self.hint(value)))
            .collect()
    }

    /// Takes a register for a value: the one it is wanted in, or else one of `preferred` if that harms nothing.
    fn choose(&mut self, value: Value, allowed: Registers, preferred: Registers) -> Register {
        let allowed = allowed & Registers::class(self.function.ty(value));
        let hint = self.hint(value).filter(|&hint| allowed.contains(hint));
        let register = match hint
            .filter(|&hint| self.free(allowed).contains(hint) || self.send_ahead(hint) || self.vacate_before_call(hint))
        {
            Some(hint) => hint,
            None => {
                let free = self.free_for_use(allowed).prefer(Registers::LOW | Registers::REAL);
                let undisputed = free - self.wanted(self.future(value).last_use);
                free.prefer(undisputed).prefer(preferred).lowest().unwrap_or_else(|| self.evict(allowed))
            }
        };
        if let Hint::With(param) = self.future(value).hint
            && self.resolve(Hint::With(param)).is_none()
        {
            self.homes[param] = Some(register);
        }
        self.state.set(register, Some(value));
        self.lock(register);
        register
    }

    /// Frees a register by moving its value to where that is wanted, which would take a move later anyway.
    pub(super) fn send_ahead(&mut self, register: Register) -> bool {
        let value =
            self.state.value_in(register).filter(|&value| self.is_live(value) && !self.locked.contains(register));
        // A register that an operand has just left is still to be read.
        let is_vacant = |&hint: &Register| (self.free(Registers::CORE | Registers::REAL) - self.read).contains(hint);
        let moving = value.and_then(|value| Some((value, self.hint(value).filter(is_vacant)?)));
        moving.map(|(value, destination)| self.relocate(value, register, destination)).is_some()
    }

    /// A register for a result, best one of `preferred`.
    pub fn define(&mut self, value: Value, preferred: impl Into<Registers>) -> Register {
        let register = self.choose(value, Registers::CORE | Registers::REAL, preferred.into());
        self.defined = self.defined | register;
        register
    }

    /// Takes the scratch register for a result that dies in the next instruction, if no other is free. That
    /// instruction must not need it. Returns whether it did.
    pub fn define_in_scratch(&mut self, value: Value) -> bool {
        self.keeps_scratch = self.future(value).last_use == self.position + 1 && self.free(Registers::CORE).is_empty();
        if self.keeps_scratch {
            self.define_in(value, Register::SCRATCH);
        }
        self.keeps_scratch
    }

    /// Takes a particular register, which must be free, for a result.
    pub fn define_in(&mut self, value: Value, register: Register) {
        self.state.set(register, Some(value));
        self.lock(register);
    }

    /// A register for the current instruction alone, best one of `preferred`.
    pub fn temporary(&mut self, class: Registers, preferred: Registers) -> Register {
        let scratch = (class & Register::SCRATCH.into()) - self.locked;
        let free = (self.free_for_use(class) | scratch).prefer(Registers::LOW).prefer(preferred);
        let register = free.prefer(scratch | Registers::LOW).lowest().unwrap_or_else(|| self.evict(class));
        self.state.set(register, None);
        self.lock(register);
        register
    }

    /// The register with a value, loading it if need be, best into one of `preferred`.
    pub fn operand(&mut self, value: Value, preferred: Registers) -> Register {
        let constant = self.function.constant(value);
        if let Some(fixed) = constant.and_then(|constant| self.fixed_register(constant)) {
            return Register::of_core(fixed);
        }
        let register = match self.state.register_of(value) {
            Some(register) => register,
            None if constant.is_some() => {
                let register = self.temporary(Registers::class(self.function.ty(value)), preferred);
                self.load(register, value);
                register
            }
            None => self.pop_through(value).unwrap_or_else(|| {
                let register = self.choose(value, Registers::CORE | Registers::REAL, preferred);
                self.state.set(register, None);
                self.load(register, value);
                register
            }),
        };
        self.lock(register);
        register
    }

    /// As [`Allocator::operand`], but passes a value through the scratch register sooner than push another out.
    pub fn passing_operand(&mut self, value: Value, preferred: Registers) -> Register {
        let class = Registers::class(self.function.ty(value));
        if self.is_at_hand(value) || !self.free(class).is_empty() {
            return self.operand(value, preferred);
        }
        let register = self.temporary(class, preferred);
        self.load(register, value);
        register
    }

    pub fn core(&mut self, value: Value) -> Reg {
        self.operand(value, Registers::NONE).core()
    }

    pub fn real(&mut self, value: Value) -> DReg {
        self.operand(value, Registers::NONE).real()
    }

    /// Whether using the value takes no further register.
    pub fn is_at_hand(&self, value: Value) -> bool {
        let is_fixed = self.function.constant(value).is_some_and(|constant| self.fixed_register(constant).is_some());
        is_fixed || self.state.register_of(value).is_some()
    }
}
