//! Makes copies of functions and thunks for what their callers pass.
//!
//! A copy is made for a known function or dictionary, which its applications then call directly; for a box, whose
//! value is passed instead; and for a node that is built just for the call, such as the root to fill, which the copy
//! builds itself if it still needs to. Copies call further copies, so the work goes in waves.
//!
//! A copy starts by building the nodes of its patterns, and then runs the original's code on them. Each is either one
//! that nothing else has seen, and is only built later, or one that never changes: [`sites`] has the conditions. So no
//! code can tell. No frame or thunk grows more than [`crate::analysis::space`] allows.
//!
//! A node of the second kind may be shared, and must not become one for each frame or thunk. So a site that passes one
//! goes to its copy only if that turns out never to allocate it: see [`plan`].

mod copy;
mod key;
mod plan;
mod sites;

use super::context::{Survey, Tidy};
use super::cost::size;
use super::statics::make_static_in;
use crate::analysis::demand::Demands;
use crate::ir::*;
use crate::options::Options;
use cranelift_entity::SecondaryMap;
use key::Key;
use plan::Plan;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sites::Site;

const MOST_WAVES: usize = 12;
/// The largest function that is copied, and how often.
const LARGEST: u32 = 400;
const MOST_COPIES: u32 = 8;
/// How often if a copy hands on a node that it would otherwise have to rebuild. The budget does not limit those.
const MOST_NEEDED_COPIES: u32 = 4 * MOST_COPIES;
/// How much all copies together may add: this much, and a share of the program.
const BUDGET: u32 = 6000;
const BUDGET_DIVISOR: u32 = 4;

pub fn specialise(program: &mut Program, options: &Options, tidy: Tidy) {
    program.has_grown_thunks = true;
    let (demands, survey) =
        (Demands::find(program, |function| size(function) > LARGEST), Survey::for_new_functions(program));
    let (mut copies, mut plans) = (Copies::new(program), Vec::new());
    let mut wave: Vec<_> =
        program.functions().map(|(symbol, _)| Plan { symbol, key: None, sites: Vec::new() }).collect();
    for _ in 0..MOST_WAVES {
        find_sites(program, &demands, &mut wave, &mut copies);
        plans.append(&mut wave);
        let fresh = std::mem::take(&mut copies.fresh);
        if fresh.is_empty() {
            break;
        }
        let make = |&(ref key, name): &(Key, Symbol)| {
            let mut copy = copy::make(program.function(key.original), key);
            tidy(program, &survey, name, &mut copy);
            copy
        };
        let made: Vec<_> = fresh.par_iter().map(make).collect();
        let names: Vec<_> = fresh.iter().map(|&(_, name)| name).collect();
        names.iter().zip(made).for_each(|(&name, copy)| program.define(name, copy));
        if options.allows("statics") {
            make_static_in(program, &names);
        }
        wave.extend(fresh.into_iter().map(|(key, symbol)| Plan { symbol, key: Some(key), sites: Vec::new() }));
    }
    plans.append(&mut wave);
    plan::carry_out(program, plans);
}

/// Finds the calls and thunks of some functions that get a copy, and names the copies that are new.
fn find_sites(program: &mut Program, demands: &Demands, wave: &mut [Plan], copies: &mut Copies) {
    let mut callers: Vec<_> = wave.iter().map(|plan| program.take(plan.symbol)).collect();
    let find =
        |(plan, caller): (&Plan, &mut Function)| sites::find(&program.symbols, demands, plan.key.is_some(), caller);
    let found: Vec<_> = wave.par_iter().zip(&mut callers).map(find).collect();
    for ((plan, caller), sites) in wave.iter_mut().zip(callers).zip(found) {
        let with_copy = |site: Site| {
            let copy = copies.get_or_name(&site.key, site.shares() && plan.key.is_some(), &mut program.symbols)?;
            Some((site, copy))
        };
        plan.sites = sites.into_iter().filter_map(with_copy).collect();
        program.define(plan.symbol, caller);
    }
}

/// The copies that have been named, within the limits.
struct Copies {
    /// Of the functions that there were at first. Only those have demands, and so copies.
    sizes: SecondaryMap<Symbol, u32>,
    names: FxHashMap<Key, Symbol>,
    counts: SecondaryMap<Symbol, u32>,
    budget: u32,
    /// Those whose code is yet to be made.
    fresh: Vec<(Key, Symbol)>,
}

impl Copies {
    fn new(program: &Program) -> Copies {
        let sizes: SecondaryMap<_, _> =
            program.functions().map(|(symbol, function)| (symbol, size(function))).collect();
        let total: u32 = sizes.values().sum();
        Copies {
            sizes,
            names: FxHashMap::default(),
            counts: SecondaryMap::new(),
            budget: BUDGET + total / BUDGET_DIVISOR,
            fresh: Vec::new(),
        }
    }

    /// The copy for a key, unless the limits allow no further one.
    fn get_or_name(&mut self, key: &Key, is_needed: bool, symbols: &mut Symbols) -> Option<Symbol> {
        if let Some(&name) = self.names.get(key) {
            return Some(name);
        }
        let size = self.sizes[key.original];
        let (largest, most) =
            if is_needed { (LARGEST, MOST_NEEDED_COPIES) } else { (LARGEST.min(self.budget), MOST_COPIES) };
        if size > largest || self.counts[key.original] >= most {
            return None;
        }
        let name = symbols.derive(key.original, "for", Definition::Function);
        self.budget = self.budget.saturating_sub(size);
        self.counts[key.original] += 1;
        self.names.insert(key.clone(), name);
        self.fresh.push((key.clone(), name));
        Some(name)
    }
}
