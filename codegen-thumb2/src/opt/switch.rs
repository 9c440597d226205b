//! Turns a chain of comparisons of one word with constants into tables and a binary search.
//!
//! The blocks of a chain do nothing but compare, and of equal constants the first is kept, so the same case is taken.

use crate::ir::*;

/// The fewest cases for which a table or a search takes fewer instructions than the chain.
const FEWEST_CASES: usize = 5;
/// A table may have this many entries for each case.
const SPARSEST: i64 = 4;

type Case = (i32, Block);

pub fn build_switches(function: &mut Function) {
    let mut changed = false;
    for block in function.blocks.keys() {
        let Some((value, first, mut default)) = comparison(function, block) else { continue };
        let (mut cases, mut chain) = (vec![first], Vec::new());
        while let Some((_, case, next)) =
            comparison(function, default).filter(|next| next.0 == value && function[default].insts.is_empty())
        {
            cases.push(case);
            chain.push(std::mem::replace(&mut default, next));
        }
        if cases.len() >= FEWEST_CASES {
            chain.into_iter().for_each(|link| function[link].exit = Exit::default());
            cases.sort_by_key(|case| case.0);
            cases.dedup_by_key(|case| case.0);
            dispatch(&mut Builder::new(function, block), value, &cases, default);
            changed = true;
        }
    }
    if changed {
        function.sort_blocks();
    }
}

/// The word that a block compares with a constant, that case, and where it goes otherwise.
fn comparison(function: &Function, block: Block) -> Option<(Value, Case, Block)> {
    let ExitView::Branch { test, left, right, holds, fails } = function[block].exit.view() else { return None };
    let (equal, unequal) = match test {
        Test::EQUAL => (holds, fails),
        Test::UNEQUAL => (fails, holds),
        _ => return None,
    };
    Some((left, (function.as_int(right)?, equal), unequal))
}

/// The cases ascend.
fn dispatch(code: &mut Builder, value: Value, cases: &[Case], default: Block) {
    if cases.len() < FEWEST_CASES {
        for &(constant, target) in cases {
            let (constant, next) = (code.int(constant), code.function.new_block([]));
            code.finish(Exit::new(ExitKind::Branch(Test::EQUAL), &[value, constant], &[target, next]));
            code.block = next;
        }
        return code.finish(Exit::jump(default, &[]));
    }
    let (lowest, highest) = (cases[0].0, cases[cases.len() - 1].0);
    // Starting a table at 0 saves the subtraction.
    let first = if (0..=SPARSEST as i32).contains(&lowest) { 0 } else { lowest };
    let entries = i64::from(highest) - i64::from(first) + 1;
    if entries > SPARSEST * cases.len() as i64 {
        let (below, rest) = cases.split_at(cases.len() / 2);
        let middle = code.int(rest[0].0);
        for (block, cases) in code.branch(Test::Int(Cond::Lt), value, middle).into_iter().zip([below, rest]) {
            code.block = block;
            dispatch(code, value, cases, default);
        }
        return;
    }
    let (index, length) = (code.binary_with(IntOp::Add, value, first.wrapping_neg()), code.int(entries as i32));
    let [inside, outside] = code.branch(Test::Int(Cond::Lo), index, length);
    let gap = code.function.new_block([]);
    [outside, gap].into_iter().for_each(|block| code.function[block].exit = Exit::jump(default, &[]));
    let mut targets: Vec<_> = cases.iter().map(|case| case.1).collect();
    let mut table = vec![targets.len() as u32; entries as usize];
    (0..).zip(cases).for_each(|(position, case)| table[case.0.wrapping_sub(first) as usize] = position);
    targets.extend((table.len() > cases.len()).then_some(gap));
    code.function[inside].exit =
        Exit::new(ExitKind::Switch { table: code.function.tables.len() as u32 }, &[index], &targets);
    code.function.tables.push(table);
}
