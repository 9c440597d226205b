//! A parsed module. ABC repeats itself, so equal lines share one item.

use std::fmt::{self, Display, Formatter};
use std::ops::Index;

use crate::label::Labels;
use crate::{Directive, Header, Instruction, Label};

/// What a line holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// The definition of a label.
    Label(Label),
    Instruction(Instruction),
    Directive(Directive),
}

impl Item {
    /// Calls `visit` on each label that the item defines or uses.
    pub fn for_each_label(&self, mut visit: impl FnMut(Label)) {
        match self {
            Self::Label(label) => visit(*label),
            Self::Instruction(instruction) => instruction.for_each_label(visit),
            Self::Directive(directive) => directive.for_each_label(visit),
        }
    }
}

/// An item and its place. A label and an instruction on one source line are two lines with the same number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line<'m> {
    /// The line in the source, counted from 1.
    pub number: u32,
    pub item: &'m Item,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StoredLine {
    pub number: u32,
    /// An index into the module's items.
    pub item: u32,
}

/// The lines of a module in order, without blank lines and comments. Indexing gives a line's item.
#[derive(Clone, Copy, Debug)]
pub struct Lines<'m> {
    lines: &'m [StoredLine],
    items: &'m [Item],
}

impl<'m> Lines<'m> {
    pub fn len(self) -> usize {
        self.lines.len()
    }

    pub fn is_empty(self) -> bool {
        self.lines.is_empty()
    }

    pub fn get(self, index: usize) -> Option<Line<'m>> {
        self.lines.get(index).map(|line| self.resolve(line))
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Line<'m>> + ExactSizeIterator + Clone {
        self.lines.iter().map(move |line| self.resolve(line))
    }

    fn resolve(self, line: &StoredLine) -> Line<'m> {
        Line { number: line.number, item: &self.items[line.item as usize] }
    }
}

impl Index<usize> for Lines<'_> {
    type Output = Item;

    fn index(&self, index: usize) -> &Item {
        self.resolve(&self.lines[index]).item
    }
}

/// One ABC file. It displays as ABC.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Module {
    pub(crate) header: Header,
    pub(crate) labels: Labels,
    pub(crate) items: Vec<Item>,
    pub(crate) lines: Vec<StoredLine>,
}

impl Module {
    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn lines(&self) -> Lines<'_> {
        Lines { lines: &self.lines, items: &self.items }
    }

    /// The items that the lines share, in order of first use. Each line's item is among them.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// A label's name, which is printable ASCII and no other label's. A label that `.newlocallabel` made has a
    /// comma and a number after its name in the source.
    pub fn name(&self, label: Label) -> &str {
        self.labels.name(label)
    }

    pub fn label_count(&self) -> usize {
        self.labels.len()
    }

    pub fn find(&self, name: &str) -> Option<Label> {
        self.labels.find(name)
    }

    /// The labels that other modules can use.
    pub fn exports(&self) -> impl Iterator<Item = Label> {
        self.items.iter().flat_map(|item| match item {
            Item::Directive(Directive::Export { labels }) => labels.to_vec(),
            Item::Directive(Directive::DescExp { label, node_entry, .. }) => {
                node_entry.iter().chain([label]).copied().collect()
            }
            _ => Vec::new(),
        })
    }

    /// An item of this module as ABC, without indentation.
    pub fn display(&self, item: &Item) -> impl Display {
        fmt::from_fn(move |f| match item {
            Item::Label(label) => f.write_str(self.name(*label)),
            Item::Instruction(instruction) => instruction.print(&self.labels, f),
            Item::Directive(directive) => directive.print(&self.labels, f),
        })
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.lines().iter().try_for_each(|Line { item, .. }| {
            let indent = if matches!(item, Item::Instruction(_)) { "\t" } else { "" };
            writeln!(f, "{indent}{}", self.display(item))
        })
    }
}
