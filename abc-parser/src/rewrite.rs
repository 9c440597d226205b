//! Makes a module from another, line by line. Labels keep their meaning, and lines their numbers in the source.

use encoding_rs::mem::decode_latin1;

use crate::module::StoredLine;
use crate::{Directive, Instruction, Item, Label, Module, parser};

/// A new module that starts with the header and the labels of an old one, and no lines.
pub struct Rewriter<'m> {
    old: &'m Module,
    new: Module,
    /// For each item of the old module, its index in the new one, once a line has been kept.
    kept: Vec<Option<u32>>,
    /// The source line that added lines stand for.
    pub number: u32,
}

impl<'m> Rewriter<'m> {
    pub fn new(old: &'m Module) -> Self {
        let new = Module { header: old.header.clone(), labels: old.labels.clone(), ..Module::default() };
        Self { old, new, kept: vec![None; old.items.len()], number: 0 }
    }

    /// Copies the old module's line at `position`.
    pub fn keep(&mut self, position: usize) {
        let StoredLine { number, item } = self.old.lines[position];
        let item = *self.kept[item as usize].get_or_insert_with(|| {
            self.new.items.push(self.old.items[item as usize].clone());
            self.new.items.len() as u32 - 1
        });
        self.new.lines.push(StoredLine { number, item });
    }

    pub fn instruction(&mut self, instruction: Instruction) {
        self.add(Item::Instruction(instruction));
    }

    pub fn directive(&mut self, directive: Directive) {
        if matches!(directive, Directive::Comp { .. }) {
            self.new.header.record(&directive, &self.new.labels);
        }
        self.add(Item::Directive(directive));
    }

    /// Adds a line that is written as ABC.
    ///
    /// # Panics
    /// If the line is malformed.
    pub fn text(&mut self, line: &str) {
        let first = self.new.items.len() as u32;
        parser::read_items(&decode_latin1(line.as_bytes()), &mut self.new).expect("the line is well formed");
        let added = first..self.new.items.len() as u32;
        self.new.lines.extend(added.map(|item| StoredLine { number: self.number, item }));
    }

    pub(crate) fn define(&mut self, label: Label) {
        self.add(Item::Label(label));
    }

    pub(crate) fn fresh_label(&mut self, stem: &str) -> Label {
        self.new.labels.fresh(stem)
    }

    /// The label with this name. If the module has none yet, it gets the directive that `import` makes.
    pub(crate) fn imported(&mut self, name: &str, import: impl FnOnce(Label) -> Directive) -> Label {
        self.new.find(name).unwrap_or_else(|| {
            let label = self.new.labels.add(name.into());
            self.directive(import(label));
            label
        })
    }

    pub(crate) fn rename(&mut self, label: Label, name: String) {
        self.new.labels.rename(label, name.into());
    }

    pub fn finish(self) -> Module {
        self.new
    }

    fn add(&mut self, item: Item) {
        self.new.lines.push(StoredLine { number: self.number, item: self.new.items.len() as u32 });
        self.new.items.push(item);
    }
}
