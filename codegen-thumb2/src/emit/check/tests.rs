//! The check accepts what the emitter makes, and refuses it once it is tampered with.

use super::check;
use crate::abi::frame::FrameLayout;
use crate::emit::function::routine;
use crate::ir::*;
use crate::isa::{self, Reg};
use crate::machine::{self, Action, Routine, Way};
use crate::regalloc::Target;
use crate::{Level, Options};

/// More than there are registers for.
const CARRIED_WORDS: usize = 10;

/// A loop that permutes its parameters, and holds nodes, words and a Real across every kind of safepoint.
fn sample(symbols: &mut Symbols) -> Function {
    let types = || [Type::Node, Type::Node, Type::Real].into_iter().chain([Type::Word; CARRIED_WORDS]);
    let mut function = Function::new(types());
    let head = function.new_block(types());
    function[Block::ENTRY].exit = Exit::jump(head, &function.params().clone());
    let params = function[head].params.clone();
    let (&[first, second, real], words) = params.split_first_chunk().expect("there are enough");

    let mut code = Builder::new(&mut function, head);
    let header = code.evaluate(first);
    code.effect(Op::CheckHeap, &[]);
    let pair = code.value(Op::AllocateRow(3), &[header, first, second], Type::Node);
    let called = code.call(Callee::Direct(symbols.global("callee")), &[pair]);
    let c_call = CCall { reenters: true, ..CCall::plain(symbols.global("c_function"), 1) };
    let from_c = code.value(Op::Call(Callee::C(c_call)), &words[..5], Type::Word);
    let difference = code.binary(IntOp::Sub, from_c, words[0]);
    let square = code.real(RealOp::Mul, &[real, real]);
    code.effect(Op::Guard(Test::UNEQUAL, Failure::Index), &[difference, words[1]]);
    let [again, done] = code.branch(Test::Int(Cond::Lt), difference, words[2]);

    function[again].exit = Exit::jump(head, &[&[second, called, square], &words[1..], &[difference]].concat());
    function[done].exit = Exit::leave(ExitKind::Return, &[&[called, second, square], words].concat());
    function.return_address = Some(function.new_value(Type::Word));
    function
}

/// Visits each operation, those of detours included.
fn visit_ops(ops: &mut [machine::Op], visit: &mut impl FnMut(&mut Action)) {
    for op in ops {
        match &mut op.action {
            Action::Detour(detour) => visit_ops(&mut detour.ops, visit),
            action => visit(action),
        }
    }
}

/// Visits the operations, and the instructions by which the routine leaves.
fn visit(routine: &mut Routine, mut visit: impl FnMut(&mut Action)) {
    for block in routine.blocks.values_mut() {
        visit_ops(&mut block.ops, &mut visit);
        if let machine::Exit::Leave { way: Way::Inst(inst), .. } = &mut block.exit {
            let mut action = Action::Inst(*inst);
            visit(&mut action);
            let Action::Inst(changed) = action else { panic!("an exit is an instruction") };
            *inst = changed;
        }
    }
}

/// For each way to compile the sample and each operation that `tamper` changes, the verdict on that one change.
fn verdicts(tamper: impl Fn(&mut Action)) -> Vec<(Action, Result<(), String>)> {
    let mut symbols = Symbols::default();
    symbols.declare_runtime();
    let (function, mut verdicts) = (sample(&mut symbols), Vec::new());
    for level in [Level::O2, Level::Os] {
        let options = Options { level, verify: true, ..Options::default() };
        let target =
            Target { symbols: &symbols, options: &options, boxes: &Default::default(), near_cons: &Default::default() };
        let (mut routine, claims) = routine(target, &function);
        let claims = claims.expect("they are asked for");
        assert_eq!(check(target, &function, &routine, &claims), Ok(()));
        let mut originals = Vec::new();
        visit(&mut routine, |action| originals.push(action.clone()));
        for (chosen, original) in originals.into_iter().enumerate() {
            let (mut tampered, mut positions, mut has_changed) = (routine.clone(), 0.., false);
            visit(&mut tampered, |action| {
                if positions.next() == Some(chosen) {
                    tamper(action);
                    has_changed = *action != original;
                }
            });
            if has_changed {
                verdicts.push((original, check(target, &function, &tampered, &claims)));
            }
        }
    }
    verdicts
}

/// Every change is refused, and at least one for each of the causes.
fn assert_refused(causes: &[&str], tamper: impl Fn(&mut Action)) {
    let fault =
        |(action, verdict): (Action, Result<(), String>)| verdict.expect_err(&format!("{action:?} was changed"));
    let faults: Vec<_> = verdicts(tamper).into_iter().map(fault).collect();
    for cause in causes {
        assert!(faults.iter().any(|fault| fault.contains(cause)), "no `{cause}` in {faults:#?}");
    }
}

fn assert_call_refused(cause: &str, tamper: impl Fn(&mut machine::Call)) {
    assert_refused(&[cause], |action| {
        if let Action::Call(call) = action {
            tamper(call);
        }
    });
}

fn assert_map_refused(cause: &str, tamper: impl Fn(&mut FrameLayout)) {
    assert_call_refused(cause, |call| call.map.iter_mut().for_each(&tamper));
}

fn delete_if(is_chosen: impl Fn(&isa::Inst) -> bool) -> impl Fn(&mut Action) {
    move |action| {
        if matches!(action, Action::Inst(inst) if is_chosen(inst)) {
            *action = isa::Inst::Preload { base: Reg::SP, offset: 0 }.into();
        }
    }
}

#[test]
fn refuses_a_missing_move_at_a_join_call_or_return() {
    use isa::Inst::*;
    let is_move = |inst: &_| matches!(inst, Mov { .. } | Transfer { .. } | TransferPair { .. } | TransferMany { .. });
    assert_refused(&["exit (Jump)", "(Call(", "exit (Return)"], delete_if(is_move));
}

#[test]
fn refuses_exchanged_operands() {
    assert_refused(&["should hold a result of", "a branch should test"], |action| {
        if let Action::Inst(
            isa::Inst::Alu { rn, operand: isa::Operand::Reg(rm), .. }
            | isa::Inst::Compare { rn, operand: isa::Operand::Reg(rm), .. },
        ) = action
        {
            std::mem::swap(rn, rm);
        }
    });
}

#[test]
fn refuses_a_missing_push_or_pop() {
    use isa::Inst::*;
    let moves_sp =
        |inst: &_| matches!(inst, Push(_) | Pop(_) | RealPush { .. } | RealPop { .. } | Alu { rd: Reg::SP, .. });
    assert_refused(&["sp should be"], delete_if(moves_sp));
}

#[test]
fn refuses_a_return_through_another_register() {
    assert_refused(&["control goes to the wrong code"], |action| {
        if matches!(action, Action::Inst(inst) if inst.ends_flow()) {
            *action = isa::Inst::Bx(Reg::R1).into();
        }
    });
}

#[test]
fn refuses_a_call_that_does_not_list_what_it_reads() {
    assert_call_refused("r0 should hold", |call| call.reads = call.reads - Reg::R0);
}

#[test]
fn refuses_a_safepoint_without_a_map() {
    assert_call_refused("has no map", |call| call.map = None);
}

#[test]
fn refuses_a_map_that_leaves_out_the_nodes() {
    assert_map_refused("that a safepoint's map left out", |map| map.pointers.clear());
}

#[test]
fn refuses_a_map_that_names_what_is_not_a_node() {
    assert_map_refused("for a node", |map| map.pointers.push(map.return_slot));
}

#[test]
fn refuses_a_map_that_keeps_a_dead_node() {
    let mut symbols = Symbols::default();
    symbols.declare_runtime();
    let mut function = Function::new([Type::Node]);
    let node = function.params()[0];
    let mut code = Builder::new(&mut function, Block::ENTRY);
    let result = code.call(Callee::Direct(symbols.global("callee")), &[]);
    code.effect(Op::Keep, &[node]);
    code.finish(Exit::leave(ExitKind::Return, &[result]));
    function.return_address = Some(function.new_value(Type::Word));

    let options = Options { verify: true, ..Options::default() };
    let target =
        Target { symbols: &symbols, options: &options, boxes: &Default::default(), near_cons: &Default::default() };
    let (routine, claims) = routine(target, &function);
    let claims = claims.expect("they are asked for");
    assert_eq!(check(target, &function, &routine, &claims), Ok(()));
    // The same code, for a function that has no use for the node after the call.
    function[Block::ENTRY].insts[1] = Inst::new(Op::Keep, &[result], &[]);
    assert!(check(target, &function, &routine, &claims).is_err_and(|fault| fault.contains("which is dead")));
}

#[test]
fn refuses_a_map_of_the_wrong_shape() {
    assert_map_refused("and the frame", |map| map.words += 1);
    assert_map_refused("should hold", |map| map.return_slot = (map.return_slot + 1) % map.words);
}
