//! Decides tests, or finds a simpler one that has the same outcome.

use super::Simplifier;
use crate::analysis::Definition;
use crate::analysis::ranges::{Orders, Range};
use crate::ir::*;
use std::cmp::Ordering;

/// How many definitions in a row are looked through.
const DEEPEST: u32 = 8;

pub enum Decision {
    Known(bool),
    Open(Test, Value, Value),
}

impl Simplifier<'_> {
    pub(super) fn decide(&mut self, test: Test, left: Value, right: Value) -> Decision {
        self.decide_within(DEEPEST, test, left, right)
    }

    fn decide_within(&mut self, depth: u32, test: Test, left: Value, right: Value) -> Decision {
        let outcome = match (self.constant(left), self.constant(right), test) {
            (Some(left), Some(right), _) => self.compare_constants(test, left, right),
            (Some(_), None, _) => return self.decide_within(depth, test.swapped(), right, left),
            (None, _, Test::Int(cond)) => match self.look_through(depth, cond, left, right) {
                Some(decision) => return decision,
                None => self.compare_words(cond, left, right),
            },
            (None, _, Test::Real(_) | Test::Bits(_)) => None,
        };
        outcome.map_or(Decision::Open(test, left, right), Decision::Known)
    }

    /// Decides whether a word is 0 by what it was computed from.
    fn look_through(&mut self, depth: u32, cond: Cond, word: Value, zero: Value) -> Option<Decision> {
        if !matches!(cond, Cond::Eq | Cond::Ne) || self.as_int(zero) != Some(0) {
            return None;
        }
        let depth = depth.checked_sub(1)?;
        let Definition { op, left, right } = self.known.definition(word)?;
        let is_recent = self.known.recent_definition(word).is_some();
        match (op, self.as_int(right)) {
            (Op::Compare(test), _) => {
                Some(self.decide_within(depth, if cond == Cond::Ne { test } else { test.inverse() }, left, right))
                    .filter(|decision| is_recent || matches!(decision, Decision::Known(_)))
            }
            (Op::Int(IntOp::Rem { .. }), Some(divisor @ 1..)) if divisor.count_ones() == 1 && is_recent => {
                let low_bits = self.binary_with(IntOp::And, left, divisor - 1);
                Some(self.decide_within(depth, Test::Int(cond), low_bits, zero))
            }
            _ => None,
        }
    }

    fn compare_words(&self, cond: Cond, left: Value, right: Value) -> Option<bool> {
        let function = &*self.code.function;
        let by_constants = self.constant(right).and_then(|right| {
            let left = self.constant(self.known.known_constant(function, left)?)?;
            self.compare_constants(Test::Int(cond), left, right)
        });
        by_constants.or_else(|| self.known.orders(function, left, right).decide(cond))
    }

    fn compare_constants(&self, test: Test, left: Constant, right: Constant) -> Option<bool> {
        let orders = match (test, left, right) {
            (Test::Real(cond), Constant::Real(left), Constant::Real(right)) => {
                return compare_reals(cond, f64::from_bits(left), f64::from_bits(right));
            }
            (Test::Int(_), Constant::Int(left), Constant::Int(right)) => {
                Orders::between(Range::only(left), Range::only(right))
            }
            (Test::Int(_), ..) if left == right => Orders::of(Cond::Eq),
            (Test::Int(_), ..) => self.compare_headers(left.as_header()?, right.as_header()?),
            (Test::Real(_) | Test::Bits(_), ..) => return None,
        };
        orders.decide(test.cond())
    }

    /// Distinct headers have distinct addresses, which ascend in the order of declaration within a module.
    fn compare_headers(&self, left: (Symbol, u32), right: (Symbol, u32)) -> Orders {
        let module =
            |symbol| self.symbols.descriptor(symbol).and(self.symbols[symbol].origin).map(|origin| origin.module);
        let are_ordered = left.0 == right.0 || module(left.0).is_some() && module(left.0) == module(right.0);
        Orders::of(match (are_ordered, left < right) {
            (true, true) => Cond::Lo,
            (true, false) => Cond::Hi,
            (false, _) => Cond::Ne,
        })
    }
}

/// As after `vcmp`, where a condition's inverse holds for NaN.
fn compare_reals(cond: Cond, left: f64, right: f64) -> Option<bool> {
    let meanings = [(Cond::Eq, Ordering::Equal), (Cond::Mi, Ordering::Less), (Cond::Gt, Ordering::Greater)];
    let (positive, meaning) =
        meanings.into_iter().find(|&(positive, _)| positive == cond || positive.inverse() == cond)?;
    Some((left.partial_cmp(&right) == Some(meaning)) == (positive == cond))
}
