//! Works out which tests before a loop make which of its instructions needless.
//!
//! A check goes if its operands are the same in every round, or if its index is a [`Progression`] and it comes after a
//! test that ends the loop at a known [`Extent`].
//!
//! Arrays are often reached through other nodes, so loads count as the same in every round too, where no write in the
//! loop may alias them. An evaluation could write anything. So that holds only of a *quiet* loop, whose evaluations are
//! all of nodes that a test finds evaluated already. No frame waits in such a loop, so it may hold more values.
//!
//! A load moves only if the first round would run it: every round passes its block, and the tests show that the first
//! round takes no way out before it. So whatever makes it safe there, makes it safe before the loop. A header or a
//! size may be read from any node.

use super::preamble::Preamble;
use super::progression::{Extent, Progression};
use crate::abi::node;
use crate::analysis::inner_loop::InnerLoop;
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Plan {
    pub tests: Vec<Inst>,
    /// The blocks and positions of the instructions that the copy leaves out.
    pub needless: FxHashSet<(Block, usize)>,
    /// For their results, what the copy has in their place.
    pub loaded_before: FxHashMap<Value, Value>,
}

impl Plan {
    /// None if no index check would go.
    pub fn find(function: &mut Function, flow: &Flow, aliases: &Aliases, the_loop: &InnerLoop) -> Option<Plan> {
        let mut attempt = |is_quiet| Planner::new(function, flow, aliases, the_loop, is_quiet).plan();
        attempt(true).or_else(|| attempt(false))
    }
}

struct Planner<'a> {
    code: Preamble<'a>,
    flow: &'a Flow,
    aliases: &'a Aliases,
    the_loop: &'a InnerLoop,
    is_quiet: bool,
    /// What each value that is the same in every round is called before the loop.
    steady: FxHashMap<Value, Value>,
    progressions: FxHashMap<Value, Progression>,
    /// With the block in which the loop goes on after the test.
    extent: Option<(Extent, Block)>,
    needless: FxHashSet<(Block, usize)>,
    loaded_before: FxHashMap<Value, Value>,
    removes_check: bool,
    /// The further tests under which the first round gets this far. None if it may leave in a way that they cannot tell.
    first_round: Option<Vec<(Test, Value, Value)>>,
}

impl<'a> Planner<'a> {
    fn new(
        function: &'a mut Function,
        flow: &'a Flow,
        aliases: &'a Aliases,
        the_loop: &'a InnerLoop,
        is_quiet: bool,
    ) -> Self {
        Planner {
            code: Preamble { function, insts: Vec::new() },
            flow,
            aliases,
            the_loop,
            is_quiet,
            steady: FxHashMap::default(),
            progressions: FxHashMap::default(),
            extent: None,
            needless: FxHashSet::default(),
            loaded_before: FxHashMap::default(),
            removes_check: false,
            first_round: is_quiet.then(Vec::new),
        }
    }

    fn plan(mut self) -> Option<Plan> {
        self.find_counters();
        for &block in &self.the_loop.body.blocks {
            let is_passed = self.the_loop.latches.iter().all(|&latch| self.flow.dominates(block, latch));
            let BlockData { insts, exit, .. } = self.code.function[block].clone();
            for (position, inst) in insts.iter().enumerate() {
                if self.make_needless(inst, block, is_passed).is_some() {
                    self.needless.insert((block, position));
                    self.removes_check |= inst.op == Op::INDEX_CHECK;
                } else if self.is_quiet && inst.op.runs_code() {
                    return None;
                } else if let View::Guard { test, left, right, .. } = inst.view() {
                    self.note_way_out(test, left, right);
                }
            }
            self.note_exit(&exit, is_passed);
        }
        let Planner { code, needless, loaded_before, removes_check, .. } = self;
        removes_check.then_some(Plan { tests: code.insts, needless, loaded_before })
    }

    fn find_counters(&mut self) {
        let function = &*self.code.function;
        for &param in &function[self.the_loop.body.header].params {
            if let Some(step) = self.the_loop.step_of(function, param) {
                let start = function.passed_for(param, self.the_loop.before);
                self.progressions.insert(param, Progression { start, step });
            }
        }
    }

    fn steady(&self, value: Value) -> Option<Value> {
        if self.the_loop.is_invariant(value) { Some(value) } else { self.steady.get(&value).copied() }
    }

    fn progression(&mut self, value: Value) -> Option<Progression> {
        match self.steady(value) {
            Some(start) => Some(Progression { start, step: self.code.function.int(0) }),
            None => self.progressions.get(&value).copied(),
        }
    }

    /// Learns from an instruction. None if the copy must keep it.
    fn make_needless(&mut self, inst: &Inst, block: Block, is_passed: bool) -> Option<()> {
        let Some(args) = inst.args.iter().map(|&arg| self.steady(arg)).collect::<Option<Values>>() else {
            return self.follow_progression(inst, block);
        };
        let before = Inst::new(inst.op, &args, &inst.results);
        let is_safe_to_load = is_passed && self.first_round.is_some();
        let value = match before.view() {
            View::Guard { test, left, right, .. } => {
                self.code.require(test, left, right);
                return Some(());
            }
            View::Evaluate { node } if is_passed && self.is_quiet => self.require_evaluated(inst, node)?,
            View::Size { .. } if self.the_loop.keeps(self.code.function, self.aliases, inst) => self.repeat(&before),
            View::Load { .. } | View::Unbox { .. } | View::Select { .. } if is_safe_to_load => {
                self.load(inst, &before)?
            }
            _ if inst.is_speculable(self.code.function) => self.repeat(&before),
            _ => return None,
        };
        self.steady.insert(inst.result(), value);
        // Arithmetic stays, for `hoist` to weigh against the registers.
        (self.is_quiet && !inst.op.is_pure()).then(|| _ = self.loaded_before.insert(inst.result(), value))
    }

    fn repeat(&mut self, inst: &Inst) -> Value {
        self.code.value(inst.op, &inst.args, self.code.function.ty(inst.result()))
    }

    fn load(&mut self, inst: &Inst, before: &Inst) -> Option<Value> {
        self.the_loop.keeps(self.code.function, self.aliases, inst).then_some(())?;
        for (test, left, right) in std::mem::take(self.first_round.as_mut()?) {
            self.code.require(test, left, right);
        }
        Some(self.repeat(before))
    }

    /// Returns the header, unless the loop may change that.
    fn require_evaluated(&mut self, evaluation: &Inst, node: Value) -> Option<Value> {
        let place = Place::field(evaluation.operand(Role::Evaluated)?, Field::HEADER, Type::Word);
        self.the_loop.keeps_place(self.code.function, self.aliases, place).then_some(())?;
        let header = self.code.value(Op::Load(Field::HEADER), &[node], Type::Word);
        let bit = self.code.binary_with(IntOp::And, header, 1 << node::EVALUATED_BIT);
        self.code.require_with(Cond::Ne, bit, 0);
        Some(header)
    }

    /// For an instruction whose operands change.
    fn follow_progression(&mut self, inst: &Inst, block: Block) -> Option<()> {
        match inst.view() {
            View::Int { op, left, right } => {
                let (left, right) = (self.progression(left)?, self.progression(right)?);
                let result = Progression::combine(&mut self.code, op, left, right)?;
                self.progressions.insert(inst.result(), result);
                None
            }
            View::Guard { left: index, right: size, .. } if inst.op == Op::INDEX_CHECK => {
                let (extent, _) = self.extent.filter(|&(_, onward)| self.flow.dominates(onward, block))?;
                let (index, size) = (self.progression(index)?, self.steady(size)?);
                extent.require_within(&mut self.code, index, size)
            }
            _ => None,
        }
    }

    /// Notes a test that must hold for a round to go on.
    fn note_way_out(&mut self, test: Test, left: Value, right: Value) {
        let starts = self.progression(left).zip(self.progression(right));
        match (&mut self.first_round, starts) {
            (Some(tests), Some((left, right))) => tests.push((test, left.start, right.start)),
            _ => self.first_round = None,
        }
    }

    fn note_exit(&mut self, exit: &Exit, is_passed: bool) {
        let stays = |&target: &Block| self.the_loop.body.contains(target);
        let (goes_on, onward, left, right) = match exit.view() {
            _ if exit.targets.iter().all(stays) => return,
            ExitView::Branch { test, left, right, holds, .. } if stays(&holds) => (test, holds, left, right),
            ExitView::Branch { test, left, right, fails, .. } => (test.inverse(), fails, left, right),
            _ => return self.first_round = None,
        };
        self.note_way_out(goes_on, left, right);
        let (goes_on, counter, end) = match (self.steady(left), self.steady(right)) {
            (None, Some(end)) if is_passed => (goes_on, left, end),
            (Some(end), None) if is_passed => (goes_on.swapped(), right, end),
            _ => return,
        };
        if let (None, Test::Int(cond), Some(counter)) = (self.extent, goes_on, self.progression(counter)) {
            self.extent = Extent::of(&mut self.code, counter, cond, end).map(|extent| (extent, onward));
        }
    }
}
