//! Stretches: the operations of a block between two calls, and the changes of register that are sound within one.

use super::code::{Action, FIXED, Op, Routine, Test};
use super::liveness::Liveness;
use crate::isa::{AnyReg, Cells, Effects, Inst, Role};

/// Longer stretches are cut, which bounds the steps whose time is quadratic in the length.
pub const LONGEST: usize = 64;

/// Operations without a call or detour among them.
#[derive(Clone)]
pub struct Stretch<'a> {
    pub ops: Vec<Op>,
    /// What the call or exit after it reads.
    pub read_next: Cells,
    pub live_after: Cells,
    /// How many loops it is in.
    pub depth: u32,
    liveness: &'a Liveness,
}

/// Lets `change` rewrite each stretch of the blocks that `is_chosen`. It must leave all that is live after the
/// stretch as it was, and need nothing that was not live before.
pub fn rewrite(routine: &mut Routine, is_chosen: impl Fn(&[Op]) -> bool, mut change: impl FnMut(&mut Stretch)) {
    let liveness = Liveness::of(routine);
    let is_barrier = |op: &Op| matches!(op.action, Action::Call(_) | Action::Detour(_));
    for &label in &routine.order {
        let block = &mut routine.blocks[label];
        if block.cold || !is_chosen(&block.ops) {
            continue;
        }
        let exit = block.exit.effects();
        let live_after = exit.live_before(liveness.at_targets(block)) | FIXED;
        let mut stretch =
            Stretch { ops: Vec::new(), read_next: exit.reads, live_after, depth: block.depth, liveness: &liveness };
        let mut reversed = Vec::with_capacity(block.ops.len());
        while !block.ops.is_empty() {
            let length = block.ops.iter().rev().take(LONGEST).take_while(|op| !is_barrier(op)).count();
            stretch.ops.extend(block.ops.drain(block.ops.len() - length..));
            let live_before = stretch.live_before(0);
            if length > 1 {
                change(&mut stretch);
            }
            reversed.extend(stretch.ops.drain(..).rev());
            (stretch.read_next, stretch.live_after) = (Cells::NONE, live_before);
            if let Some(barrier) = block.ops.pop_if(|op| is_barrier(op)) {
                let reads = barrier.action.effects().reads;
                (stretch.read_next, stretch.live_after) = (reads, reads);
                reversed.push(barrier);
            }
        }
        reversed.reverse();
        block.ops = reversed;
    }
}

/// A value in a register, from the operation that makes it to the last that reads it.
#[derive(Clone, Copy)]
pub struct Lifetime {
    pub register: AnyReg,
    pub first: usize,
    pub last: usize,
}

impl Stretch<'_> {
    pub fn effects(&self, position: usize) -> Effects {
        self.liveness.effects(&self.ops[position])
    }

    pub fn live_before(&self, position: usize) -> Cells {
        (position..self.ops.len()).rev().fold(self.live_after, |live, at| self.effects(at).live_before(live)) | FIXED
    }

    /// The cells that these operations read or write.
    pub fn touched(&self, positions: impl Iterator<Item = usize>) -> Cells {
        positions.map(|position| self.effects(position)).map(|effects| effects.reads | effects.writes).collect()
    }

    /// The lifetime that starts at `first`, unless it goes on past the stretch.
    pub fn lifetime(&self, first: usize, register: AnyReg) -> Option<Lifetime> {
        let (mut lifetime, cells) = (Lifetime { register, first, last: first }, Cells::from(register));
        for position in first + 1..self.ops.len() {
            let Effects { reads, writes } = self.effects(position);
            if reads.overlaps(cells) {
                lifetime.last = position;
            }
            if writes.overlaps(cells) && !self.updates(position, register) {
                // After a write to half of a Real, the other half might go on.
                return (cells - writes).is_empty().then_some(lifetime);
            }
        }
        (!self.live_after.overlaps(cells)).then_some(lifetime)
    }

    /// Whether one operand both reads and writes the register.
    fn updates(&self, position: usize, register: AnyReg) -> bool {
        match self.ops[position].action {
            Action::Inst(inst) => inst.updated().overlaps(register),
            Action::If(..) => true,
            _ => false,
        }
    }

    /// Moves a lifetime to another register, if each operation can name that. The caller sees to it that this holds
    /// nothing that is needed meanwhile, and that nothing writes it.
    pub fn move_lifetime(&mut self, lifetime: Lifetime, to: AnyReg) -> bool {
        let Lifetime { register, first, last } = lifetime;
        let moved = |position: usize| match position == first {
            true => self.with_result_in(position, register, to),
            false => self.with_operand_in(position, register, to),
        };
        let Some(actions) = (first..=last).map(moved).collect::<Option<Vec<_>>>() else { return false };
        self.ops[first..].iter_mut().zip(actions).for_each(|(op, action)| op.action = action);
        true
    }

    fn with_result_in(&self, position: usize, from: AnyReg, to: AnyReg) -> Option<Action> {
        match (&self.ops[position].action, to) {
            (&Action::Inst(inst), _) => {
                let inst = inst.renamed(&[Role::Written], from, to);
                (!inst.effects().writes.overlaps(from) && inst.is_encodable()).then(|| inst.into())
            }
            (&Action::Constant(_, word), AnyReg::Core(to)) => Some(Action::Constant(to, word)),
            (&Action::RealConstant(_, bits), AnyReg::Real(to)) => Some(Action::RealConstant(to, bits)),
            _ => None,
        }
    }

    /// The operation, such that it reads `to` where it read `from`, if it can.
    fn with_operand_in(&self, position: usize, from: AnyReg, to: AnyReg) -> Option<Action> {
        let action = match (&self.ops[position].action, to) {
            (action, _) if !self.effects(position).reads.overlaps(from) => return Some(action.clone()),
            (&Action::Inst(inst), _) => {
                Some(inst.renamed(&[Role::Read, Role::Both], from, to)).filter(Inst::is_encodable)?.into()
            }
            (&Action::Guard(Test::Zero { zero, register }, label), AnyReg::Core(to))
                if AnyReg::Core(register) == from =>
            {
                Action::Guard(Test::Zero { zero, register: to }, label)
            }
            _ => return None,
        };
        let op = Op { action, ..self.ops[position] };
        (!self.liveness.effects(&op).reads.overlaps(from)).then_some(op.action)
    }

    /// Roughly the bytes of the code.
    pub fn size(&self) -> u32 {
        self.ops.iter().map(|op| op.action.size()).sum()
    }
}
