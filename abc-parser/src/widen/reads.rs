//! Widens the instructions that read a record without saying which.
//!
//! The record is one of those with the instruction's sizes whose fields agree with how the values are used. Where
//! these put a used field in different places, as `{!Real, !Int}` and `{!Int, !Int}` do with their last one, the code
//! calls a routine that tests the descriptor, which all reads of that kind share. An unused field is not read at all.
//!
//! Pointers come first in a node, and have the same places whatever follows them. And of records that agree on a
//! field's place, the smallest one's sizes lead to it in all of them. So a read may state fewer words than its node
//! has, and never states more.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::operands::{Part, Read};
use super::records::Scope;
use super::slots::{Value, words};
use crate::{Directive, Instruction, Kind, Label, Rewriter, StackLayout};

/// A way in which the node may be laid out.
struct Candidate<'r> {
    /// `None` for a node of any descriptor but those of the other candidates.
    descriptor: Option<&'r str>,
    fields: Vec<Value>,
}

/// The number of a record's pointers, and the value of each unboxed field that is used.
type Usage = (u32, Vec<Option<Value>>);

/// What the reads with one [`Usage`] become.
struct Plan {
    b_size: u32,
    /// For each unboxed field that is used.
    fields: Vec<Option<Access>>,
}

#[derive(Clone, Copy)]
enum Access {
    Direct(Place),
    Call(Label, Kind),
}

/// The operands of a `push_r_args_b`.
#[derive(Clone, Copy)]
struct Place {
    a_size: u32,
    b_size: u32,
    words: Part,
}

impl Place {
    fn push(self, node: u32) -> Instruction {
        let Place { a_size, b_size, words: Part { first, count } } = self;
        Instruction::PushRArgsB { node, a_size, b_size, first, count }
    }
}

/// A routine from a node to its field.
struct Selector<'r> {
    label: Label,
    kind: Kind,
    /// Each with the descriptors that have the field there.
    tested: Vec<(Place, Vec<&'r str>)>,
    otherwise: Place,
    /// The source line of the first read.
    number: u32,
}

/// Widens the reads of one module.
pub struct Reads<'r> {
    scope: &'r Scope<'r>,
    /// `None` where the reads stay as they are.
    plans: FxHashMap<Usage, Option<Plan>>,
    selectors: Vec<Selector<'r>>,
}

impl<'r> Reads<'r> {
    pub fn new(scope: &'r Scope<'r>) -> Self {
        Self { scope, plans: FxHashMap::default(), selectors: Vec::new() }
    }

    /// Writes the read anew and returns true, unless it stays as it is. `values` are the settled ones that it pushes.
    pub fn widen(&mut self, read: Read, values: &[Value], out: &mut Rewriter) -> bool {
        let Read { node, a_size, b_size, pointers: Part { first, count }, unboxed, replaces } = read;
        let (skipped, mut used) = (unboxed.first as usize - 1, vec![None; b_size as usize]);
        values.iter().zip(&mut used[skipped..]).for_each(|(&value, field)| *field = value.is_used().then_some(value));
        let plan = |usage: &Usage| plan(usage, self.scope, &mut self.selectors, out);
        let Some(Plan { b_size, fields }) = self.plans.entry((a_size, used)).or_insert_with_key(plan) else {
            return false;
        };
        for &access in fields[skipped..][..values.len()].iter().rev() {
            match access {
                None => out.instruction(Instruction::PushInt { value: 0 }),
                Some(Access::Direct(place)) => out.instruction(place.push(node)),
                Some(Access::Call(target, kind)) => {
                    out.instruction(Instruction::PushA { offset: node });
                    out.directive(Directive::D { layout: one_node() });
                    out.instruction(Instruction::Jsr { target });
                    out.directive(Directive::O { layout: one_value(kind) });
                }
            }
        }
        let b_size = *b_size;
        match (replaces, count) {
            (true, 0) => out.instruction(Instruction::PopA { count: 1 }),
            (true, _) => out.instruction(Instruction::ReplRArgsA { a_size, b_size, first, count }),
            (false, 0) => {}
            (false, _) => out.instruction(Instruction::PushRArgsA { node, a_size, b_size, first, count }),
        }
        true
    }

    /// Writes the routines that the reads call.
    pub fn finish(&self, out: &mut Rewriter) {
        self.selectors.iter().for_each(|selector| selector.write(out));
    }
}

fn plan<'r>(usage: &Usage, scope: &Scope<'r>, selectors: &mut Vec<Selector<'r>>, out: &mut Rewriter) -> Option<Plan> {
    let (&(a_size, ref used), b_size) = (usage, usage.1.len() as u32);
    let agrees =
        |fields: &[Value]| used.iter().zip(fields).all(|(value, &field)| value.is_none_or(|value| value == field));
    let records = scope.with_shape(a_size, b_size).iter().filter(|record| agrees(&record.fields));
    let mut candidates: Vec<_> =
        records.map(|record| Candidate { descriptor: Some(&record.label), fields: record.fields.clone() }).collect();

    // A code block may read a node that is no such record. Then only the values that it uses as Reals are Reals.
    let as_used: Vec<_> = used.iter().map(|value| value.unwrap_or(Value::WORD)).collect();
    if candidates.is_empty() || scope.may_count_words(a_size, b_size) && !as_used.contains(&Value::REAL) {
        candidates.push(Candidate { descriptor: None, fields: as_used });
    }
    if !candidates.iter().any(|candidate| candidate.fields.contains(&Value::REAL)) {
        return None;
    }
    let mut access = |index, value| {
        let mut tested = places(a_size, index, &candidates);
        let (otherwise, _) = tested.pop().expect("there is always a candidate");
        if tested.is_empty() {
            return Access::Direct(otherwise);
        }
        let (label, kind) = (out.fresh_label("field"), if value == Value::REAL { Kind::Real } else { Kind::Int });
        selectors.push(Selector { label, kind, tested, otherwise, number: out.number });
        Access::Call(label, kind)
    };
    let fields = used.iter().enumerate().map(|(index, value)| value.map(|value| access(index, value))).collect();
    Some(Plan { b_size: fewest_words(&candidates), fields })
}

fn fewest_words<'c>(candidates: impl IntoIterator<Item = &'c Candidate<'c>>) -> u32 {
    candidates.into_iter().map(|candidate| words(&candidate.fields)).min().expect("there is always a candidate")
}

/// The places of the unboxed field with this index, and their descriptors. The last needs no test: it is the one whose
/// descriptors are not all known, or else the one with the most.
fn places<'r>(a_size: u32, index: usize, candidates: &[Candidate<'r>]) -> Vec<(Place, Vec<&'r str>)> {
    let mut by_word: BTreeMap<u32, Vec<&Candidate>> = BTreeMap::new();
    for candidate in candidates {
        by_word.entry(1 + words(&candidate.fields[..index])).or_default().push(candidate);
    }
    let mut groups: Vec<_> = by_word.into_iter().collect();
    groups.sort_by_key(|(_, group)| (group.iter().any(|candidate| candidate.descriptor.is_none()), group.len()));
    let count = candidates[0].fields[index].words();
    let place = |(first, group): (u32, Vec<&Candidate<'r>>)| {
        let place = Place { a_size, b_size: fewest_words(group.iter().copied()), words: Part { first, count } };
        (place, group.iter().filter_map(|candidate| candidate.descriptor).collect())
    };
    groups.into_iter().map(place).collect()
}

impl Selector<'_> {
    fn write(&self, out: &mut Rewriter) {
        out.number = self.number;
        out.directive(Directive::O { layout: one_node() });
        out.define(self.label);
        let labels: Vec<_> = self.tested.iter().map(|_| out.fresh_label("field")).collect();
        for ((_, descriptors), &target) in self.tested.iter().zip(&labels) {
            for name in descriptors {
                let descriptor = out.imported(name, |label| Directive::ImpDesc { label });
                out.instruction(Instruction::EqDesc { descriptor, arity: 0, node: 0 });
                out.instruction(Instruction::JmpTrue { target });
            }
        }
        self.give(self.otherwise, out);
        for (&(place, _), label) in self.tested.iter().zip(labels) {
            out.define(label);
            self.give(place, out);
        }
    }

    fn give(&self, place: Place, out: &mut Rewriter) {
        out.instruction(place.push(0));
        out.instruction(Instruction::PopA { count: 1 });
        out.directive(Directive::D { layout: one_value(self.kind) });
        out.instruction(Instruction::Rtn);
    }
}

fn one_node() -> StackLayout {
    StackLayout { a: 1, ..StackLayout::default() }
}

fn one_value(kind: Kind) -> StackLayout {
    StackLayout { a: 0, b: kind.slots(), kinds: [kind].into() }
}
