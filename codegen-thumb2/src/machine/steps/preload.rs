//! Fetches the heap into the cache ahead of the heap pointer, after each heap check.
//!
//! `pld` changes nothing that a program can see, and never faults.

use crate::abi::registers::{HEAP, HEAP_PRELOAD_BYTES};
use crate::isa::Inst;
use crate::machine::code::{Action, Op, Purpose, Routine};
use crate::options::Options;

pub fn preload_heap(routine: &mut Routine, options: &Options) {
    // Most microcontrollers have no cache, and the others take `pld` for a `nop` or gain little.
    if options.cpu.is_microcontroller() {
        return;
    }
    let checks_heap = |op: &Op| matches!(&op.action, Action::Detour(detour) if detour.purpose == Purpose::Collect);
    for block in routine.blocks.values_mut().filter(|block| !block.cold && block.ops.iter().any(checks_heap)) {
        for op in std::mem::take(&mut block.ops) {
            let preload = Inst::Preload { base: HEAP, offset: HEAP_PRELOAD_BYTES as i32 };
            let preload = checks_heap(&op).then(|| Op { action: preload.into(), origin: op.origin });
            block.ops.extend([op].into_iter().chain(preload));
        }
    }
}
