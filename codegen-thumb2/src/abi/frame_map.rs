//! Frame maps, which give the [`FrameLayout`] for every return address at which a collection may happen.
//!
//! An object has an *index* and a *table*. The linker joins all indices, in the order of their code, into one array
//! that the collector searches. Each index entry is two words, and stands for a *group* of up to [`GROUP_SITES`]
//! sites: a code address a halfword before the first, with bit 0 clear, and the address of the group in the table.
//!
//! The table has the trees of deep frames, in unaligned words, and then the groups. A group starts at a byte, and is a
//! string of bits and of numbers, which `bits.rs` describes. Most layouts are shorter than a reference to one would be.
//!
//! ```text
//! group   the number of sites less one, in GROUP_BITS; sites
//! site    gap less one; words; return; deep; a bit for each slot that is mapped, set where it holds a pointer
//! return  the slots above that of the return address; where there are no words, that slot's number
//! deep    only with more than SHALLOW_WORDS words: the slots that are mapped; the bytes from the group back to a tree
//! tree    the slots that it spans from the frame's high end; branch
//! branch  for LEAF_SLOTS slots, a bit for each; for more, 0 or the bytes back to its halves from this record's start
//! halves  branch, branch; trees share them
//! ```
//!
//! A gap counts halfwords from the site before, or from the index entry's address. A return address with the same
//! layout as the one before it is left out, so a site holds up to the next. In a frame that is not deep, all slots are
//! mapped, but for a highest one that holds the return address.

use super::bits::{BitReader, BitWriter};
use super::frame::{FrameLayout, SHALLOW_WORDS};
use super::slot_tree::{Branch, Halves, SlotTree};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The index: `SHT_PROGBITS`, `SHF_ALLOC | SHF_LINK_ORDER` with the code section as its link, aligned to a word.
/// Its name is a C identifier, for which every linker defines [`INDEX_BOUNDS`].
pub const INDEX_SECTION: &str = "clean_frames";
/// The symbols at the start and the end of the joined index.
pub const INDEX_BOUNDS: [&str; 2] = ["__start_clean_frames", "__stop_clean_frames"];
/// The table: `SHT_PROGBITS`, `SHF_ALLOC`, with no alignment and no relocations.
pub const TABLE_SECTION: &str = ".rodata.clean_frames";

/// See [`GROUP_SITES`].
pub const GROUP_BITS: u32 = 5;
/// The most sites in a group, which the collector reads one by one.
pub const GROUP_SITES: usize = 1 << GROUP_BITS;
/// The order of the code for a gap, and for the numbers of a deep frame.
pub const GAP_ORDER: u32 = 3;
/// The order of the code for a frame's words.
pub const WORDS_ORDER: u32 = 2;
/// The order of the code for the place of a return address.
pub const RETURN_ORDER: u32 = 0;
/// The bytes after the last full one of a table, since the collector reads a word at any place up to its end.
pub const PADDING_BYTES: usize = 4;

const HALFWORD: u32 = 2;

/// Two words of [`INDEX_SECTION`], in this order. Each needs an `R_ARM_ABS32` against a section's symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexEntry {
    /// An offset in the code section.
    pub code: u32,
    /// An offset in [`TABLE_SECTION`].
    pub table: u32,
}

/// The contents of one object's two sections. Both are empty if it has no sites.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameMap {
    /// See [`INDEX_SECTION`].
    pub index: Vec<IndexEntry>,
    /// See [`TABLE_SECTION`].
    pub table: Vec<u8>,
}

impl FrameMap {
    /// Encodes `sites`: the offsets of return addresses in the code section, even, above 0 and strictly ascending.
    pub fn encode<'a>(sites: impl IntoIterator<Item = (u32, &'a FrameLayout)>) -> FrameMap {
        let mut sites: Vec<_> = sites.into_iter().collect();
        sites.dedup_by_key(|site| site.1);
        let mut trees = Trees::default();
        sites.iter().filter(|site| is_deep(site.1.words)).for_each(|site| trees.add(&site.1.older_pointers));
        let mut map = FrameMap { index: Vec::new(), table: trees.bytes };
        let mut padded_length = 0;
        for group in sites.chunks(GROUP_SITES) {
            let (mut previous, start) = (group[0].0 - HALFWORD, map.table.len() as u32);
            map.index.push(IndexEntry { code: previous, table: start });
            let mut bits = BitWriter::default();
            bits.push_bits(group.len() as u32 - 1, GROUP_BITS);
            for &(offset, layout) in group {
                debug_assert!(offset > previous && offset % HALFWORD == 0, "misplaced safepoint at {offset}");
                bits.push_number((offset - previous) / HALFWORD - 1, GAP_ORDER);
                push_layout(&mut bits, layout, || start - trees.places[&layout.older_pointers]);
                previous = offset;
            }
            padded_length = map.table.len() + bits.full_bytes() + PADDING_BYTES;
            map.table.extend(bits.into_bytes());
        }
        map.table.resize(padded_length, 0);
        map
    }
}

fn is_deep(words: u32) -> bool {
    words > SHALLOW_WORDS
}

/// Turns a return address's slot into its number in the table, and back.
fn from_other_end(words: u32, place: u32) -> Option<u32> {
    words.checked_sub(1).map_or(Some(place), |highest| highest.checked_sub(place))
}

fn mapped_in_shallow(words: u32, return_slot: u32) -> u32 {
    words - u32::from(return_slot + 1 == words)
}

fn push_layout(bits: &mut BitWriter, layout: &FrameLayout, tree_distance: impl FnOnce() -> u32) {
    let &FrameLayout { words, return_slot, ref pointers, .. } = layout;
    bits.push_number(words, WORDS_ORDER);
    bits.push_number(from_other_end(words, return_slot).expect("a frame holds its return address"), RETURN_ORDER);
    if is_deep(words) {
        let mapped = pointers.last().map_or(0, |highest| highest + 1);
        bits.push_number(mapped, GAP_ORDER);
        bits.push_number(tree_distance(), GAP_ORDER);
        bits.push_set(pointers, mapped);
    } else {
        bits.push_set(pointers, mapped_in_shallow(words, return_slot));
    }
}

/// The start of a table, and where in it each tree and each part of one is.
#[derive(Default)]
struct Trees<'a> {
    bytes: Vec<u8>,
    places: FxHashMap<&'a SlotTree, u32>,
    halves: FxHashMap<&'a Arc<Halves>, u32>,
}

impl<'a> Trees<'a> {
    fn add(&mut self, tree: &'a SlotTree) {
        if !self.places.contains_key(tree) {
            self.add_halves(tree.root());
            let place = self.push_record(|trees| [tree.span(), trees.branch_word(tree.root())]);
            self.places.insert(tree, place);
        }
    }

    /// Writes what a branch leads to, unless that has its place.
    fn add_halves(&mut self, branch: &'a Branch) {
        let Branch::Halves(halves) = branch else { return };
        if !self.halves.contains_key(halves) {
            halves.parts.iter().for_each(|part| self.add_halves(part));
            let place = self.push_record(|trees| halves.parts.each_ref().map(|part| trees.branch_word(part)));
            self.halves.insert(halves, place);
        }
    }

    /// For the record that comes next.
    fn branch_word(&self, branch: &Branch) -> u32 {
        match branch {
            Branch::Bits(bits) => *bits,
            Branch::Halves(halves) => self.bytes.len() as u32 - self.halves[halves],
        }
    }

    fn push_record(&mut self, words: impl FnOnce(&Self) -> [u32; 2]) -> u32 {
        let (place, words) = (self.bytes.len() as u32, words(self));
        self.bytes.extend(words.map(u32::to_le_bytes).as_flattened());
        place
    }
}

/// A site as its group has it.
#[derive(Debug, PartialEq, Eq)]
pub struct Site {
    /// The bytes from the index entry's code address.
    pub offset: u32,
    /// Without its older pointers.
    pub layout: FrameLayout,
    /// In a deep frame, the bytes from the group back to the tree of those.
    pub tree_distance: Option<u32>,
    /// The bytes of the group, up to this site's last.
    pub end: usize,
}

/// Decodes the group at the start of `bytes`, unless it is damaged.
pub fn read_group(bytes: &[u8]) -> Option<Vec<Site>> {
    let (mut bits, mut offset) = (BitReader::new(bytes), 0u32);
    let later_sites = bits.bits(GROUP_BITS)?;
    let read_site = |_| {
        offset = offset.checked_add((bits.number(GAP_ORDER)? + 1).checked_mul(HALFWORD)?)?;
        let words = bits.number(WORDS_ORDER)?;
        let return_slot = from_other_end(words, bits.number(RETURN_ORDER)?)?;
        let (mapped, tree_distance) = match is_deep(words) {
            true => (bits.number(GAP_ORDER)?, Some(bits.number(GAP_ORDER)?)),
            false => (mapped_in_shallow(words, return_slot), None),
        };
        let mut layout = FrameLayout { words, return_slot, ..FrameLayout::default() };
        for slot in 0..mapped {
            layout.pointers.extend(bits.bit()?.then_some(slot));
        }
        Some(Site { offset, layout, tree_distance, end: bits.bytes_begun() })
    };
    (0..=later_sites).map(read_site).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(words: u32, pointers: impl IntoIterator<Item = u32>) -> FrameLayout {
        let pointers = pointers.into_iter().collect();
        FrameLayout { words, return_slot: words - 1, pointers, ..FrameLayout::default() }
    }

    #[test]
    fn encodes_sites_bit_by_bit_and_leaves_out_a_repeat() {
        let (narrow, wide) = (layout(3, [1]), FrameLayout { return_slot: 3, ..layout(5, [0, 4]) });
        let map = FrameMap::encode([(4, &narrow), (24, &wide), (40, &wide)]);
        assert_eq!(map.index, [IndexEntry { code: 2, table: 0 }]);
        let bits: String = map.table.iter().map(|byte| format!("{:08b}", byte.reverse_bits())).collect();
        let expected = "10000  1000 111 1 01  011000 01100 010 10001".replace(' ', "");
        assert_eq!(bits, format!("{expected:0<64}"));
    }

    #[test]
    fn deep_frames_share_their_older_slots() {
        let mut first = layout(200, [0]);
        first.older_pointers.set_leaf(0, 0b101);
        first.older_pointers.set_leaf(1, 0b110);
        let mut second = first.clone();
        second.older_pointers.set_leaf(3, 1);
        let map = FrameMap::encode([(4, &first), (10, &second)]);
        let (shared, of_first, added, of_second) = ([0b101, 0b110], [56, 8], [[0, 1], [24, 8]], [112, 8]);
        let words: Vec<u32> = [shared, of_first, added[0], added[1], of_second].concat();
        let (trees, group) = map.table.split_at(map.index[0].table as usize);
        assert_eq!(trees, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
        let distances: Vec<_> = read_group(group).unwrap().iter().map(|site| site.tree_distance).collect();
        assert_eq!(distances, [Some(32), Some(8)]);
    }

    #[test]
    fn a_large_program_with_saved_registers_reads_back_and_takes_under_four_bytes_a_site() {
        const SAVED_WORDS: u32 = 9;
        let (mut random, mut offset) = (fastrand::Rng::with_seed(1), 0);
        let mut site = |_| {
            offset += HALFWORD * random.u32(1..30);
            let words = SAVED_WORDS + random.u32(1..7);
            (offset, layout(words, (0..words - 1).filter(|_| random.bool())))
        };
        let mut sites: Vec<_> = (0..60_000).map(&mut site).collect();
        sites.dedup_by(|later, earlier| later.1 == earlier.1);
        let map = FrameMap::encode(sites.iter().map(|(offset, layout)| (*offset, layout)));
        let read = |entry: &IndexEntry| {
            let (code, group) = (entry.code, read_group(&map.table[entry.table as usize..]).unwrap());
            group.into_iter().map(move |site| (code + site.offset, site.layout))
        };
        assert!(map.index.iter().flat_map(read).eq(sites.iter().cloned()));
        let bytes = map.table.len() + size_of_val(&map.index[..]);
        assert!(bytes < 4 * sites.len(), "{bytes} bytes");
    }
}
