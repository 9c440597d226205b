//! Finds the calls and thunks in a function that would gain from a copy of their code.

use super::key::{Key, Pattern, in_thunk_order};
use crate::abi::node;
use crate::abi::registers::ARGUMENTS;
use crate::analysis::demand::{Demand, Demands, Route};
use crate::analysis::space::Scale;
use crate::analysis::{contents, uses};
use crate::ir::*;
use rustc_hash::FxHashMap;

const SCALE: Scale = Scale::FOR_SPEED;
/// The most words of arguments that a copy may take, if that is more than the original did.
const MOST_ARGUMENTS: u32 = 9;
/// How deep the nodes in a pattern may nest.
const DEEPEST: u32 = 2;
/// How many instructions before its site a node may have been built, to be built after it instead.
const FARTHEST_MOVE: usize = 256;

/// A call or thunk, and the values that it passes to the copy.
pub struct Site {
    block: Block,
    /// One past the instructions is the tail call.
    position: usize,
    pub key: Key,
    passed: Values,
    pub taken: Vec<Taken>,
}

/// A node that a site no longer passes, since it passes its parts.
pub struct Taken {
    pub node: Value,
    /// Of the argument or field that it is, or is in.
    pub index: usize,
    pub how: Taking,
    /// Whether its parts weigh more than a pointer, so that each frame or thunk with them has as good as a node of its own.
    pub is_heavy: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Taking {
    /// Nothing else uses it.
    Moved,
    /// Other code may use it too. Its parts are constants, which take no room in a frame.
    Shared,
    /// Likewise, but a frame has no room for its parts beside it. So all its other uses must go as well.
    SharedIfGone,
}

impl Site {
    pub fn shares(&self) -> bool {
        self.taken.iter().any(|taken| taken.how != Taking::Moved)
    }

    pub fn redirect(&self, function: &mut Function, copy: Symbol) {
        let (code, fields) = (function.intern(Constant::Address(copy, 0)), in_thunk_order(function, &self.passed));
        let block = &mut function[self.block];
        match (self.key.route, block.insts.get_mut(self.position)) {
            (Route::ThunkFields, Some(inst)) => inst.args = [code].into_iter().chain(fields).collect(),
            (_, Some(inst)) => (inst.op, inst.args) = (Op::Call(Callee::Direct(copy)), self.passed.clone()),
            (_, None) => {
                (block.exit.kind, block.exit.args) = (ExitKind::TailCall(Callee::Direct(copy)), self.passed.clone())
            }
        }
    }
}

pub fn find(symbols: &Symbols, demands: &Demands, is_copy: bool, function: &mut Function) -> Vec<Site> {
    let boxes = open_static_boxes(symbols, function);
    let (definitions, uses, overwritten) = (function.definitions(), function.use_counts(), uses::overwritten(function));
    let keeping_uses = uses_of_whole_nodes(function);
    let mut finder =
        Finder { symbols, demands, function, is_copy, boxes, definitions, uses, keeping_uses, overwritten };
    let cold = function.cold_blocks();
    let warm = function.blocks.iter().filter(|&(block, _)| !cold[block]);
    let places: Vec<_> =
        warm.flat_map(|(block, data)| (0..=data.insts.len()).map(move |position| (block, position))).collect();
    places.iter().for_each(|&(block, position)| finder.discount_passed_nodes(block, position));
    places.into_iter().filter_map(|(block, position)| finder.site(block, position)).collect()
}

fn are_constants(function: &Function, values: &[Value]) -> bool {
    values.iter().all(|&value| function.constant(value).is_some())
}

/// Counts the uses of each value, but for those that only look at a node.
fn uses_of_whole_nodes(function: &Function) -> ValueMap<u32> {
    let (mut uses, operands) = (function.use_counts(), function.insts().flat_map(Inst::operands));
    for (node, _) in operands.filter(|(_, role)| matches!(role, Role::Inspected | Role::Evaluated)) {
        uses[node] -= 1;
    }
    uses
}

/// The contents of each static box, as constants of the function.
fn open_static_boxes(symbols: &Symbols, function: &mut Function) -> FxHashMap<Constant, Values> {
    let constants = function.values.values().filter_map(|value| value.constant);
    let boxes: Vec<_> = constants.filter(|constant| matches!(constant, Constant::Boxed(..))).collect();
    boxes.into_iter().filter_map(|boxed| Some((boxed, contents::of_constant(symbols, boxed, function)?))).collect()
}

struct Finder<'a> {
    symbols: &'a Symbols,
    demands: &'a Demands,
    function: &'a Function,
    is_copy: bool,
    boxes: FxHashMap<Constant, Values>,
    definitions: ValueMap<Option<&'a Inst>>,
    uses: ValueMap<u32>,
    /// Those uses of a node that need it to exist, even if all sites get their copies. [`super::plan`] finds out.
    keeping_uses: ValueMap<u32>,
    overwritten: ValueMap<bool>,
}

impl Finder<'_> {
    fn discount_passed_nodes(&mut self, block: Block, position: usize) {
        let Some((code, route, values)) = self.transfer(&self.function[block], position) else { return };
        for (index, &value) in values.iter().enumerate() {
            let is_node = self.function.ty(value) == Type::Node;
            self.keeping_uses[value] -= u32::from(is_node && !self.demands.on(code, route, index).escapes);
        }
    }

    /// Boxes are opened even where other nodes are not, since the caller may be a copy that would have to rebuild them.
    fn site(&self, block: Block, position: usize) -> Option<Site> {
        let site = self.site_with(block, position, usize::MAX)?;
        let (_, _, values) = self.transfer(&self.function[block], position)?;
        let site = if self.fits(&site.passed, values) { site } else { self.site_with(block, position, 1)? };
        (self.function.words(&site.passed) <= node::MOST_FIELDS).then_some(site)
    }

    /// Whether a copy may take `passed` for the original's `values`. An argument on the stack stays in the frame.
    fn fits(&self, passed: &[Value], values: &[Value]) -> bool {
        let words = |values| self.function.words(values);
        let in_core = |values| self.function.types(values).filter(|&ty| ty != Type::Real).count();
        passed.len() <= values.len()
            || words(passed) <= MOST_ARGUMENTS.max(words(values))
                && in_core(passed) <= ARGUMENTS.len().max(in_core(values))
    }

    /// The site, if some argument has a pattern with no more unknown parts than this.
    fn site_with(&self, block: Block, position: usize, most_parts: usize) -> Option<Site> {
        let data = &self.function[block];
        let (original, route, values) = self.transfer(data, position)?;
        let earlier = &data.insts[position.saturating_sub(FARTHEST_MOVE)..position];
        let mut matcher =
            Matcher { finder: self, route, earlier, most_parts, index: 0, passed: Values::new(), taken: Vec::new() };
        let pattern = |(index, &value)| matcher.argument(index, value, self.demands.on(original, route, index));
        let patterns: Vec<_> = values.iter().enumerate().map(pattern).collect();
        let Matcher { passed, taken, .. } = matcher;
        let tells = patterns.iter().any(|pattern| !matches!(pattern, Pattern::Any(_)));
        tells.then_some(Site { block, position, key: Key { original, route, patterns }, passed, taken })
    }

    /// The known code that the call or thunk at a position hands values to.
    fn transfer<'b>(&self, block: &'b BlockData, position: usize) -> Option<(Symbol, Route, &'b [Value])> {
        if let Some(call) = block.call_at(position) {
            return Some((call.callee, Route::Arguments, call.args));
        }
        let inst = block.insts.get(position)?;
        let View::Allocate { form: Form::Thunk, header, fields, .. } = inst.view() else { return None };
        let code = self.function.symbol(header).filter(|_| !self.overwritten[inst.result()])?;
        Some((code, Route::ThunkFields, fields))
    }
}

/// Finds the patterns at one site.
struct Matcher<'a> {
    finder: &'a Finder<'a>,
    route: Route,
    /// The instructions just before the site.
    earlier: &'a [Inst],
    most_parts: usize,
    /// Of the argument in hand.
    index: usize,
    /// The unknown parts of the patterns so far.
    passed: Values,
    taken: Vec<Taken>,
}

impl Matcher<'_> {
    /// The pattern of an argument or field.
    fn argument(&mut self, index: usize, value: Value, demand: Demand) -> Pattern {
        self.index = index;
        let (passed, taken) = (self.passed.len(), self.taken.len());
        let pattern = self.pattern(value, demand, DEEPEST, true);
        let parts = &self.passed[passed..];
        let is_heavy = !SCALE.are_light_to_pass(self.finder.function, parts);
        if parts.len() <= self.most_parts && (!is_heavy || self.moves(value)) {
            self.taken[taken..].iter_mut().for_each(|taken| taken.is_heavy = is_heavy);
            return pattern;
        }
        self.passed.truncate(passed);
        self.taken.truncate(taken);
        self.unknown(value)
    }

    /// `may_move` is whether the nodes that hold this one move into the copy.
    fn pattern(&mut self, value: Value, demand: Demand, depth: u32, may_move: bool) -> Pattern {
        let Finder { function, boxes, definitions, .. } = self.finder;
        let moves = may_move && self.moves(value);
        let (form, contents) = match (function.constant(value), definitions[value].map(Inst::view)) {
            (Some(constant @ Constant::Node(..)), _) if demand.applied => return Pattern::Constant(constant),
            (Some(constant @ Constant::Boxed(..)), _) if demand.opened && !demand.escapes => {
                self.taken.push(Taken { node: value, index: self.index, how: Taking::Shared, is_heavy: false });
                (Form::Inline, &boxes[&constant][..])
            }
            (_, Some(View::Allocate { form, header, fields, contents }))
                if depth > 0 && (moves || self.may_copy(value, fields)) && self.gains(form, header, demand, moves) =>
            {
                let how = match are_constants(function, fields) {
                    _ if moves => Taking::Moved,
                    true => Taking::Shared,
                    false => Taking::SharedIfGone,
                };
                self.taken.push(Taken { node: value, index: self.index, how, is_heavy: false });
                (form, contents)
            }
            _ => return self.unknown(value),
        };
        // The constants of a shared node stay known, or it would be too heavy to pass.
        let inner = Demand { applied: demand.applied || !moves, ..Demand::ESCAPES };
        let parts = contents.iter().enumerate().map(|(index, &part)| match function.constant(part) {
            Some(constant) if index == 0 || constant == Constant::Undefined => Pattern::Constant(constant),
            _ => self.pattern(part, inner, depth - 1, moves),
        });
        Pattern::Built(form, parts.collect())
    }

    fn unknown(&mut self, value: Value) -> Pattern {
        self.passed.push(value);
        Pattern::Any(self.finder.function.ty(value))
    }

    /// Whether a node is built for this site alone, each time that it is reached, and may as well be built after it.
    fn moves(&self, node: Value) -> bool {
        let Finder { function, definitions, uses, .. } = self.finder;
        let Some(View::Allocate { form, fields, .. }) = definitions[node].map(Inst::view) else { return false };
        let position = || self.earlier.iter().rposition(|inst| inst.results.contains(&node));
        uses[node] == 1
            && position().is_some_and(|start| SCALE.may_delay(function, form, fields, &self.earlier[start..]))
    }

    /// Until the site, the frame holds the fields in place of the node. Beside a node that is kept it has no room.
    fn may_copy(&self, node: Value, fields: &[Value]) -> bool {
        let Finder { function, overwritten, keeping_uses, .. } = self.finder;
        let is_held_twice = keeping_uses[node] > 0;
        !overwritten[node]
            && if is_held_twice { are_constants(function, fields) } else { SCALE.are_light(function, fields) }
    }

    /// Whether the copy gains by building a node. One that does not move must never change, and seldom be needed.
    /// A copy hands on such a node's parts even to code that only evaluates it, so as not to rebuild it.
    fn gains(&self, form: Form, header: Value, demand: Demand, moves: bool) -> bool {
        let Finder { symbols, function, is_copy, .. } = self.finder;
        let Some(constant) = function.constant(header) else { return false };
        let is_moved_argument = moves && self.route == Route::Arguments;
        let is_spared = !demand.escapes && !demand.filled;
        let gains_unchanging = |is_demanded| if is_spared { is_demanded || *is_copy } else { is_demanded && moves };
        if constant == symbols.black_hole() {
            is_moved_argument && demand.filled
        } else if !form.is_evaluated() {
            // Only a thunk's own code takes it apart.
            is_moved_argument && demand.filled && demand.opened
        } else if contents::box_of(symbols, function, header).is_some() {
            gains_unchanging(demand.opened)
        } else if contents::never_changes(symbols, constant) {
            gains_unchanging(demand.applied)
        } else {
            is_moved_argument && demand.opened && is_spared
        }
    }
}
