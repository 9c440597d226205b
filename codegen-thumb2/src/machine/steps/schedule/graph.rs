//! Which operations of a stretch must stay in their order.
//!
//! - Two that touch the same register or flags, unless both only read it. Spoiling the flags does not count, as such
//!   an instruction has another form that keeps them.
//! - Two stores outside the frame; and a store and any other access, unless just one is to the frame, or the two are
//!   at different offsets from the same base.
//! - A volatile access, and any other outside the frame.
//! - A guard and whatever it may protect or a failure may look at: memory, a division, another guard.

use crate::isa::{Cells, Direction, Effects, Inst, Reg, Transfer};
use crate::machine::code::Action;
use crate::machine::stretch::Stretch;
use crate::machine::timing::Timing;

/// A bit for each position of a stretch.
pub type Positions = u64;

pub struct Node {
    pub effects: Effects,
    pub timing: Timing,
    pub tests_flags: bool,
    /// The cycles from its issue to the end of the stretch, at the least.
    pub height: u32,
    must_follow: Positions,
}

pub struct Graph {
    pub nodes: Vec<Node>,
}

/// What decides an operation's place, beside its registers.
#[derive(Clone, Copy)]
enum Kind {
    Plain,
    SpoilsFlags,
    Compare,
    Division,
    Guard,
    Access(Transfer),
    Volatile,
}

impl Kind {
    fn of(action: &Action) -> Kind {
        match *action {
            Action::Inst(inst) if inst.spoils_flags() => Kind::SpoilsFlags,
            Action::Inst(Inst::Div { .. }) | Action::If(_, Inst::Div { .. }) => Kind::Division,
            Action::Inst(inst) | Action::If(_, inst) => match inst.transfer() {
                Some(transfer) => Kind::Access(transfer),
                None if inst != Inst::RealFlags && action.effects().writes.overlaps(Cells::FLAGS) => Kind::Compare,
                None => Kind::Plain,
            },
            Action::Volatile(_) => Kind::Volatile,
            Action::Constant(..) | Action::RealConstant(..) => Kind::Plain,
            Action::Guard(..) => Kind::Guard,
            Action::Call(_) | Action::Detour(_) => unreachable!("it ends a stretch"),
        }
    }

    /// Whether `later` must stay after it, if the registers in `changed` are written from this one up to that.
    fn holds_back(self, later: Kind, changed: Cells) -> bool {
        match (self, later) {
            (Kind::Guard, Kind::Guard | Kind::Division | Kind::Access(_)) | (Kind::Access(_), Kind::Guard) => true,
            (Kind::Volatile, Kind::Volatile | Kind::Guard) | (Kind::Guard, Kind::Volatile) => true,
            (Kind::Volatile, Kind::Access(other)) | (Kind::Access(other), Kind::Volatile) => other.base != Reg::SP,
            (Kind::Access(first), Kind::Access(second)) => conflict(first, second, changed),
            // This is only to keep the short forms.
            (Kind::SpoilsFlags, Kind::Compare) => true,
            _ => false,
        }
    }
}

fn conflict(first: Transfer, second: Transfer, changed: Cells) -> bool {
    let in_frame = first.base == Reg::SP;
    let same_base =
        first.base == second.base && !changed.overlaps(first.base) && first.index.or(second.index).is_none();
    let are_apart = same_base && (first.span().end <= second.span().start || second.span().end <= first.span().start);
    match (first.direction, second.direction) {
        (Direction::Load, Direction::Load) => false,
        _ if in_frame != (second.base == Reg::SP) => false,
        (Direction::Store, Direction::Store) if !in_frame => true,
        _ => !are_apart,
    }
}

impl Graph {
    pub fn of(stretch: &Stretch) -> Graph {
        let kinds: Vec<_> = stretch.ops.iter().map(|op| Kind::of(&op.action)).collect();
        let node = |position: usize| {
            let (action, mut effects) = (&stretch.ops[position].action, stretch.effects(position));
            if let Kind::SpoilsFlags = kinds[position] {
                effects.writes = effects.writes - Cells::FLAGS;
            }
            let (timing, tests_flags) = (Timing::of(action), effects.reads.overlaps(Cells::FLAGS));
            let height = timing.delay(effects.writes & stretch.live_after, &Timing::SIMPLE);
            Node { effects, timing, tests_flags, height, must_follow: 0 }
        };
        let mut nodes: Vec<_> = (0..kinds.len()).map(node).collect();
        for position in (0..nodes.len()).rev() {
            let (first, later_nodes) = nodes[position..].split_first_mut().expect("it is there");
            // What the first one writes that no other has overwritten yet, and what any has written.
            let (mut results, mut changed) = (first.effects.writes, first.effects.writes);
            for (later, &kind) in later_nodes.iter_mut().zip(&kinds[position + 1..]) {
                let Effects { reads, writes } = later.effects;
                let shares_cells =
                    first.effects.writes.overlaps(reads | writes) || first.effects.reads.overlaps(writes);
                if shares_cells || kinds[position].holds_back(kind, changed) {
                    later.must_follow |= 1 << position;
                    first.height = first.height.max(later.height + first.timing.delay(results & reads, &later.timing));
                }
                (results, changed) = (results - writes, changed | writes);
            }
        }
        Graph { nodes }
    }

    /// The positions that may come next.
    pub fn ready(&self, done: Positions) -> impl Iterator<Item = usize> {
        let is_ready =
            move |&position: &usize| done >> position & 1 == 0 && self.nodes[position].must_follow & !done == 0;
        (0..self.nodes.len()).filter(is_ready)
    }
}
