//! How words compare: from constants, from earlier tests, and from the ranges that they are known to be in.

use super::facts::Relation;
use super::knowledge::{Definition, Knowledge};
use crate::ir::*;

/// How many definitions deep a range is traced.
const DEEPEST: u32 = 4;

/// The ways in which two words may compare, as a set: equal, or less or greater with and without signs.
#[derive(Clone, Copy, PartialEq)]
pub struct Orders(u8);

impl Orders {
    const EQUAL: u8 = 1;
    const LESS_BELOW: u8 = 2;
    const LESS_ABOVE: u8 = 4;
    const GREATER_BELOW: u8 = 8;
    const GREATER_ABOVE: u8 = 16;
    const ALL: u8 = 31;

    /// Those under which a condition holds.
    pub fn of(cond: Cond) -> Orders {
        Orders(match cond {
            Cond::Eq => Self::EQUAL,
            Cond::Lt => Self::LESS_BELOW | Self::LESS_ABOVE,
            Cond::Gt => Self::GREATER_BELOW | Self::GREATER_ABOVE,
            Cond::Lo => Self::LESS_BELOW | Self::GREATER_BELOW,
            Cond::Hi => Self::LESS_ABOVE | Self::GREATER_ABOVE,
            Cond::Ne | Cond::Ge | Cond::Le | Cond::Hs | Cond::Ls => Self::ALL - Orders::of(cond.inverse()).0,
            other => unreachable!("{other:?} does not compare words"),
        })
    }

    pub fn between(a: Range, b: Range) -> Orders {
        // Words of the same sign compare alike with and without it.
        let may_be_less = |a: Range, b: Range| {
            let is_less = |half: Range| a.meet(half).zip(b.meet(half)).is_some_and(|(a, b)| a.low < b.high);
            is_less(Range::NATURAL) || is_less(Range::NEGATIVE)
        };
        let cases = [
            (a.meet(b).is_some(), Self::EQUAL),
            (may_be_less(a, b), Self::LESS_BELOW),
            (may_be_less(b, a), Self::GREATER_ABOVE),
            (a.low < 0 && b.high >= 0, Self::LESS_ABOVE),
            (a.high >= 0 && b.low < 0, Self::GREATER_BELOW),
        ];
        Orders(cases.iter().filter(|(is_possible, _)| *is_possible).map(|(_, order)| order).sum())
    }

    /// Whether a condition holds, if it does under all of these or under none.
    pub fn decide(self, cond: Cond) -> Option<bool> {
        let holding = self.0 & Orders::of(cond).0;
        (holding == 0 || holding == self.0).then_some(holding != 0)
    }
}

/// The least and the greatest value. A range is never empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    low: i32,
    high: i32,
}

impl Range {
    const ANY: Range = Range { low: i32::MIN, high: i32::MAX };
    pub const NATURAL: Range = Range { low: 0, high: i32::MAX };
    const NEGATIVE: Range = Range { low: i32::MIN, high: -1 };
    pub const FLAG: Range = Range { low: 0, high: 1 };

    /// None if it would be empty, or reach past what a word holds.
    pub fn new(low: i64, high: i64) -> Option<Range> {
        Some(Range { low: low.try_into().ok()?, high: high.try_into().ok()? }).filter(|_| low <= high)
    }

    pub fn only(number: i32) -> Range {
        Range { low: number, high: number }
    }

    pub fn is_within(self, other: Range) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    /// Wide enough that sums and products of them do not overflow.
    fn ends(self) -> (i64, i64) {
        (self.low.into(), self.high.into())
    }

    fn meet(self, other: Range) -> Option<Range> {
        Range::new(self.low.max(other.low).into(), self.high.min(other.high).into())
    }

    /// The part that can compare so with a word in another range. None if there is none, so the code is not reached.
    fn such_that(self, cond: Cond, other: Range) -> Option<Range> {
        let ((low, high), (least, greatest)) = (self.ends(), other.ends());
        match cond {
            Cond::Eq => self.meet(other),
            Cond::Lt => Range::new(low, high.min(greatest - 1)),
            Cond::Le => Range::new(low, high.min(greatest)),
            Cond::Gt => Range::new(low.max(least + 1), high),
            Cond::Ge => Range::new(low.max(least), high),
            Cond::Lo if least >= 0 => Range::new(low.max(0), high.min(greatest - 1)),
            Cond::Ne if other == Range::only(self.low) => Range::new(low + 1, high),
            _ => Some(self),
        }
    }

    /// The results of an operation on words in these ranges, unless it may wrap around.
    fn of_results(op: IntOp, a: Range, b: Range) -> Option<Range> {
        let ((low_a, high_a), (low_b, high_b)) = (a.ends(), b.ends());
        let is_count = low_b == high_b && (1..u32::BITS.into()).contains(&low_b);
        match op {
            IntOp::Add => Range::new(low_a + low_b, high_a + high_b),
            IntOp::Sub => Range::new(low_a - high_b, high_a - low_b),
            IntOp::Mul if low_a >= 0 && low_b >= 0 => Range::new(low_a * low_b, high_a * high_b),
            IntOp::And if low_a >= 0 && low_b >= 0 => Range::new(0, high_a.min(high_b)),
            IntOp::And if low_b >= 0 => Range::new(0, high_b),
            IntOp::And if low_a >= 0 => Range::new(0, high_a),
            IntOp::Shift(Shift::Asr) if is_count => Range::new(low_a >> low_b, high_a >> low_b),
            IntOp::Shift(Shift::Lsr) if is_count => {
                Range::new(0, if low_a >= 0 { high_a } else { u32::MAX.into() } >> low_b)
            }
            IntOp::Div { signed: true } if low_a >= 0 && low_b > 0 => Range::new(low_a / high_b, high_a / low_b),
            IntOp::Rem { signed: true } if low_b > 0 => Range::new(if low_a >= 0 { 0 } else { 1 - high_b }, high_b - 1),
            IntOp::Rem { signed: true } if low_a >= 0 => Range::new(0, high_a),
            _ => None,
        }
    }
}

impl Relation {
    /// How a value compares with the other operand, if it is one of them.
    fn seen_from(self, value: Value) -> Option<(Cond, Value)> {
        match (self.left == value, self.right == value) {
            (true, _) => Some((self.cond, self.right)),
            (_, true) => Some((Test::Int(self.cond).swapped().cond(), self.left)),
            _ => None,
        }
    }
}

impl Knowledge<'_> {
    /// How two words may compare here. In code that cannot be reached, there may be no way.
    pub fn orders(&self, function: &Function, a: Value, b: Value) -> Orders {
        let by_ranges = || Orders::between(self.range(function, a), self.range(function, b));
        let mut possible = if a == b { Orders::of(Cond::Eq) } else { by_ranges() };
        for (cond, _) in self.relations_of(a).filter(|&(_, other)| other == b) {
            possible.0 &= Orders::of(cond).0;
        }
        possible
    }

    /// The constant that a word has been found equal to.
    pub fn known_constant(&self, function: &Function, value: Value) -> Option<Value> {
        let mut equals = self.relations_of(value).filter(|&(cond, _)| cond == Cond::Eq).map(|(_, other)| other);
        equals.find(|&other| function.constant(other).is_some())
    }

    pub fn range(&self, function: &Function, value: Value) -> Range {
        self.range_within(function, value, DEEPEST)
    }

    fn relations_of(&self, value: Value) -> impl Iterator<Item = (Cond, Value)> {
        self.facts.relations.iter().filter_map(move |relation| relation.seen_from(value))
    }

    fn range_within(&self, function: &Function, value: Value, depth: u32) -> Range {
        let of_constant = |value| function.as_int(value).map_or(Range::ANY, Range::only);
        if function.constant(value).is_some() {
            return of_constant(value);
        }
        let definition = self.definition(value).filter(|_| depth > 0);
        let defined = definition.and_then(|definition| self.range_of(function, definition, depth - 1));
        // Where the facts contradict each other, any range will do.
        let narrow = |range: Range, (cond, other)| range.such_that(cond, of_constant(other)).unwrap_or(range);
        self.relations_of(value).fold(defined.unwrap_or(Range::ANY), narrow)
    }

    fn range_of(&self, function: &Function, Definition { op, left, right }: Definition, depth: u32) -> Option<Range> {
        let range = |operand| self.range_within(function, operand, depth);
        match op {
            Op::Int(op) => Range::of_results(op, range(left), range(right)),
            Op::Compare(_) => Some(Range::FLAG),
            Op::LeadingZeros => Range::new(0, u32::BITS.into()),
            Op::Size => Some(Range::NATURAL),
            Op::Select(access) if access.width == Width::Byte => Range::new(0, u8::MAX.into()),
            _ => None,
        }
    }
}
