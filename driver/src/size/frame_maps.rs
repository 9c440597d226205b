//! Divides the frame maps among the functions. What several sites share goes to the first of them.

use std::collections::HashSet;

use anyhow::{Context, Result};
use codegen_thumb2::abi::frame::SHALLOW_WORDS;
use codegen_thumb2::abi::frame_map::{DIGIT_BITS, GAP_BITS, INDEX_SECTION, IndexEntry, LAYOUT_UNIT};
use codegen_thumb2::abi::slot_tree::LEAF_SLOTS;
use gimli::{EndianSlice, LittleEndian, Reader};
use object::{Object, ObjectSection};

use super::Category;
use super::symbols::Part;
use crate::executable::Executable;

const ENTRY_BYTES: usize = size_of::<IndexEntry>();
const HALFWORD: u64 = 2;

pub fn attribute(executable: &Executable, parts: &mut [Part]) -> Result<()> {
    let Some(index) = executable.elf.section_by_name(INDEX_SECTION) else { return Ok(()) };
    let mut records_seen = HashSet::new();
    for entry in (index.address()..index.address() + index.size()).step_by(ENTRY_BYTES) {
        let charge = |return_address: u64, bytes: usize| {
            let before = parts.partition_point(|part| part.range.start < return_address);
            if let Some(part) = parts[..before].last_mut().filter(|part| return_address <= part.range.end) {
                part.bytes.add(Category::FrameMaps, bytes as u64);
            }
        };
        read_group(executable, entry, &mut records_seen, charge).context("its frame maps are damaged")?;
    }
    Ok(())
}

/// Calls `charge` with the return address and the bytes of each site.
fn read_group(
    executable: &Executable,
    entry: u64,
    records_seen: &mut HashSet<u64>,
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
        let new_bytes = layout_size(executable, layout, records_seen)?;
        charge(code, uncharged - sites.len() + new_bytes);
        uncharged = sites.len();
    }
    Ok(())
}

/// The bytes of a layout and of the halves that it leads to, but for those that have been seen.
fn layout_size(executable: &Executable, layout: u64, seen: &mut HashSet<u64>) -> Result<usize> {
    if !seen.insert(layout) {
        return Ok(0);
    }
    let bytes = executable.bytes_from(layout)?;
    let mut record = EndianSlice::new(bytes, LittleEndian);
    let (words, _return_slot, mut halves) = (record.read_uleb128_u32()?, record.read_uleb128()?, 0);
    if words > SHALLOW_WORDS {
        let (slots, branch) = (record.read_uleb128_u32()?, record.read_uleb128()?);
        halves = halves_size(executable, layout, slots, branch, seen)?;
    }
    let pointers = 1 + record.iter().take_while(|&byte| byte >> DIGIT_BITS != 0).count();
    Ok([halves, bytes.len() - record.len() + pointers].map(|size| size.next_multiple_of(LAYOUT_UNIT)).iter().sum())
}

/// The bytes that a branch in `record` leads to, but for those that have been seen.
fn halves_size(
    executable: &Executable,
    record: u64,
    slots: u32,
    branch: u64,
    seen: &mut HashSet<u64>,
) -> Result<usize> {
    let address = record.wrapping_sub(branch);
    if slots <= LEAF_SLOTS || branch == 0 || !seen.insert(address) {
        return Ok(0);
    }
    let bytes = executable.bytes_from(address)?;
    let (mut halves, mut size) = (EndianSlice::new(bytes, LittleEndian), 0);
    for branch in [halves.read_uleb128()?, halves.read_uleb128()?] {
        size += halves_size(executable, address, slots / 2, branch, seen)?;
    }
    Ok(size + bytes.len() - halves.len())
}
