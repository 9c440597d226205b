//! Compares a header with several descriptors by one subtraction, after which each is a small number.
//!
//! Equality is the same of the differences. So is the order, with a sign, as only descriptors of one type are ordered,
//! and those lie together. The difference takes the place of the header. A loop could need the header again, so in a
//! function with one, only a header that is made in the block of its first comparison is replaced.

use crate::ir::*;
use smallvec::SmallVec;

/// A block that ends in a comparison of a header, and what that is compared with.
#[derive(Clone, Copy)]
struct Case {
    block: Block,
    descriptor: Symbol,
    offset: i32,
}

pub fn compare_distances(symbols: &Symbols, function: &mut Function) {
    let mut cases: ValueMap<SmallVec<[Case; 2]>> = ValueMap::new();
    for (block, data) in &function.blocks {
        if let ExitView::Branch { test: Test::Int(cond), left, right, .. } = data.exit.view()
            && let Some(constant @ Constant::Address(descriptor, offset)) = function.constant(right)
            && let Some((_, held)) = constant.as_header()
            && signed(cond).is_some()
            && symbols.descriptor(descriptor).is_some_and(|descriptor| lacks_nothing(descriptor, held))
            && symbols.as_core(descriptor).is_none()
        {
            cases[left].push(Case { block, descriptor, offset });
        }
    }
    if cases.values().all(|cases| cases.len() < 2) {
        return;
    }
    let (flow, uses) = (Flow::new(function), function.use_counts());
    let (has_loops, is_made_in) = (function.has_loops(), |block: &BlockData, value| {
        block.params.iter().chain(block.insts.iter().flat_map(|inst| &inst.results)).any(|&made| made == value)
    });
    for (header, cases) in
        cases.iter().filter(|&(header, cases)| cases.len() > 1 && cases.len() == uses[header] as usize)
    {
        let module = |case: &Case| symbols[case.descriptor].origin.map(|origin| origin.module);
        if (!has_loops || is_made_in(&function[cases[0].block], header))
            && cases.iter().all(|case| flow.dominates(cases[0].block, case.block) && module(case) == module(&cases[0]))
        {
            subtract_lowest(function, header, cases);
        }
    }
}

fn lacks_nothing(descriptor: &Descriptor, held: u32) -> bool {
    !matches!(descriptor.kind, DescriptorKind::Curried { arity, .. } if held < arity.into())
}

fn subtract_lowest(function: &mut Function, header: Value, cases: &[Case]) {
    let lowest = cases.iter().min_by_key(|case| (case.descriptor, case.offset)).expect("there are cases");
    let mut code = Builder::new(function, cases[0].block);
    code.origin = code.function[code.block].exit.origin;
    let base = code.constant(Constant::Address(lowest.descriptor, lowest.offset));
    let difference = code.binary(IntOp::Sub, header, base);
    for case in cases {
        let (from, to, offset) = (lowest.descriptor, case.descriptor, case.offset - lowest.offset);
        let distance =
            function.intern(if from == to { Constant::Int(offset) } else { Constant::Distance { from, to, offset } });
        let exit = &mut function[case.block].exit;
        let ExitKind::Branch(test) = exit.kind else { unreachable!("a case ends in a branch") };
        exit.kind = ExitKind::Branch(Test::Int(signed(test.cond()).expect("it compares addresses")));
        exit.args = Values::from_slice(&[difference, distance]);
    }
}

/// For a condition on addresses, the one on their distances from a third.
fn signed(cond: Cond) -> Option<Cond> {
    match cond {
        Cond::Eq | Cond::Ne => Some(cond),
        Cond::Lo => Some(Cond::Lt),
        Cond::Ls => Some(Cond::Le),
        Cond::Hi => Some(Cond::Gt),
        Cond::Hs => Some(Cond::Ge),
        _ => None,
    }
}
