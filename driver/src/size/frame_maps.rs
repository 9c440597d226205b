//! Divides the frame maps among the functions. What several sites share goes to the first of them.

use std::collections::HashSet;

use anyhow::{Context, Result};
use codegen_thumb2::abi::frame_map::{self, INDEX_SECTION, IndexEntry};
use codegen_thumb2::abi::slot_tree::LEAF_SLOTS;
use object::{Object, ObjectSection};

use super::Category;
use super::symbols::Part;
use crate::executable::Executable;

const ENTRY_BYTES: usize = size_of::<IndexEntry>();
const RECORD_BYTES: usize = size_of::<[u32; 2]>();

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
    let [code, group] = words_at(executable, entry)?;
    let (mut charged, mut shared) = (0, ENTRY_BYTES);
    for site in frame_map::read_group(executable.bytes_from(group)?).context("a group is cut short")? {
        if let Some(tree) = site.tree_distance.map(|distance| group.wrapping_sub(distance.into()))
            && records_seen.insert(tree)
        {
            let [slots, branch] = words_at(executable, tree)?;
            shared += RECORD_BYTES + halves_size(executable, tree, slots, branch, records_seen)?;
        }
        charge(code + u64::from(site.offset), site.end - charged + shared);
        (charged, shared) = (site.end, 0);
    }
    Ok(())
}

fn words_at(executable: &Executable, address: u64) -> Result<[u64; 2]> {
    let words = executable.bytes_from(address)?.as_chunks().0.first_chunk::<2>().context("a record is cut short")?;
    Ok(words.map(|word| u32::from_le_bytes(word).into()))
}

/// The bytes that a branch in `record` leads to, but for those that have been seen.
fn halves_size(
    executable: &Executable,
    record: u64,
    slots: u64,
    branch: u64,
    seen: &mut HashSet<u64>,
) -> Result<usize> {
    let address = record.wrapping_sub(branch);
    if slots <= LEAF_SLOTS.into() || branch == 0 || !seen.insert(address) {
        return Ok(0);
    }
    let mut size = RECORD_BYTES;
    for branch in words_at(executable, address)? {
        size += halves_size(executable, address, slots / 2, branch, seen)?;
    }
    Ok(size)
}
