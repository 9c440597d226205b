//! Gives each function that is only called directly the parameters that suit it.
//!
//! Those on which no effect depends go, which can only let go of a node sooner: a `.keep` is an effect. The one that
//! it returns comes first, so that it stays in r0 from call to return, which for the code of a thunk is where its node
//! is anyway. All calls are seen, and change alike.

use super::clean::remove_dead_code;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::uses;
use crate::ir::*;
use cranelift_entity::SecondaryMap;

pub fn choose_conventions(program: &mut Program) {
    let orders = parameter_orders(program);
    program.for_each_function(|_, symbol, function| {
        let reorder = |callee: Symbol, values: &mut Values| {
            let Some(order) = &orders[callee] else { return false };
            *values = order.iter().map(|&index| values[index]).collect();
            true
        };
        let mut changed = reorder(symbol, &mut function[Block::ENTRY].params);
        for block in function.blocks.values_mut() {
            block.calls_mut().for_each(|(callee, args)| changed |= reorder(callee, args));
        }
        if changed {
            remove_dead_code(function);
        }
    });
}

/// For each function whose parameters change, the old index of each new one.
fn parameter_orders(program: &Program) -> SecondaryMap<Symbol, Option<Vec<usize>>> {
    let (graph, escaping) = (CallGraph::new(program), program.escaping());
    let may_change = |symbol: Symbol| program.functions[symbol].is_some() && !escaping[symbol];
    let needed = graph.solve(|symbol, needed: &SecondaryMap<Symbol, Vec<usize>>| {
        let function = program.function(symbol);
        let is_used = |callee, index| !may_change(callee) || needed[callee].binary_search(&index).is_ok();
        let values = uses::needed(function, is_used);
        (0..function.params().len()).filter(|&index| values[function.params()[index]]).collect()
    });
    let returned = graph.solve(|symbol, returned| returned_parameter(program.function(symbol), symbol, returned));
    let mut orders = SecondaryMap::new();
    for (symbol, function) in program.functions().filter(|&(symbol, _)| may_change(symbol)) {
        let mut order = needed[symbol].clone();
        order.sort_by_key(|&index| Some(index) != returned[symbol]);
        orders[symbol] = Some(order).filter(|order| !order.iter().copied().eq(0..function.params().len()));
    }
    orders
}

/// The index of a node that a function returns first, by itself or through a tail call. The first one found stays.
fn returned_parameter(
    function: &Function,
    symbol: Symbol,
    known: &SecondaryMap<Symbol, Option<usize>>,
) -> Option<usize> {
    let returned_by = |block: &BlockData| {
        let value = match block.exit.view() {
            ExitView::Return { results } => *results.first()?,
            ExitView::TailUpdate { root, .. } => root,
            ExitView::TailCall { callee: Callee::Direct(callee), args } => args[known[callee]?],
            _ => return None,
        };
        function.params().iter().position(|&param| param == value && function.ty(param) == Type::Node)
    };
    known[symbol].or_else(|| function.blocks.values().find_map(returned_by))
}
