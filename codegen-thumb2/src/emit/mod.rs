//! Lowered IR to Thumb-2, with registers allocated on the way, and the program's data.

mod arithmetic;
mod calls;
mod check;
mod data;
mod distances;
mod emitter;
mod function;
mod memory;
mod safepoints;
mod stack_check;

use crate::ir::*;
use crate::object::{Object, SymbolInfo};
use crate::regalloc::Target;
use crate::{Level, Options};
use cranelift_entity::SecondaryMap;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};

/// Generates all that an exported symbol leads to.
pub fn emit(mut program: Program, options: &Options) -> Object {
    let reachable = program.reachable();
    let boxes = data::name_boxes(&mut program, &reachable);
    let target = Target { symbols: &program.symbols, options, boxes: &boxes, near_cons: &FxHashMap::default() };
    let data = data::lay_out(target, &reachable);
    let offsets = distances::Offsets::of(&data);
    let near_cons = offsets.near_cons(target.symbols);
    let target = Target { near_cons: &near_cons, ..target };
    let functions: Vec<_> =
        program.functions.iter_mut().filter_map(|(symbol, slot)| Some((symbol, slot.take()?))).collect();
    let has_lines = |(symbol, function): &(Symbol, Box<Function>)| (*symbol, fingerprint_lines(function));
    let lines: SecondaryMap<_, _> = functions.iter().filter(|_| options.level == Level::O2).map(has_lines).collect();
    let generate = |(symbol, mut function): (Symbol, Box<Function>)| {
        offsets.resolve(&mut function);
        function::generate(target, symbol, &function)
    };
    let code = functions.into_par_iter().filter(|entry| reachable[entry.0]).flat_map_iter(generate).collect();
    let name = |(key, symbol): (Symbol, SymbolData)| SymbolInfo {
        lines: lines[key],
        name: symbol.name,
        global: symbol.exported,
        origin: symbol.origin,
        alias: None,
    };
    let favour_size = target.favours_size();
    Object {
        cpu: options.cpu,
        favour_size,
        symbols: program.symbols.table.into_iter().map(name).collect(),
        code,
        data,
        ..Object::default()
    }
}

fn fingerprint_lines(function: &Function) -> u64 {
    let mut hasher = FxHasher::default();
    function.inlined.hash(&mut hasher);
    for block in function.blocks.values() {
        let origins = block.insts.iter().map(|inst| inst.origin).chain([block.exit.origin]);
        origins.for_each(|origin| (origin.module, origin.line).hash(&mut hasher));
    }
    hasher.finish()
}
