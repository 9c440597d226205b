//! Keeps new nodes out of the heap for as long as nothing else can see them.
//!
//! A new node starts out *virtual*: loads from it and writes to it work on a list of its contents. It is allocated
//! where it escapes, on those paths only, with the contents that it has by then. So a `create` merges with its `fill`,
//! a box that is only opened vanishes, and a thunk that is evaluated at once becomes a call.
//!
//! No code can tell, since all that reaches a node goes through an operand, and an operand is either handled here or
//! allocated first. An allocation may then come before any instruction. That is safe because each instruction leaves
//! the heap whole, and no pointer into a node is live yet. Before a node's address becomes a number, all are allocated.
//! A selector whose code is called is allocated in the same stretch as the call, so the collector cannot replace it.
//!
//! Before other code runs, the selectors are allocated, and so is each node whose fields would take more of the frame
//! than the [`Scale`] allows. No node stays virtual into a loop that could allocate it.

mod joins;
mod operations;
mod prospects;
mod tracked;

use super::clean::clean;
use crate::analysis::space::Scale;
use crate::ir::*;
use prospects::{Position, Prospects};
use smallvec::SmallVec;
use tracked::{Status, Tracked, Virtual};

struct Escape<'a> {
    symbols: &'a Symbols,
    scale: Scale,
    code: Builder<'a>,
    tracked: Tracked,
    prospects: Prospects,
    /// Of the instruction in hand.
    position: Position,
    /// For the results of loads from virtual nodes.
    replacements: Replacements,
}

/// See [`Prospects::candidates`] for `sinks`.
pub fn virtualise(symbols: &Symbols, scale: Scale, sinks: bool, function: &mut Function) {
    let prospects = Prospects::find(function);
    let candidates = prospects.candidates(function, sinks);
    if candidates.is_empty() {
        return;
    }
    let (flow, mut at_end) = (Flow::new(function), function.block_map(Tracked::default()));
    if !function.blocks.keys().all(|block| flow.is_only_way_in(block)) {
        return;
    }
    let mut escape = Escape {
        symbols,
        scale,
        code: Builder::new(function, Block::ENTRY),
        tracked: Tracked::default(),
        prospects,
        position: 0,
        replacements: Replacements::default(),
    };
    for block in escape.code.function.blocks.keys() {
        escape.enter(block, &flow, &mut at_end);
        escape.rebuild(block, &candidates);
        at_end[block] = std::mem::take(&mut escape.tracked);
    }
    clean(function);
}

/// The [`Scale::weight`] of each virtual node.
type Weights = SmallVec<[(Value, u32); 8]>;

impl Escape<'_> {
    fn rebuild(&mut self, block: Block, candidates: &ValueMap<bool>) {
        (self.code.block, self.position) = (block, self.prospects.start_of(block));
        for inst in std::mem::take(&mut self.code.function[block].insts) {
            self.code.origin = inst.origin;
            match inst.view() {
                View::Allocate { form, contents, .. } if candidates[inst.result()] && self.tracked.has_room() => {
                    let contents = self.identities(contents);
                    self.tracked.set(inst.result(), Status::Virtual(Virtual { form, contents }));
                }
                _ if !self.tracked.is_empty() && self.apply_to_virtual(&inst) => {}
                _ => self.emit(inst),
            }
            self.position += 1;
        }
        let exit = std::mem::take(&mut self.code.function[block].exit);
        let mut exit = self.simplify_exit(exit);
        exit.args.iter_mut().for_each(|arg| *arg = self.actual(*arg));
        self.code.finish(exit);
    }

    fn emit(&mut self, mut inst: Inst) {
        inst.args.iter_mut().for_each(|arg| *arg = self.actual(*arg));
        if inst.op.exposes_address() {
            self.tracked.nodes().into_iter().for_each(|node| _ = self.actual(node));
        } else if inst.op.runs_code() || inst.op.is_call() {
            self.lighten_frame();
        }
        self.code.push(inst);
    }

    /// The node that one stands for, which may be virtual.
    fn identity(&self, node: Value) -> Value {
        self.tracked.identity(self.replacements.resolve(node))
    }

    fn identities(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.identity(value)).collect()
    }

    /// The value to use in real code, after allocating the node if it is virtual.
    fn actual(&mut self, node: Value) -> Value {
        let node = self.identity(node);
        let Some(Virtual { form, contents }) = self.tracked.as_virtual(node).cloned() else { return node };
        let contents: Values = contents.iter().map(|&value| self.actual(value)).collect();
        let actual = self.code.value(Op::Allocate(form), &contents, Type::Node);
        self.tracked.set(node, Status::Actual(actual));
        actual
    }

    /// Allocates the nodes that the frame may not wait with. Each that is allocated makes its holders heavier.
    fn lighten_frame(&mut self) {
        loop {
            let (mut weights, emitted) = (Weights::new(), self.code.function[self.code.block].insts.len());
            for name in self.tracked.nodes() {
                if let Some(parts) = self.waiting_parts(name) {
                    self.weigh(self.identity(name), &parts, &mut weights);
                }
            }
            if self.code.function[self.code.block].insts.len() == emitted {
                return;
            }
        }
    }

    /// The contents of a virtual node that the frame waits with for the sake of this name, if it has a later use.
    ///
    /// Those that are not needed are left out only if the others can never become too heavy. Else the node might be
    /// allocated before a later call, with all of them.
    fn waiting_parts(&self, name: Value) -> Option<Values> {
        let (node, function) = (self.tracked.as_virtual(self.identity(name))?, &*self.code.function);
        let needed = self.prospects.needed_after(self.code.block, self.position, function, name, node)?;
        Some(if self.scale.are_light(function, &needed) { needed } else { node.contents.clone() })
    }

    /// The weight of these parts of a virtual node. Allocates the node where that would be too much.
    fn weigh(&mut self, node: Value, parts: &[Value], weights: &mut Weights) -> u32 {
        let is_selector = self.tracked.as_virtual(node).is_some_and(|node| node.form == Form::Selector);
        let weight = parts.iter().map(|&part| self.weight(part, weights)).sum();
        if is_selector || weight > self.scale.pointer {
            self.actual(node);
            return self.scale.pointer;
        }
        weight
    }

    fn weight(&mut self, value: Value, weights: &mut Weights) -> u32 {
        let value = self.identity(value);
        let Some(Virtual { contents, .. }) = self.tracked.as_virtual(value).cloned() else {
            return self.scale.weight(self.code.function, value);
        };
        if let Some(&(_, known)) = weights.iter().find(|&&(weighed, _)| weighed == value) {
            return known;
        }
        let weight = self.weigh(value, &contents, weights);
        weights.push((value, weight));
        weight
    }
}
