//! Grows branches, loads and tables until each reaches.

use super::element::{HALFWORD, Place, WORD};
use super::node::{Node, Switch, Text};
use super::reference::Reference;
use cranelift_entity::EntityRef;

/// The linker puts the veneer for a far branch after the section. This much room is allowed for all of them.
pub const VENEER_ROOM: u32 = 1 << 20;

/// Code can be such that each pass pushes just one more branch out of reach. After this many passes a node must reach
/// with a margin, which doubles each time, and that bounds the number of passes.
const EXACT_PASSES: u32 = 10;

const UNDEFINED: u32 = u32::MAX;

/// Offsets in the code section.
pub struct Addresses {
    places: Vec<u32>,
    end: u32,
}

impl Addresses {
    /// Puts the nodes in a row, with sizes by `size` of a node and its address.
    pub fn assign(text: &Text, size: impl Fn(&Node, u32) -> u32) -> Addresses {
        let mut addresses = Addresses { places: vec![UNDEFINED; text.places], end: 0 };
        for node in &text.nodes {
            match *node {
                Node::Place(place) | Node::Literal(place, _) => addresses.places[place.index()] = addresses.end,
                Node::EntryJump(entry, _) => addresses.places[entry.index()] = addresses.end,
                _ => {}
            }
            addresses.end += size(node, addresses.end);
        }
        addresses
    }

    pub fn of(&self, place: Place) -> u32 {
        let address = self.places[place.index()];
        assert!(address != UNDEFINED, "a label is used but not defined");
        address
    }

    /// The address that `reference` must be able to reach.
    pub fn target(&self, reference: Reference) -> u32 {
        if reference.external { self.end + VENEER_ROOM } else { self.of(reference.target) }
    }
}

pub fn relax(text: &mut Text) -> Addresses {
    let (mut passes, mut margin) = (0, 0i32);
    loop {
        let addresses = Addresses::assign(text, |node, at| text.size(node, at));
        let mut growth = needed_growth(text, &addresses, 0);
        if growth.is_empty() {
            return addresses;
        }
        passes += 1;
        if passes > EXACT_PASSES {
            margin = margin.saturating_mul(2).max(HALFWORD as i32);
            growth = needed_growth(text, &addresses, margin);
        }
        for (index, grown) in growth {
            match (&mut text.nodes[index], grown) {
                (Node::Switch(switch), _) => text.switches[*switch].entry_size *= 2,
                (node, grown) => *node = grown,
            }
        }
    }
}

/// The nodes that do not reach with `margin` to spare: their indices, and what replaces them. A switch stays itself.
fn needed_growth(text: &Text, addresses: &Addresses, margin: i32) -> Vec<(usize, Node)> {
    let (mut at, mut growth) = (0, Vec::new());
    for (index, node) in text.nodes.iter().enumerate() {
        match *node {
            Node::Reference(reference) => {
                if let Some(grown) = reference.grown(at, addresses.target(reference), margin, text.huge) {
                    growth.push((index, Node::Reference(grown)));
                }
            }
            Node::Switch(switch) if !table_reaches(&text.switches[switch], at, addresses, margin as u32) => {
                growth.push((index, node.clone()));
            }
            _ => {}
        }
        at += text.size(node, at);
    }
    growth
}

fn table_reaches(switch: &Switch, at: u32, addresses: &Addresses, margin: u32) -> bool {
    let fits = |&target: &Place| {
        let halfwords = (addresses.of(target) - switch.table(at)).saturating_add(margin) / HALFWORD;
        halfwords >> (u8::BITS * switch.entry_size) == 0
    };
    switch.entry_size == WORD || switch.targets.iter().all(fits)
}
