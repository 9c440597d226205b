//! Whether an array is only ever read. It is followed through jumps, direct calls, returns and CAFs. Where it gets into
//! a node, or to code that is not the program's own, it is lost from sight, and counts as written.

use crate::ir::*;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use std::cell::Cell;

/// An array that gets to more places than this counts as written.
const MOST_PLACES: usize = 256;
/// Each place costs a walk of a function. Once all together come to so many walks of the program, and this many
/// instructions more, the remaining arrays count as written.
const MOST_WALKS: usize = 16;
const SPARE_INSTRUCTIONS: usize = 1 << 20;

/// Somewhere that an array may get to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Value(Symbol, Value),
    /// One of a function's results.
    Result(Symbol, usize),
    Caf(Symbol),
}

pub struct Flow {
    escaping: SecondaryMap<Symbol, bool>,
    /// The functions that call a symbol, or have its address.
    users: SecondaryMap<Symbol, Vec<Symbol>>,
    /// The instructions that may still be walked.
    budget: Cell<usize>,
}

impl Flow {
    pub fn of(program: &Program) -> Flow {
        let mut users: SecondaryMap<Symbol, Vec<Symbol>> = SecondaryMap::new();
        for (symbol, function) in program.functions() {
            for used in function.calls().map(|call| call.callee).chain(function.addresses()) {
                if users[used].last() != Some(&symbol) {
                    users[used].push(symbol);
                }
            }
        }
        let total: usize = program.functions().map(|(_, function)| length(function)).sum();
        Flow { escaping: program.escaping(), users, budget: Cell::new(MOST_WALKS * total + SPARE_INSTRUCTIONS) }
    }

    /// None if the budget allows no walk of this function.
    fn charge(&self, function: &Function) -> Option<()> {
        let left = (self.budget.get() > 0).then(|| self.budget.get().saturating_sub(length(function)))?;
        self.budget.set(left);
        Some(())
    }

    /// For a new array of a function, which gets so many updates there that fill it.
    pub fn is_only_read(&self, program: &Program, symbol: Symbol, array: Value, filling: usize) -> bool {
        let start = Place::Value(symbol, array);
        let (mut seen, mut pending) = (FxHashSet::default(), vec![start]);
        while let Some(place) = pending.pop() {
            let updates = if place == start { filling } else { 0 };
            if seen.insert(place)
                && (seen.len() > MOST_PLACES || self.follow(program, place, updates, &mut pending).is_none())
            {
                return false;
            }
        }
        true
    }

    /// Adds where the array goes from a place. None if it may be written there, other than by so many `updates`.
    fn follow(&self, program: &Program, place: Place, updates: usize, next: &mut Vec<Place>) -> Option<()> {
        let users = |used: Symbol| self.users[used].iter().map(|&user| (user, program.function(user)));
        match place {
            Place::Value(symbol, array) => {
                self.charge(program.function(symbol))?;
                return follow_value(program, symbol, array, updates, next);
            }
            Place::Result(symbol, _) if self.escaping[symbol] => return None,
            Place::Result(symbol, index) => {
                for (caller, function) in users(symbol) {
                    self.charge(function)?;
                    for call in function.calls().filter(|call| call.callee == symbol) {
                        next.push(match call.results {
                            Some(results) => Place::Value(caller, *results.get(index)?),
                            None => Place::Result(caller, index),
                        });
                    }
                }
            }
            Place::Caf(caf) if program.symbols[caf].exported => return None,
            Place::Caf(caf) => {
                for (reader, function) in users(caf) {
                    self.charge(function)?;
                    let is_caf = |value| function.symbol(value) == Some(caf);
                    let mut mentions =
                        function.blocks.values().flat_map(BlockData::uses).filter(|&used| is_caf(used)).count();
                    for inst in function.insts() {
                        let (View::Read { base, .. } | View::FillCaf { caf: base, .. }) = inst.view() else { continue };
                        let nodes =
                            inst.results.iter().filter(|&&result| is_caf(base) && function.ty(result) == Type::Node);
                        next.extend(nodes.map(|&node| Place::Value(reader, node)));
                        mentions -= usize::from(is_caf(base));
                    }
                    (mentions == 0).then_some(())?;
                }
            }
        }
        Some(())
    }
}

fn length(function: &Function) -> usize {
    function.blocks.values().map(|block| block.insts.len() + 1).sum()
}

fn follow_value(
    program: &Program,
    symbol: Symbol,
    array: Value,
    mut updates: usize,
    next: &mut Vec<Place>,
) -> Option<()> {
    let function = program.function(symbol);
    let positions = |values: &[Value]| (0..values.len()).filter(|&index| values[index] == array).collect::<Vec<_>>();
    let passed = |args: &[Value], symbol: Symbol, params: &[Value]| -> Option<Vec<_>> {
        positions(args).into_iter().map(|index| Some(Place::Value(symbol, *params.get(index)?))).collect()
    };
    let called = |callee: Symbol, args| passed(args, callee, program.functions[callee].as_deref()?.params());
    for inst in function.insts().filter(|inst| inst.args.contains(&array)) {
        match inst.view() {
            View::Size { .. } | View::Select { .. } | View::Evaluate { .. } | View::Keep { .. } => {}
            View::Update { value, .. } if value != array => updates = updates.checked_sub(1)?,
            View::Call { callee: Callee::Direct(callee), args } => next.extend(called(callee, args)?),
            View::FillCaf { caf, .. } => next.push(Place::Caf(function.symbol(caf)?)),
            _ => return None,
        }
    }
    for exit in function.blocks.values().map(|block| &block.exit).filter(|exit| exit.args.contains(&array)) {
        match exit.view() {
            ExitView::Jump { target, args } => next.extend(passed(args, symbol, &function[target].params)?),
            ExitView::TailCall { callee: Callee::Direct(callee), args } => next.extend(called(callee, args)?),
            ExitView::Return { results } => {
                next.extend(positions(results).into_iter().map(|index| Place::Result(symbol, index)))
            }
            _ => return None,
        }
    }
    Some(())
}
