//! Guesses which blocks run less often than their neighbours. A wrong guess costs time, and nothing else.

use crate::abi::descriptor::Core;
use crate::ir::*;

/// For each block, how many unlikely turns the likeliest way to it takes.
pub fn rarities(symbols: &Symbols, function: &Function) -> BlockMap<u32> {
    let (mut rarities, cold) = (function.block_map(u32::MAX), function.cold_blocks());
    rarities[Block::ENTRY] = 0;
    for (block, data) in &function.blocks {
        let has_choice = data.exit.targets.iter().all(|&target| !cold[target]);
        let unlikely = unlikely_target(symbols, function, &data.exit).filter(|_| has_choice);
        for &target in &data.exit.targets {
            rarities[target] = rarities[target].min(rarities[block] + u32::from(Some(target) == unlikely));
        }
    }
    rarities
}

/// A word seldom has one particular value, and a structure has fewer ends than cells.
fn unlikely_target(symbols: &Symbols, function: &Function, exit: &Exit) -> Option<Block> {
    let (constant, equal, unequal) = match exit.view() {
        ExitView::Branch { test: Test::EQUAL, right, holds, fails, .. } => (function.constant(right)?, holds, fails),
        ExitView::Branch { test: Test::UNEQUAL, right, holds, fails, .. } => (function.constant(right)?, fails, holds),
        _ => return None,
    };
    if matches!(constant, Constant::Int(_) | Constant::Distance { .. }) {
        return Some(equal);
    }
    let (descriptor, _) = constant.as_header()?;
    let kind = symbols.descriptor(descriptor).map(|descriptor| &descriptor.kind);
    match symbols.as_core(descriptor) {
        Some(Core::Cons) => Some(unequal),
        Some(Core::Nil) => Some(equal),
        _ => matches!(kind, Some(DescriptorKind::Curried { arity: 0, .. })).then_some(equal),
    }
}
