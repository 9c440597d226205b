//! Operands that are labels.

use std::fmt::{self, Formatter};

use crate::label::{EvalEntry, Label, Labels};
use crate::operand::{Operand, Plain};
use crate::text::name;
use crate::tokens::{Read, Rule, Token, Tokens};

/// Stands where ABC has no label to give.
const PLACEHOLDER: &str = "_";
/// The operand of `.start` in a module without a `Start` function.
const NO_START: &str = "_nostart_";

/// The label that `token` stands for at this point of the module.
pub(crate) fn mention(labels: &mut Labels, token: Token) -> Read<Label> {
    intern(labels, token).map(|label| labels.latest(label))
}

fn intern(labels: &mut Labels, token: Token) -> Read<Label> {
    match labels.find(token.text) {
        Some(label) if !token.text.contains(',') => Ok(label),
        _ if token.text == PLACEHOLDER => Err(token.expected("a label")),
        _ => Ok(labels.add(name(token)?)),
    }
}

impl Operand<Label> for Plain {
    fn read(tokens: &mut Tokens) -> Read<Label> {
        let token = tokens.take(Rule::word, "a label")?;
        mention(tokens.labels, token)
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
        intern(tokens.labels, token).map(|original| tokens.labels.renew(original))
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
