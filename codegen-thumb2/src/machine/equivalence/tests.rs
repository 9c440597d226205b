//! The check accepts sound changes, and refuses the mistakes that a step could make.

use super::check;
use crate::isa::{Address, AluOp, CompareOp, Cond, Direction, Flags, Inst, Operand, Reg, RegSet, Width};
use crate::machine::code::{Action, Block, Call, Callee, Exit, Op, Routine, Test, Way};
use crate::object::{FrameShape, Label, Origin, ReturnAddress};

const R0: Reg = Reg::R0;
const R1: Reg = Reg::R1;
const R2: Reg = Reg::R2;

fn load(rt: Reg, base: Reg, offset: i32) -> Action {
    Inst::load(rt, Address::Offset(base, offset)).into()
}

fn store(rt: Reg, base: Reg, offset: i32) -> Action {
    let address = Address::Offset(base, offset);
    Inst::Transfer { direction: Direction::Store, width: Width::Word, rt, address }.into()
}

fn decrement(register: Reg, flags: Flags) -> Inst {
    Inst::Alu { op: AluOp::Sub, flags, rd: register, rn: register, operand: Operand::Imm(1) }
}

fn compare_with_zero(rn: Reg) -> Action {
    Inst::Compare { op: CompareOp::Cmp, rn, operand: Operand::Imm(0) }.into()
}

fn returns(results: &[Reg]) -> Exit {
    Exit::Leave { way: Way::Inst(Inst::Bx(Reg::LR)), reads: RegSet::of(results).into() }
}

/// To block 1, or else to block 2.
fn branch(cond: Cond) -> Exit {
    Exit::Branch { test: Test::Flags(cond), taken: Label::from_u32(1), otherwise: Label::from_u32(2) }
}

fn routine<const N: usize>(blocks: [(Vec<Action>, Exit); N]) -> Routine {
    let op = |action| Op { action, origin: Origin::default() };
    let block =
        |(actions, exit): (Vec<_>, _)| Block { ops: actions.into_iter().map(op).collect(), exit, ..Block::default() };
    let blocks: cranelift_entity::PrimaryMap<_, _> = blocks.into_iter().map(block).collect();
    let frame = FrameShape { words: 0, return_address: ReturnAddress::In(Reg::LR) };
    Routine { order: blocks.keys().collect(), blocks, frame, deepest: 0 }
}

/// The verdict on exchanging two operations.
fn exchanged(first: Action, second: Action) -> Result<(), String> {
    let version = |actions| routine([(actions, returns(&[R0, R1, R2])), (vec![], returns(&[]))]);
    check(&version(vec![first.clone(), second.clone()]), &version(vec![second, first]))
}

#[test]
fn a_load_passes_only_a_store_that_cannot_overlap_it() {
    assert_eq!(exchanged(store(R1, R0, 0), load(R2, R0, 4)), Ok(()));
    assert_eq!(exchanged(store(R1, Reg::SP, 0), load(R2, R0, 0)), Ok(()));
    assert!(exchanged(store(R1, R0, 4), load(R2, R0, 4)).is_err());
    assert!(exchanged(store(R1, R0, 0), load(R2, R1, 4)).is_err());
    assert!(exchanged(store(R1, Reg::SP, 4), load(R2, Reg::SP, 4)).is_err());
}

#[test]
fn a_conditional_store_is_passed_as_any_other() {
    let store_if = |cond| {
        let Action::Inst(inst) = store(R1, R0, 0) else { unreachable!("a store is an instruction") };
        Action::If(cond, inst)
    };
    assert_eq!(exchanged(store_if(Cond::Lt), load(R2, R0, 4)), Ok(()));
    assert_eq!(exchanged(store_if(Cond::Lt), store(R2, Reg::SP, 0)), Ok(()));
    assert!(exchanged(store_if(Cond::Lt), load(R2, R0, 0)).is_err());
    let version = |action| routine([(vec![action], returns(&[]))]);
    assert!(check(&version(store_if(Cond::Lt)), &version(store_if(Cond::Ge))).is_err());
    assert!(check(&version(store_if(Cond::Lt)), &version(store(R1, R0, 0))).is_err());
}

#[test]
fn no_access_passes_a_volatile_one() {
    let volatile = |rt, offset| Action::Volatile(Inst::load(rt, Address::Offset(R0, offset)));
    assert_eq!(exchanged(load(R1, R0, 0), load(R2, R0, 4)), Ok(()));
    assert!(exchanged(volatile(R1, 0), volatile(R2, 4)).is_err());
    assert!(exchanged(store(R1, R0, 0), volatile(R2, 4)).is_err());
}

#[test]
fn nothing_passes_what_writes_its_operand() {
    assert_eq!(exchanged(decrement(R1, Flags::Any).into(), load(R2, R0, 0)), Ok(()));
    assert!(exchanged(decrement(R0, Flags::Any).into(), load(R2, R0, 0)).is_err());
}

#[test]
fn no_load_or_store_passes_a_guard_or_call() {
    let guard = Action::Guard(Test::Zero { zero: true, register: R1 }, Label::from_u32(1));
    let call = Call { callee: Callee::Register(R1), reads: R0.into(), map: None, frame: None };
    assert_eq!(exchanged(guard.clone(), decrement(R2, Flags::Any).into()), Ok(()));
    for barrier in [guard, call.into()] {
        assert!(exchanged(barrier.clone(), load(R2, R0, 0)).is_err());
        assert!(exchanged(barrier, store(R2, R0, 0)).is_err());
    }
}

#[test]
fn a_result_tells_its_sign_but_not_how_it_compares() {
    let version =
        |actions, cond| routine([(actions, branch(cond)), (vec![], returns(&[R0])), (vec![], returns(&[R1]))]);
    let compared = |cond| version(vec![decrement(R0, Flags::Any).into(), compare_with_zero(R0)], cond);
    let direct = |flags, cond| version(vec![decrement(R0, flags).into()], cond);
    assert_eq!(check(&compared(Cond::Lt), &direct(Flags::Set, Cond::Mi)), Ok(()));
    assert!(check(&compared(Cond::Lt), &direct(Flags::Set, Cond::Pl)).is_err());
    assert!(check(&compared(Cond::Gt), &direct(Flags::Set, Cond::Gt)).is_err());
    assert!(check(&compared(Cond::Lt), &direct(Flags::Any, Cond::Mi)).is_err());
}

#[test]
fn a_load_may_be_made_conditional_but_not_unconditional() {
    let branching = routine([
        (vec![compare_with_zero(R0)], branch(Cond::Ne)),
        (vec![load(R0, R0, 0)], Exit::Jump(Label::from_u32(2))),
        (vec![], returns(&[R0])),
    ]);
    let straight = |actions: &[Action]| {
        let actions = [&[compare_with_zero(R0)], actions].concat();
        routine([(actions, Exit::Jump(Label::from_u32(2))), (vec![], Exit::default()), (vec![], returns(&[R0]))])
    };
    let load_if = |cond| Action::If(cond, Inst::load(R0, Address::Offset(R0, 0)));
    assert_eq!(check(&branching, &straight(&[load_if(Cond::Ne)])), Ok(()));
    assert!(check(&branching, &straight(&[load_if(Cond::Eq)])).is_err());
    assert!(check(&branching, &straight(&[load(R1, R0, 0), load_if(Cond::Ne)])).is_err());
}

#[test]
fn nothing_is_read_below_the_stack_pointer() {
    let free = Inst::Alu { op: AluOp::Add, flags: Flags::Any, rd: Reg::SP, rn: Reg::SP, operand: Operand::Imm(4) };
    let version = |actions| routine([(actions, returns(&[R0]))]);
    let before = version(vec![load(R0, Reg::SP, 0), free.into()]);
    assert_eq!(check(&before, &version(vec![Inst::Pop(RegSet::of(&[R0])).into()])), Ok(()));
    assert!(check(&before, &version(vec![free.into(), load(R0, Reg::SP, -4)])).is_err());
}
