//! Takes index checks out of counting loops, keeping the point of failure.
//!
//! A test before the loop sees whether every index that it can come to is in range. If so, a copy without the checks
//! runs, and otherwise the loop as it was. Where the test is sure to pass, simplification removes the original.

use super::repair::{repair, split_edge};
use crate::analysis::inner_loop::{InnerLoop, inner_loops};
use crate::ir::*;
use rustc_hash::FxHashMap;

/// The most instructions in a loop that is copied, and the most loops in one function.
const LONGEST: usize = 60;
const MOST_LOOPS: usize = 16;

const INDEX_CHECK: Op = Op::Guard(Test::Int(Cond::Lo), Failure::Index);

/// A word that starts as the sum of `start` and changes by `step`, 1 or -1, each time round.
#[derive(Clone)]
struct Counter {
    start: Values,
    step: i32,
}

/// The loop goes on while `counter` and `bound` compare so.
struct Continuation {
    counter: Counter,
    cond: Cond,
    bound: Bound,
}

#[derive(Clone, Copy)]
enum Bound {
    Value(Value),
    SizeOf(Value),
}

/// Returns whether it changed anything.
pub fn hoist_index_checks(function: &mut Function) -> bool {
    let mut done = Vec::new();
    while done.len() < MOST_LOOPS {
        let plan = |the_loop: InnerLoop| Some((plan(function, &the_loop)?, the_loop));
        let is_new = |the_loop: &InnerLoop| !done.contains(&function[the_loop.body.header].params);
        let Some(((continuation, checks), the_loop)) = inner_loops(function).into_iter().filter(is_new).find_map(plan)
        else {
            break;
        };
        done.push(function[the_loop.body.header].params.clone());
        let unchecked = copy_loop(function, &the_loop, &checks);
        choose_loop(&mut Builder::new(function, the_loop.before), &continuation, &checks, unchecked);
        function.sort_blocks();
    }
    !done.is_empty()
}

/// A check that the copy leaves out: its operands, its index as a counter, and its array.
struct Check {
    operands: Values,
    index: Counter,
    size: Bound,
}

fn plan(function: &Function, the_loop: &InnerLoop) -> Option<(Continuation, Vec<Check>)> {
    let aliases = Aliases::new(function);
    if the_loop.insts(function).count() > LONGEST {
        return None;
    }
    let definition = |value: Value| the_loop.insts(function).find(|inst| inst.results.contains(&value));
    let bound = |value: Value| match definition(value) {
        None => the_loop.is_invariant(value).then_some(Bound::Value(value)),
        Some(inst) => the_loop.measured_array(function, &aliases, inst).map(Bound::SizeOf),
    };
    let exit = &function[the_loop.body.header].exit;
    let ExitKind::Branch(test @ Test::Int(_)) = exit.kind else { return None };
    let test = match [0, 1].map(|index| the_loop.body.contains(exit.targets[index])) {
        [true, false] => test,
        [false, true] => test.inverse(),
        _ => return None,
    };
    let continuation = [(test, 0), (test.swapped(), 1)].into_iter().find_map(|(test, index)| {
        let (counter, cond) = (counter(function, the_loop, exit.args[index])?, test.cond());
        let ends = matches!((counter.step, cond), (_, Cond::Ne) | (1, Cond::Lt | Cond::Le) | (-1, Cond::Gt | Cond::Ge));
        Some(Continuation { counter, cond, bound: bound(exit.args[1 - index])? }).filter(|_| ends)
    })?;
    // A check in the header comes before the test, so it runs once more than the others.
    let guards = the_loop.body.blocks[1..]
        .iter()
        .flat_map(|&block| &function[block].insts)
        .filter(|inst| inst.op == INDEX_CHECK);
    let describe = |inst: &Inst| {
        Some(Check {
            operands: inst.args.clone(),
            index: counter(function, the_loop, inst.args[0])?,
            size: bound(inst.args[1])?,
        })
    };
    Some((continuation, guards.filter_map(describe).collect::<Vec<_>>())).filter(|plan| !plan.1.is_empty())
}

fn counter(function: &Function, the_loop: &InnerLoop, value: Value) -> Option<Counter> {
    let sum = |value: Value| {
        the_loop
            .insts(function)
            .find(|inst| inst.op == Op::Int(IntOp::Add) && inst.results[0] == value)
            .map(|inst| &inst.args)
    };
    if let Some(index) = function[the_loop.body.header].params.iter().position(|&param| param == value) {
        let step = |&latch: &Block| {
            sum(function[latch].exit.args[index])
                .filter(|args| args[0] == value)
                .and_then(|args| function.as_int(args[1]))
        };
        let first = step(&the_loop.latches[0]).filter(|step| step.unsigned_abs() == 1)?;
        let start = Values::from_slice(&[function[the_loop.before].exit.args[index]]);
        return the_loop
            .latches
            .iter()
            .all(|latch| step(latch) == Some(first))
            .then_some(Counter { start, step: first });
    }
    let args = sum(value)?;
    let offset = args.iter().position(|&arg| the_loop.is_invariant(arg))?;
    let mut counter = counter(function, the_loop, args[1 - offset])?;
    counter.start.push(args[offset]);
    Some(counter)
}

/// Copies the loop without the checks, and returns the copy's header.
fn copy_loop(function: &mut Function, the_loop: &InnerLoop, checks: &[Check]) -> Block {
    let originals = &the_loop.body.blocks;
    let blocks: FxHashMap<_, _> = originals.iter().map(|&block| (block, function.new_block([]))).collect();
    let defined: Vec<_> =
        originals.iter().flat_map(|&block| function[block].definitions().map(move |value| (block, value))).collect();
    let values: FxHashMap<_, _> =
        defined.iter().map(|&(_, value)| (value, function.new_value(function.ty(value)))).collect();
    for &block in originals {
        let mut copy = function[block].clone();
        copy.insts.retain(|inst| {
            inst.op != INDEX_CHECK
                || block == the_loop.body.header
                || checks.iter().all(|check| check.operands != inst.args)
        });
        copy.rename(|value| values.get(&value).copied().unwrap_or(value));
        for (index, target) in copy.exit.targets.iter_mut().enumerate() {
            *target = blocks.get(target).copied().unwrap_or_else(|| {
                function[block].exit.targets[index] = split_edge(function, *target);
                split_edge(function, *target)
            });
        }
        function[blocks[&block]] = copy;
    }
    let predecessors = function.predecessors();
    for (home, value) in defined {
        let definitions = [(home, value), (blocks[&home], values[&value])];
        repair(function, &predecessors, value, &definitions, |block| the_loop.body.contains(block));
    }
    blocks[&the_loop.body.header]
}

/// Ends the block before the loop with the tests that pick the copy.
fn choose_loop(code: &mut Builder, continuation: &Continuation, checks: &[Check], unchecked: Block) {
    let entry = code.function[code.block].exit.clone();
    let require = |code: &mut Builder, cond: Cond, a: Value, b: Value| {
        let [passed, failed] = code.branch(Test::Int(cond), a, b);
        code.function[failed].exit = entry.clone();
        code.block = passed;
    };
    let start = |code: &mut Builder, counter: &Counter| {
        counter.start[1..].iter().fold(counter.start[0], |sum, &term| code.binary(IntOp::Add, sum, term))
    };
    let value = |code: &mut Builder, bound| match bound {
        Bound::Value(value) => value,
        Bound::SizeOf(array) => code.size(array),
    };
    // Without a sign, `rounds` is at least the number of times that the loop goes on.
    let (first, mut end, step) =
        (start(code, &continuation.counter), value(code, continuation.bound), continuation.counter.step);
    if matches!(continuation.cond, Cond::Le | Cond::Ge) {
        let endless = code.int(if step > 0 { i32::MAX } else { i32::MIN });
        require(code, Cond::Ne, end, endless);
        end = code.binary_with(IntOp::Add, end, step);
    }
    let rounds = if step > 0 { code.binary(IntOp::Sub, end, first) } else { code.binary(IntOp::Sub, first, end) };
    for check in checks {
        let (index, size) = (start(code, &check.index), value(code, check.size));
        let room = if check.index.step > 0 {
            code.binary(IntOp::Sub, size, index)
        } else {
            code.binary_with(IntOp::Add, index, 1)
        };
        require(code, if check.index.step > 0 { Cond::Ls } else { Cond::Lo }, index, size);
        require(code, Cond::Ls, rounds, room);
    }
    code.finish(Exit::jump(unchecked, &entry.args));
}
