//! A module with its labels resolved.

use super::labels::Labels;
use super::limits::Budget;
use super::problems::Lifted;
use crate::abi::descriptor::Core;
use crate::abi::runtime;
use crate::symbol::{Origin, Symbol};
use abc_parser::{Item, Label, Module};

pub struct Unit<'m> {
    pub module: &'m Module,
    pub index: u32,
    pub labels: Labels<'m>,
    /// By label, for those that are functions, data or imports.
    pub symbols: Vec<Option<Symbol>>,
    pub budget: Budget,
}

impl Unit<'_> {
    pub fn origin(&self, position: usize) -> Origin {
        Origin::new(self.index, self.module.lines().get(position).map_or(0, |line| line.number))
    }

    /// Whether this is one of the StdEnv modules whose code blocks only fit where the compiler inlines them. The
    /// functions that it makes of them as well have faults, which only matter if a program reaches one.
    pub fn has_placeholders(&self) -> bool {
        matches!(self.module.header().name.as_deref(), Some("_SystemStrictLists" | "_SystemStrictMaybes"))
    }

    /// The symbol of a label that is called, or jumped to from outside its function.
    pub fn code(&self, label: Label) -> Lifted<Symbol> {
        let name = self.module.name(label);
        let is_data = match self.labels[label].position {
            Some(position) => matches!(self.module.lines()[position], Item::Directive(_)),
            None => is_descriptor(name),
        };
        if is_data { Err(format!("`{name}` is data, not code")) } else { self.symbol(label) }
    }

    pub fn symbol(&self, label: Label) -> Lifted<Symbol> {
        self.symbols[label.index()]
            .ok_or_else(|| format!("`{}` needs an `.o` directive before it", self.module.name(label)))
    }
}

/// Whether the generator takes this label of `_system` to be a descriptor, even where it does not see that module.
fn is_descriptor(name: &str) -> bool {
    [runtime::FILE, runtime::NAMELESS].contains(&name) || Core::ALL.iter().any(|core| core.label() == name)
}
