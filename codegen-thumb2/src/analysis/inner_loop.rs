//! The loops that the passes on loops work on: those with no loop inside, one way in, and no call.

use crate::ir::*;

/// The most instructions in such a loop. Questions about one take time in its length, and there are as many of them.
const LONGEST: usize = 1000;

pub struct InnerLoop {
    pub body: Loop,
    /// The block that jumps into it.
    pub before: Block,
    /// The blocks that jump back.
    pub latches: Vec<Block>,
    /// The values that it defines.
    defines: rustc_hash::FxHashSet<Value>,
}

pub fn inner_loops(function: &Function) -> Vec<InnerLoop> {
    if !function.has_loops() {
        return Vec::new();
    }
    let (flow, cold) = (Flow::new(function), function.cold_blocks());
    let describe = |body: Loop| {
        let (latches, outside): (Vec<_>, Vec<_>) =
            flow.predecessors[body.header].iter().partition(|&&from| body.contains(from));
        let is_inner =
            body.blocks[1..].iter().all(|&block| !flow.is_loop_header(block)) && flow.is_only_way_in(body.header);
        let &[before] = &outside[..] else { return None };
        let length: usize = body.blocks.iter().map(|&block| function[block].insts.len() + 1).sum();
        (length <= LONGEST).then_some(())?;
        let defines = body.blocks.iter().flat_map(|&block| function[block].definitions()).collect();
        let found = InnerLoop { body, before, latches, defines };
        (is_inner && !cold[before] && !found.insts(function).any(|inst| inst.op.is_call())).then_some(found)
    };
    flow.loops(function).into_iter().filter_map(describe).collect()
}

impl InnerLoop {
    pub fn insts<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = &'a Inst> + Clone {
        self.body.blocks.iter().flat_map(|&block| &function[block].insts)
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        !self.defines.contains(&value)
    }

    pub fn runs_code(&self, function: &Function) -> bool {
        self.insts(function).any(|inst| inst.op.runs_code())
    }

    pub fn may_collect(&self, function: &Function) -> bool {
        self.insts(function).any(|inst| inst.op.may_collect(function.stage))
    }

    pub fn checks_indices(&self, function: &Function) -> bool {
        self.insts(function).any(|inst| matches!(inst.op, Op::Guard(_, Failure::Index)))
    }

    /// Whether no write in the loop may change what a load finds. Its evaluations are for the caller to think of: they
    /// leave the size of an array alone, which is never a thunk, and which only its owner shrinks.
    pub fn keeps(&self, function: &Function, aliases: &Aliases, load: &Inst) -> bool {
        load.place_read(function).is_some_and(|place| self.keeps_place(function, aliases, place))
    }

    pub fn keeps_place(&self, function: &Function, aliases: &Aliases, place: Place) -> bool {
        self.insts(function).all(|inst| inst.op == Op::Evaluate || !aliases.may_change(function, inst, place))
    }

    /// What a jump back adds to a parameter of the header, if that is the same in every round.
    pub fn step_at(&self, function: &Function, param: Value, latch: Block) -> Option<Value> {
        let next = function.passed_for(param, latch);
        let View::Int { op: IntOp::Add, left, right } =
            self.insts(function).find(|it| it.results.contains(&next))?.view()
        else {
            return None;
        };
        let step = [(left, right), (right, left)].into_iter().find(|&(counter, _)| counter == param)?.1;
        self.is_invariant(step).then_some(step)
    }

    /// The same, if all jumps back agree.
    pub fn step_of(&self, function: &Function, param: Value) -> Option<Value> {
        let mut steps = self.latches.iter().map(|&latch| self.step_at(function, param, latch));
        steps.next()?.filter(|&first| steps.all(|step| step == Some(first)))
    }
}
