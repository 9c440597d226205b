//! Divides the frame maps among the functions. What several sites share goes to the first of them.

use std::collections::HashSet;

use anyhow::{Context, Result};
use codegen_thumb2::abi::frame_map::{DIGIT_BITS, GAP_BITS, INDEX_SECTION, IndexEntry, LAYOUT_UNIT};
use gimli::{EndianSlice, LittleEndian, Reader};
use object::{Object, ObjectSection};

use super::Category;
use super::symbols::Part;
use crate::executable::Executable;

const ENTRY_BYTES: usize = size_of::<IndexEntry>();
const HALFWORD: u64 = 2;

pub fn attribute(executable: &Executable, parts: &mut [Part]) -> Result<()> {
    let Some(index) = executable.elf.section_by_name(INDEX_SECTION) else { return Ok(()) };
    let mut layouts_seen = HashSet::new();
    for entry in (index.address()..index.address() + index.size()).step_by(ENTRY_BYTES) {
        let charge = |return_address: u64, bytes: usize| {
            let before = parts.partition_point(|part| part.range.start < return_address);
            if let Some(part) = parts[..before].last_mut().filter(|part| return_address <= part.range.end) {
                part.bytes.add(Category::FrameMaps, bytes as u64);
            }
        };
        read_group(executable, entry, &mut layouts_seen, charge).context("its frame maps are damaged")?;
    }
    Ok(())
}

/// Calls `charge` with the return address and the bytes of each site.
fn read_group(
    executable: &Executable,
    entry: u64,
    layouts_seen: &mut HashSet<u64>,
    mut charge: impl FnMut(u64, usize),
) -> Result<()> {
    let reader = |address| executable.bytes_from(address).map(|bytes| EndianSlice::new(bytes, LittleEndian));
    let mut entry = reader(entry)?;
    let (mut code, group) = (u64::from(entry.read_u32()?), u64::from(entry.read_u32()?));
    let mut sites = reader(group)?;
    let mut uncharged = sites.len() + ENTRY_BYTES;
    let layouts = group.wrapping_sub(sites.read_uleb128()?);
    for _ in 0..sites.read_uleb128()? {
        let site = u64::from(sites.read_uleb128_u32()?);
        code += HALFWORD
            * match site % (1 << GAP_BITS) {
                0 => sites.read_uleb128_u32()?.into(),
                gap => gap,
            };
        let layout = layouts.wrapping_add((site >> GAP_BITS) * LAYOUT_UNIT as u64);
        let new_bytes = if layouts_seen.insert(layout) { layout_size(executable.bytes_from(layout)?) } else { 0 };
        charge(code, uncharged - sites.len() + new_bytes);
        uncharged = sites.len();
    }
    Ok(())
}

fn layout_size(bytes: &[u8]) -> usize {
    const NUMBERS: usize = 3;
    let numbers = bytes.split_inclusive(|byte| byte >> DIGIT_BITS == 0).take(NUMBERS);
    numbers.map(<[u8]>::len).sum::<usize>().next_multiple_of(LAYOUT_UNIT)
}
