//! The loops that the passes on loops work on: those with no loop inside, one way in, and no call.

use crate::ir::*;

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

    /// The array whose size an instruction loads, if that may as well be loaded before the loop.
    ///
    /// Nothing in the loop may change the size, nor evaluate the node. So if any path takes the node for an array, it
    /// is one already. If none does, the load reads a word next to a node's header, for nothing.
    pub fn measured_array(&self, function: &Function, aliases: &Aliases, inst: &Inst) -> Option<Value> {
        let View::Size { array } = inst.view() else { return None };
        let size = inst.place_read(function)?;
        let is_steady = self.insts(function).all(|other| !aliases.may_change(function, other, size));
        (self.is_invariant(array) && is_steady).then_some(array)
    }
}
