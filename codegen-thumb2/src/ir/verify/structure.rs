//! Checks the order of blocks, their edges, and dominance.

use crate::ir::block::{Block, Exit};
use crate::ir::flow::Flow;
use crate::ir::function::Function;
use crate::ir::view::ExitView;

pub fn check(function: &Function) -> Result<(), String> {
    let predecessors = function.predecessors();
    for (block, data) in &function.blocks {
        let earliest = predecessors[block].first();
        if earliest.is_some_and(|&from| from >= block) || earliest.is_none() != (block == Block::ENTRY) {
            return Err(format!("{block} is out of order"));
        }
        for &target in &data.exit.targets {
            if !fits(function, &data.exit, target, predecessors[target].len()) {
                return Err(format!("{block}: the edge to {target} does not fit it"));
            }
        }
    }
    check_dominance(function)
}

fn fits(function: &Function, exit: &Exit, target: Block, ways_in: usize) -> bool {
    let params = &function[target].params;
    match exit.try_view() {
        Some(ExitView::Jump { args, .. }) => function.types(params).eq(function.types(args)),
        _ => params.is_empty() && ways_in == 1,
    }
}

fn check_dominance(function: &Function) -> Result<(), String> {
    let flow = Flow::new(function);
    let mut homes = function.value_map(None);
    for (block, data) in &function.blocks {
        let start = (&[][..], &data.params[..]);
        let insts = data.insts.iter().map(|inst| (&inst.args[..], &inst.results[..]));
        let end = (&data.exit.args[..], &[][..]);
        for (used, defined) in [start].into_iter().chain(insts).chain([end]) {
            for &value in used.iter().filter(|&&value| function.constant(value).is_none()) {
                if !homes[value].is_some_and(|home| flow.dominates(home, block)) {
                    return Err(format!("{block}: the definition of {value} does not dominate its use"));
                }
            }
            for &value in defined {
                if homes[value].replace(block).is_some() || function.constant(value).is_some() {
                    return Err(format!("{block}: {value} is defined twice"));
                }
            }
        }
    }
    Ok(())
}
