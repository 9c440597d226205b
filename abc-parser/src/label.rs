//! Labels, interned per module.

use std::fmt::{self, Formatter};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::operand::{Operand, Plain};
use crate::text::name;
use crate::tokens::{Read, Rule, Token, Tokens};

/// Stands where ABC has no label to give.
const PLACEHOLDER: &str = "_";
/// The operand of `.start` in a module without a `Start` function.
const NO_START: &str = "_nostart_";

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

    /// The label that `token` stands for at this point of the module.
    pub fn mention(&mut self, token: Token) -> Read<Label> {
        let label = self.intern(token)?;
        Ok(self.renewed.get(&label).copied().unwrap_or(label))
    }

    fn intern(&mut self, token: Token) -> Read<Label> {
        match self.find(token.text) {
            Some(label) if !token.text.contains(',') => Ok(label),
            _ if token.text == PLACEHOLDER => Err(token.expected("a label")),
            _ => Ok(self.add(name(token)?)),
        }
    }

    fn renew(&mut self, token: Token) -> Read<Label> {
        let original = self.intern(token)?;
        let fresh = self.fresh(token.text);
        self.renewed.insert(original, fresh);
        Ok(fresh)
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

impl Operand<Label> for Plain {
    fn read(tokens: &mut Tokens) -> Read<Label> {
        let token = tokens.take(Rule::word, "a label")?;
        tokens.labels.mention(token)
    }

    fn print(label: &Label, labels: &Labels, f: &mut Formatter) -> fmt::Result {
        write!(f, " {}", labels.name(*label))
    }

    fn labels(label: &Label, visit: &mut impl FnMut(Label)) {
        visit(*label);
    }
}

/// The operand of `.newlocallabel`.
pub(crate) struct Fresh;

impl Operand<Label> for Fresh {
    fn read(tokens: &mut Tokens) -> Read<Label> {
        let token = tokens.take(Rule::word, "a label")?;
        tokens.labels.renew(token)
    }

    fn print(label: &Label, labels: &Labels, f: &mut Formatter) -> fmt::Result {
        Plain::print(label, labels, f)
    }

    fn labels(label: &Label, visit: &mut impl FnMut(Label)) {
        visit(*label);
    }
}

/// The operand of `.start`.
pub(crate) struct StartLabel;

macro_rules! optional_label {
    ($syntax:ty, $none:expr) => {
        impl Operand<Option<Label>> for $syntax {
            fn read(tokens: &mut Tokens) -> Read<Option<Label>> {
                if tokens.peek().text == $none {
                    tokens.advance();
                    return Ok(None);
                }
                <Plain as Operand<Label>>::read(tokens).map(Some)
            }

            fn print(label: &Option<Label>, labels: &Labels, f: &mut Formatter) -> fmt::Result {
                write!(f, " {}", label.map_or($none, |label| labels.name(label)))
            }

            fn labels(label: &Option<Label>, visit: &mut impl FnMut(Label)) {
                label.iter().copied().for_each(visit);
            }
        }
    };
}

optional_label!(Plain, PLACEHOLDER);
optional_label!(StartLabel, NO_START);

impl Operand<EvalEntry> for Plain {
    fn read(tokens: &mut Tokens) -> Read<EvalEntry> {
        if tokens.at_end() {
            return Ok(EvalEntry::Absent);
        }
        let label: Option<Label> = Plain::read(tokens)?;
        Ok(label.map_or(EvalEntry::Generic, EvalEntry::Label))
    }

    fn print(entry: &EvalEntry, labels: &Labels, f: &mut Formatter) -> fmt::Result {
        match entry {
            EvalEntry::Absent => Ok(()),
            EvalEntry::Generic => write!(f, " {PLACEHOLDER}"),
            EvalEntry::Label(label) => Plain::print(label, labels, f),
        }
    }

    fn labels(entry: &EvalEntry, visit: &mut impl FnMut(Label)) {
        if let EvalEntry::Label(label) = entry {
            visit(*label);
        }
    }
}
