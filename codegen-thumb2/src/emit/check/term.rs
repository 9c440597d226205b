//! What is known of the contents of one word.

use crate::ir::{Constant, Symbol, Value};
use crate::object::Word;
use crate::regalloc::Target;
use smallvec::{SmallVec, smallvec};
use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Root {
    #[default]
    Unknown,
    /// For a Real, its low word.
    Value(Value),
    HighWord(Value),
    /// Where a node was before a safepoint whose map left this copy out.
    Stale(Value),
    Zero,
    Symbol(Symbol),
    /// The header of a list cell, from which the data near it is reckoned.
    Cons,
    /// The heap pointer at the start of the current IR instruction.
    Heap,
    HeapLimit,
    /// The high end of the frame.
    Frame,
    /// This offset from [`Root::Frame`], rounded down as C wants it.
    Aligned(i32),
    Loaded(Rc<Address>),
    /// One of the words that instructions have computed from these, which are not computed themselves.
    Computed {
        inputs: Rc<[Term]>,
        word: usize,
    },
}

/// A root plus a number.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Term {
    pub root: Root,
    pub offset: i32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Term,
    pub index: Option<Term>,
}

impl Address {
    pub fn plus(&self, bytes: i32) -> Address {
        Address { base: self.base.plus(bytes), index: self.index.clone() }
    }
}

impl From<Term> for Address {
    fn from(base: Term) -> Address {
        Address { base, index: None }
    }
}

impl From<Root> for Term {
    fn from(root: Root) -> Term {
        Term { root, offset: 0 }
    }
}

impl Term {
    pub fn number(number: u32) -> Term {
        Term { root: Root::Zero, offset: number as i32 }
    }

    pub fn of_word(target: Target, word: Word) -> Term {
        match word {
            Word::Number(number) => Term::number(number),
            Word::Address(symbol, offset) => match target.distance_from_cons(symbol) {
                Some(distance) => Term { root: Root::Cons, offset: distance + offset },
                None => Term { root: Root::Symbol(symbol), offset },
            },
        }
    }

    /// The words of a constant, the low one first.
    pub fn of_constant(target: Target, constant: Constant) -> SmallVec<[Term; 2]> {
        match constant {
            Constant::Undefined => smallvec![Term::default()],
            Constant::Real(bits) => smallvec![Term::number(bits as u32), Term::number((bits >> u32::BITS) as u32)],
            _ => smallvec![Term::of_word(target, target.word(constant))],
        }
    }

    pub fn loaded(address: impl Into<Address>) -> Term {
        Root::Loaded(Rc::new(address.into())).into()
    }

    /// The inputs of an instruction that reads these words, with intermediate results traced back to their own.
    pub fn inputs(read: impl IntoIterator<Item = Term>) -> Rc<[Term]> {
        let mut traced: Vec<Term> = Vec::new();
        for term in read {
            match (&term.root, term.offset) {
                (Root::Computed { inputs, word: 0 }, 0) => traced.extend_from_slice(inputs),
                (Root::Computed { inputs, .. }, 0) if traced.ends_with(inputs) => {}
                _ => traced.push(term),
            }
        }
        traced.into()
    }

    pub fn plus(&self, number: i32) -> Term {
        Term { root: self.root.clone(), offset: self.offset.wrapping_add(number) }
    }

    /// Anything will do where nothing is expected.
    pub fn fits(&self, expected: &Term) -> bool {
        expected.root == Root::Unknown || self == expected
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.root, Root::Zero | Root::Symbol(_) | Root::Cons)
    }

    /// Whether one load or a chain of them leads from `start` to this.
    pub fn is_reached_from(&self, start: &Term) -> bool {
        let Root::Loaded(address) = &self.root else { return false };
        address.base.root == start.root || address.base.is_reached_from(start)
    }
}

impl Display for Term {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match &self.root {
            Root::Unknown => return out.write_str("nothing known"),
            Root::Zero => return write!(out, "{}", self.offset),
            Root::Value(value) => write!(out, "{value}"),
            Root::HighWord(value) => write!(out, "the high word of {value}"),
            Root::Stale(value) => write!(out, "a copy of {value} that a safepoint's map left out"),
            Root::Symbol(symbol) => write!(out, "{symbol}"),
            Root::Loaded(address) => write!(out, "{address}"),
            Root::Computed { inputs, .. } => write!(out, "a result of ({})", list(inputs)),
            other => write!(out, "{other:?}"),
        }?;
        if self.offset == 0 { Ok(()) } else { write!(out, "{:+}", self.offset) }
    }
}

impl Display for Address {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match &self.index {
            Some(index) => write!(out, "[{}, {index}]", self.base),
            None => write!(out, "[{}]", self.base),
        }
    }
}

pub fn list(terms: &[Term]) -> String {
    terms.iter().map(Term::to_string).collect::<Vec<_>>().join(", ")
}
