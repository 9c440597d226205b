//! Compares what the machine tested, stored and computed with what the IR asks for.

use super::machine::{Machine, Place};
use super::term::{Address, Root, Term, list};
use super::verdict::{Verdict, require};
use super::{Checker, Step};
use crate::abi::WORD;
use crate::abi::node::FIRST_FIELD;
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
        let header_of = |node| vec![Term::loaded(self.word(node))];
        let operands = match step {
            Step::Inst(inst) => match inst.view() {
                View::CheckHeap => vec![Root::Heap.into(), Root::HeapLimit.into()],
                View::Evaluate { node } => header_of(node),
                _ => self.row(&inst.args),
            },
            Step::Exit(exit) => match exit.view() {
                ExitView::TailEvaluate { node } => header_of(node),
                _ => self.row(&exit.args),
            },
        };
        let inputs = Term::inputs([tested]);
        require(are_operands(&inputs, &operands), || {
            format!("a branch should test ({}), and tests ({})", list(&operands), list(&inputs))
        })
    }

    /// Checks an instruction's work, and names its results.
    pub(super) fn conclude(&self, inst: &Inst, results: &[Option<Register>], machine: &mut Machine) -> Verdict {
        self.account_for_stores(inst, machine)?;
        if !inst.op.is_call() {
            self.name_results(inst, results, machine)?;
        }
        expect_settled(machine)?;
        machine.expect_depth(machine.stack.len())
    }

    fn address(&self, base: Value, offset: i32, index: Option<Value>) -> Address {
        Address { base: self.word(base).plus(offset), index: index.map(|index| self.word(index)) }
    }

    fn account_for_stores(&self, inst: &Inst, machine: &mut Machine) -> Verdict {
        match inst.view() {
            View::Write { access, base, index, value } => {
                expect_stored(machine, &self.address(base, access.offset, index), &self.words(value))
            }
            View::WriteMany { base, offset, values } => {
                expect_stored(machine, &self.address(base, offset, None), &self.row(values))
            }
            View::AllocateRow { words, values } => {
                let (heap, mut row) = (Term::from(Root::Heap), self.row(values));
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
        let loaded = |address: Address| {
            let words = 0..self.function.words(&inst.results) as i32;
            Some(words.map(|word| Term::loaded(address.plus(WORD * word))).collect())
        };
        let moved = |word, number: i32| Some(vec![self.word(word).plus(number)]);
        match inst.view() {
            View::Read { access, base, index } => loaded(self.address(base, access.offset, index)),
            View::ReadMany { base, offset } => loaded(self.address(base, offset, None)),
            View::ReadHalves { node, block } => Some(
                [(node, FIRST_FIELD), (block, 0)]
                    .map(|(base, offset)| Term::loaded(self.address(base, offset, None)))
                    .into(),
            ),
            View::Evaluate { node } => loaded(self.address(node, 0, None)),
            View::AllocateRow { .. } => Some(vec![Root::Heap.into()]),
            View::Hold { constant } => Some(self.words(constant).into_vec()),
            View::Expose { node: word } | View::Forge { address: word } => moved(word, 0),
            View::Real { op: RealOp::Join | RealOp::Low, operands } => Some(self.row(operands)),
            View::Real { op: RealOp::High, operands } => Some(self.row(operands).split_off(1)),
            View::Address { base, offset } => moved(base, offset),
            View::Int { op: IntOp::Add, left, right } => moved(left, self.function.as_int(right)?),
            View::Int { op: IntOp::Sub, left, right } => moved(left, self.function.as_int(right)?.wrapping_neg()),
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
