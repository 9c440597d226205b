//! Tidies a function: joins blocks, and removes needless parameters and unused instructions.

use crate::analysis::uses;
use crate::ir::*;

/// Restores the IR's invariants after a pass has cut or added edges, and removes what is dead.
pub fn clean(function: &mut Function) {
    if function.blocks.len() > 1 {
        function.sort_blocks();
        remove_constant_parameters(function);
    }
    remove_dead_code(function);
    if function.blocks.len() > 1 && (skip_forwarders(function) | join_blocks(function)) {
        function.sort_blocks();
    }
}

/// Replaces each parameter that only ever gets one value, besides itself.
fn remove_constant_parameters(function: &mut Function) {
    if function.blocks.values().skip(1).all(|block| block.params.is_empty()) {
        return;
    }
    let (predecessors, mut replacements) = (function.predecessors(), Replacements::default());
    loop {
        let mut changed = false;
        for (block, data) in function.blocks.iter().skip(1) {
            for (index, &param) in data.params.iter().enumerate() {
                let incoming =
                    predecessors[block].iter().map(|&from| replacements.resolve(function[from].exit.args[index]));
                let mut others = incoming.filter(|&value| value != param);
                let only = others.next().filter(|&first| others.all(|value| value == first));
                if let Some(only) = only.filter(|_| replacements.resolve(param) == param) {
                    replacements.insert(param, only);
                    changed = true;
                }
            }
        }
        if !changed {
            break;
        }
    }
    function.substitute(&replacements);
}

/// Removes the instructions and parameters on which no effect depends.
pub fn remove_dead_code(function: &mut Function) {
    let needed = uses::needed(function, |_, _| true);
    for block in function.blocks.keys() {
        function[block].insts.retain(|inst| uses::is_needed(inst, &needed));
        if let Some(target) = function[block].exit.jump_target() {
            let mut keep = function[target].params.clone().into_iter().map(|param| needed[param]);
            function[block].exit.args.retain(|_| keep.next() == Some(true));
        }
    }
    function.blocks.values_mut().skip(1).for_each(|block| block.params.retain(|param| needed[*param]));
}

/// Sends jumps past the blocks that only jump on, if their parameters are used nowhere else.
fn skip_forwarders(function: &mut Function) -> bool {
    let is_forwarder = |function: &Function, block: Block| {
        function[block].insts.is_empty() && function[block].exit.jump_target().is_some_and(|onward| onward > block)
    };
    let forwards = |function: &Function, block: Block| {
        function[block].exit.jump_target().filter(|&next| is_forwarder(function, next))
    };
    if function.blocks.keys().all(|block| forwards(function, block).is_none()) {
        return false;
    }
    let uses = function.use_counts();
    let is_self_contained = |data: &BlockData| {
        data.params
            .iter()
            .all(|param| uses[*param] as usize == data.exit.args.iter().filter(|&arg| arg == param).count())
    };
    let mut skippable = function.block_map(false);
    function.blocks.iter().for_each(|(block, data)| skippable[block] = is_self_contained(data));
    let mut changed = false;
    for block in function.blocks.keys().rev() {
        if let Some(next) = forwards(function, block).filter(|&next| skippable[next] && next > block) {
            let mut exit = function[next].exit.clone();
            exit.args.iter_mut().for_each(|arg| *arg = function.passed_for(*arg, block));
            function[block].exit = exit;
            changed = true;
        }
    }
    if changed {
        function.sort_blocks();
    }
    changed
}

/// Appends each block that only one jump leads to, to the block of that jump.
fn join_blocks(function: &mut Function) -> bool {
    let mut arrivals = function.block_map(0_u32);
    function.blocks.values().flat_map(|block| &block.exit.targets).for_each(|&target| arrivals[target] += 1);
    let (mut replacements, mut changed) = (Replacements::default(), false);
    for block in function.blocks.keys() {
        while let Some(next) = function[block].exit.jump_target().filter(|&next| arrivals[next] == 1 && next != block) {
            let absorbed = std::mem::take(&mut function[next]);
            let data = &mut function[block];
            absorbed.params.iter().zip(&data.exit.args).for_each(|(&param, &arg)| replacements.insert(param, arg));
            data.insts.extend(absorbed.insts);
            (data.exit, changed) = (absorbed.exit, true);
        }
    }
    function.substitute(&replacements);
    changed
}
