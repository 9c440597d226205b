//! Widens the instructions that read a record without saying which.
//!
//! The record is one of those with the instruction's sizes whose fields agree with how the values are used. Where
//! these put a used field in different places, as `{!Real, !Int}` and `{!Int, !Int}` do with their last one, the code
//! tests the descriptor. An unused field is not read at all.
//!
//! Pointers come first in a node, and have the same places whatever follows them. And of records that agree on a
//! field's place, the smallest one's sizes lead to it in all of them. So a read may state fewer words than its node
//! has, and never states more.

use std::collections::BTreeMap;

use super::operands::{Part, Read};
use super::records::Scope;
use super::slots::{Value, words};
use crate::{Directive, Instruction, Rewriter};

/// A way in which the node may be laid out.
struct Candidate<'r> {
    /// `None` for a node of any descriptor but those of the other candidates.
    descriptor: Option<&'r str>,
    fields: &'r [Value],
}

/// Writes the read anew and returns true, unless it stays as it is. `values` are the settled ones that it pushes.
pub fn widen(read: Read, values: &[Value], scope: &Scope, out: &mut Rewriter) -> bool {
    let Read { node, a_size, b_size, pointers, unboxed, .. } = read;
    let skipped = unboxed.first as usize - 1;
    let agrees = |fields: &[Value]| {
        values.iter().zip(&fields[skipped..]).all(|(value, field)| !value.is_used() || value == field)
    };
    let records = scope.with_shape(a_size, b_size).iter().filter(|record| agrees(&record.fields));
    let mut candidates: Vec<_> =
        records.map(|record| Candidate { descriptor: Some(&record.label), fields: &record.fields }).collect();

    // A code block may read a node that is no such record. Then only the values that it uses as Reals are Reals.
    let mut as_used = vec![Value::WORD; b_size as usize];
    values.iter().zip(&mut as_used[skipped..]).filter(|(value, _)| value.is_used()).for_each(|(value, field)| {
        *field = *value;
    });
    if candidates.is_empty() || scope.may_count_words(a_size, b_size) && !as_used.contains(&Value::REAL) {
        candidates.push(Candidate { descriptor: None, fields: &as_used });
    }
    if !candidates.iter().any(|candidate| candidate.fields.contains(&Value::REAL)) {
        return false;
    }

    for (index, value) in values.iter().enumerate().rev() {
        match value.is_used() {
            true => read_field(read, skipped + index, &candidates, out),
            false => out.instruction(Instruction::PushInt { value: 0 }),
        }
    }
    let (Part { first, count }, b_size) = (pointers, fewest_words(&candidates));
    match (read.replaces, count) {
        (true, 0) => out.instruction(Instruction::PopA { count: 1 }),
        (true, _) => out.instruction(Instruction::ReplRArgsA { a_size, b_size, first, count }),
        (false, 0) => {}
        (false, _) => out.instruction(Instruction::PushRArgsA { node, a_size, b_size, first, count }),
    }
    true
}

fn fewest_words<'c>(candidates: impl IntoIterator<Item = &'c Candidate<'c>>) -> u32 {
    candidates.into_iter().map(|candidate| words(candidate.fields)).min().expect("there is always a candidate")
}

/// Pushes the unboxed field with this index.
fn read_field(Read { node, a_size, .. }: Read, index: usize, candidates: &[Candidate], out: &mut Rewriter) {
    let mut by_place: BTreeMap<u32, Vec<&Candidate>> = BTreeMap::new();
    for candidate in candidates {
        by_place.entry(1 + words(&candidate.fields[..index])).or_default().push(candidate);
    }
    let count = candidates[0].fields[index].words();
    let push = |(first, group): &(u32, Vec<&Candidate>)| {
        let b_size = fewest_words(group.iter().copied());
        Instruction::PushRArgsB { node, a_size, b_size, first: *first, count }
    };

    // One place needs no test: the one whose descriptors are not all known, or else the one with the most.
    let mut places: Vec<_> = by_place.into_iter().collect();
    places.sort_by_key(|(_, group)| (group.iter().any(|candidate| candidate.descriptor.is_none()), group.len()));
    let (untested, tested) = places.split_last().expect("there is always a candidate");
    if tested.is_empty() {
        return out.instruction(push(untested));
    }
    let labels: Vec<_> = tested.iter().map(|_| out.fresh_label("field")).collect();
    for ((_, group), &target) in tested.iter().zip(&labels) {
        for name in group.iter().filter_map(|candidate| candidate.descriptor) {
            let descriptor = out.imported(name, |label| Directive::ImpDesc { label });
            out.instruction(Instruction::EqDesc { descriptor, arity: 0, node });
            out.instruction(Instruction::JmpTrue { target });
        }
    }
    let done = out.fresh_label("field");
    out.instruction(push(untested));
    for (place, &label) in tested.iter().zip(&labels) {
        out.instruction(Instruction::Jmp { target: done });
        out.define(label);
        out.instruction(push(place));
    }
    out.define(done);
}
