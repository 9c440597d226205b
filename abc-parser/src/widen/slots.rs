//! The values on the B stack, and what is known of their widths.
//!
//! Values that must have the same width are merged into one set. A set that never meets [`Value::WORD`] or
//! [`Value::REAL`] is *unused*: nothing computes with it, returns it or stores it in a record. It takes one word.

use super::obstacle::Obstacle;
use crate::Kind;

/// What one slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value(u32);

impl Value {
    /// An Int, a Bool, a Char, or half of a File.
    pub const WORD: Self = Self(0);
    pub const REAL: Self = Self(1);

    /// The slots that a value of this kind takes.
    pub fn of(kind: Kind) -> &'static [Self] {
        match kind {
            Kind::Real => &[Self::REAL],
            Kind::File => &[Self::WORD; 2],
            Kind::Int | Kind::Bool | Kind::Char => &[Self::WORD],
        }
    }

    /// Both of these need a value that is [settled](Widths::settled).
    pub fn is_used(self) -> bool {
        self <= Self::REAL
    }

    pub fn words(self) -> u32 {
        if self == Self::REAL { 2 } else { 1 }
    }
}

/// How many words these settled values take.
pub fn words(values: &[Value]) -> u32 {
    values.iter().map(|value| value.words()).sum()
}

/// The sets of values. Each value points at an older one of its set, or at itself.
pub struct Widths(Vec<Value>);

impl Default for Widths {
    fn default() -> Self {
        Self(vec![Value::WORD, Value::REAL])
    }
}

impl Widths {
    pub fn unknown(&mut self, count: u32) -> Vec<Value> {
        let first = self.0.len();
        self.0.extend((first as u32..first as u32 + count).map(Value));
        self.0[first..].to_vec()
    }

    /// The oldest value of the set, which is `WORD` or `REAL` if the width is known.
    pub fn settled(&self, mut value: Value) -> Value {
        while self.0[value.0 as usize] != value {
            value = self.0[value.0 as usize];
        }
        value
    }

    pub fn merge(&mut self, one: Value, other: Value) -> Result<(), Obstacle> {
        let roots = [one, other].map(|value| self.settled(value));
        let (older, newer) = (roots[0].min(roots[1]), roots[0].max(roots[1]));
        if (older, newer) == (Value::WORD, Value::REAL) {
            return Err(Obstacle::Confusion);
        }
        [newer, one, other].into_iter().for_each(|value| self.0[value.0 as usize] = older);
        Ok(())
    }
}

/// A B stack, as its top cell in [`Stacks`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stack(u32);

impl Stack {
    pub const EMPTY: Self = Self(u32::MAX);
}

/// Stacks that share their lower parts, so that remembering the one at each line takes little room.
#[derive(Default)]
pub struct Stacks(Vec<(Value, Stack)>);

impl Stacks {
    /// The first of `values` ends up on top.
    pub fn push(&mut self, below: Stack, values: &[Value]) -> Stack {
        values.iter().rev().fold(below, |below, &value| {
            self.0.push((value, below));
            Stack(self.0.len() as u32 - 1)
        })
    }

    pub fn pop(&self, stack: Stack) -> Result<(Value, Stack), Obstacle> {
        self.0.get(stack.0 as usize).copied().ok_or(Obstacle::Depth)
    }

    pub fn drop(&self, stack: Stack, count: u32) -> Result<Stack, Obstacle> {
        (0..count).try_fold(stack, |stack, _| Ok(self.pop(stack)?.1))
    }

    pub fn get(&self, stack: Stack, offset: u32) -> Result<Value, Obstacle> {
        Ok(self.pop(self.drop(stack, offset)?)?.0)
    }

    /// From the top down.
    pub fn values(&self, stack: Stack) -> impl Iterator<Item = Value> {
        std::iter::successors(self.pop(stack).ok(), |&(_, below)| self.pop(below).ok()).map(|(value, _)| value)
    }
}
