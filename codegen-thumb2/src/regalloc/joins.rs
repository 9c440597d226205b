//! Decides where values are at the start of a block with several predecessors.

use super::liveness::{FAR, LiveValue, class_index};
use super::{Allocator, Location, Register, Registers, State};
use crate::ir::*;
use smallvec::SmallVec;

impl Allocator<'_> {
    /// The state for `block`, given those at the ends of its earlier predecessors.
    pub fn state_at_join(&mut self, block: Block, arrivals: &[(Block, State)], floor: usize) -> State {
        let summary = &self.liveness.blocks[block];
        // If a call is sure to come, what one path has saved the others may as well; otherwise none should have to.
        let calls_ahead = summary.must_call || self.target.favours_size();
        let badness = |&&(from, ref state): &&(Block, State)| {
            let saved = state.stack.iter().flatten().count() as isize;
            (self.liveness.blocks[from].cold, if calls_ahead { -saved } else { saved })
        };
        let &(from, ref model) = arrivals.iter().min_by_key(badness).expect("a block has a predecessor");
        let (params, args) = (&self.function[block].params, &self.function[from].exit.args);
        let source = |value: Value| params.iter().position(|&param| param == value).map_or(value, |index| args[index]);

        let mut live: SmallVec<[LiveValue; 12]> = summary.live_in.iter().copied().collect();
        live.sort_by_key(|live| (source(live.value) != live.value, live.distance));
        let the_loop = self.liveness.loops.iter().find(|the_loop| the_loop.header == block);
        let mut plan = Plan { state: State::default(), homeless: SmallVec::new(), to_save: SmallVec::new() };
        plan.state.stack.resize(model.stack.len());
        model.stacked(self.function).for_each(|(slot, value)| self.slot_of[value] = slot as u32);
        let in_registers = the_loop.map(|the_loop| self.registers_in_loop(the_loop, &live));
        for entry in &live {
            let (value, source, ty) = (entry.value, source(entry.value), self.function.ty(entry.value));
            let register = model.register_of(source).filter(|&register| plan.state.value_in(register).is_none());
            let slot = Some(self.slot_of[source] as usize).filter(|&slot| model.stack.get(slot) == Some(&Some(source)));
            let slot =
                slot.filter(|&slot| plan.state.stack[slot].is_none() && self.function.constant(source).is_none());
            let wants_register = match &in_registers {
                Some(chosen) => {
                    chosen[..].contains(&value) && (register.is_some() || slot.is_none() || entry.distance < FAR)
                }
                None => {
                    slot.is_none()
                        || register.is_some() && (!entry.outlives_call || self.all_hold(arrivals, block, value))
                }
            };
            let varies = the_loop.is_some() && source != value;
            if let Some(slot) = slot.filter(|&slot| !wants_register || !varies && (entry.outlives_call || slot < floor))
            {
                plan.state.place(Location::Slot(slot), value, ty);
            }
            match register {
                Some(register) if wants_register => plan.state.set(register, Some(value)),
                _ if wants_register => plan.homeless.push(*entry),
                _ if slot.is_none() => plan.to_save.push((register, value)),
                _ => {}
            }
        }
        let state = self.complete(plan, floor);
        for (register, value) in state.held().filter(|held| the_loop.is_some() || params.contains(&held.1)) {
            self.homes[value] = Some(register);
        }
        state
    }

    /// Whether every predecessor has the value in a register.
    fn all_hold(&self, arrivals: &[(Block, State)], block: Block, value: Value) -> bool {
        let index = self.function[block].params.iter().position(|&param| param == value);
        let source = |from: Block| index.map_or(value, |index| self.function[from].exit.args[index]);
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
        let source = |value: Value| params.iter().position(|&param| param == value).map_or(value, |index| args[index]);
        let mut target = entry.clone();
        entry.held().for_each(|(register, value)| target.set(register, Some(source(value))));
        target.stack.map_values(|value| Some(source(value)));
        self.shuffle(&target);
    }
}

struct Plan {
    state: State,
    /// Values that need a register found for them.
    homeless: SmallVec<[LiveValue; 4]>,
    /// Values that need a new slot, with the register that they come from.
    to_save: SmallVec<[(Option<Register>, Value); 4]>,
}
