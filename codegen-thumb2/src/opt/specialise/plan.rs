//! Decides which sites go to their copies, once all copies are made.
//!
//! [`super::sites`] only foresees that a shared node is not needed again. Here each function is tried with its sites
//! redirected. A site stays as it was if its copy would then rebuild a node that it shares, by itself or in a further
//! copy, or if a frame would hold too much of a node beside that node. Sites only drop out, so this comes to an end.

use super::key::{Key, Pattern};
use super::sites::{Site, Taken, Taking};
use crate::analysis::demand::Route;
use crate::ir::*;
use crate::opt::clean::remove_dead_code;
use cranelift_entity::SecondaryMap;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A site that drops out may make another do so. After so many trials of a function, all do that might.
const MOST_TRIALS: u32 = 4;

/// A bit for each argument or field. The last stands for all from there on.
type Arguments = u64;

fn argument(index: usize) -> Arguments {
    1 << index.min(Arguments::BITS as usize - 1)
}

/// For each copy, the arguments of which it is known to build a node after all.
type Rebuilding = SecondaryMap<Symbol, Arguments>;

pub struct Plan {
    pub symbol: Symbol,
    /// What the function is a copy for.
    pub key: Option<Key>,
    /// Each with its copy.
    pub sites: Vec<(Site, Symbol)>,
}

pub fn carry_out(program: &mut Program, plans: Vec<Plan>) {
    let (copies, mut originals): (Vec<_>, Vec<_>) = plans.into_iter().partition(|plan| plan.key.is_some());
    let rebuilding = settle_copies(program, copies);
    originals.retain(|plan| !plan.sites.is_empty());
    let try_out = |mut plan: Plan| (plan.symbol, plan.try_out(program.function(plan.symbol), &rebuilding).0);
    let redirected: Vec<_> = originals.into_par_iter().map(try_out).collect();
    redirected.into_iter().for_each(|(symbol, function)| program.define(symbol, function));
}

/// A copy is tried again whenever one that it uses turns out to rebuild more.
fn settle_copies(program: &mut Program, mut due: Vec<Plan>) -> Rebuilding {
    let mut users: SecondaryMap<Symbol, Vec<Symbol>> = SecondaryMap::new();
    for plan in &due {
        plan.sites.iter().for_each(|&(_, copy)| users[copy].push(plan.symbol));
    }
    let (mut rebuilding, mut tried) = (Rebuilding::new(), BTreeMap::new());
    while !due.is_empty() {
        let try_out = |mut plan: Plan| (plan.try_out(program.function(plan.symbol), &rebuilding), plan);
        let outcomes: Vec<_> = due.into_par_iter().map(try_out).collect();
        let mut outdated = Vec::new();
        for ((function, rebuilt), plan) in outcomes {
            if rebuilt & !rebuilding[plan.symbol] != 0 {
                rebuilding[plan.symbol] |= rebuilt;
                outdated.extend(&users[plan.symbol]);
            }
            tried.insert(plan.symbol, (plan, function));
        }
        due = outdated.into_iter().filter_map(|symbol| tried.remove(symbol)).map(|(plan, _)| plan).collect();
    }
    tried.into_iter().for_each(|(symbol, (_, function))| program.define(symbol, function));
    rebuilding
}

impl Plan {
    /// The function with the sites that stay redirected, and the arguments that it then rebuilds.
    fn try_out(&mut self, original: &Function, rebuilding: &Rebuilding) -> (Function, Arguments) {
        self.sites.retain(|(site, copy)| {
            site.taken.iter().all(|taken| taken.how == Taking::Moved || rebuilding[*copy] & argument(taken.index) == 0)
        });
        let mut trials = 0;
        loop {
            let mut function = original.clone();
            self.sites.iter().for_each(|(site, copy)| site.redirect(&mut function, *copy));
            remove_dead_code(&mut function);
            let (uses, count) = (function.use_counts(), self.sites.len());
            self.drop_sites(|node| uses[node] > 0);
            if self.sites.len() == count {
                let rebuilt = self.rebuilt(original, uses, rebuilding);
                return (function, rebuilt);
            }
            trials += 1;
            if trials == MOST_TRIALS {
                self.drop_sites(|_| true);
            }
        }
    }

    /// Those that count on a node to be gone which may stay.
    fn drop_sites(&mut self, stays: impl Fn(Value) -> bool) {
        let fails = |taken: &Taken| taken.how == Taking::SharedIfGone && stays(taken.node);
        self.sites.retain(|(site, _)| !site.taken.iter().any(fails));
    }

    /// `uses` are those that are left after redirecting. What is built on the way to a failure does not count.
    fn rebuilt(&self, function: &Function, mut uses: ValueMap<u32>, rebuilding: &Rebuilding) -> Arguments {
        let Some(key) = &self.key else { return 0 };
        for (site, copy) in &self.sites {
            let is_built_there = |taken: &&Taken| taken.is_heavy || rebuilding[*copy] & argument(taken.index) != 0;
            site.taken.iter().filter(is_built_there).for_each(|taken| uses[taken.node] += 1);
        }
        let (parts, cold, mut rebuilt) = (parts_of_arguments(function, key), function.cold_blocks(), 0);
        for inst in function.blocks.iter().filter(|&(block, _)| !cold[block]).flat_map(|(_, data)| &data.insts) {
            if let View::Allocate { header, fields, .. } | View::Fill { header, fields, .. } = inst.view()
                && inst.allocated_words(function) > 0
                && inst.results.iter().all(|&node| uses[node] > 0)
                && let Some(header) = function.constant(header)
            {
                let alike = key.patterns.iter().enumerate().filter(|(_, pattern)| pattern.builds(header));
                let alike = alike.fold(0, |set, (index, _)| set | argument(index));
                let unknown = fields.iter().filter(|&&field| function.constant(field).is_none());
                rebuilt |= alike & unknown.map(|&field| parts[field]).reduce(|a, b| a | b).unwrap_or(alike);
            }
        }
        rebuilt
    }
}

/// For each value of a copy, the arguments of which it may be a part.
fn parts_of_arguments(copy: &Function, key: &Key) -> ValueMap<Arguments> {
    let typed = |(index, pattern): (usize, &Pattern)| pattern.unknown_parts().into_iter().map(move |ty| (ty, index));
    let mut passed: Vec<_> = key.patterns.iter().enumerate().flat_map(typed).collect();
    let mut parts = copy.value_map(0);
    if key.route == Route::Arguments {
        copy.params().iter().zip(passed).for_each(|(&param, (_, index))| parts[param] = argument(index));
    } else {
        passed.sort_by_key(|&(ty, _)| ty != Type::Node);
        let words = passed.into_iter().flat_map(|(ty, index)| (0..ty.words()).map(move |_| argument(index)));
        let by_word: Vec<_> = [0].into_iter().chain(words).collect();
        for inst in copy.insts() {
            if let View::Load { node, field } = inst.view()
                && node == copy.params()[0]
            {
                parts[inst.result()] = by_word.get(usize::from(field.word)).copied().unwrap_or(0);
            }
        }
    }
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for exit in copy.blocks.values().map(|block| &block.exit) {
            let ExitView::Jump { target, .. } = exit.view() else { continue };
            for (&arg, &param) in exit.args.iter().zip(&copy[target].params) {
                has_grown |= parts[arg] & !parts[param] != 0;
                parts[param] |= parts[arg];
            }
        }
    }
    parts
}
