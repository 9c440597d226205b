//! How the types in the tables are read and printed: the trait, and the small types.

use std::fmt::{self, Formatter};

use crate::label::{Label, Labels};
use crate::tokens::{Read, Tokens};

/// A way to write a `T` in ABC.
pub(crate) trait Operand<T> {
    fn read(tokens: &mut Tokens) -> Read<T>;

    /// Prints the value after a space, or nothing for an operand that is left out.
    fn print(value: &T, labels: &Labels, f: &mut Formatter) -> fmt::Result;

    fn labels(_value: &T, _visit: &mut impl FnMut(Label)) {}
}

/// The usual way to write each type.
pub(crate) struct Plain;

/// An operand at the end of the line that may be left out.
pub(crate) struct Optional;

impl<T> Operand<Option<T>> for Optional
where
    Plain: Operand<T>,
{
    fn read(tokens: &mut Tokens) -> Read<Option<T>> {
        (!tokens.at_end()).then(|| Plain::read(tokens)).transpose()
    }

    fn print(value: &Option<T>, labels: &Labels, f: &mut Formatter) -> fmt::Result {
        value.iter().try_for_each(|value| Plain::print(value, labels, f))
    }
}

/// Any number of words.
pub(crate) struct Many;

impl<T> Operand<Box<[T]>> for Many
where
    Plain: Operand<T>,
{
    fn read(tokens: &mut Tokens) -> Read<Box<[T]>> {
        tokens.each_word(Plain::read)
    }

    fn print(values: &Box<[T]>, labels: &Labels, f: &mut Formatter) -> fmt::Result {
        values.iter().try_for_each(|value| Plain::print(value, labels, f))
    }

    fn labels(values: &Box<[T]>, visit: &mut impl FnMut(Label)) {
        values.iter().for_each(|value| Plain::labels(value, visit));
    }
}

impl Operand<bool> for Plain {
    fn read(tokens: &mut Tokens) -> Read<bool> {
        tokens.convert("`TRUE` or `FALSE`", |word| match word {
            "TRUE" => Some(true),
            "FALSE" => Some(false),
            _ => None,
        })
    }

    fn print(value: &bool, _: &Labels, f: &mut Formatter) -> fmt::Result {
        f.write_str(if *value { " TRUE" } else { " FALSE" })
    }
}

/// Which words of a node a partial fill writes, in the order written.
///
/// The descriptor or code comes first, except in `fill3` and `fill3_r`, which always write it. Then come the A
/// arguments and the B arguments, one bit a word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FillMask(Box<[bool]>);

impl FillMask {
    /// Whether word `index` is written. Words past the end of the mask are not.
    pub fn get(&self, index: usize) -> bool {
        self.0.get(index) == Some(&true)
    }

    pub fn bits(&self) -> &[bool] {
        &self.0
    }
}

impl FromIterator<bool> for FillMask {
    fn from_iter<Bits: IntoIterator<Item = bool>>(bits: Bits) -> Self {
        Self(bits.into_iter().collect())
    }
}

impl Operand<FillMask> for Plain {
    fn read(tokens: &mut Tokens) -> Read<FillMask> {
        let bit = |digit: char| digit.to_digit(2).map(|bit| bit == 1);
        tokens.convert("a mask of zeros and ones", |word| word.chars().map(bit).collect()).map(FillMask)
    }

    fn print(mask: &FillMask, _: &Labels, f: &mut Formatter) -> fmt::Result {
        f.write_str(" ")?;
        mask.0.iter().try_for_each(|&bit| write!(f, "{}", u8::from(bit)))
    }
}

/// How the descriptor on the B stack compares with the one that `jmpD` names, as addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Below,
    Equal,
    Above,
}

impl Comparison {
    fn letter(self) -> char {
        match self {
            Self::Below => 'b',
            Self::Equal => 'e',
            Self::Above => 'a',
        }
    }

    fn from_letter(letter: char) -> Option<Self> {
        [Self::Below, Self::Equal, Self::Above].into_iter().find(|comparison| comparison.letter() == letter)
    }
}

impl Operand<[Comparison; 2]> for Plain {
    fn read(tokens: &mut Tokens) -> Read<[Comparison; 2]> {
        tokens.convert("two of the letters `b`, `e` and `a`", |word| {
            word.chars().map(Comparison::from_letter).collect::<Option<Vec<_>>>()?.try_into().ok()
        })
    }

    fn print([first, second]: &[Comparison; 2], _: &Labels, f: &mut Formatter) -> fmt::Result {
        write!(f, " {}{}", first.letter(), second.letter())
    }
}
