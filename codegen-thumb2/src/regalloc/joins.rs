//! Decides where values are at the start of a block with several predecessors.

use super::liveness::{FAR, LiveValue, class_index};
use super::{Allocator, Location, Register, Registers, State};
use crate::ir::*;
use smallvec::SmallVec;

impl Allocator<'_> {
    /// The state for `block`, given those at the ends of its earlier predecessors. It is modelled on one of those.
    pub fn state_at_join(&mut self, block: Block, arrivals: &[(Block, State)], floor: usize) -> State {
        let &(from, ref model) = self.best_model(block, arrivals);
        let (params, args) = (&self.function[block].params, &self.function[from].exit.args);
        let source = |value| source_of(value, params, args);
        // Where two want one place, a value that was there already goes before a parameter, and then the sooner used.
        let mut live: SmallVec<[LiveValue; 12]> = self.liveness.blocks[block].live_in.iter().copied().collect();
        live.sort_by_key(|live| (source(live.value) != live.value, live.distance));
        let the_loop = self.liveness.loops.iter().find(|the_loop| the_loop.header == block);
        let chosen_for_loop = the_loop.map(|the_loop| self.registers_in_loop(the_loop, &live));

        let mut plan = Plan { state: State::default(), homeless: SmallVec::new(), to_save: SmallVec::new() };
        plan.state.stack.resize(model.stack.len());
        model.stacked(self.function).for_each(|(slot, value)| self.slot_of[value] = slot as u32);
        for &entry in &live {
            let value = entry.value;
            let (register, slot) = self.untaken_places(source(value), model, &plan.state);
            let wants_register = match (&chosen_for_loop, register, slot) {
                (Some(chosen), ..) if !chosen[..].contains(&value) => false,
                (_, _, None) | (Some(_), Some(_), _) => true,
                (Some(_), None, Some(_)) => entry.distance < FAR,
                (None, Some(_), Some(_)) => !entry.outlives_call || self.all_hold(arrivals, block, value),
                (None, None, Some(_)) => false,
            };
            // A second copy is worth keeping if it would be saved anyway, unless each round would have to renew it.
            let varies = the_loop.is_some() && source(value) != value;
            let keeps_slot = |&slot: &usize| !wants_register || !varies && (entry.outlives_call || slot < floor);
            if let Some(slot) = slot.filter(keeps_slot) {
                plan.state.place(Location::Slot(slot), value, self.function.ty(value));
            }
            match register {
                Some(register) if wants_register => plan.state.set(register, Some(value)),
                _ if wants_register => plan.homeless.push(entry),
                _ if slot.is_none() => plan.to_save.push((register, value)),
                _ => {}
            }
        }
        let state = self.complete(plan, floor);
        for (register, value) in state.held().filter(|(_, value)| the_loop.is_some() || params.contains(value)) {
            self.homes[value] = Some(register);
        }
        state
    }

    /// If a call is sure to come, what one path has saved the others may as well; otherwise none should have to.
    fn best_model<'s>(&self, block: Block, arrivals: &'s [(Block, State)]) -> &'s (Block, State) {
        let calls_ahead = self.liveness.blocks[block].must_call || self.target.favours_size();
        let badness = |(from, state): &&(Block, State)| {
            let saved = state.stack.iter().flatten().count() as isize;
            (self.liveness.blocks[*from].cold, if calls_ahead { -saved } else { saved }, self.rarities[*from])
        };
        arrivals.iter().min_by_key(badness).expect("a block has a predecessor")
    }

    /// The register and the slot that a value has in `model`, as far as `planned` has not given them away.
    fn untaken_places(&self, value: Value, model: &State, planned: &State) -> (Option<Register>, Option<usize>) {
        let register = model.register_of(value).filter(|&register| planned.value_in(register).is_none());
        let slot = self.slot_of[value] as usize;
        let has_slot = model.stack.get(slot) == Some(&Some(value)) && self.function.constant(value).is_none();
        (register, (has_slot && planned.stack[slot].is_none()).then_some(slot))
    }

    /// Whether every predecessor has the value in a register.
    fn all_hold(&self, arrivals: &[(Block, State)], block: Block, value: Value) -> bool {
        let source = |from: Block| source_of(value, &self.function[block].params, &self.function[from].exit.args);
        arrivals.iter().all(|(from, state)| state.register_of(source(*from)).is_some())
    }

    /// The values that may be in registers at the head of a loop. Those that it only carries through make room.
    fn registers_in_loop(&self, the_loop: &Loop, live: &[LiveValue]) -> SmallVec<[Value; 12]> {
        let ops = || the_loop.blocks.iter().flat_map(|&block| &self.function[block].insts).map(|inst| inst.op);
        let calls = ops().any(Op::is_call);
        let loses_lr = self.target.favours_size() && ops().any(Op::is_safepoint);
        let return_address = self.liveness.return_address;
        let is_idle = |live: &&LiveValue| live.distance >= FAR;
        let has_baggage = live.iter().filter(is_idle).any(|live| live.value != return_address);
        let mut excess = [Registers::CORE, Registers::REAL].map(|class| {
            let index = usize::from(class == Registers::REAL);
            let pressure = the_loop.blocks.iter().map(|&block| self.liveness.blocks[block].pressure[index]).max();
            pressure.unwrap_or(0) as i32 - ((self.target.allocatable() | Register::LR) & class).len() as i32
        });
        let mut by_distance: SmallVec<[&LiveValue; 12]> = live.iter().collect();
        by_distance.sort_by_key(|live| std::cmp::Reverse(live.distance));
        let stays = |live: &&LiveValue| {
            let excess = &mut excess[class_index(self.function.ty(live.value))];
            let goes =
                is_idle(live) && (*excess > 0 || calls && has_baggage) || live.value == return_address && loses_lr;
            *excess -= i32::from(goes);
            !goes
        };
        by_distance.into_iter().filter(stays).map(|live| live.value).collect()
    }

    fn complete(&self, mut plan: Plan, floor: usize) -> State {
        plan.homeless.sort_by_key(|live| live.distance);
        for live in plan.homeless {
            let ty = self.function.ty(live.value);
            let free = (self.target.allocatable() & Registers::class(ty)) - plan.state.occupied();
            let hint = self.homes[live.value].or(self.resolve(live.hint));
            match hint.filter(|&hint| free.contains(hint)).or(free.lowest()) {
                Some(register) => plan.state.set(register, Some(live.value)),
                None if plan.state.stack.contains(&Some(live.value)) => {}
                None => plan.to_save.push((None, live.value)),
            }
        }
        let mut state = plan.state;
        state.stack.resize(state.used_depth().max(floor).min(state.stack.len()));
        // In the order of one `push`.
        plan.to_save
            .sort_by_key(|&(register, _)| (register.is_none_or(Register::is_real), std::cmp::Reverse(register)));
        plan.to_save.into_iter().for_each(|(_, value)| _ = state.push(value, self.function.ty(value)));
        state
    }

    /// Emits the moves for a jump from the current state to a block that starts in `entry`.
    pub fn jump_to(&mut self, block: Block, args: &[Value], entry: &State) {
        let params = &self.function[block].params;
        let source = |value| source_of(value, params, args);
        let mut target = entry.clone();
        entry.held().for_each(|(register, value)| target.set(register, Some(source(value))));
        target.stack.map_values(|value| Some(source(value)));
        self.shuffle(&target);
    }
}

/// What stands for a value before a jump that passes `args` to `params`.
fn source_of(value: Value, params: &[Value], args: &[Value]) -> Value {
    params.iter().zip(args).find(|&(&param, _)| param == value).map_or(value, |(_, &arg)| arg)
}

struct Plan {
    state: State,
    /// Values that need a register found for them.
    homeless: SmallVec<[LiveValue; 4]>,
    /// Values that need a new slot, with the register that they come from.
    to_save: SmallVec<[(Option<Register>, Value); 4]>,
}
