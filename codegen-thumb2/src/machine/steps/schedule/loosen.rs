//! Changes that leave a stretch more ways to be ordered. Each says whether it has changed anything.

use crate::abi::registers::{REAL_REGISTERS, SCRATCH, VALUES};
use crate::isa::{AnyReg, Cells, DReg, RegSet};
use crate::machine::code::{Action, FIXED, Op};
use crate::machine::stretch::{LONGEST, Lifetime, Stretch};

/// How far back a new register must be unused, for the instruction that writes it to move up that far.
const LEAD: usize = 6;
const REALS: Cells = Cells::of_reals(DReg(0), REAL_REGISTERS);

/// Makes two loads of an `ldrd`, so that the word that is needed first can come first.
pub fn split_pairs(stretch: &mut Stretch) -> bool {
    let length = stretch.ops.len();
    for position in (0..length).rev() {
        let Op { action: Action::Inst(inst), origin } = stretch.ops[position] else { continue };
        if let Some(loads) = inst.as_two_loads().filter(|_| stretch.ops.len() < LONGEST) {
            stretch.ops.splice(position..=position, loads.map(|load| Op { action: load.into(), origin }));
        }
    }
    stretch.ops.len() > length
}

/// Makes a `str` of an `stm` of one register. It is longer, but another instruction can issue beside it.
pub fn use_single_transfers(stretch: &mut Stretch) -> bool {
    let mut has_changed = false;
    for op in &mut stretch.ops {
        if let Action::Inst(inst) = &mut op.action
            && let Some(single) = inst.as_single_transfer()
        {
            (*inst, has_changed) = (single, true);
        }
    }
    has_changed
}

/// Renames to the registers that make no instruction longer.
pub fn rename_freely(stretch: &mut Stretch) -> bool {
    rename(stretch, REALS | RegSet::LOW)
}

pub fn rename_to_any(stretch: &mut Stretch) -> bool {
    rename(stretch, Cells::from(VALUES) | SCRATCH)
}

/// Gives a value that lives within the stretch another register, where its own has just been in use. The new one is
/// dead where the value is made, and nothing touches it while that lives.
fn rename(stretch: &mut Stretch, allowed: Cells) -> bool {
    let mut has_changed = false;
    for first in 1..stretch.ops.len() {
        let (effects, recent) = (stretch.effects(first), first.saturating_sub(LEAD)..first);
        // An instruction that reads the register has to wait for it anyway.
        let mut results = AnyReg::within(effects.writes - effects.reads - FIXED);
        let Some(register) = results.next().filter(|&register| stretch.touched(recent.clone()).overlaps(register))
        else {
            continue;
        };
        let Some(lifetime @ Lifetime { last, .. }) = stretch.lifetime(first, register) else { continue };
        let free = allowed - stretch.touched(recent.start..=last) - stretch.live_before(first);
        let same_class = |other: &AnyReg| std::mem::discriminant(other) == std::mem::discriminant(&register);
        has_changed |= AnyReg::within(free).find(same_class).is_some_and(|to| stretch.move_lifetime(lifetime, to));
    }
    has_changed
}
