//! The values on the B stack, and what is known of their widths.
//!
//! Values that must have the same width are merged into one set. A set that never meets [`Value::WORD`] or
//! [`Value::REAL`] is *unused*: nothing computes with it, returns it or stores it in a record. It takes one word.

use rustc_hash::FxHashMap;

use super::obstacle::Obstacle;
use crate::Kind;

/// What one slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
pub struct Widths {
    older: Vec<Value>,
    /// By the oldest value of an unused set: the values that join it once it is used.
    waiting: FxHashMap<Value, Vec<Value>>,
}

impl Default for Widths {
    fn default() -> Self {
        Self { older: vec![Value::WORD, Value::REAL], waiting: FxHashMap::default() }
    }
}

impl Widths {
    pub fn unknown(&mut self, count: u32) -> Vec<Value> {
        let first = self.older.len();
        self.older.extend((first as u32..first as u32 + count).map(Value));
        self.older[first..].to_vec()
    }

    /// A value that is one of these two, depending on the path. They need agree only if it is used.
    pub fn either(&mut self, one: Value, other: Value) -> Value {
        if self.settled(one) == self.settled(other) {
            return one;
        }
        let either = self.unknown(1)[0];
        self.waiting.insert(either, vec![one, other]);
        either
    }

    /// The oldest value of the set, which is `WORD` or `REAL` if the width is known.
    pub fn settled(&self, mut value: Value) -> Value {
        while self.older[value.0 as usize] != value {
            value = self.older[value.0 as usize];
        }
        value
    }

    pub fn merge(&mut self, one: Value, other: Value) -> Result<(), Obstacle> {
        let mut woken = self.unite(one, other)?;
        while let Some(value) = woken.pop() {
            woken.extend(self.unite(one, value)?);
        }
        Ok(())
    }

    /// Gives the values that waited for the set to be used, if it now is.
    fn unite(&mut self, one: Value, other: Value) -> Result<Vec<Value>, Obstacle> {
        let roots = [one, other].map(|value| self.settled(value));
        let (older, newer) = (roots[0].min(roots[1]), roots[0].max(roots[1]));
        if (older, newer) == (Value::WORD, Value::REAL) {
            return Err(Obstacle::Confusion);
        }
        [newer, one, other].into_iter().for_each(|value| self.older[value.0 as usize] = older);
        let Some(mut waiting) = self.waiting.remove(&newer) else { return Ok(Vec::new()) };
        if older.is_used() {
            return Ok(waiting);
        }
        let joined = self.waiting.entry(older).or_default();
        if joined.len() < waiting.len() {
            std::mem::swap(joined, &mut waiting);
        }
        joined.extend(waiting);
        Ok(Vec::new())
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
pub struct Stacks(Vec<Cell>);

#[derive(Clone, Copy)]
struct Cell {
    value: Value,
    below: Stack,
    depth: u32,
    /// A cell further down, as in Myers's random-access stack: any is reached in a logarithmic number of steps.
    shortcut: Stack,
}

impl Stacks {
    fn cell(&self, stack: Stack) -> Option<&Cell> {
        self.0.get(stack.0 as usize)
    }

    pub fn depth(&self, stack: Stack) -> u32 {
        self.cell(stack).map_or(0, |cell| cell.depth)
    }

    fn shortcut(&self, stack: Stack) -> Stack {
        self.cell(stack).map_or(Stack::EMPTY, |cell| cell.shortcut)
    }

    /// The first of `values` ends up on top.
    pub fn push(&mut self, below: Stack, values: &[Value]) -> Stack {
        values.iter().rev().fold(below, |below, &value| {
            let (near, depth) = (self.shortcut(below), self.depth(below));
            let far = self.shortcut(near);
            let hops_are_equal = depth - self.depth(near) == self.depth(near) - self.depth(far);
            self.0.push(Cell { value, below, depth: depth + 1, shortcut: if hops_are_equal { far } else { below } });
            Stack(self.0.len() as u32 - 1)
        })
    }

    pub fn pop(&self, stack: Stack) -> Result<(Value, Stack), Obstacle> {
        self.cell(stack).map(|cell| (cell.value, cell.below)).ok_or(Obstacle::Depth)
    }

    pub fn drop(&self, mut stack: Stack, count: u32) -> Result<Stack, Obstacle> {
        let depth = self.depth(stack).checked_sub(count).ok_or(Obstacle::Depth)?;
        while let Some(cell) = self.cell(stack).filter(|cell| cell.depth > depth) {
            stack = if self.depth(cell.shortcut) >= depth { cell.shortcut } else { cell.below };
        }
        Ok(stack)
    }

    pub fn get(&self, stack: Stack, offset: u32) -> Result<Value, Obstacle> {
        Ok(self.pop(self.drop(stack, offset)?)?.0)
    }

    /// The values of two stacks that are as deep, from the top down to the part that they share.
    pub fn differences(&self, mut one: Stack, mut other: Stack) -> impl Iterator<Item = (Value, Value)> {
        std::iter::from_fn(move || {
            let (first, second) = self.cell(one).zip(self.cell(other)).filter(|_| one != other)?;
            (one, other) = (first.below, second.below);
            Some((first.value, second.value))
        })
    }

    /// How many words each stack takes, now that the widths are settled.
    pub fn measure(&self, widths: &Widths) -> Heights {
        let mut heights = Heights(Vec::with_capacity(self.0.len()));
        for cell in &self.0 {
            heights.0.push(heights.of(cell.below) + widths.settled(cell.value).words());
        }
        heights
    }
}

/// See [`Stacks::measure`].
pub struct Heights(Vec<u32>);

impl Heights {
    pub fn of(&self, stack: Stack) -> u32 {
        self.0.get(stack.0 as usize).copied().unwrap_or(0)
    }
}
