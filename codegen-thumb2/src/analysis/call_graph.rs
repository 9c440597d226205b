//! Which functions lead to which, in an order that puts callees first, and summaries that follow it to a fixpoint.

use crate::ir::*;
use cranelift_entity::SecondaryMap;
use rayon::prelude::*;
use std::collections::{BTreeMap, VecDeque};

pub struct CallGraph {
    callees: SecondaryMap<Symbol, Vec<Symbol>>,
    /// The strongly connected components, each after those that it calls. Within one, a function comes after its
    /// callees except where that closes a cycle.
    components: Vec<Vec<Symbol>>,
}

impl CallGraph {
    /// Of the direct calls.
    pub fn new(program: &Program) -> CallGraph {
        CallGraph::with_edges(program, |function| function.calls().map(|call| call.callee).collect())
    }

    /// Of the direct calls, and from each function to the code of the thunks that it builds.
    pub fn with_thunks(program: &Program) -> CallGraph {
        CallGraph::with_edges(program, |function| {
            function.calls().map(|call| call.callee).chain(function.addresses()).collect()
        })
    }

    fn with_edges(program: &Program, edges: impl Fn(&Function) -> Vec<Symbol> + Sync) -> CallGraph {
        let functions: Vec<_> = program.functions().collect();
        let defined_callees = |&(symbol, function): &(Symbol, &Function)| {
            let mut callees = edges(function);
            callees.retain(|&callee| program.functions[callee].is_some());
            (symbol, callees)
        };
        let mut callees = SecondaryMap::new();
        for (symbol, called) in functions.par_iter().map(defined_callees).collect::<Vec<_>>() {
            callees[symbol] = called;
        }
        // A search from where a cycle is entered finishes the rest of the cycle first.
        let escaping = program.escaping();
        let entries = functions.iter().map(|&(symbol, _)| symbol).filter(|&symbol| escaping[symbol]);
        let mut search = Search::new(&callees);
        entries.chain(functions.iter().map(|&(symbol, _)| symbol)).for_each(|root| search.visit(root));
        CallGraph { components: search.components, callees }
    }

    /// The functions, each in a later layer than those it calls, except where that closes a cycle.
    pub fn layers(&self) -> Vec<Vec<Symbol>> {
        let mut layers: Vec<Vec<Symbol>> = Vec::new();
        let mut layer_of: SecondaryMap<Symbol, Option<usize>> = SecondaryMap::new();
        for &symbol in self.components.iter().flatten() {
            let highest_callee = self.callees[symbol].iter().filter_map(|&callee| layer_of[callee]).max();
            let layer = highest_callee.map_or(0, |layer| layer + 1);
            layers.resize_with(layers.len().max(layer + 1), Vec::new);
            layers[layer].push(symbol);
            layer_of[symbol] = Some(layer);
        }
        layers
    }

    /// A summary of each function, given those of its callees. All start as the default, and `summarise` must only
    /// ever move one up a lattice of finite height. The function that has had the fewest turns goes first, so one with
    /// many callees waits for them all.
    pub fn solve<T: Clone + Default + PartialEq>(
        &self,
        summarise: impl Fn(Symbol, &SecondaryMap<Symbol, T>) -> T,
    ) -> SecondaryMap<Symbol, T> {
        let mut summaries = SecondaryMap::new();
        let mut callers: SecondaryMap<Symbol, Vec<Symbol>> = SecondaryMap::new();
        let mut is_pending: SecondaryMap<Symbol, bool> = SecondaryMap::new();
        let mut turns: SecondaryMap<Symbol, u32> = SecondaryMap::new();
        for component in &self.components {
            for &caller in component {
                is_pending[caller] = true;
                self.callees[caller].iter().for_each(|&callee| callers[callee].push(caller));
            }
            let mut pending = BTreeMap::from([(0, VecDeque::from_iter(component.iter().copied()))]);
            while let Some(mut least) = pending.first_entry() {
                let Some(symbol) = least.get_mut().pop_front() else {
                    least.remove();
                    continue;
                };
                is_pending[symbol] = false;
                turns[symbol] += 1;
                let summary = summarise(symbol, &summaries);
                if summary != summaries[symbol] {
                    summaries[symbol] = summary;
                    let idle =
                        callers[symbol].iter().filter(|&&caller| !std::mem::replace(&mut is_pending[caller], true));
                    idle.for_each(|&caller| pending.entry(turns[caller]).or_default().push_back(caller));
                }
            }
        }
        summaries
    }
}

/// Tarjan's algorithm, with a stack of its own, as calls may nest as deep as the program is long.
struct Search<'a> {
    callees: &'a SecondaryMap<Symbol, Vec<Symbol>>,
    /// The earliest number that each function is known to reach. [`Search::DONE`] once it is in a component.
    earliest: SecondaryMap<Symbol, Option<u32>>,
    visited: u32,
    /// The functions that are finished and not yet in a component.
    finished: Vec<Symbol>,
    components: Vec<Vec<Symbol>>,
}

struct Visit {
    symbol: Symbol,
    number: u32,
    next_callee: usize,
    finished_before: usize,
}

impl<'a> Search<'a> {
    const DONE: Option<u32> = Some(u32::MAX);

    fn new(callees: &'a SecondaryMap<Symbol, Vec<Symbol>>) -> Self {
        Search { callees, earliest: SecondaryMap::new(), visited: 0, finished: Vec::new(), components: Vec::new() }
    }

    fn visit(&mut self, root: Symbol) {
        let mut path = Vec::from_iter(self.start(root));
        while let Some(visit) = path.last_mut() {
            let Some(&callee) = self.callees[visit.symbol].get(visit.next_callee) else {
                self.finish(&path.pop().expect("it is the last"));
                continue;
            };
            match self.start(callee) {
                Some(deeper) => path.push(deeper),
                None => {
                    self.earliest[visit.symbol] = self.earliest[visit.symbol].min(self.earliest[callee]);
                    visit.next_callee += 1;
                }
            }
        }
    }

    /// None if the function has been seen.
    fn start(&mut self, symbol: Symbol) -> Option<Visit> {
        self.earliest[symbol].is_none().then(|| {
            self.visited += 1;
            self.earliest[symbol] = Some(self.visited);
            Visit { symbol, number: self.visited, next_callee: 0, finished_before: self.finished.len() }
        })
    }

    fn finish(&mut self, visit: &Visit) {
        self.finished.push(visit.symbol);
        if self.earliest[visit.symbol] == Some(visit.number) {
            let component = self.finished.split_off(visit.finished_before);
            component.iter().for_each(|&member| self.earliest[member] = Self::DONE);
            self.components.push(component);
        }
    }
}
