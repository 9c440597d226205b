//! Puts values where they wait during a call, in a time that is bounded however deep the frame is.

use super::packing::MOST_WASTED;
use super::{Allocator, Location, Places, Register, Registers, State};
use crate::abi::frame::FrameLayout;
use crate::ir::{Type, Value};
use smallvec::SmallVec;

/// Where the values that outlive a call are during it.
pub struct Waiting {
    /// The slots that the frame has, without those of the call itself.
    pub depth: usize,
    /// The registers that the callee keeps, and the slots that are yet to be filled. Other slots stay as they are.
    places: Places,
}

/// What [`Allocator::restore`] needs to undo a push.
pub struct Pushed {
    registers: Registers,
    before: State,
    depth: usize,
    /// The slots that the values had.
    slots: SmallVec<[(Value, u32); 8]>,
}

impl Allocator<'_> {
    /// Moves the values of all other registers to these, which have room for them.
    pub fn gather(&mut self, registers: Registers) {
        for (register, value) in self.state.held().filter(|held| !registers.contains(held.0)) {
            let free = (registers - self.state.occupied()).lowest().expect("there is room");
            self.load(free, value);
            self.state.set(register, None);
        }
    }

    /// Decides where the values that outlive a call wait: in `kept` registers, or on the stack.
    pub fn plan_call(&self, kept: Registers, has_stack_arguments: bool) -> Waiting {
        let outlives = |value| self.is_live(value) && self.function.constant(value).is_none();
        let stays = self.state.held().filter(|&(register, value)| kept.contains(register) && outlives(value));
        let mut places: Places = stays.map(|(register, value)| (Location::Register(register), value)).collect();
        let lost = self.unsaved(|_, value| (self.state.registers_of(value) & kept).is_empty());

        // Dying slots on top may hold stack arguments in the right places already.
        let (stack, is_vacant) = (&self.state.stack, |slot: &Option<Value>| !slot.is_some_and(outlives));
        let vacant = stack[self.floor.min(stack.len())..].iter().rev().take_while(|slot| is_vacant(slot)).count();
        let drops_vacant = has_stack_arguments && lost.is_empty() || vacant > MOST_WASTED.max(lost.len());
        let mut depth = stack.len() - if drops_vacant { vacant } else { 0 };

        // A callee that keeps registers runs no Clean code.
        let packed = if kept.is_empty() { self.to_pack(depth, lost, outlives) } else { None };
        if let Some(values) = &packed {
            depth = 0;
            for &value in values {
                depth += self.function.ty(value).words() as usize;
                places.push((Location::Slot(depth - 1), value));
            }
        }
        if packed.is_none()
            && let Some((slot, _, value)) = self.gap_for(lost, depth, is_vacant)
        {
            places.push((Location::Slot(slot), value));
        } else {
            let pushed = self.pushed(lost);
            for words in pushed.chunk_by(Option::eq) {
                depth += words.len();
                places.extend(words[0].map(|value| (Location::Slot(depth - 1), value)));
            }
        }
        Waiting { depth, places }
    }

    /// Emits the moves for a call with these arguments, of which `passed` says where they go, and makes the stack
    /// `depth` deep. Returns the registers that then count. The state has only the values that wait.
    pub fn pass(&mut self, waiting: Waiting, args: &[Value], passed: &[(Location, Value)], depth: usize) -> Registers {
        let old_slots: SmallVec<[_; 8]> = args.iter().filter_map(|&arg| Some((arg, self.slot(arg)?))).collect();
        let (mut registers, mut slots) = (State::default(), Places::new());
        for &(location, value) in waiting.places.iter().chain(passed) {
            match location {
                Location::Register(register) => registers.set(register, Some(value)),
                Location::Slot(_) => slots.push((location, value)),
            }
        }
        self.shuffle_into(slots, &registers, depth);

        self.state.stack.fill(waiting.depth..depth, None);
        self.state.copy_registers(&State::default());
        for (arg, slot) in old_slots {
            self.slot_of[arg] = slot as u32;
            self.release_early(arg);
        }
        waiting.places.into_iter().for_each(|(location, value)| self.place(location, value));
        registers.occupied()
    }

    /// Notes that the callee has left the stack at this depth.
    pub fn note_depth(&mut self, depth: usize) {
        self.state.stack.resize(depth);
    }

    /// The map of the present frame, with these slots beyond the stack.
    pub fn frame_map(&mut self, extra: &[Option<Value>]) -> FrameLayout {
        let (function, return_address) = (self.function, self.liveness.return_address);
        let in_extra = || Some(self.state.stack.len() + extra.iter().position(|&slot| slot == Some(return_address))?);
        let return_slot = in_extra().or(self.slot(return_address)).expect("the return address is saved");
        let is_pointer = |value| function.ty(value) == Type::Node && function.constant(value).is_none();
        self.state.stack.layout(extra, return_slot, is_pointer)
    }

    /// Pushes registers for a while, during which no other slot may change.
    pub fn preserve(&mut self, registers: Registers) -> Pushed {
        let with_slot = |register: Register| self.state.value_in(register).map(|value| (value, self.slot_of[value]));
        let slots = registers.iter().filter_map(with_slot).collect();
        let pushed = Pushed { registers, before: self.state.without_stack(), depth: self.state.stack.len(), slots };
        self.push(registers);
        pushed
    }

    /// Pops the registers, and goes back to the state before they were pushed.
    pub fn restore(&mut self, pushed: Pushed) {
        self.emit_pop(pushed.registers);
        self.state.stack.resize(pushed.depth);
        self.state.copy_registers(&pushed.before);
        pushed.slots.into_iter().for_each(|(value, slot)| self.slot_of[value] = slot);
    }
}
