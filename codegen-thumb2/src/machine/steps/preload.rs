//! Fetches the heap into the cache ahead of the heap pointer: after a block's first heap check, and then often enough that no
//! line is skipped.
//!
//! `pld` changes nothing that a program can see, and never faults.

use crate::abi::WORD;
use crate::abi::registers::{HEAP, HEAP_PRELOAD_BYTES};
use crate::isa::{Address, AluOp, Inst, Operand};
use crate::machine::code::{Action, Op, Purpose, Routine};
use crate::options::Options;

/// The size of a line of the data cache.
const LINE_BYTES: i32 = 64;

pub fn preload_heap(routine: &mut Routine, options: &Options) {
    // Most microcontrollers have no cache, and the others take `pld` for a `nop` or gain little.
    if options.cpu.is_microcontroller() {
        return;
    }
    let checks_heap = |op: &Op| matches!(&op.action, Action::Detour(detour) if detour.purpose == Purpose::Collect);
    let preload = |at: &Op| {
        let inst = Inst::Preload { base: HEAP, offset: HEAP_PRELOAD_BYTES as i32 };
        Op { action: inst.into(), origin: at.origin }
    };
    let allocates = |op: &Op| checks_heap(op) || allocated_bytes(op) > 0;
    for block in routine.blocks.values_mut().filter(|block| !block.cold && block.ops.iter().any(allocates)) {
        // None until the block has fetched.
        let mut since_preload = None;
        for op in std::mem::take(&mut block.ops) {
            let (bytes, is_first_check) = (allocated_bytes(&op), checks_heap(&op) && since_preload.is_none());
            if bytes > 0 && since_preload.is_some_and(|since| since > 0 && since + bytes > LINE_BYTES) {
                block.ops.push(preload(&op));
                since_preload = Some(0);
            }
            if bytes > 0 || is_first_check {
                since_preload = Some(since_preload.unwrap_or(0) + bytes);
            }
            let after_check = is_first_check.then(|| preload(&op));
            block.ops.extend([op].into_iter().chain(after_check));
        }
    }
}

/// How far an operation moves the heap pointer.
fn allocated_bytes(op: &Op) -> i32 {
    match op.action {
        Action::Inst(Inst::TransferMany { base: HEAP, writeback: true, registers, .. }) => {
            registers.iter().count() as i32 * WORD
        }
        Action::Inst(
            Inst::Transfer { address: Address::PostIndexed(HEAP, bytes), .. }
            | Inst::TransferPair { address: Address::PostIndexed(HEAP, bytes), .. },
        ) => bytes,
        Action::Inst(Inst::Alu { op: AluOp::Add, rd: HEAP, rn: HEAP, operand: Operand::Imm(bytes), .. }) => {
            bytes as i32
        }
        _ => 0,
    }
}
