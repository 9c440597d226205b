//! Frame maps, which give the [`FrameLayout`] for every return address at which a collection may happen.
//!
//! An object has an *index* and a *table*. The linker joins all indices, in the order of their code, into one array
//! that the collector searches. Each index entry is two words, and stands for a *group* of up to [`GROUP_SITES`]
//! sites: a code address a halfword before the first, with bit 0 clear, and the address of the group in the table.
//!
//! The table is a string of unsigned LEB128 numbers: the distinct layouts, commonest first, and then the groups.
//!
//! ```text
//! layout  words, return slot, older, a bit for each slot that holds a pointer (of any length); padded to LAYOUT_UNIT
//! older   only with more than SHALLOW_WORDS words: the slots that a branch spans from the frame's high end, branch
//! branch  for LEAF_SLOTS slots, a bit for each; for more, 0 or the bytes back to its halves from this record's start
//! halves  branch, branch; they come before the first layout that needs them, and later ones share them
//! group   bytes back to the first layout, number of sites, sites
//! site    layout's offset / LAYOUT_UNIT << GAP_BITS | gap; a gap that does not fit is 0 here, and follows
//! ```
//!
//! A gap counts halfwords from the site before, or from the index entry's address. A return address with the same
//! layout as the one before it is left out, so a site holds up to the next.

use super::frame::{FrameLayout, SHALLOW_WORDS};
use super::slot_tree::{Branch, Halves};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::sync::Arc;

/// The index: `SHT_PROGBITS`, `SHF_ALLOC | SHF_LINK_ORDER` with the code section as its link, aligned to a word.
/// Its name is a C identifier, for which every linker defines [`INDEX_BOUNDS`].
pub const INDEX_SECTION: &str = "clean_frames";
/// The symbols at the start and the end of the joined index.
pub const INDEX_BOUNDS: [&str; 2] = ["__start_clean_frames", "__stop_clean_frames"];
/// The table: `SHT_PROGBITS`, `SHF_ALLOC`, with no alignment and no relocations.
pub const TABLE_SECTION: &str = ".rodata.clean_frames";

/// The most sites in a group, which the collector reads one by one.
pub const GROUP_SITES: usize = 32;
/// The low bits of a site that hold its gap.
pub const GAP_BITS: u32 = 5;
/// Layouts start at multiples of this many bytes from the first.
pub const LAYOUT_UNIT: usize = 4;
/// The bits of a number in each of its bytes, lowest first. The bit above them says that more follow.
pub const DIGIT_BITS: u32 = 7;

const MORE_DIGITS: u8 = 1 << DIGIT_BITS;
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

/// Where in the table each part of a tree is.
type HalvesPlaces<'a> = FxHashMap<&'a Arc<Halves>, usize>;

impl FrameMap {
    /// Encodes `sites`: the offsets of return addresses in the code section, even, above 0 and strictly ascending.
    pub fn encode<'a>(sites: impl IntoIterator<Item = (u32, &'a FrameLayout)>) -> FrameMap {
        let mut sites: Vec<_> = sites.into_iter().collect();
        sites.dedup_by_key(|site| site.1);
        let mut map = FrameMap::default();
        let (mut places, mut halves) = (FxHashMap::default(), FxHashMap::default());
        for layout in commonest_first(&sites) {
            map.push_halves(layout.older_pointers.root(), &mut halves);
            map.pad();
            places.insert(layout, (map.table.len() / LAYOUT_UNIT) as u32);
            map.push_layout(layout, &halves);
        }
        for group in sites.chunks(GROUP_SITES) {
            let mut previous = group[0].0 - HALFWORD;
            let start = map.table.len() as u32;
            map.index.push(IndexEntry { code: previous, table: start });
            map.push_number(start);
            map.push_number(group.len() as u32);
            for &(offset, layout) in group {
                debug_assert!(offset > previous && offset % HALFWORD == 0, "misplaced safepoint at {offset}");
                map.push_site((offset - previous) / HALFWORD, places[layout]);
                previous = offset;
            }
        }
        map
    }

    fn push_site(&mut self, gap: u32, place: u32) {
        if gap < 1 << GAP_BITS {
            self.push_number(place << GAP_BITS | gap);
        } else {
            self.push_number(place << GAP_BITS);
            self.push_number(gap);
        }
    }

    /// Writes what a branch leads to, unless that has its place.
    fn push_halves<'a>(&mut self, branch: &'a Branch, places: &mut HalvesPlaces<'a>) {
        let Branch::Halves(halves) = branch else { return };
        if !places.contains_key(halves) {
            halves.parts.iter().for_each(|part| self.push_halves(part, places));
            let record = self.table.len();
            halves.parts.iter().for_each(|part| self.push_branch(part, record, places));
            places.insert(halves, record);
        }
    }

    fn push_branch(&mut self, branch: &Branch, record: usize, places: &HalvesPlaces) {
        self.push_number(match branch {
            Branch::Bits(bits) => *bits,
            Branch::Halves(halves) => (record - places[halves]) as u32,
        });
    }

    fn pad(&mut self) {
        self.table.resize(self.table.len().next_multiple_of(LAYOUT_UNIT), 0);
    }

    fn push_layout(&mut self, layout: &FrameLayout, places: &HalvesPlaces) {
        let record = self.table.len();
        self.push_number(layout.words);
        self.push_number(layout.return_slot);
        if layout.words > SHALLOW_WORDS {
            self.push_number(layout.older_pointers.span());
            self.push_branch(layout.older_pointers.root(), record, places);
        }
        let digit = |slot: u32| (slot / DIGIT_BITS) as usize;
        let start = self.table.len();
        self.table.resize(start + layout.pointers.last().map_or(0, |&slot| digit(slot)), MORE_DIGITS);
        self.table.push(0);
        for &slot in &layout.pointers {
            self.table[start + digit(slot)] |= 1 << (slot % DIGIT_BITS);
        }
        self.pad();
    }

    fn push_number(&mut self, mut number: u32) {
        while number >= u32::from(MORE_DIGITS) {
            self.table.push(number as u8 | MORE_DIGITS);
            number >>= DIGIT_BITS;
        }
        self.table.push(number as u8);
    }
}

/// The distinct layouts. Equally common ones keep the order of their first sites, so the result is reproducible.
fn commonest_first<'a>(sites: &[(u32, &'a FrameLayout)]) -> Vec<&'a FrameLayout> {
    let mut uses = FxHashMap::default();
    for &(offset, layout) in sites {
        uses.entry(layout).or_insert((0u32, offset)).0 += 1;
    }
    let mut layouts: Vec<_> = uses.into_iter().collect();
    layouts.sort_unstable_by_key(|&(_, (count, first))| (Reverse(count), first));
    layouts.into_iter().map(|(layout, _)| layout).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(words: u32, pointers: impl IntoIterator<Item = u32>) -> FrameLayout {
        FrameLayout {
            words,
            return_slot: words - 1,
            pointers: pointers.into_iter().collect(),
            ..FrameLayout::default()
        }
    }

    #[test]
    fn encodes_shared_layouts_long_gaps_and_wide_frames() {
        let (narrow, wide) = (layout(3, [0, 1]), layout(100, [1, 14]));
        let map = FrameMap::encode([(4, &narrow), (10, &wide), (20, &wide), (1010, &narrow)]);
        assert_eq!(map.index, [IndexEntry { code: 2, table: 12 }]);
        let layouts = [3, 2, 0b11, 0, 100, 99, 0x82, 0x80, 1, 0, 0, 0];
        let group = [12, 3, 1, 1 << GAP_BITS | 3, 0, 0xf4, 3];
        assert_eq!(map.table, [&layouts[..], &group].concat());
    }

    #[test]
    fn deep_frames_share_their_older_slots() {
        let mut first = layout(200, [0]);
        first.older_pointers.set_leaf(0, 0b101);
        first.older_pointers.set_leaf(1, 0b110);
        let mut second = first.clone();
        second.older_pointers.set_leaf(3, 1);
        let map = FrameMap::encode([(4, &first), (10, &second)]);
        let (shared, of_first) = ([0b101, 0b110, 0, 0], [0xc8, 1, 0xc7, 1, 56, 4, 1, 0]);
        let (added, of_second) = ([0, 1, 14, 2], [0xc8, 1, 0xc7, 1, 112, 2, 1, 0]);
        assert_eq!(map.table[..24], [&shared[..], &of_first, &added, &of_second].concat());
    }

    #[test]
    fn a_large_program_with_saved_registers_takes_three_bytes_a_site() {
        const SAVED_WORDS: u32 = 9;
        let mut seed = 1u32;
        let mut below = |bound: u32| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 16) % bound
        };
        let mut offset = 0;
        let mut site = |_| {
            offset += HALFWORD * (3 + below(28));
            let own_words = 1 + below(6);
            let registers = std::collections::BTreeSet::from([below(3), below(5), below(8)]);
            let slots = (0..own_words - 1).filter(|_| below(4) != 0).map(|slot| SAVED_WORDS + slot);
            (offset, layout(SAVED_WORDS + own_words, registers.into_iter().chain(slots)))
        };
        let sites: Vec<_> = (0..60_000).map(&mut site).collect();
        let map = FrameMap::encode(sites.iter().map(|(offset, layout)| (*offset, layout)));
        let bytes = map.table.len() + size_of_val(&map.index[..]);
        assert!(bytes <= 3 * sites.len(), "{bytes} bytes");
    }
}
