//! Labels, interned per module.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A name of code or data: an index below [`Module::label_count`](crate::Module::label_count).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u32);

impl Label {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How a thunk is evaluated into a node other than its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EvalEntry {
    /// The directive does not say.
    Absent,
    /// Written `_`: evaluate the thunk by its node entry, then copy the result.
    Generic,
    /// Jump here with the thunk's arguments, and the node to overwrite below them.
    Label(Label),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Labels {
    names: IndexSet<Box<str>, FxBuildHasher>,
    /// What a name stands for since its latest `.newlocallabel`.
    renewed: FxHashMap<Label, Label>,
}

impl Labels {
    pub fn name(&self, label: Label) -> &str {
        &self.names[label.index()]
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn find(&self, name: &str) -> Option<Label> {
        self.names.get_index_of(name).map(|index| Label(index as u32))
    }

    /// What the label's name stands for at this point of the module.
    pub fn latest(&self, label: Label) -> Label {
        self.renewed.get(&label).copied().unwrap_or(label)
    }

    /// Makes the label's name stand for a new label from here on.
    pub fn renew(&mut self, original: Label) -> Label {
        let stem = self.name(original).to_owned();
        let fresh = self.fresh(&stem);
        self.renewed.insert(original, fresh);
        fresh
    }

    pub fn fresh(&mut self, stem: &str) -> Label {
        // No label in the source holds a comma, so this name is new.
        self.add(format!("{stem},{}", self.len()).into())
    }

    pub fn add(&mut self, name: Box<str>) -> Label {
        Label(self.names.insert_full(name).0 as u32)
    }

    /// Does nothing if another label has the name.
    pub fn rename(&mut self, label: Label, name: Box<str>) {
        self.names.replace_index(label.index(), name).ok();
    }
}
