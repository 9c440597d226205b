//! Unique nodes, and the reuse of their room.
//!
//! A variable of a unique shape may be read at will, but is passed on only once on any path. Matching one frees its
//! room. As in the Clean compiler, that may then take any constructor of any type that is no larger. With two words or
//! more, it may also take a small thunk, or be the node that a function fills.

use super::frame::{Spare, Variable};
use super::nodes::Destination;
use super::site::Site;
use super::thunks::SMALL_THUNK_WORDS;
use super::types::{Constructor, Type, WRAPPER, mask, sizes, written};
use super::writer::Generator;

impl Generator<'_> {
    pub fn is_unique(&self, ty: Type) -> bool {
        ty.shape().is_some_and(|shape| self.shapes[shape].is_unique())
    }

    pub fn may_pass_on(&self, variable: &Variable) -> bool {
        !(variable.is_borrowed && self.is_unique(variable.ty))
    }

    /// Pushes a variable for others to keep.
    pub fn pass_on(&mut self, variable: Variable, ty: Type) {
        self.frame.spent.extend(self.is_unique(ty).then_some(variable.id));
        self.push_as(variable, ty);
    }

    /// Pushes the fields of the unique node on top, whose room is then free.
    pub fn open_for_reuse(&mut self, site: &mut Site, node: Variable, constructor: &Constructor) {
        let (a, b) = sizes(&constructor.fields);
        let (suffix, count) = (constructor.suffix(), if constructor.is_record { b } else { a });
        self.frame.apply(format!("push{suffix}_args_u 0 {a} {count}"), &[], &constructor.fields);
        let fields = self.frame.top(site, &constructor.fields);
        self.frame.spares.push(Spare { node, constructor: constructor.clone(), fields });
    }

    /// A statement that matches a unique node, and makes another of its type that later code can use.
    pub fn transform(&mut self, site: &mut Site) {
        let shapes = (0..self.shapes.len()).filter(|&shape| self.shapes[shape].is_unique());
        let any = site.favourite(shapes, |&shape| shape as u64);
        let owned = self.frame.find(site, |variable| self.is_unique(variable.ty) && !variable.is_borrowed);
        let Some(shape) = owned.map_or(any, |variable| variable.ty.shape()) else { return };
        let result = site.pick(&[Type::Strict(shape), Type::Lazy(shape)]);
        let results = [vec![result], self.types(&mut site.part(1), 1, Self::any_type)].concat();
        let join = self.join(&results);
        self.value(if owned.is_some() { site.small() } else { site.part(2) }, Type::Strict(shape));
        self.match_last_use(&mut site.part(1), shape, &mut |this, site, parts| {
            this.frame.declare(site, parts);
            for &ty in results.iter().rev() {
                let site = &mut Site::new(site.bits(), (site.budget / 2).max(1));
                if this.grows(site) { this.compute(site, ty) } else { this.leaf(site, ty) }
            }
            this.frame.jump_to(&join);
        });
        self.frame.arrive(&join);
        self.frame.declare(site, &results);
    }

    fn take_spare(&mut self, site: &mut Site, words: usize) -> Option<Spare> {
        let fits = |spare: &&Spare| spare.constructor.words() >= words && !self.frame.spent.contains(&spare.node.id);
        let spare = site.favourite(self.frame.spares.iter().filter(fits), |spare| spare.node.id).cloned();
        spare.filter(|_| !site.one_in(4)).inspect(|spare| self.frame.spent.push(spare.node.id))
    }

    pub fn spare_for_thunk(&mut self, site: &mut Site) -> Option<Variable> {
        self.take_spare(site, SMALL_THUNK_WORDS).map(|spare| spare.node)
    }

    /// A root has room already, but for a block of fields.
    pub fn spare_for_constructor(&mut self, site: &mut Site, new: &Constructor, to: Destination) -> Option<Spare> {
        let needs_room = if matches!(to, Destination::Root(_)) { new.is_split() } else { new.words() > 0 };
        if needs_room && new.label != WRAPPER { self.take_spare(site, new.words()) } else { None }
    }

    /// Pushes a node for a function to fill.
    pub fn push_room(&mut self, site: &mut Site, ty: Type) {
        match self.spare_for_thunk(site) {
            Some(node) => self.frame.push(node),
            None => self.frame.apply("create", &[], &[ty]),
        }
    }

    /// Lets a field of the new constructor keep the value that is in its place, if there is one of its type.
    pub fn keep_field(&mut self, spare: &Spare, new: &Constructor, index: usize) -> bool {
        let (old, ty, position) = (&spare.constructor, new.fields[index], new.position(index));
        let (a, b) = sizes(&[ty]);
        let stays_put = old.is_split() == new.is_split() || position + a + b == 1;
        let found = (0..old.fields.len()).find(|&other| old.fields[other] == ty && old.position(other) == position);
        let Some(field) = found.filter(|_| stays_put).map(|other| spare.fields[other]) else { return false };
        if !self.is_unique(ty) {
            return true;
        }
        let owner = self.frame.visible().into_iter().find(|variable| variable.has_place_of(&field));
        owner.inspect(|owner| self.frame.spent.push(owner.id)).is_some()
    }

    /// The fields that are written are on top.
    pub fn refill(&mut self, site: &mut Site, spare: &Spare, new: &Constructor, is_written: &[bool], to: Destination) {
        let (fields, mask) = (written(&new.fields, is_written), mask(&new.fields, is_written));
        let (suffix, operands) = (new.suffix(), new.operands());
        match to {
            Destination::Root(root) => {
                self.frame.push(spare.node);
                let line = format!("fill3{suffix} {operands} {} {mask}", self.frame.offset(root));
                self.frame.apply(line, &[&[spare.node.ty], &fields[..]].concat(), &[]);
            }
            Destination::Top(_) => {
                let has_other_header = new.operands() != spare.constructor.operands();
                let header = u8::from(has_other_header || fields.is_empty() || site.one_in(3));
                let (kind, offset) = (if new.is_split() { 2 } else { 1 }, self.frame.offset(spare.node));
                self.frame.apply(format!("fill{kind}{suffix} {operands} {offset} {header}{mask}"), &fields, &[]);
                self.frame.push(spare.node);
            }
        }
    }
}
