//! Finds where `lr` holds nothing, so that a `bl` may go there.

use crate::isa::{Inst, Reg};
use crate::object::{Code, Item, Target};
use cranelift_entity::EntityRef;

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    None,
    Reads,
    /// Without reading it.
    Writes,
}

/// What an item does with `lr` by itself. In code that is kept small, `lr` only ever holds the return address.
pub fn use_by(item: &Item) -> Use {
    match *item {
        Item::Call(_) | Item::CaptureReturn(_) => Use::Writes,
        // These may be tail calls.
        Item::Inst(Inst::Bx(_) | Inst::Transfer { rt: Reg::PC, .. })
        | Item::Jump(Target::Symbol(_))
        | Item::Branch(_, Target::Symbol(_))
        | Item::BranchOnZero { target: Target::Symbol(_), .. } => Use::Reads,
        Item::Inst(inst) if inst.effects().reads.overlaps(Reg::LR) => Use::Reads,
        Item::Inst(inst) if inst.effects().writes.overlaps(Reg::LR) => Use::Writes,
        _ => Use::None,
    }
}

/// For each item, whether `lr` is needed before it.
pub fn liveness(code: &Code) -> Vec<bool> {
    let (mut before, mut at_label) = (vec![false; code.items.len()], vec![false; code.labels as usize]);
    loop {
        let (mut live, mut changed) = (false, false);
        for (item, before) in code.items.iter().zip(&mut before).rev() {
            live = !item.ends_flow() && live || item.targets().iter().any(|label| at_label[label.index()]);
            live = match use_by(item) {
                Use::None => live,
                used => used == Use::Reads,
            };
            if let Item::Label(label) = item {
                changed |= std::mem::replace(&mut at_label[label.index()], live) != live;
            }
            *before = live;
        }
        if !changed {
            return before;
        }
    }
}
