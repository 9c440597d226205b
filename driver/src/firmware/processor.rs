//! What the start-up code writes to the processor's own registers. They and their bits have the names that the ARMv7-M
//! and ARMv8-M Architecture Reference Manuals give them.

use std::ops::Range;

use codegen_thumb2::cpu::Architecture;

use crate::board::{Board, Step};

const VTOR: u32 = 0xe000_ed08;
const CCR: u32 = 0xe000_ed14;
const CPACR: u32 = 0xe000_ed88;
const MPU_CTRL: u32 = 0xe000_ed94;
const MPU_RNR: u32 = 0xe000_ed98;
const MPU_RBAR: u32 = 0xe000_ed9c;
/// `MPU_RLAR` in ARMv8-M.
const MPU_RASR: u32 = 0xe000_eda0;
const MPU_MAIR0: u32 = 0xe000_edc0;

const STKALIGN: u32 = 1 << 9;
const CP10_AND_CP11: u32 = 0xf << 20;
const ENABLE: u32 = 1;
const PRIVDEFENA: u32 = 1 << 2;

/// In ARMv7-M's `MPU_RBAR`: the low bits select the region.
const VALID: u32 = 1 << 4;
/// Fields of `MPU_RASR`.
const READ_WRITE: u32 = 0b011 << 24;
const READ_ONLY: u32 = 0b110 << 24;
const NORMAL_UNCACHED: u32 = 0b001 << 19;
const STRONGLY_ORDERED_NEVER_EXECUTED: u32 = 1 << 28;
/// In ARMv8-M's `MPU_MAIR0`.
const V8_NORMAL_UNCACHED: u32 = 0x44;
const V8_GRANULE: u32 = 32;

const LARGEST_GUARD: u32 = 1 << 20;
/// What the default memory map takes for devices, where an unaligned access faults.
const DEVICE_MEMORY: [Range<u64>; 2] = [0x4000_0000..0x6000_0000, 0xa000_0000..0xe000_0000];

pub fn steps(board: &Board, vectors: u32) -> Vec<Step> {
    let mut writes = vec![(VTOR, vectors)];
    match board.cpu.architecture {
        // Clean code keeps sp aligned to a word only, and handlers expect two. Later cores always see to that.
        Architecture::V7M => writes.push((CCR, STKALIGN)),
        _ if board.cpu.name == "cortex-m4" => writes.extend([(CCR, STKALIGN), (CPACR, CP10_AND_CP11)]),
        // Without a floating-point unit, this write is ignored.
        _ => writes.push((CPACR, CP10_AND_CP11)),
    }
    let regions = if board.cpu.architecture == Architecture::V8M { v8_regions(board) } else { v7_regions(board) };
    let enable = (!regions.is_empty()).then_some((MPU_CTRL, PRIVDEFENA | ENABLE));
    writes.into_iter().chain(regions).chain(enable).map(|(address, value)| Step::Write(address, value)).collect()
}

fn has_devices(addresses: Range<u64>) -> bool {
    DEVICE_MEMORY.iter().any(|devices| devices.start < addresses.end && addresses.start < devices.end)
}

/// The stack's guard comes last, since the higher region counts where two overlap. It only refuses writes: vendors put
/// a ROM and the chip's identity there.
fn v7_regions(board: &Board) -> Vec<(u32, u32)> {
    let (start, mut regions) = (board.ram.start, Vec::new());
    if has_devices(board.ram.addresses()) {
        let last = start + (board.ram.size - 1);
        let bits = (u32::BITS - (start ^ last).leading_zeros()).max(V8_GRANULE.ilog2());
        regions.push((start.unbounded_shr(bits).unbounded_shl(bits), bits, READ_WRITE | NORMAL_UNCACHED));
    }
    let bits = (start | LARGEST_GUARD).trailing_zeros();
    let guard = start - (1 << bits);
    let kind = if has_devices(guard.into()..start.into()) { STRONGLY_ORDERED_NEVER_EXECUTED } else { NORMAL_UNCACHED };
    regions.push((guard, bits, READ_ONLY | kind));
    let writes = |(number, (base, bits, attributes)): (u32, (u32, u32, u32))| {
        [(MPU_RBAR, base | VALID | number), (MPU_RASR, attributes | (bits - 1) << 1 | ENABLE)]
    };
    (0..).zip(regions).flat_map(writes).collect()
}

/// The stack has a limit register, and needs no guard.
fn v8_regions(board: &Board) -> Vec<(u32, u32)> {
    if !has_devices(board.ram.addresses()) {
        return Vec::new();
    }
    let limit = (board.ram.start + (board.ram.size - 1)) / V8_GRANULE * V8_GRANULE;
    vec![(MPU_MAIR0, V8_NORMAL_UNCACHED), (MPU_RNR, 0), (MPU_RBAR, board.ram.start), (MPU_RASR, limit | ENABLE)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sdram_becomes_normal_memory_with_a_guard_below_it() {
        let text = "cpu = 'cortex-m7'\nflash = { start = 0, size = '1m' }\nram = { start = 0xC000_0000, size = '8m' }";
        let words: Vec<_> = v7_regions(&toml::from_str(text).unwrap()).iter().map(|write| write.1).collect();
        assert_eq!(words, [0xc000_0010, 0x0308_002d, 0xbff0_0011, 0x1600_0027]);
    }
}
