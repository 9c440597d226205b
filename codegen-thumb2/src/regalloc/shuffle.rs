//! The parallel move from one state to another.
//!
//! New slots are pushed first, since they overwrite nothing. Then come the moves that may be in each other's way.
//! Loads and constants come last, where they can be joined with each other and with shrinking the stack.

use super::spill::MOST_SKIPPED;
use super::state::slots;
use super::{Allocator, Location, Places, Register, Registers, State};
use crate::abi::WORD;
use crate::ir::{Constant, Type, Value};
use crate::isa::{Address, Direction, Inst, PAIR_REACH, Reg, Width};
use smallvec::SmallVec;
use std::ops::Range;

impl Allocator<'_> {
    /// Emits the moves that make `target` the state.
    pub fn shuffle(&mut self, target: &State) {
        let slots = target.stacked(self.function).map(|(slot, value)| (Location::Slot(slot), value)).collect();
        self.shuffle_into(slots, target, target.stack.len());
        for (slot, value) in target.stacked(self.function) {
            self.slot_of[value] = slot as u32;
        }
        self.state.stack.clone_from(&target.stack);
    }

    /// Fills these slots, and the registers as `target` has them. Other slots below `depth` stay as they are.
    pub(super) fn shuffle_into(&mut self, mut slots: Places, target: &State, depth: usize) {
        slots.retain(|&mut (slot, value)| !self.is_at(slot, value));
        slots.sort_unstable_by_key(|&(slot, _)| slot);
        self.make_moves(slots, target, depth, Registers::NONE);
    }

    /// As a shuffle that only fills free registers and cuts the stack back, in a time that does not grow with it.
    pub(super) fn pop_to(&mut self, registers: &State, depth: usize) {
        self.make_moves(Places::new(), registers, depth, self.locked);
    }

    /// Makes the moves to slots and those to the registers of `target`, and leaves the stack at `depth`.
    fn make_moves(&mut self, mut moves: Places, target: &State, depth: usize, kept: Registers) {
        for (register, value) in target.held() {
            if !self.is_at(Location::Register(register), value) {
                moves.push((Location::Register(register), value));
            }
        }
        if moves.is_empty() {
            self.set_depth(depth);
        } else {
            moves.iter().for_each(|pending| self.moves_left[pending.1] += 1);
            let spare = (self.target.allocatable() | Register::SCRATCH) - kept;
            let mut shuffle = Shuffle { allocator: self, target, depth, spare, moves };
            shuffle.grow();
            shuffle.untangle();
            shuffle.load_and_shrink();
        }
        self.state.copy_registers(target);
    }

    fn is_at(&self, location: Location, value: Value) -> bool {
        match location {
            _ if self.function.constant(value) == Some(Constant::Undefined) => true,
            Location::Register(register) => self.state.value_in(register) == Some(value),
            Location::Slot(slot) => {
                let holds = |slots: &[Option<Value>]| slots.iter().all(|&held| held == Some(value));
                // Two copies of a Real in a row look the same one slot off.
                let is_aligned = self.function.ty(value) != Type::Real || self.slot(value) == Some(slot);
                is_aligned && self.state.stack.get(slots(slot, self.function.ty(value))).is_some_and(holds)
            }
        }
    }
}

struct Shuffle<'s, 'a> {
    allocator: &'s mut Allocator<'a>,
    /// For its registers.
    target: &'s State,
    /// Of the stack afterwards.
    depth: usize,
    /// The registers that may be overwritten, if they hold nothing that is needed.
    spare: Registers,
    /// What is left to do: first the slots, the deepest first, then the registers.
    moves: Places,
}

impl Shuffle<'_, '_> {
    fn ty(&self, value: Value) -> Type {
        self.allocator.function.ty(value)
    }

    fn is_needed(&self, value: Value) -> bool {
        self.allocator.moves_left[value] > 0 && self.allocator.function.constant(value).is_none()
    }

    fn strike(&mut self, index: usize) {
        self.allocator.moves_left[self.moves.remove(index).1] -= 1;
    }

    /// The registers that can be overwritten now.
    fn unused(&self) -> Registers {
        let is_in_use = |&(register, value): &(Register, Value)| {
            self.target.value_in(register) == Some(value) || self.is_needed(value)
        };
        self.spare - self.allocator.state.held().filter(is_in_use).map(|held| held.0).collect::<Registers>()
    }

    /// The first move to slots at or beyond this depth: its index, its slots and its value.
    fn first_move_from(&self, depth: usize) -> Option<(usize, Range<usize>, Value)> {
        self.moves.iter().enumerate().find_map(|(index, &(location, value))| {
            let Location::Slot(slot) = location else { return None };
            let slots = slots(slot, self.ty(value));
            (slots.start >= depth).then_some((index, slots, value))
        })
    }

    /// The registers from which a value could be pushed together with `group`, into the slots after the group's.
    fn joining(&self, group: Registers, value: Value) -> Registers {
        let sources = self.allocator.state.registers_of(value);
        let candidates = if sources.is_empty() { self.unused() - group } else { sources };
        let class = Registers::class(self.ty(value));
        let in_order = match group.lowest() {
            None => class,
            Some(lowest) if !class.contains(lowest) => Registers::NONE,
            // `vpush` takes only neighbours.
            Some(lowest) if lowest.is_real() => Registers::below(lowest).highest().into_iter().collect(),
            Some(lowest) => Registers::below(lowest),
        };
        candidates & class & in_order
    }

    /// Fills the slots beyond the present stack, with as few pushes as the order of the registers allows.
    fn grow(&mut self) {
        // The registers for the next `push`, which hold the slots before `planned`.
        let (mut group, mut planned) = (Registers::NONE, self.allocator.state.stack.len());
        while let Some((index, slots, value)) = self.first_move_from(planned) {
            if slots.start != planned || self.joining(group, value).is_empty() {
                self.allocator.push(std::mem::take(&mut group));
                self.allocator.set_depth(slots.start);
            }
            planned = slots.end;
            match self.joining(group, value).prefer(Registers::LOW).highest() {
                Some(register) => {
                    self.allocator.load_unless_there(register, value);
                    self.strike(index);
                    group = group | register;
                }
                // With no register to pass through, it is moved like a slot that was there.
                None => self.allocator.set_depth(planned),
            }
        }
        self.allocator.push(group);
        if self.allocator.state.stack.len() < self.depth {
            self.allocator.set_depth(self.depth);
        }
    }

    /// A needed value that the move would destroy the last copy of.
    fn obstacle(&self, (location, value): (Location, Value)) -> Option<Value> {
        let allocator = &self.allocator;
        let copies =
            |held: Value| allocator.state.registers_of(held).len() + usize::from(allocator.slot(held).is_some());
        let is_last_copy = |&held: &Value| self.is_needed(held) && copies(held) == 1;
        match location {
            Location::Register(register) => allocator.state.value_in(register).filter(is_last_copy),
            Location::Slot(slot) => {
                let range = slots(slot, self.ty(value));
                let is_source = |&held: &Value| {
                    allocator.slot(held).is_some_and(|source| {
                        let source = slots(source, self.ty(held));
                        source.start < range.end && range.start < source.end
                    })
                };
                allocator.state.stack[range.clone()].iter().flatten().copied().filter(is_source).find(is_last_copy)
            }
        }
    }

    /// Whether the move cannot wait for the loads at the end: it writes a slot, or reads a register.
    fn is_urgent(&self, (location, value): (Location, Value)) -> bool {
        matches!(location, Location::Slot(_)) || self.allocator.state.register_of(value).is_some()
    }

    /// Whether the move overwrites a register whose value is still needed, and would have to come from elsewhere.
    fn is_wasteful(&self, (location, _): (Location, Value)) -> bool {
        matches!(location, Location::Register(register) if !self.unused().contains(register))
    }

    /// Whether the value must leave its slot before another can go there.
    fn blocks_a_slot(&self, value: Value) -> bool {
        self.moves
            .iter()
            .any(|&pending| matches!(pending.0, Location::Slot(_)) && self.obstacle(pending) == Some(value))
    }

    /// Makes the urgent moves, in an order in which none destroys what another needs.
    fn untangle(&mut self) {
        while let Some(&urgent) = self.moves.iter().find(|&&pending| self.is_urgent(pending)) {
            let first_clear = |is_wanted: &dyn Fn((Location, Value)) -> bool| {
                self.moves.iter().position(|&pending| self.obstacle(pending).is_none() && is_wanted(pending))
            };
            let next = first_clear(&|pending| self.is_urgent(pending) && !self.is_wasteful(pending))
                .or_else(|| first_clear(&|pending| self.is_urgent(pending)))
                .or_else(|| first_clear(&|(_, value)| self.blocks_a_slot(value)));
            match next {
                Some(index) => self.perform(index),
                None => self.set_aside(self.obstacle(urgent).expect("it is stuck")),
            }
        }
    }

    fn perform(&mut self, index: usize) {
        match self.moves[index] {
            (Location::Register(register), value) => self.allocator.load(register, value),
            (Location::Slot(slot), value) => self.store(slot, value),
        }
        self.strike(index);
    }

    fn store(&mut self, slot: usize, value: Value) {
        let class = Registers::class(self.ty(value));
        let register = self.allocator.state.register_of(value).or((self.unused() & class).lowest());
        // With every register in use, one waits on the stack meanwhile.
        let borrowed = register.is_none().then(|| Registers::only(class.lowest().expect("a class has registers")));
        let register = register.or(class.lowest()).expect("a class has registers");
        let allocator = &mut *self.allocator;
        let pushed = borrowed.map(|borrowed| allocator.preserve(borrowed));
        allocator.load_unless_there(register, value);
        allocator.transfer(Direction::Store, register, Width::Word, Reg::SP, allocator.offset(slot));
        pushed.into_iter().for_each(|pushed| allocator.restore(pushed));
        for overwritten in slots(slot, self.ty(value)) {
            // The other half of a Real goes with it.
            let held = self.allocator.state.stack[overwritten];
            let source = held.and_then(|held| Some(slots(self.allocator.slot(held)?, self.ty(held))));
            source
                .filter(|source| source.contains(&overwritten))
                .inspect(|source| self.allocator.state.stack.fill(source.clone(), None));
        }
        self.allocator.place(Location::Slot(slot), value);
    }

    /// Breaks a cycle by making another copy of a value.
    fn set_aside(&mut self, value: Value) {
        let class = Registers::class(self.ty(value));
        let wanted: Registers = self.target.held().map(|held| held.0).collect();
        match ((self.unused() & class) - wanted).lowest() {
            Some(register) => self.allocator.load(register, value),
            None => {
                let depth = self.allocator.state.stack.len() + self.ty(value).words() as usize;
                self.allocator.set_depth(depth);
                self.store(depth - 1, value);
            }
        }
    }

    fn load_and_shrink(&mut self) {
        let (mut loads, mut rest) = (SmallVec::<[(usize, Register); 8]>::new(), SmallVec::<[_; 8]>::new());
        for &(location, value) in &self.moves {
            self.allocator.moves_left[value] = 0;
            let Location::Register(register) = location else { unreachable!("slots are done") };
            let slot = self.allocator.slot(value).filter(|_| self.allocator.function.constant(value).is_none());
            match slot.filter(|&slot| loads.iter().all(|load| load.0 != slot)) {
                Some(slot) => loads.push((slot, register)),
                None => rest.push((register, value)),
            }
        }
        // Taken from the end, the topmost first.
        loads.sort_unstable_by_key(|load| load.0);
        let depth = self.depth;
        let scrap = self.spare - self.target.occupied();
        while loads.last().is_some_and(|&(slot, register)| slot >= depth + usize::from(register.is_real())) {
            self.pop_some(&mut loads, scrap);
        }
        while !loads.is_empty() {
            self.load_some(&mut loads);
        }
        self.allocator.set_depth(depth);
        let pending: Registers = rest.iter().map(|pending| pending.0).collect();
        let changed =
            (self.spare | pending | Register::LR) & (self.allocator.state.occupied() | self.target.occupied());
        for register in changed.iter() {
            self.allocator.state.set(register, self.target.value_in(register).filter(|_| !pending.contains(register)));
        }
        rest.into_iter().for_each(|(register, value)| self.allocator.load(register, value));
    }

    /// Pops the next of the loads, and as many more as one instruction can.
    fn pop_some(&mut self, loads: &mut SmallVec<[(usize, Register); 8]>, scrap: Registers) {
        let (floor, allocator) = (self.depth, &mut *self.allocator);
        let (mut depth, mut group) = (allocator.state.stack.len(), Registers::NONE);
        let above = |group: Registers| group.highest().map_or(Registers::CORE, Registers::above) & Registers::CORE;
        while let Some(&(slot, register)) = loads.last().filter(|load| load.0 >= floor) {
            let (skipped, fillers) = (depth - 1 - slot, scrap & above(group) & Registers::below(register));
            if !above(group).contains(register) || skipped > MOST_SKIPPED.min(fillers.len()) {
                break;
            }
            (group, depth) = (group | register | fillers.iter().take(skipped).collect::<Registers>(), slot);
            loads.pop();
        }
        let Some(first) = group.lowest() else {
            let (slot, register) = *loads.last().expect("there is a load");
            allocator.set_depth(slot + 1);
            if register.is_real() {
                let follows = |(count, load): (usize, &(usize, Register))| {
                    load.0 + 2 * count == slot && load.0 > floor && load.1.index() == register.index() + count
                };
                let count = loads.iter().rev().enumerate().take_while(|&load| follows(load)).count();
                allocator.emit(Inst::RealPop { first: register.real(), count: count as u8 });
                allocator.state.stack.resize(slot + 1 - 2 * count);
                loads.truncate(loads.len() - count);
            }
            return;
        };
        match loads.last() {
            Some(&(slot, second)) if group.len() == 1 && slot + 1 == depth && slot >= floor && !second.is_real() => {
                let address = Address::PostIndexed(Reg::SP, 2 * WORD);
                allocator.emit(Inst::TransferPair {
                    direction: Direction::Load,
                    first: first.core(),
                    second: second.core(),
                    address,
                });
                (depth, _) = loads.pop().expect("it is there");
            }
            next => {
                let (left, fillers) = (depth - floor, scrap & above(group) & Registers::LOW);
                if next.is_none_or(|load| load.0 < floor) && left <= MOST_SKIPPED.min(fillers.len()) {
                    (group, depth) = (group | fillers.iter().take(left).collect::<Registers>(), floor);
                }
                allocator.emit(Inst::Pop(group.core()));
            }
        }
        allocator.state.stack.resize(depth);
    }

    /// Does the next of the loads from slots that stay, and as many more as one instruction can.
    fn load_some(&mut self, loads: &mut SmallVec<[(usize, Register); 8]>) {
        let (direction, allocator) = (Direction::Load, &mut *self.allocator);
        let (slot, first) = *loads.last().expect("there is a load");
        let neighbours =
            loads.iter().rev().enumerate().take_while(|(index, load)| load.0 + index == slot && !load.1.is_real());
        let row: SmallVec<[Register; 8]> = neighbours.map(|(_, load)| load.1).collect();
        let ascending = 1 + row.windows(2).take_while(|pair| pair[0] < pair[1]).count();
        let offset = allocator.offset(slot);
        let count = if offset == 0 && ascending > 2 {
            let registers = row[..ascending].iter().copied().collect::<Registers>().core();
            allocator.emit(Inst::TransferMany { direction, base: Reg::SP, writeback: false, registers });
            ascending
        } else if row.len() > 1 && offset <= PAIR_REACH {
            allocator.emit(Inst::TransferPair {
                direction,
                first: first.core(),
                second: row[1].core(),
                address: Address::Offset(Reg::SP, offset),
            });
            2
        } else {
            allocator.transfer(direction, first, Width::Word, Reg::SP, offset);
            1
        };
        loads.truncate(loads.len() - count);
    }
}

impl Allocator<'_> {
    fn load_unless_there(&mut self, register: Register, value: Value) {
        if self.state.value_in(register) != Some(value) {
            self.load(register, value);
        }
    }
}
