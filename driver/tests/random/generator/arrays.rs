//! Making, reading and writing arrays.

use super::frame::{Term, Variable};
use super::site::Site;
use super::types::{INT, Type};
use super::writer::Generator;

/// No array is shorter, so smaller indices cannot fail.
pub const SHORTEST_ARRAY: usize = 4;

impl Generator<'_> {
    pub fn element(&self, array: Type) -> (String, Vec<Type>) {
        self.shapes[array.shape().unwrap()].element().unwrap()
    }

    /// Its elements are all alike at first, or it is a denotation, which starts out without any.
    pub fn new_array(&mut self, site: &mut Site, array: Type) {
        let (operands, parts) = self.element(array);
        if site.budget > 1 && site.one_in(3) {
            let size = SHORTEST_ARRAY + site.below(3);
            self.frame.apply(format!("pushI {size}; create_array_ {operands}"), &[], &[array]);
            let node = self.frame.name(site, array);
            for index in (0..size).rev() {
                self.values(&mut site.part(size), &parts);
                self.store(site, node, &Term::Constant(index as i32));
            }
            return;
        }
        self.values(site, &parts);
        self.push_count(site);
        let least = site.weigh(&[(5, SHORTEST_ARRAY), (1, 3 * SHORTEST_ARRAY)]);
        let taken = [&[INT], &parts[..]].concat();
        self.frame.apply(format!("pushI {least}; addI; create_array {operands}"), &taken, &[array]);
    }

    pub fn push_size(&mut self, array: Variable) {
        self.frame.push(array);
        self.frame.apply(format!("push_arraysize {}", self.element(array.ty).0), &[array.ty], &[INT]);
    }

    /// Mostly one that the loops and guards around it keep in range. Now and then it is out of range.
    pub fn index(&self, site: &mut Site, array: Variable) -> Term {
        let known: Vec<_> = self.frame.indices.iter().filter(|known| known.0.id == array.id).collect();
        if !known.is_empty() && !site.one_in(6) {
            return site.pick(&known).1.plus(site.weigh(&[(60, 0), (1, 1), (1, -1)]));
        }
        match site.below(3) {
            0 => Term::Constant(site.below(SHORTEST_ARRAY) as i32),
            1 => self.term(site).with(site.weigh(&[(20, "remU"), (8, "modI"), (1, "remI")]), Term::Size(array)),
            _ => self.term(site).with("and%", Term::Constant(site.weigh(&[(20, 3), (1, 7)]))),
        }
    }

    /// Pushes the parts of an element, and gives their types.
    pub fn select(&mut self, site: &mut Site, array: Variable) -> Vec<Type> {
        self.push_term(&self.index(site, array));
        self.select_at_top(array)
    }

    pub fn select_at_top(&mut self, array: Variable) -> Vec<Type> {
        let (operands, parts) = self.element(array.ty);
        self.frame.push(array);
        self.frame.apply(format!("select {operands}"), &[array.ty, INT], &parts);
        parts
    }

    /// Pops the parts of an element into an array.
    pub fn store(&mut self, site: &mut Site, array: Variable, index: &Term) {
        let (operands, parts) = self.element(array.ty);
        self.push_term(index);
        self.frame.push(array);
        let keep = if site.one_in(4) { ".keep 0 1; " } else { "" };
        self.frame.apply(format!("update {operands}; {keep}pop_a 1"), &[&[array.ty, INT], &parts[..]].concat(), &[]);
    }

    /// The old element may become variables.
    pub fn write_element(&mut self, site: &mut Site, array: Variable) {
        let ((operands, parts), index) = (self.element(array.ty), self.index(site, array));
        self.values(site, &parts);
        if !site.one_in(3) {
            return self.store(site, array, &index);
        }
        self.push_term(&index);
        self.frame.push(array);
        let (taken, given) = ([&[array.ty, INT], &parts[..]].concat(), [&parts[..], &[array.ty]].concat());
        self.frame.apply(format!("replace {operands}"), &taken, &given);
        self.frame.declare(site, &parts);
    }
}
