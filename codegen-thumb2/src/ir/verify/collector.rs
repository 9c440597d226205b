//! Checks what the collector relies on.

use crate::abi::registers::HEAP_SLACK_WORDS;
use crate::ir::block::{Block, BlockMap, Call, Inst};
use crate::ir::function::Function;
use crate::ir::op::{Callee, Form, Stage};
use crate::ir::routine::Routine;
use crate::ir::value::{Type, Value};
use crate::ir::view::View;
use std::collections::BTreeSet;

pub fn check(function: &Function) -> Result<(), String> {
    check_interior_pointers(function)?;
    check_selectors(function)?;
    if function.stage >= Stage::Checked { check_coverage(function) } else { Ok(()) }
}

/// Finds where each pointer into a node is live, and refuses one that the collector could leave stale.
fn check_interior_pointers(function: &Function) -> Result<(), String> {
    let mut live_at_start = function.block_map(BTreeSet::new());
    let mut changed = function.values.values().any(|value| value.ty == Type::Interior);
    while std::mem::take(&mut changed) {
        for block in function.blocks.keys().rev() {
            let live = scan_backwards(function, block, &live_at_start)?;
            changed |= live != live_at_start[block];
            live_at_start[block] = live;
        }
    }
    Ok(())
}

/// The pointers into nodes that are live at the start of a block.
fn scan_backwards(
    function: &Function,
    block: Block,
    live_at_start: &BlockMap<BTreeSet<Value>>,
) -> Result<BTreeSet<Value>, String> {
    let data = &function[block];
    let is_interior = |value: &&Value| function.ty(**value) == Type::Interior;
    let onward = data.exit.targets.iter().flat_map(|&target| &live_at_start[target]);
    let mut live: BTreeSet<Value> = onward.chain(data.exit.args.iter().filter(is_interior)).copied().collect();
    for (position, inst) in data.insts.iter().enumerate().rev() {
        live.retain(|value| !inst.results.contains(value));
        if let Some(stale) = live.first().filter(|_| inst.op.may_collect(function.stage)) {
            return Err(format!("{block}: {stale} points into a node, and instruction {position} may collect"));
        }
        live.extend(inst.args.iter().filter(is_interior));
    }
    live.retain(|value| !data.params.contains(value));
    Ok(live)
}

/// Refuses code that takes a new selector for one after a safepoint, or in a later block, which may start with one.
fn check_selectors(function: &Function) -> Result<(), String> {
    // The code of each selector, with the stretch in which it is allocated.
    let (mut selectors, mut stretch) = (function.value_map(None), 0);
    for (block, data) in &function.blocks {
        for position in 0..=data.insts.len() {
            let inst = data.insts.get(position);
            let own_code = |node: Value| selectors[node].and_then(|(code, _)| code);
            let opened = match (inst.map(Inst::view), data.call_at(position)) {
                (Some(View::BlackHole { node, .. }), _) => Some(node),
                (_, Some(Call { callee, args: &[node], .. })) if own_code(node) == Some(callee) => Some(node),
                _ => None,
            };
            if let Some(node) = opened.filter(|&node| selectors[node].is_some_and(|(_, home)| home != stretch)) {
                return Err(format!("{block}: the collector may have replaced the selector {node}"));
            }
            opened.inspect(|&node| selectors[node] = None);
            match inst.map(|inst| (inst, inst.view())) {
                Some((inst, View::Allocate { form: Form::Selector, header, .. })) => {
                    selectors[inst.result()] = Some((function.symbol(header), stretch));
                }
                Some((inst, _)) if !inst.op.is_safepoint() => {}
                _ => stretch += 1,
            }
        }
    }
    Ok(())
}

/// Follows how many words are sure to be free, until going round the loops lowers that no further.
fn check_coverage(function: &Function) -> Result<(), String> {
    let mut free_at_start = function.block_map(u32::MAX);
    free_at_start[Block::ENTRY] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (block, data) in &function.blocks {
            let mut free = free_at_start[block];
            for (position, inst) in data.insts.iter().enumerate() {
                free = free_after(function, inst, free)
                    .ok_or_else(|| format!("{block}: no heap check covers instruction {position}"))?;
            }
            for &target in &data.exit.targets {
                changed |= target <= block && free < free_at_start[target];
                free_at_start[target] = free_at_start[target].min(free);
            }
        }
    }
    Ok(())
}

fn free_after(function: &Function, inst: &Inst, free: u32) -> Option<u32> {
    match inst.view() {
        View::CheckHeap => Some(HEAP_SLACK_WORDS),
        View::Call { callee: Callee::Routine(Routine::Reserve), args: &[words] } => {
            Some(function.as_int(words).unwrap_or(0) as u32)
        }
        _ if inst.op.is_safepoint() => Some(0),
        _ => free.checked_sub(inst.allocated_words(function)),
    }
}
