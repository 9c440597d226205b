//! Widens the directives that give sizes or offsets.

use rustc_hash::FxHashMap;

use super::infer::Inferred;
use super::records::unboxed_fields;
use super::slots::{Value, words};
use crate::{Directive, Item, Label, Module};

/// The fields that any node has room for. A record with more keeps all but the first in a block of their own.
pub const NODE_FIELDS: u32 = 2;

pub struct Declarations<'m> {
    module: &'m Module,
    found: &'m Inferred,
    /// By the name of each record type that the module defines: its number of pointers and its type string.
    record_types: FxHashMap<&'m [u8], (u32, &'m str)>,
}

impl<'m> Declarations<'m> {
    pub fn new(module: &'m Module, found: &'m Inferred) -> Self {
        let record_types = module.items().iter().filter_map(|item| match item {
            // The type string of a constructor starts with `d`.
            Item::Directive(Directive::Record { types, a_size, name, .. }) if !types.starts_with('d') => {
                Some((&**name, (*a_size, &**types)))
            }
            _ => None,
        });
        Self { module, found, record_types: record_types.collect() }
    }

    /// What the line becomes, if it is a directive that changes.
    pub fn widened(&self, position: usize) -> Option<Directive> {
        use Directive::*;
        let lines = self.module.lines();
        let Item::Directive(original) = &lines[position] else { return None };
        let mut directive = original.clone();
        match &mut directive {
            Comp { options, .. } => *options = self.module.header().options_for_32_bits().into(),
            D { layout } | O { layout } => layout.b = layout.words(),
            Record { types, b_size, .. } => *b_size = words(&unboxed_fields(types)),
            Caf { label, b_size, .. } => *b_size = self.words_of_code(*label)?,
            Nu { b_size, .. } => {
                let entry = (position..lines.len()).find_map(|next| match lines[next] {
                    Item::Label(label) => Some(label),
                    _ => None,
                });
                *b_size = self.words_of_code(entry?)?;
            }
            DescS { result_descriptor: Some(_), offset1, offset2, name, .. } => {
                // A selector is named `Record.field`.
                let record = &name[..name.iter().rposition(|&byte| byte == b'.')?];
                let (a_size, types) = *self.record_types.get(record)?;
                [*offset1, *offset2] = selector_offsets([*offset1, *offset2], a_size, &unboxed_fields(types))?;
            }
            _ => {}
        }
        (directive != *original).then_some(directive)
    }

    fn words_of_code(&self, label: Label) -> Option<u32> {
        Some(self.found.of_code.get(&label)?.iter().map(|&value| self.found.widths.settled(value).words()).sum())
    }
}

/// The offset that `.descs` gives to the word with this index, in a record of `size` words. The offset after the
/// first word's is skipped if the pointer to a block is there.
fn selector_offset(index: u32, size: u32) -> u32 {
    if index == 0 || size <= NODE_FIELDS { index + 1 } else { index + 2 }
}

/// Widens the offsets of a selector's unboxed field. The second is 0 if the field has no second slot.
fn selector_offsets(offsets: [u32; 2], a_size: u32, fields: &[Value]) -> Option<[u32; 2]> {
    let index_at = |offset| {
        (0..fields.len()).find(|&index| selector_offset(a_size + index as u32, a_size + fields.len() as u32) == offset)
    };
    let offset_of = |index, word| selector_offset(a_size + words(&fields[..index]) + word, a_size + words(fields));
    let first = index_at(offsets[0])?;
    let second = match fields[first] {
        Value::REAL => offset_of(first, 1),
        _ => index_at(offsets[1]).map_or(0, |second| offset_of(second, 0)),
    };
    Some([offset_of(first, 0), second])
}
