//! Decides which sites go to their copies, once all copies are made.
//!
//! [`super::sites`] only foresees that a shared node is not needed again. Here each function is tried with its sites
//! redirected. A site stays as it was if its copy would then rebuild a node that it shares, by itself or in a further
//! copy, or if a frame would hold too much of a node beside that node. Sites only drop out, so this comes to an end.

use super::key::{Key, Pattern};
use super::sites::{Site, Taking};
use crate::analysis::demand::Route;
use crate::ir::*;
use crate::opt::clean::remove_dead_code;
use cranelift_entity::SecondaryMap;
use rayon::prelude::*;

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

pub fn carry_out(program: &mut Program, mut plans: Vec<Plan>) {
    plans.retain(|plan| plan.key.is_some() || !plan.sites.is_empty());
    let mut outcomes: Vec<Option<Function>> = vec![None; plans.len()];
    let (mut rebuilding, mut has_changed) = (Rebuilding::new(), SecondaryMap::new());
    loop {
        let try_out = |(plan, outcome): (&mut Plan, &mut Option<Function>)| {
            if outcome.is_some() && !plan.sites.iter().any(|&(_, copy)| has_changed[copy]) {
                return None;
            }
            let (function, rebuilt) = plan.try_out(program.function(plan.symbol), &rebuilding);
            *outcome = Some(function);
            (rebuilt & !rebuilding[plan.symbol] != 0).then_some((plan.symbol, rebuilt))
        };
        let found: Vec<_> = plans.par_iter_mut().zip(&mut outcomes).filter_map(try_out).collect();
        if found.is_empty() {
            break;
        }
        has_changed.clear();
        for (copy, rebuilt) in found {
            rebuilding[copy] |= rebuilt;
            has_changed[copy] = true;
        }
    }
    plans.iter().zip(outcomes.into_iter().flatten()).for_each(|(plan, function)| program.define(plan.symbol, function));
}

impl Plan {
    /// The function with the sites that stay redirected, and the arguments that it then rebuilds.
    fn try_out(&mut self, original: &Function, rebuilding: &Rebuilding) -> (Function, Arguments) {
        self.sites.retain(|(site, copy)| {
            site.taken.iter().all(|taken| taken.how == Taking::Moved || rebuilding[*copy] & argument(taken.index) == 0)
        });
        loop {
            let mut function = original.clone();
            self.sites.iter().for_each(|(site, copy)| site.redirect(&mut function, *copy));
            remove_dead_code(&mut function);
            let (uses, count) = (function.use_counts(), self.sites.len());
            self.sites.retain(|(site, _)| {
                site.taken.iter().all(|taken| taken.how != Taking::SharedIfGone || uses[taken.node] == 0)
            });
            if self.sites.len() == count {
                let rebuilt = self.rebuilt(original, uses, rebuilding);
                return (function, rebuilt);
            }
        }
    }

    /// `uses` are those that are left after redirecting. What is built on the way to a failure does not count.
    fn rebuilt(&self, function: &Function, mut uses: ValueMap<u32>, rebuilding: &Rebuilding) -> Arguments {
        let Some(key) = &self.key else { return 0 };
        for (site, copy) in &self.sites {
            let is_built_there = |index| rebuilding[*copy] & argument(index) != 0;
            site.taken.iter().filter(|taken| is_built_there(taken.index)).for_each(|taken| uses[taken.node] += 1);
        }
        let (parts, cold, mut rebuilt) = (parts_of_arguments(function, key), function.cold_blocks(), 0);
        for inst in function.blocks.iter().filter(|&(block, _)| !cold[block]).flat_map(|(_, data)| &data.insts) {
            if let View::Allocate { header, fields, .. } = inst.view()
                && let Some(header) = function.constant(header).filter(|_| uses[inst.result()] > 0)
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
