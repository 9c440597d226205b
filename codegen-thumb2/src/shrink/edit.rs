//! Changes to the items of a function.

use crate::object::{Code, Item};
use cranelift_entity::EntityRef;
use std::ops::Range;

/// Items of a function, which may be none, and what takes their place.
pub type Replacement = (Range<usize>, Vec<Item>);

/// The ranges do not overlap. Their notes of source lines stay, since a line holds up to the next.
pub fn replace(code: &mut Code, mut replacements: Vec<Replacement>) {
    replacements.sort_unstable_by_key(|(range, _)| (range.start, range.end));
    let (mut old, mut done) = (std::mem::take(&mut code.items).into_iter(), 0);
    for (range, items) in replacements {
        code.items.extend(old.by_ref().take(range.start - done));
        code.items.extend(old.by_ref().take(range.len()).filter(|item| matches!(item, Item::Source(_))).chain(items));
        done = range.end;
    }
    code.items.extend(old);
}

pub fn drop_unused_labels(code: &mut Code) {
    let mut used = vec![false; code.labels as usize];
    code.items.iter().flat_map(Item::targets).for_each(|label| used[label.index()] = true);
    code.items.retain(|item| !matches!(item, Item::Label(label) if !used[label.index()]));
}
