//! How control passes through an item.

use super::{Item, Label, Symbol, Target};

impl Item {
    /// The labels that it may go to, or that it takes the address of.
    pub(crate) fn targets(&self) -> &[Label] {
        match self {
            Item::Jump(Target::Label(label)) | Item::Branch(_, Target::Label(label)) | Item::CaptureReturn(label) => {
                std::slice::from_ref(label)
            }
            Item::BranchOnZero { target: Target::Label(label), .. } => std::slice::from_ref(label),
            Item::Switch { targets, .. } => targets,
            _ => &[],
        }
    }

    /// The function that it calls, or goes to.
    pub(crate) fn callee(&self) -> Option<Symbol> {
        match *self {
            Item::Call(symbol) | Item::Jump(Target::Symbol(symbol)) | Item::Branch(_, Target::Symbol(symbol)) => {
                Some(symbol)
            }
            _ => None,
        }
    }

    /// Whether control never goes on to the next item.
    pub(crate) fn ends_flow(&self) -> bool {
        match self {
            Item::Inst(inst) => inst.ends_flow(),
            _ => matches!(self, Item::Jump(_) | Item::Switch { .. } | Item::NoReturn),
        }
    }
}
