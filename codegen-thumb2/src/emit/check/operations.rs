//! Compares what the machine tested, stored and computed with what the IR asks for.

use super::machine::{Machine, Place};
use super::term::{Address, Root, Term, list};
use super::{Checker, Step, Verdict, require};
use crate::abi::WORD;
use crate::abi::registers::HEAP;
use crate::ir::*;
use crate::regalloc::{Location, Register};

/// Whether the inputs are the operands, in order. A constant may be missing, as an instruction can hold it.
fn are_operands(inputs: &[Term], operands: &[Term]) -> bool {
    let mut inputs = inputs.iter().peekable();
    let is_read = |operand: &Term| inputs.next_if(|input| input.fits(operand)).is_some() || operand.is_constant();
    operands.iter().all(is_read) && inputs.next().is_none()
}

/// Nothing but an allocation moves the heap pointer, and nothing is stored that the IR does not ask for.
pub fn expect_settled(machine: &Machine) -> Verdict {
    machine.expect(Place::core(HEAP), &Root::Heap.into())?;
    machine.stores.iter().next().map_or(Ok(()), |(address, term)| Err(format!("a stray store of {term} at {address}")))
}

/// Accounts for the stores of a row of words.
pub fn expect_stored(machine: &mut Machine, start: &Address, row: &[Term]) -> Verdict {
    row.iter().zip(0..).try_for_each(|(expected, word)| {
        let address = start.plus(WORD * word);
        let found = machine.stores.remove(&address).unwrap_or_default();
        require(found.fits(expected), || format!("{address} should get {expected}, and gets {found}"))
    })
}

impl Checker<'_> {
    /// Checks what a branch depends on.
    pub(super) fn expect_tested(&self, step: Step, tested: Term) -> Verdict {
        let operands = match step {
            Step::Inst(Inst { op: Op::CheckHeap, .. }) => vec![Root::Heap.into(), Root::HeapLimit.into()],
            Step::Inst(Inst { op: Op::Evaluate, args, .. })
            | Step::Exit(Exit { kind: ExitKind::TailEvaluate, args, .. }) => vec![Term::loaded(self.word(args[0]))],
            Step::Inst(Inst { args, .. }) | Step::Exit(Exit { args, .. }) => self.row(args),
        };
        let inputs = Term::inputs([tested]);
        require(are_operands(&inputs, &operands), || {
            format!("a branch should test ({}), and tests ({})", list(&operands), list(&inputs))
        })
    }

    /// Checks an instruction's work, and names its results.
    pub(super) fn conclude(&self, inst: &Inst, results: &[Option<Register>], machine: &mut Machine) -> Verdict {
        self.account_for_stores(inst, machine)?;
        if !matches!(inst.op, Op::Call(_)) {
            self.name_results(inst, results, machine)?;
        }
        expect_settled(machine)?;
        machine.expect_depth(machine.stack.len())
    }

    /// Where a memory operation starts.
    fn address(&self, inst: &Inst) -> Option<Address> {
        let access = match inst.op {
            Op::Read(access) | Op::Write(access) => access,
            Op::ReadMany(offset) | Op::WriteMany(offset) => Access::word_at(offset),
            Op::Evaluate => Access::word_at(0),
            _ => return None,
        };
        let index = (access.stride != 0).then(|| self.word(inst.args[1]));
        Some(Address { base: self.word(inst.args[0]).plus(access.offset), index })
    }

    fn account_for_stores(&self, inst: &Inst, machine: &mut Machine) -> Verdict {
        match (inst.op, self.address(inst)) {
            (Op::Write(_) | Op::WriteMany(_), Some(address)) => {
                expect_stored(machine, &address, &self.row(&inst.args[1 + usize::from(address.index.is_some())..]))
            }
            (Op::AllocateRow(words), _) => {
                let (heap, mut row) = (Term::from(Root::Heap), self.row(&inst.args));
                row.resize(words.into(), Term::default());
                machine.expect(Place::core(HEAP), &heap.plus(WORD * i32::from(words)))?;
                machine.assume(Place::core(HEAP), heap.clone());
                expect_stored(machine, &heap.into(), &row)
            }
            _ => Ok(()),
        }
    }

    /// The words of the results, for an instruction that only moves words or adds a constant.
    fn exact_results(&self, inst: &Inst) -> Option<Vec<Term>> {
        if let Some(address) = self.address(inst) {
            let words = 0..self.function.words(&inst.results) as i32;
            return Some(words.map(|word| Term::loaded(address.plus(WORD * word))).collect());
        }
        let moved = |number: i32| vec![self.word(inst.args[0]).plus(number)];
        match inst.op {
            Op::AllocateRow(_) => Some(vec![Root::Heap.into()]),
            Op::Hold | Op::Expose | Op::Forge | Op::Real(RealOp::Join | RealOp::Low) => Some(self.row(&inst.args)),
            Op::Real(RealOp::High) => Some(self.row(&inst.args).split_off(1)),
            Op::Address(offset) => Some(moved(offset)),
            Op::Int(IntOp::Add) => self.function.as_int(inst.args[1]).map(moved),
            Op::Int(IntOp::Sub) => self.function.as_int(inst.args[1]).map(i32::wrapping_neg).map(moved),
            _ => None,
        }
    }

    fn name_results(&self, inst: &Inst, registers: &[Option<Register>], machine: &mut Machine) -> Verdict {
        let mut exact = self.exact_results(inst).into_iter().flatten();
        for (&result, &register) in inst.results.iter().zip(registers) {
            let mut expected = exact.by_ref().take(self.words(result).len()).collect::<Vec<_>>().into_iter();
            let places = register.into_iter().flat_map(|register| self.placed(Location::Register(register), result));
            for (word, (place, name)) in places.enumerate() {
                let found = machine.get(place);
                match expected.next() {
                    _ if self.is_computed_by(inst, word, &found) => {}
                    Some(expected) => machine.expect(place, &expected)?,
                    None => {
                        let operands = list(&self.row(&inst.args));
                        return Err(format!("{place} should hold a result of ({operands}), and holds {found}"));
                    }
                }
                machine.assume(place, name);
            }
        }
        Ok(())
    }

    fn is_computed_by(&self, inst: &Inst, result_word: usize, found: &Term) -> bool {
        let Term { root: Root::Computed { inputs, word }, offset: 0 } = found else { return false };
        inst.op.is_pure() && *word == result_word && are_operands(inputs, &self.row(&inst.args))
    }
}
