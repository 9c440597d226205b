//! Finds the calls and thunks in a function that would gain from a copy of their code.

use super::key::{Key, Pattern, in_thunk_order};
use crate::abi::registers::ARGUMENTS;
use crate::analysis::demand::{Demand, Demands, Route};
use crate::analysis::{contents, space, uses};
use crate::ir::*;
use rustc_hash::FxHashMap;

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
    /// Whether the copy rebuilds a node that the caller may need as well.
    pub shares: bool,
    passed: Values,
}

impl Site {
    pub fn redirect(self, function: &mut Function, copy: Symbol) {
        let (code, fields) = (function.intern(Constant::Address(copy, 0)), in_thunk_order(function, &self.passed));
        let block = &mut function[self.block];
        match (self.key.route, block.insts.get_mut(self.position)) {
            (Route::ThunkFields, Some(inst)) => inst.args = [code].into_iter().chain(fields).collect(),
            (_, Some(inst)) => (inst.op, inst.args) = (Op::Call(Callee::Direct(copy)), self.passed),
            (_, None) => (block.exit.kind, block.exit.args) = (ExitKind::TailCall(Callee::Direct(copy)), self.passed),
        }
    }
}

pub fn find(symbols: &Symbols, demands: &Demands, room: u32, function: &mut Function) -> Vec<Site> {
    let boxes = open_static_boxes(symbols, function);
    let (definitions, uses, overwritten) = (function.definitions(), function.use_counts(), uses::overwritten(function));
    let keeping_uses = uses.clone();
    let mut finder = Finder { symbols, demands, function, boxes, definitions, uses, keeping_uses, overwritten, room };
    finder.discount_passing_uses();
    let cold = function.cold_blocks();
    let warm = function.blocks.iter().filter(|&(block, _)| !cold[block]);
    let places = warm.flat_map(|(block, data)| (0..=data.insts.len()).map(move |position| (block, position)));
    places.filter_map(|(block, position)| finder.site(block, position)).collect()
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
    boxes: FxHashMap<Constant, Values>,
    definitions: ValueMap<Option<&'a Inst>>,
    uses: ValueMap<u32>,
    /// Those uses of a node that need it to exist, even after all sites have their copies.
    keeping_uses: ValueMap<u32>,
    overwritten: ValueMap<bool>,
    /// The words that a copy may take for nodes which stay where they are as well, if it may put them in a thunk.
    room: u32,
}

impl Finder<'_> {
    fn discount_passing_uses(&mut self) {
        for block in self.function.blocks.values() {
            let operands = block.insts.iter().flat_map(Inst::operands);
            for (node, _) in operands.filter(|(_, role)| matches!(role, Role::Inspected | Role::Evaluated)) {
                self.keeping_uses[node] -= 1;
            }
            for position in 0..=block.insts.len() {
                let Some((code, route, values)) = self.transfer(block, position) else { continue };
                for (index, &value) in values.iter().enumerate() {
                    let is_node = self.function.ty(value) == Type::Node;
                    self.keeping_uses[value] -= u32::from(is_node && !self.demands.on(code, route, index).escapes);
                }
            }
        }
    }

    /// Boxes are opened even where other nodes are not, since the caller may be a copy that would have to rebuild them.
    fn site(&self, block: Block, position: usize) -> Option<Site> {
        let site = self.site_with(block, position, usize::MAX)?;
        let (_, _, values) = self.transfer(&self.function[block], position)?;
        if self.fits(&site.passed, values) { Some(site) } else { self.site_with(block, position, 1) }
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
            Matcher { finder: self, route, earlier, most_parts, passed: Values::new(), room: self.room, shares: false };
        let pattern = |(index, &value)| matcher.argument(value, self.demands.on(original, route, index));
        let patterns: Vec<_> = values.iter().enumerate().map(pattern).collect();
        let Matcher { passed, shares, .. } = matcher;
        let tells = patterns.iter().any(|pattern| !matches!(pattern, Pattern::Any(_)));
        tells.then_some(Site { block, position, key: Key { original, route, patterns }, shares, passed })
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
    /// The unknown parts of the patterns so far.
    passed: Values,
    /// See [`Finder::room`].
    room: u32,
    shares: bool,
}

impl Matcher<'_> {
    /// The pattern of an argument or field.
    fn argument(&mut self, value: Value, demand: Demand) -> Pattern {
        let (start, function) = (self.passed.len(), self.finder.function);
        let (pattern, moves) = (self.pattern(value, demand, DEEPEST, true), self.moves(value));
        // A node that stays where it is as well, is held twice. So it had better be small.
        let words = if demand.held { pattern.words() } else { 0 };
        let parts = &self.passed[start..];
        if parts.len() <= self.most_parts && (moves || space::are_light_to_pass(function, parts) && words <= self.room)
        {
            self.room -= if moves { 0 } else { words };
            self.shares |= !moves && matches!(pattern, Pattern::Built(..)) && function.constant(value).is_none();
            return pattern;
        }
        self.passed.truncate(start);
        self.unknown(value)
    }

    /// `may_move` is whether the nodes that hold this one move into the copy.
    fn pattern(&mut self, value: Value, demand: Demand, depth: u32, may_move: bool) -> Pattern {
        let Finder { function, boxes, definitions, .. } = self.finder;
        let moves = may_move && self.moves(value);
        let (form, contents) = match (function.constant(value), definitions[value].map(Inst::view)) {
            (Some(constant @ Constant::Node(..)), _) if demand.applied => return Pattern::Constant(constant),
            (Some(constant @ Constant::Boxed(..)), _) if demand.opened && !demand.escapes => {
                (Form::Inline, &boxes[&constant][..])
            }
            (_, Some(View::Allocate { form, header, fields, contents }))
                if depth > 0 && (moves || self.may_copy(value, fields)) && self.gains(form, header, demand, moves) =>
            {
                (form, contents)
            }
            _ => return self.unknown(value),
        };
        let inner = Demand { applied: demand.applied, ..Demand::ESCAPES };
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
            && position().is_some_and(|start| space::may_delay(function, form, fields, &self.earlier[start..]))
    }

    /// Until the site, the frame holds the fields in place of the node, or as well as one that is kept.
    fn may_copy(&self, node: Value, fields: &[Value]) -> bool {
        let Finder { function, overwritten, keeping_uses, .. } = self.finder;
        let is_held_twice = keeping_uses[node] > 0;
        let has_room = if is_held_twice { space::fit_beside_pointer } else { space::are_light };
        !overwritten[node] && has_room(function, fields)
    }

    /// Whether the copy gains by building a node. One that does not move must never change, and seldom be needed.
    fn gains(&self, form: Form, header: Value, demand: Demand, moves: bool) -> bool {
        let Finder { symbols, function, .. } = self.finder;
        let Some(constant) = function.constant(header) else { return false };
        let is_moved_argument = moves && self.route == Route::Arguments;
        if constant == symbols.black_hole() {
            is_moved_argument && demand.filled
        } else if !form.is_evaluated() {
            // Only a thunk's own code takes it apart.
            is_moved_argument && demand.filled && demand.opened
        } else if contents::box_of(symbols, function, header).is_some() {
            demand.opened && (moves || !demand.escapes && !demand.filled)
        } else if contents::never_changes(symbols, constant) {
            demand.applied && (moves || !demand.escapes && !demand.filled)
        } else {
            is_moved_argument && demand.opened && !demand.escapes && !demand.filled
        }
    }
}
