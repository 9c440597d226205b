//! Makes copies of functions and thunks for what their callers pass.
//!
//! A copy is made for a known function or dictionary, which its applications then call directly; for a box, whose
//! value is passed instead; and for a node that is built just for the call, such as the root to fill, which the copy
//! builds itself if it still needs to. Copies call further copies, so the work goes in waves.
//!
//! A copy starts by building the nodes of its patterns, and then runs the original's code on them. Each is either one
//! that nothing else has seen, and is only built later, or one that never changes, and is small: [`sites`] has the
//! conditions. So no code can tell. A copy need not rebuild the second kind for its callees, as they are copied too, and no frame or thunk grows more than [`space`] allows.

mod copy;
mod key;
mod sites;

use super::clean::remove_dead_code;
use super::context::{Survey, Tidy};
use super::cost::size;
use super::statics::make_static_in;
use crate::abi::node;
use crate::analysis::demand::Demands;
use crate::analysis::space;
use crate::ir::*;
use crate::options::Options;
use cranelift_entity::SecondaryMap;
use key::Key;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const MOST_WAVES: usize = 12;
/// The largest function that is copied, and how often.
const LARGEST: u32 = 400;
const MOST_COPIES: u32 = 8;
/// How often if a copy hands on a node that it would otherwise have to rebuild. The budget does not limit those.
const MOST_NEEDED_COPIES: u32 = 4 * MOST_COPIES;
/// How much all copies together may add: this much, and a share of the program.
const BUDGET: u32 = 6000;
const BUDGET_DIVISOR: u32 = 4;

/// A copy may put a node that it rebuilds in a thunk, where the ABC has a pointer to a shared one. No thunk is smaller
/// than this, so so many words at most double it.
const ROOM_FOR_SHARED: u32 = (space::MOST_GROWTH - 1) * node::THUNK_WORDS;

pub fn specialise(program: &mut Program, options: &Options, tidy: Tidy) {
    program.has_grown_thunks = true;
    run(program, options, tidy, ROOM_FOR_SHARED);
}

/// Copies may be copied again, but have used up their room.
pub fn specialise_again(program: &mut Program, options: &Options, tidy: Tidy) {
    run(program, options, tidy, 0);
}

fn run(program: &mut Program, options: &Options, tidy: Tidy, room: u32) {
    let (demands, survey) =
        (Demands::find(program, |function| size(function) > LARGEST), Survey::for_new_functions(program));
    let mut copies = Copies::new(program);
    let mut wave: Vec<_> = program.functions().map(|(symbol, _)| symbol).collect();
    for _ in 0..MOST_WAVES {
        redirect(program, &demands, room, &wave, &mut copies);
        let fresh = std::mem::take(&mut copies.fresh);
        if fresh.is_empty() {
            break;
        }
        let make = |(key, name): (Key, Symbol)| {
            let mut copy = copy::make(copies.original(&key), &key);
            tidy(program, &survey, name, &mut copy);
            (name, copy)
        };
        let made: Vec<_> = fresh.into_par_iter().map(make).collect();
        wave = made.iter().map(|&(name, _)| name).collect();
        made.into_iter().for_each(|(name, copy)| program.define(name, copy));
        if options.allows("statics") {
            make_static_in(program, &wave);
        }
    }
}

/// Sends the calls and thunks of some functions to copies, and names those that are new.
fn redirect(program: &mut Program, demands: &Demands, room: u32, wave: &[Symbol], copies: &mut Copies) {
    let mut callers: Vec<_> = wave.iter().map(|&symbol| program.take(symbol)).collect();
    let found: Vec<_> =
        callers.par_iter_mut().map(|caller| sites::find(&program.symbols, demands, room, caller)).collect();
    for ((&symbol, mut caller), sites) in wave.iter().zip(callers).zip(found) {
        let has_sites = !sites.is_empty();
        for site in sites {
            if let Some(copy) =
                copies.get_or_name(&site.key, site.shares && copies.is_copy(symbol), &mut program.symbols)
            {
                site.redirect(&mut caller, copy);
            }
        }
        if has_sites {
            remove_dead_code(&mut caller);
        }
        program.define(symbol, caller);
    }
}

/// The copies that have been named, within the limits.
struct Copies {
    /// The functions as they were, with the demands that were found of them.
    originals: Functions,
    names: FxHashMap<Key, Symbol>,
    counts: SecondaryMap<Symbol, u32>,
    budget: u32,
    /// Those whose code is yet to be made.
    fresh: Vec<(Key, Symbol)>,
}

impl Copies {
    fn new(program: &Program) -> Copies {
        let total: u32 = program.functions().map(|(_, function)| size(function)).sum();
        Copies {
            originals: program.functions.clone(),
            names: FxHashMap::default(),
            counts: SecondaryMap::new(),
            budget: BUDGET + total / BUDGET_DIVISOR,
            fresh: Vec::new(),
        }
    }

    fn is_copy(&self, symbol: Symbol) -> bool {
        self.originals[symbol].is_none()
    }

    fn original(&self, key: &Key) -> &Function {
        self.originals[key.original].as_deref().expect("it has demands")
    }

    /// The copy for a key, unless the limits allow no further one.
    fn get_or_name(&mut self, key: &Key, is_needed: bool, symbols: &mut Symbols) -> Option<Symbol> {
        if let Some(&name) = self.names.get(key) {
            return Some(name);
        }
        let size = size(self.original(key));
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
