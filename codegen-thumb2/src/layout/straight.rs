//! Straight-line code: the items whose size does not depend on any address, and the IT blocks among them.

use super::element::{Element, HALFWORD};
use super::reference::in_reach;
use crate::cpu::Cpu;
use crate::isa::encodings::{PC_AHEAD, form};
use crate::isa::{Cond, DReg, Form, Inst};
use crate::object::Item;

/// The most instructions in an IT block.
const BLOCK_LENGTH: u32 = 4;

/// Emits the first of `items`, or the IT block that it starts, and tells how many items that took.
/// That is none where the first item needs layout.
#[inline]
pub fn emit_next<'a>(items: &'a [Item], cpu: &Cpu, out: &mut impl FnMut(Element<'a>)) -> usize {
    match items.first() {
        Some(Item::Inst(inst)) => out(Element::Instruction(inst.form(false))),
        Some(note) if note.is_note() => out(Element::Note(note)),
        Some(&Item::If(condition, inst)) if cpu.short_it_blocks && inst.size(true) > HALFWORD => {
            emit_skipped(condition, &inst, out);
        }
        Some(&Item::If(condition, _)) => {
            return emit_block(condition, items, if cpu.short_it_blocks { 1 } else { BLOCK_LENGTH }, out);
        }
        Some(&Item::RealConstant(register, bits)) => match real_immediate(register, bits) {
            Some(form) => out(Element::Instruction(form)),
            None => return 0,
        },
        _ => return 0,
    }
    1
}

fn real_immediate(register: DReg, bits: u64) -> Option<Form> {
    form!(REAL_IMM, register, (bits >> u32::BITS) as u32).filter(|_| bits as u32 == 0)
}

/// A 32-bit form does the same to the flags inside and outside an IT block, so a branch can stand in for the block.
fn emit_skipped<'a>(condition: Cond, inst: &Inst, out: &mut impl FnMut(Element<'a>)) {
    let form = inst.form(true);
    let over = (HALFWORD + form.size()) as i32 - PC_AHEAD;
    out(Element::Instruction(in_reach(form!(BRANCH, condition.inverse(), over))));
    out(Element::Instruction(form));
}

/// Notes do not end a block, since they must not change the code.
fn emit_block<'a>(first: Cond, items: &'a [Item], most: u32, out: &mut impl FnMut(Element<'a>)) -> usize {
    // The field holds the first condition, the low bit of each later one, and a 1 that ends them.
    let (mut field, mut length, mut taken) = (first as u32 >> 1, 0, 0);
    for (index, item) in items.iter().enumerate() {
        match *item {
            _ if item.is_note() => {}
            Item::If(condition, inst) if condition == first || condition == first.inverse() => {
                (field, length, taken) = (field << 1 | condition as u32 & 1, length + 1, index + 1);
                if length == most || inst.branches() {
                    break;
                }
            }
            _ => break,
        }
    }
    out(Element::Instruction(in_reach(form!(IF_THEN, (field << 1 | 1) << (BLOCK_LENGTH - length)))));
    for item in &items[..taken] {
        match item {
            Item::If(condition, inst) => out(Element::Instruction(inst.form(true).under(*condition))),
            note => out(Element::Note(note)),
        }
    }
    taken
}
