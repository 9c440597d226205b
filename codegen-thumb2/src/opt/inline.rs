//! Replaces calls by the callee's body, where that is small or has no other use.
//!
//! The body runs as it did, on the same values. Its frame becomes part of the caller's, which waited anyway, and a
//! frame holds only what is live at each call. A tail call stays one where the call was one, and otherwise only takes
//! the place of the frame that the call had.

use super::clean::clean;
use super::context::Context;
use super::cost::{call_size, size};
use super::splice::{append_returning_to, cut_at, note_inlined};
use crate::ir::*;

/// How large a function may grow by inlining.
const LARGEST_CALLER: u32 = 1500;
/// The same in code that is kept small, where a long function costs wide branches and far stack slots.
const LARGEST_SMALL_CALLER: u32 = 200;
/// How much larger than its call a function may be, to be copied for speed.
const SPEED_ALLOWANCE: u32 = 14;
/// What each new or constant node among the arguments adds to that, and how many of them count.
const ARGUMENT_BONUS: u32 = 12;
const MOST_BONUSES: usize = 3;
/// What a call in a loop adds to it.
const LOOP_BONUS: u32 = 20;
/// The allowance for what the code of a thunk jumps to.
const THUNK_ALLOWANCE: u32 = 30;

/// Inlines the calls that are worth it, but not those that it brings in.
pub fn inline_calls(context: Context, function: &mut Function) -> bool {
    let mut inliner = Inliner::new(context, function);
    let mut changed = false;
    for block in function.blocks.keys() {
        // From the end, so that splitting the block leaves the calls yet to come in it.
        for position in (0..=function[block].insts.len()).rev() {
            if let Some(body) = function[block].call_at(position).and_then(|call| inliner.choose(function, block, call))
            {
                splice(context.symbols, function, block, position, body);
                changed = true;
            }
        }
    }
    if changed {
        clean(function);
    }
    changed
}

/// Inlines each call that a function has of one callee.
pub fn inline_all(symbols: &Symbols, callee: Symbol, body: &Function, function: &mut Function) {
    for block in function.blocks.keys() {
        for position in (0..=function[block].insts.len()).rev() {
            if function[block].call_at(position).is_some_and(|call| call.callee == callee) {
                splice(symbols, function, block, position, body);
            }
        }
    }
    clean(function);
}

struct Inliner<'a> {
    context: Context<'a>,
    cold: BlockMap<bool>,
    in_loop: BlockMap<bool>,
    is_new_node: ValueMap<bool>,
    /// How much the function may still grow.
    room: u32,
    /// Whether it is past all room already. Each block then costs much, in the values that live through it.
    is_huge: bool,
}

impl<'a> Inliner<'a> {
    fn new(context: Context<'a>, function: &Function) -> Self {
        let mut is_new_node = function.value_map(false);
        for allocation in function.insts().filter(|inst| matches!(inst.op, Op::Allocate(_))) {
            is_new_node[allocation.result()] = true;
        }
        let largest = if context.favours_size() { LARGEST_SMALL_CALLER } else { LARGEST_CALLER };
        let (cold, size) = (function.cold_blocks(), size(function));
        let (room, is_huge) = (largest.saturating_sub(size), size > LARGEST_CALLER);
        Inliner { context, cold, in_loop: function.blocks_in_loops(), is_new_node, room, is_huge }
    }

    /// The body to put in place of a call, if that is worth it.
    fn choose(&mut self, function: &Function, block: Block, call: Call) -> Option<&'a Function> {
        let Context { functions, survey, symbol, is_first_round, .. } = self.context;
        let size = survey.candidates.size(call.callee).filter(|_| call.callee != symbol)?;
        // In later rounds the call may be one of several copies.
        let is_only_use = is_first_round && survey.candidates.has_single_use(call.callee);
        let is_small = size <= call_size(call.args) + self.allowance(function, block, call);
        let body = functions[call.callee].as_deref()?;
        let costs_nothing = size <= call_size(call.args) && !self.is_huge;
        let is_worth_it = costs_nothing || size <= self.room && (is_small || is_only_use);
        is_worth_it.then(|| self.room = self.room.saturating_sub(size))?;
        Some(body)
    }

    fn allowance(&self, function: &Function, block: Block, call: Call) -> u32 {
        // A function that only hands on its parameters would become a second copy of its callee.
        let forwards = call.results.is_none() && block == Block::ENTRY && function[block].insts.is_empty();
        if self.context.favours_size() || self.cold[block] || forwards {
            return 0;
        }
        if matches!(function.entry, Entry::Thunk { .. }) && call.results.is_none() {
            return THUNK_ALLOWANCE;
        }
        let is_constant_node = |arg: Value| function.constant(arg).is_some_and(|constant| constant.ty() == Type::Node);
        let known_nodes = call.args.iter().filter(|&&arg| self.is_new_node[arg] || is_constant_node(arg));
        let for_loop = if self.in_loop[block] { LOOP_BONUS } else { 0 };
        SPEED_ALLOWANCE + for_loop + ARGUMENT_BONUS * known_nodes.take(MOST_BONUSES).count() as u32
    }
}

/// Replaces the call at a position, or the tail call if that is past the instructions, by a copy of a body.
fn splice(symbols: &Symbols, function: &mut Function, block: Block, position: usize, body: &Function) {
    let origin = function[block].insts.get(position).map_or(function[block].exit.origin, |call| call.origin);
    let (entry, args) = if position == function[block].insts.len() {
        (function.append(body), function[block].exit.args.clone())
    } else {
        let (call, continuation) = cut_at(function, block, position);
        (append_returning_to(symbols, function, body, continuation), call.args)
    };
    note_inlined(symbols, function, entry, origin, body);
    function[block].exit = Exit::jump(entry, &args);
}
