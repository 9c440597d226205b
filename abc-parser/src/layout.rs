//! The stack layouts that `.d` and `.o` declare.

use std::fmt::{self, Formatter};

use crate::label::Labels;
use crate::operand::{Operand, Plain};
use crate::tokens::{Read, Rule, Tokens};

/// The type of a value on the B stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Int,
    Bool,
    Char,
    Real,
    File,
}

impl Kind {
    /// How many slots of the B stack the value takes in 32-bit ABC.
    pub fn slots(self) -> u32 {
        match self {
            Self::Int | Self::Bool | Self::Char => 1,
            Self::Real | Self::File => 2,
        }
    }

    pub fn letter(self) -> char {
        match self {
            Self::Int => 'i',
            Self::Bool => 'b',
            Self::Char => 'c',
            Self::Real => 'r',
            Self::File => 'f',
        }
    }

    pub(crate) fn from_letter(letter: char) -> Option<Self> {
        match letter.to_ascii_lowercase() {
            // A process identifier is an Int.
            'p' => Some(Self::Int),
            letter => [Self::Int, Self::Bool, Self::Char, Self::Real, Self::File]
                .into_iter()
                .find(|kind| kind.letter() == letter),
        }
    }
}

/// What is on the stacks at a call, an entry or a return.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StackLayout {
    /// The number of nodes on the A stack.
    pub a: u32,
    /// The number of slots on the B stack.
    pub b: u32,
    /// The values in those slots, the top one first. They fill the slots exactly.
    pub kinds: Box<[Kind]>,
}

impl StackLayout {
    /// The number of slots that the values take in 32-bit ABC.
    pub fn words(&self) -> u32 {
        self.kinds.iter().map(|kind| kind.slots()).sum()
    }
}

impl Operand<StackLayout> for Plain {
    fn read(tokens: &mut Tokens) -> Read<StackLayout> {
        let a = Plain::read(tokens)?;
        let declared = tokens.peek();
        let b = Plain::read(tokens)?;
        let mut kinds = Vec::new();
        while tokens.at(Rule::word) {
            tokens.convert("the type letters `i`, `b`, `c`, `r` or `f`", |word| {
                word.chars().try_for_each(|letter| Kind::from_letter(letter).map(|kind| kinds.push(kind)))
            })?;
        }
        let filled: u32 = kinds.iter().map(|kind| kind.slots()).sum();
        let reals = kinds.iter().filter(|&&kind| kind == Kind::Real).count() as u32;
        // A code block in a 64-bit module may have been written for either word size.
        if b != filled && !(tokens.is_64_bit && b == filled - reals) {
            return Err(
                declared.fault(format!("the B stack is declared {b} deep, but its types make it {filled} deep"))
            );
        }
        Ok(StackLayout { a, b, kinds: kinds.into() })
    }

    fn print(layout: &StackLayout, _: &Labels, f: &mut Formatter) -> fmt::Result {
        write!(f, " {} {}", layout.a, layout.b)?;
        layout.kinds.iter().try_for_each(|kind| write!(f, " {}", kind.letter()))
    }
}
