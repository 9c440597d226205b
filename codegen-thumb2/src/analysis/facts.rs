//! What is known at one point of a function, and what ends each kind of fact.
//!
//! The lists are short, and the oldest fact makes way for a new one. That nothing is known of a node means that it may
//! be a thunk, a black hole, or not filled yet.

use crate::ir::*;

const MOST_EVALUATED: usize = 48;
const MOST_RELATIONS: usize = 24;
const MOST_CONTENTS: usize = 24;

/// A test that holds. Values never change, so nothing ends this.
#[derive(Clone, Copy, PartialEq)]
pub struct Relation {
    pub cond: Cond,
    pub left: Value,
    pub right: Value,
}

/// What a load reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Header(Value),
    Boxed(Value, Type),
    Size(Value),
    Field(Value, Field, Type),
    Element { array: Value, index: Value, access: Access, ty: Type },
}

impl Source {
    pub fn of(function: &Function, load: &Inst) -> Option<Source> {
        let ty = || function.ty(load.result());
        Some(match load.view() {
            View::Load { node, field } => Source::field(node, field, ty()),
            View::Unbox { node } => Source::Boxed(node, ty()),
            View::Size { array } => Source::Size(array),
            View::Select { access, array, index } => Source::Element { array, index, access, ty: ty() },
            _ => return None,
        })
    }

    pub fn field(node: Value, field: Field, ty: Type) -> Source {
        // The first word is in the same place whatever the form.
        match (field.word, ty) {
            (0, Type::Word) => Source::Header(node),
            _ => Source::Field(node, Field { split: field.reaches_block(ty), ..field }, ty),
        }
    }

    fn place(self) -> Place {
        match self {
            Source::Header(node) => Place::field(node, Field::HEADER, Type::Word),
            Source::Boxed(node, ty) => Place::field(node, Field::FIRST, ty),
            Source::Size(array) => Place::field(array, Field::FIRST, Type::Word),
            Source::Field(node, field, ty) => Place::field(node, field, ty),
            Source::Element { array, index, access, ty } => Place::element(array, index, access, ty),
        }
    }
}

/// A load from the source would yield the value.
#[derive(Clone, Copy, PartialEq)]
pub struct Content {
    pub source: Source,
    pub value: Value,
}

/// Two points have the same era only if no call or evaluation lies on a path between them.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Era(pub u32);

#[derive(Clone, Default)]
pub struct Facts {
    /// The nodes that are filled, and in head normal form.
    pub evaluated: Recent<Value, MOST_EVALUATED>,
    pub relations: Recent<Relation, MOST_RELATIONS>,
    pub contents: Recent<Content, MOST_CONTENTS>,
    pub era: Era,
}

impl Facts {
    /// Keeps what holds on another path too. The era is for the caller to settle.
    pub fn meet(&mut self, other: &Facts) {
        self.evaluated.meet(&other.evaluated);
        self.relations.meet(&other.relations);
        self.contents.meet(&other.contents);
    }

    /// Ends the facts that an instruction may make false.
    pub fn forget_changed_by(&mut self, function: &Function, aliases: &Aliases, inst: &Inst) {
        if let Some(target) = made_a_thunk(inst) {
            self.evaluated.forget(|node| aliases.may_be_same(node, target));
        }
        if self.contents.is_empty() {
            return;
        }
        if inst.op == Op::Evaluate {
            return self.forget_for_evaluation();
        }
        for written in inst.places_written(function) {
            self.contents.forget(|content| aliases.may_alias(function, written, content.source.place()));
        }
        if inst.op.may_collect(function.stage) {
            // The collector may turn a selector into its value.
            let evaluated = &self.evaluated;
            self.contents.forget(|content| matches!(content.source, Source::Header(node) if !evaluated.has(node)));
        }
    }

    /// Keeps only what no one but a node's owner can change. That is one word for each node, so a frame that waits
    /// with those words is at most twice the frame that waits with the nodes.
    pub fn forget_for_evaluation(&mut self) {
        let evaluated = &self.evaluated;
        self.contents.forget(|content| match content.source {
            Source::Header(node) => !evaluated.has(node),
            Source::Boxed(_, ty) => ty.words() > 1,
            Source::Size(_) => false,
            Source::Field(..) | Source::Element { .. } => true,
        });
    }
}

/// The node that an instruction may turn from a head normal form into a thunk.
pub fn made_a_thunk(inst: &Inst) -> Option<Value> {
    if !inst.op.writes_memory() {
        return None;
    }
    match inst.view() {
        View::Fill { form, node, .. } => (!form.is_evaluated()).then_some(node),
        View::Patch { node, patches } => (!patches.form.is_evaluated()).then_some(node),
        _ => None,
    }
}

/// The last few items that were added.
#[derive(Clone)]
pub struct Recent<T, const MOST: usize>(Vec<T>);

impl<T, const MOST: usize> Default for Recent<T, MOST> {
    fn default() -> Self {
        Recent(Vec::new())
    }
}

impl<T: Copy + PartialEq, const MOST: usize> Recent<T, MOST> {
    pub fn add(&mut self, item: T) {
        if self.has(item) {
            return;
        }
        if self.0.len() == MOST {
            self.0.remove(0);
        }
        self.0.push(item);
    }

    pub fn has(&self, item: T) -> bool {
        self.0.contains(&item)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The newest first.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.0.iter().rev().copied()
    }

    pub fn forget(&mut self, is_stale: impl Fn(T) -> bool) {
        self.0.retain(|&item| !is_stale(item));
    }

    fn meet(&mut self, other: &Self) {
        self.forget(|item| !other.has(item));
    }
}
