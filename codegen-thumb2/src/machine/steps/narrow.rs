//! Lends a low register to operations that pass values through `r11` or `r12`, which makes them 16 bits.
//!
//! The high register is dead before and after those operations, and they do not touch the low one. So they do the same
//! with the low one in its place, whose value, if it is needed later, meanwhile waits in the high one.

use crate::abi::registers::{EXTRA, SCRATCH};
use crate::isa::{AnyReg, Cells, Flags, HALFWORD, Inst, Operand, Reg, RegSet, Role};
use crate::machine::code::{Action, FIXED, Op, Routine};
use crate::machine::stretch::{self, Stretch};
use crate::options::Options;

pub fn lend_low_registers(routine: &mut Routine, _: &Options) {
    let high = Cells::from(EXTRA) | SCRATCH;
    let writes_high = |ops: &[Op]| ops.iter().any(|op| op.action.effects().writes.overlaps(high));
    stretch::rewrite(routine, writes_high, |stretch| {
        for high in high.core().iter() {
            let mut start = 0;
            while start < stretch.ops.len() {
                start += best_loan(stretch, start, high).map_or(1, |loan| loan.make(stretch, start, high));
            }
        }
    });
}

struct Loan {
    low: Reg,
    /// The operations, with the low register in place of the high one.
    actions: Vec<Action>,
    keeps_value: bool,
    saving: u32,
}

fn best_loan(stretch: &Stretch, start: usize, high: Reg) -> Option<Loan> {
    if !stretch.effects(start).writes.overlaps(high) || stretch.live_before(start).overlaps(high) {
        return None;
    }
    let live = stretch.live_before(start);
    let lenders = (Cells::from(RegSet::LOW) - FIXED).core().iter();
    lenders.filter_map(|low| loan(stretch, start, high, low, live.overlaps(low))).max_by_key(|loan| loan.saving)
}

/// The loan of `low` that saves most, if any does.
fn loan(stretch: &Stretch, start: usize, high: Reg, low: Reg, keeps_value: bool) -> Option<Loan> {
    let is_untouched = |&position: &usize| !stretch.touched([position].into_iter()).overlaps(low);
    let positions = (start..stretch.ops.len()).take_while(is_untouched);
    let mut actions: Vec<_> =
        positions.map_while(|position| renamed(&stretch.ops[position].action, high, low)).collect();
    let (mut saved, mut best) = (if keeps_value { -2 * HALFWORD as i32 } else { 0 }, (0, 0));
    for (count, action) in (1..).zip(&actions) {
        saved += stretch.ops[start + count - 1].action.size() as i32 - action.size() as i32;
        if saved > best.0 && !stretch.live_before(start + count).overlaps(high) {
            best = (saved, count);
        }
    }
    actions.truncate(best.1);
    (best.0 > 0).then_some(Loan { low, actions, keeps_value, saving: best.0 as u32 })
}

fn renamed(action: &Action, high: Reg, low: Reg) -> Option<Action> {
    let only = RegSet::of(&[high]);
    let inst = match *action {
        Action::Constant(register, word) => {
            return Some(Action::Constant(if register == high { low } else { register }, word));
        }
        Action::Inst(Inst::Push(registers)) if registers == only => Inst::Push(RegSet::of(&[low])),
        Action::Inst(Inst::Pop(registers)) if registers == only => Inst::Pop(RegSet::of(&[low])),
        Action::Inst(inst) => {
            inst.renamed(&[Role::Read, Role::Written, Role::Both], AnyReg::Core(high), AnyReg::Core(low))
        }
        _ => return None,
    };
    let effects = inst.effects();
    (!(effects.reads | effects.writes).overlaps(high) && inst.is_encodable()).then(|| inst.into())
}

impl Loan {
    /// Returns how many operations it then takes.
    fn make(mut self, stretch: &mut Stretch, start: usize, high: Reg) -> usize {
        let (replaced, origin) = (start..start + self.actions.len(), stretch.ops[start].origin);
        let mut ops: Vec<_> = (stretch.ops[replaced.clone()].iter().zip(self.actions.drain(..)))
            .map(|(old, action)| Op { action, ..*old })
            .collect();
        if self.keeps_value {
            let copy =
                |rd, rm| Op { action: Inst::Mov { flags: Flags::Keep, rd, operand: Operand::Reg(rm) }.into(), origin };
            ops.insert(0, copy(high, self.low));
            ops.push(copy(self.low, high));
        }
        let length = ops.len();
        stretch.ops.splice(replaced, ops);
        length
    }
}
