//! The one pass that folds constants, reuses values, forwards loads, decides branches and resolves applications.
//!
//! It visits the blocks in order, and rebuilds each from what [`Knowledge`] has at each point. Every instruction that
//! it keeps or makes goes through [`Simplifier::emit`], so that knowledge is never behind.
//!
//! It only replaces a value by one that is equal, and drops what changes nothing. Neither a computed value nor its
//! operands are reused across a call or evaluation, where they would make the frame larger.

mod allocations;
mod apply;
mod arithmetic;
mod decisions;
mod memory;

use super::clean::clean;
use super::context::Context;
use super::speculate::{Template, Templates};
use crate::analysis::{Definition, Era, Knowledge};
use crate::ir::*;
use decisions::Decision;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many earlier, equal instructions are tried for one that dominates.
const MOST_COMPARED: usize = 4;

pub fn simplify(context: Context, function: &mut Function) {
    run(context, &Templates::new(), function);
}

/// Also runs the thunks that are cheaper to run than to build, if there are any. Their results feed the rest.
pub fn speculate(context: Context, function: &mut Function) {
    let templates = &context.survey.templates;
    let has_template = |inst: &Inst| match inst.view() {
        View::Allocate { header, .. } => {
            function.symbol(header).and_then(|code| templates[code].as_deref()).is_some_and(Template::is_straight)
        }
        _ => false,
    };
    if function.insts().any(has_template) {
        run(context, templates, function);
    }
}

fn run(context: Context, templates: &Templates, function: &mut Function) {
    let mut simplifier = Simplifier {
        symbols: context.symbols,
        templates,
        known: context.knowledge(function),
        computed: FxHashMap::default(),
        replacements: Replacements::default(),
        code: Builder::new(function, Block::ENTRY),
    };
    simplifier.code.function.blocks.keys().for_each(|block| simplifier.block(block));
    clean(function);
}

/// Where and when a value was computed.
#[derive(Clone, Copy)]
struct Computation {
    value: Value,
    block: Block,
    era: Era,
}

struct Simplifier<'a> {
    symbols: &'a Symbols,
    templates: &'a Templates,
    code: Builder<'a>,
    known: Knowledge<'a>,
    computed: FxHashMap<Definition, SmallVec<[Computation; 1]>>,
    replacements: Replacements,
}

impl Simplifier<'_> {
    fn constant(&self, value: Value) -> Option<Constant> {
        self.code.function.constant(value)
    }

    fn as_int(&self, value: Value) -> Option<i32> {
        self.code.function.as_int(value)
    }

    fn is_evaluated(&self, node: Value) -> bool {
        self.known.is_evaluated(self.code.function, node)
    }

    fn block(&mut self, block: Block) {
        self.code.block = block;
        if !self.known.enter(self.code.function, block) {
            return;
        }
        self.replace_parameters(block);
        let data = &mut self.code.function[block];
        let (insts, mut exit) = (std::mem::take(&mut data.insts), std::mem::take(&mut data.exit));
        data.insts.reserve(insts.len());
        for mut inst in insts {
            self.replacements.apply(&mut inst.args);
            self.code.origin = inst.origin;
            self.renew_halves(&mut inst.args);
            self.inst(inst);
        }
        self.replacements.apply(&mut exit.args);
        self.code.origin = exit.origin;
        self.renew_halves(&mut exit.args);
        let exit = self.exit(exit);
        self.code.finish(exit);
        self.known.leave(block);
    }

    /// Replaces the parameters that get the same value on every way in that is left.
    fn replace_parameters(&mut self, block: Block) {
        let function = &*self.code.function;
        if block == Block::ENTRY || function[block].params.is_empty() || self.known.flow.is_loop_header(block) {
            return;
        }
        let arrivals = self.known.arrivals(function, block);
        for (index, &param) in function[block].params.iter().enumerate() {
            let mut passed = arrivals.iter().map(|&from| function[from].exit.args[index]);
            if let Some(only) = passed.next().filter(|&first| passed.all(|other| other == first)) {
                if self.is_evaluated(param) {
                    self.known.note_evaluated(only);
                }
                self.replacements.insert(param, only);
            }
        }
    }

    fn emit(&mut self, inst: Inst) {
        self.known.learn(self.code.function, &inst);
        self.code.push(inst);
    }

    /// Emits an instruction whose arguments are up to date, or something simpler.
    fn inst(&mut self, inst: Inst) {
        match inst.view() {
            View::Guard { test, failure, left, right } => match self.decide(test, left, right) {
                Decision::Known(true) => {}
                Decision::Known(false) => self.emit(inst),
                Decision::Open(test, left, right) => {
                    self.emit(Inst::new(Op::Guard(test, failure), &[left, right], &[]))
                }
            },
            View::Call { callee, .. } => self.call(callee, inst),
            _ if inst.op.is_pure() => self.compute(inst),
            _ => self.memory(inst),
        }
    }

    /// Emits a new instruction with one result, or something simpler.
    fn value(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        let result = self.code.function.new_value(ty);
        self.inst(Inst::new(op, args, &[result]));
        self.replacements.resolve(result)
    }

    /// Emits arithmetic, unless it folds or its result is at hand.
    fn compute(&mut self, mut inst: Inst) {
        let result = inst.result();
        if let Some(value) = self.fold(&mut inst) {
            return self.replacements.insert(result, value);
        }
        // A comparison folds into its branch, and the halves of a Real into what takes both.
        if matches!(inst.op, Op::Compare(_) | Op::Real(RealOp::Low | RealOp::High)) {
            return self.emit(inst);
        }
        let here = Computation { value: result, block: self.code.block, era: self.known.era() };
        let earlier = self.computed.entry(Definition::of(&inst).expect("arithmetic has operands")).or_default();
        let is_at_hand =
            |other: &&Computation| other.era == here.era && self.known.flow.dominates(other.block, here.block);
        match earlier.iter().rev().take(MOST_COMPARED).find(is_at_hand) {
            Some(other) => self.replacements.insert(result, other.value),
            None => {
                earlier.push(here);
                self.emit(inst);
            }
        }
    }

    fn exit(&mut self, exit: Exit) -> Exit {
        match exit.view() {
            ExitView::Branch { test, left, right, holds, fails } => match self.decide(test, left, right) {
                Decision::Known(outcome) => Exit::jump(if outcome { holds } else { fails }, &[]),
                Decision::Open(test, left, right) => Exit::new(ExitKind::Branch(test), &[left, right], &[holds, fails]),
            },
            ExitView::TailEvaluate { node } if self.is_evaluated(node) => Exit::leave(ExitKind::Return, &[node]),
            ExitView::TailUpdate { node, root } if self.is_evaluated(node) => {
                self.inst(Inst::new(Op::Copy, &[root, node], &[]));
                Exit::leave(ExitKind::Return, &[root])
            }
            ExitView::TailCall { callee, args } => self.tail_call(callee, args),
            ExitView::Return { results } => self.take_last_call(results).unwrap_or(exit),
            _ => exit,
        }
    }

    /// Makes a tail call of the block's last instruction, if that is a call which yields just these results.
    fn take_last_call(&mut self, results: &[Value]) -> Option<Exit> {
        let insts = &mut self.code.function[self.code.block].insts;
        let Op::Call(callee) = insts.last().filter(|last| last.results[..] == *results)?.op else { return None };
        let call = insts.pop_if(|_| !matches!(callee, Callee::C(_)))?;
        Some(Exit::leave(ExitKind::TailCall(callee), &call.args))
    }
}
