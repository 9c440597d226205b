//! About how many bytes code takes, before layout has said.

use crate::isa::{HALFWORD, Inst, Operand, Reg};
use crate::object::{Item, Object, Target};

/// The bytes of `bl` or of a far `b`.
pub const CALL_BYTES: u32 = 4;
/// About what a load's share of a literal takes.
const LITERAL_BYTES: u32 = 1;
/// With more items, a call or a jump may be too far to leave `r12` alone.
const MOST_ITEMS: usize = 2_000_000;

pub fn bytes(item: &Item) -> u32 {
    match item {
        Item::Inst(inst) | Item::If(_, inst) => inst.size(false),
        Item::Constant(register, _) => LITERAL_BYTES + if register.is_low() { HALFWORD } else { 2 * HALFWORD },
        Item::Jump(Target::Label(_)) | Item::Branch(_, Target::Label(_)) | Item::BranchOnZero { .. } => HALFWORD,
        Item::Label(_) | Item::Safepoint(_) => 0,
        _ if item.is_note() => 0,
        _ => CALL_BYTES,
    }
}

pub fn is_huge(object: &Object) -> bool {
    object.code.iter().flat_map(|code| &code.items).filter(|item| !item.is_note()).count() > MOST_ITEMS
}

/// Whether it tells a failure routine which function failed, and so must stay where it is.
pub fn marks_failure(item: &Item) -> bool {
    matches!(item, Item::Inst(Inst::Mov { operand: Operand::Reg(Reg::PC), .. }))
}
