//! A processor that computes fingerprints in place of values.
//!
//! A fingerprint is a 64-bit hash of how a word was made. Copies keep it, and adding or subtracting works on it as on
//! the word, so two addresses with near fingerprints lie that far apart, and nothing is known of any other two.

use crate::abi::WORD;
use crate::abi::registers::SCRATCH;
use crate::isa::{
    AluOp, Cell, Cells, CompareOp, Cond, Direction, Flags, Inst, Operand, Operation, Reg, Transfer, Width,
};
use crate::machine::code::{Action, Exit, FIXED, Routine, Test, Way};
use crate::object::Label;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

type Print = u64;
type Verdict = Result<(), String>;

fn print_of(made_from: impl Hash) -> Print {
    let mut hasher = DefaultHasher::new();
    made_from.hash(&mut hasher);
    hasher.finish()
}

fn number(number: i32) -> Print {
    i64::from(number) as Print
}

/// How far one address is above another, if they have one base.
fn distance(address: Print, from: Print) -> Option<i32> {
    i32::try_from(address.wrapping_sub(from) as i64).ok()
}

/// Something that control depends on, and how many answers it has.
#[derive(Clone, Copy, PartialEq)]
pub struct Question(Print, usize);

/// The choices that make a path.
#[derive(Clone, Default)]
pub struct Answers(Vec<(Question, usize)>);

impl Answers {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// These, with each answer to one more question.
    pub fn extended(&self, question: Question) -> impl Iterator<Item = Answers> {
        (0..question.1).map(move |answer| Answers([&self.0[..], &[(question, answer)]].concat()))
    }

    fn to(&self, question: Question) -> Result<usize, Question> {
        self.0.iter().find(|known| known.0 == question).map(|known| known.1).ok_or(question)
    }
}

/// Where the flags come from.
#[derive(Clone, Copy, Hash, PartialEq)]
struct FlagSource {
    /// What the zero and sign flags describe.
    result: Print,
    /// The operation, which the carry and overflow flags describe.
    operation: Print,
    /// Whether the overflow flag is known to be clear.
    cannot_overflow: bool,
}

impl FlagSource {
    fn opaque(print: Print) -> FlagSource {
        FlagSource { result: print, operation: print, cannot_overflow: false }
    }
}

#[derive(Clone, Copy, Hash)]
pub enum Version {
    Old,
    New,
}

/// A store outside the frame.
struct Store {
    address: Print,
    bytes: i32,
    /// [`Processor::history`] after it.
    history: Print,
}

pub struct Processor<'a> {
    version: Version,
    answers: &'a Answers,
    cells: [Print; Cell::COUNT],
    flags: FlagSource,
    /// All that others could have seen so far: stores, guards and calls.
    history: Print,
    /// The history at the last guard or call. The frame's contents up to then are part of it.
    settled: Print,
    /// The stores since then.
    stores: Vec<Store>,
    /// `sp` at that point, and the words of the frame that were written since, by their distance from it.
    stack_base: Print,
    frame: BTreeMap<i32, Print>,
    /// What it has loaded from outside the frame.
    loaded: FxHashSet<Print>,
}

impl Processor<'_> {
    /// The `shared` cells start the same in both versions.
    pub fn new(version: Version, shared: Cells, answers: &Answers) -> Processor<'_> {
        let mut processor = Processor {
            version,
            answers,
            cells: [0; Cell::COUNT],
            flags: FlagSource::opaque(0),
            history: 0,
            settled: 0,
            stores: Vec::new(),
            stack_base: 0,
            frame: BTreeMap::new(),
            loaded: FxHashSet::default(),
        };
        processor.renew(shared);
        processor.spoil(Cells::ALL - shared);
        processor
    }

    fn get(&self, cell: impl Into<Cell>) -> Print {
        let cell = cell.into();
        if cell == Cell::FLAGS { print_of(self.flags) } else { self.cells[cell.index()] }
    }

    fn set(&mut self, cell: Cell, print: Print) {
        self.cells[cell.index()] = print;
        if cell == Cell::FLAGS {
            self.flags = FlagSource::opaque(print);
        } else if cell == Reg::SP.into() {
            match distance(print, self.stack_base) {
                // A signal may overwrite what is below `sp`.
                Some(top) => self.frame = self.frame.split_off(&top),
                None => self.settle("sp moves elsewhere"),
            }
        }
    }

    /// Gives cells new contents, which the history decides.
    fn renew(&mut self, cells: Cells) {
        let seed = print_of(self.history);
        cells.iter().for_each(|cell| self.cells[cell.index()] = scatter(seed, cell));
        self.flags = FlagSource::opaque(self.cells[Cell::FLAGS.index()]);
        self.stack_base = self.get(Reg::SP);
    }

    /// Gives cells contents that differ between the versions.
    fn spoil(&mut self, cells: Cells) {
        let seed = print_of(self.version);
        cells.iter().for_each(|cell| self.set(cell, scatter(seed, cell)));
    }

    /// Adds an event to the history, with the frame as it is.
    fn settle(&mut self, event: impl Hash) {
        self.stack_base = self.get(Reg::SP);
        self.history = print_of((self.history, event, self.stack_base, std::mem::take(&mut self.frame)));
        self.settled = self.history;
        self.stores.clear();
    }

    fn contents(&self, cells: Cells) -> Vec<Print> {
        cells.iter().map(|cell| self.get(cell)).collect()
    }

    /// The question that a test asks, and the answer for which it holds.
    fn question(&self, test: Test) -> (Question, usize) {
        let (flags, cond) = match test {
            Test::Flags(cond) => (self.flags, cond),
            Test::Zero { zero, register } => {
                (FlagSource::opaque(self.get(register)), if zero { Cond::Eq } else { Cond::Ne })
            }
        };
        let (subject, cond) = match cond {
            Cond::Eq | Cond::Ne | Cond::Mi | Cond::Pl => (flags.result, cond),
            Cond::Lt if flags.cannot_overflow => (flags.result, Cond::Mi),
            Cond::Ge if flags.cannot_overflow => (flags.result, Cond::Pl),
            _ => (flags.operation, cond),
        };
        // A condition and its inverse are neighbours.
        (Question(print_of((subject, cond as usize / 2)), 2), cond as usize % 2)
    }

    fn holds(&self, test: Test) -> Result<bool, Question> {
        let (question, wanted) = self.question(test);
        Ok(self.answers.to(question)? == wanted)
    }

    /// Where an exit that stays in the function goes.
    pub fn target(&mut self, exit: &Exit) -> Result<Label, Question> {
        let target = match *exit {
            Exit::Jump(target) => target,
            Exit::Branch { test, taken, otherwise } => {
                if self.holds(test)? {
                    taken
                } else {
                    otherwise
                }
            }
            Exit::Switch { index, ref targets } => {
                targets[self.answers.to(Question(self.get(index), targets.len()))?]
            }
            Exit::Leave { .. } => unreachable!("it has no target"),
        };
        self.spoil(exit.effects().writes);
        Ok(target)
    }

    pub fn leave(&mut self, way: Way, reads: Cells) -> Verdict {
        let destination = match way {
            Way::Inst(Inst::Trap) => 0,
            Way::Inst(inst) => self.execute(inst).map(|()| self.get(Reg::PC))?,
            Way::Symbol(symbol) | Way::Stop(symbol) => print_of(symbol),
        };
        self.settle((destination, self.contents(reads | FIXED)));
        Ok(())
    }

    pub fn run(&mut self, action: &Action, routine: &Routine) -> Verdict {
        match *action {
            Action::Inst(inst) => self.execute(inst)?,
            Action::Volatile(inst) => {
                self.execute(inst)?;
                // As a store to an address of which nothing is known, it stays in order with all loads and stores.
                let address = inst.transfer().map(|transfer| (transfer.offset, transfer.width, transfer.direction));
                self.store(print_of((self.history, address)), WORD, 0)?;
            }
            Action::If(cond, inst) => self.execute_if(cond, inst)?,
            Action::Constant(register, word) => self.set(register.into(), print_of(word)),
            Action::RealConstant(register, bits) => {
                Cells::from(register).iter().zip(0..).for_each(|(cell, half)| self.set(cell, print_of((bits, half))));
            }
            Action::Guard(test, label) => {
                let ((Question(question, _), answer), stop) = (self.question(test), &routine.blocks[label].exit);
                self.settle((question, answer, label, self.contents(stop.effects().reads - FIXED)));
                self.spoil(action.effects().writes | SCRATCH);
            }
            Action::Call(ref call) => self.call(call, action.effects().reads),
            Action::Detour(ref detour) => {
                let (Question(question, _), answer) = self.question(Test::Flags(detour.cond));
                self.call((question, answer, &detour.ops), action.effects().reads - Cells::FLAGS);
            }
        }
        Ok(())
    }

    fn call(&mut self, call: impl Hash, reads: Cells) {
        self.settle((call, self.contents(reads)));
        self.renew(Cells::ALL);
    }

    /// Where no branch decides the condition, the results stand for both outcomes.
    fn execute_if(&mut self, cond: Cond, inst: Inst) -> Verdict {
        let (inst, (Question(question, _), answer)) = (inst.with_flags(Flags::Keep), self.question(Test::Flags(cond)));
        match self.holds(Test::Flags(cond)) {
            Ok(true) => self.execute(inst),
            Ok(false) => Ok(()),
            Err(_) => {
                let (before, frame, history, known) = (self.cells, self.frame.clone(), self.history, self.stores.len());
                self.execute(inst)?;
                for cell in inst.effects().writes.iter() {
                    self.set(cell, print_of((question, answer, self.get(cell), before[cell.index()])));
                }
                for (slot, print) in self.frame.iter_mut().filter(|(slot, print)| frame.get(slot) != Some(print)) {
                    *print = print_of((question, answer, *print, frame.get(slot)));
                }
                if self.history != history {
                    self.history = print_of((self.history, question, answer));
                    self.stores[known..].iter_mut().for_each(|store| store.history = self.history);
                }
                Ok(())
            }
        }
    }

    fn execute(&mut self, inst: Inst) -> Verdict {
        match inst.operation() {
            Operation::Copy { to, from } => {
                let prints: Vec<_> = from.iter().map(|cell| self.get(cell)).collect();
                to.iter().zip(prints).for_each(|(cell, print)| self.set(cell, print));
            }
            Operation::Compute { to, from } => {
                let inputs: Vec<_> = from.iter().map(|cell| self.get(cell)).collect();
                let flags = self.compute(inst, &inputs);
                for (cell, word) in to.iter().zip(0..) {
                    match (cell, word) {
                        (Cell::FLAGS, _) => self.flags = flags,
                        (_, 0) => self.set(cell, flags.result),
                        _ => self.set(cell, print_of((flags.result, word))),
                    }
                }
            }
            Operation::Transfer(transfer) => self.transfer(transfer)?,
            Operation::Hint(_) => {}
        }
        if inst.spoils_flags() {
            self.spoil(Cells::FLAGS);
        }
        Ok(())
    }

    /// The first word of the result, and what the flags would say.
    fn compute(&self, inst: Inst, inputs: &[Print]) -> FlagSource {
        let second = |operand| match operand {
            Operand::Imm(value) => number(value as i32),
            Operand::Reg(rm) => self.get(rm),
            Operand::Shifted(rm, shift, amount) => print_of((self.get(rm), shift, amount)),
        };
        let (subtracts, first, second) = match inst {
            Inst::Mov { operand, .. } => {
                return FlagSource { result: second(operand), ..FlagSource::opaque(print_of(self.version)) };
            }
            Inst::Alu { op: AluOp::Add, rn, operand, .. } | Inst::Compare { op: CompareOp::Cmn, rn, operand } => {
                (false, self.get(rn), second(operand))
            }
            Inst::Alu { op: AluOp::Sub, rn, operand, .. } | Inst::Compare { op: CompareOp::Cmp, rn, operand } => {
                (true, self.get(rn), second(operand))
            }
            _ => return FlagSource::opaque(print_of((inst.with_flags(Flags::Any).opcode(), inputs))),
        };
        FlagSource {
            result: if subtracts { first.wrapping_sub(second) } else { first.wrapping_add(second) },
            operation: print_of((subtracts, first, second)),
            cannot_overflow: second == 0,
        }
    }

    fn transfer(&mut self, transfer: Transfer) -> Verdict {
        let base = self.get(transfer.base);
        let start = base.wrapping_add(transfer.index.map_or(0, |(index, shift)| self.get(index) << shift));
        let words = transfer.words().map(|(cell, offset)| (cell, start.wrapping_add(number(offset))));
        let bytes = (transfer.span().len() as i32).min(WORD);
        let read = |(cell, address)| match transfer.direction {
            Direction::Store => Ok((cell, address, self.get(cell))),
            Direction::Load => Ok((cell, address, self.load(address, bytes, transfer.width)?)),
        };
        let moved = words.map(read).collect::<Result<Vec<_>, String>>()?;
        if transfer.step != 0 {
            self.set(transfer.base.into(), base.wrapping_add(number(transfer.step)));
        }
        for (cell, address, print) in moved {
            match transfer.direction {
                Direction::Load => self.set(cell, print),
                Direction::Store => self.store(address, bytes, print)?,
            }
        }
        Ok(())
    }

    /// The place of an address in the frame, if it is there.
    fn slot(&self, address: Print) -> Result<Option<i32>, String> {
        match distance(address, self.get(Reg::SP)) {
            Some(..0) => Err("it reaches below sp".into()),
            _ => Ok(distance(address, self.stack_base)),
        }
    }

    fn load(&mut self, address: Print, bytes: i32, width: Width) -> Result<Print, String> {
        if let Some(slot) = self.slot(address)? {
            return Ok(self.frame.get(&slot).copied().unwrap_or_else(|| print_of((self.settled, address))));
        }
        let may_overlap =
            |store: &&Store| distance(address, store.address).is_none_or(|at| -bytes < at && at < store.bytes);
        let history = self.stores.iter().rfind(may_overlap).map_or(self.settled, |store| store.history);
        let print = print_of((history, address, width));
        self.loaded.insert(print);
        Ok(print)
    }

    fn store(&mut self, address: Print, bytes: i32, print: Print) -> Verdict {
        if let Some(slot) = self.slot(address)? {
            self.frame.insert(slot, print);
        } else {
            self.history = print_of((self.history, address, bytes, print));
            self.stores.push(Store { address, bytes, history: self.history });
        }
        Ok(())
    }

    pub fn expect_same_work(&self, old: &Processor) -> Verdict {
        if self.history != old.history {
            Err("a store, guard, call or exit differs".into())
        } else if self.frame != old.frame {
            Err("the frame differs".into())
        } else if !self.loaded.is_subset(&old.loaded) {
            Err("it loads what it did not".into())
        } else {
            Ok(())
        }
    }

    pub fn expect_same(&self, live: Cells, old: &Processor) -> Verdict {
        let differing: Cells = live.iter().filter(|&cell| self.get(cell) != old.get(cell)).collect();
        if differing.is_empty() { Ok(()) } else { Err(format!("{differing:?} differ")) }
    }
}

/// A fingerprint for each cell from one seed, more quickly than by a hash.
fn scatter(seed: Print, cell: Cell) -> Print {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    const MULTIPLIER: u64 = 0x94d0_49bb_1331_11eb;
    let mixed = seed.wrapping_add(GOLDEN_RATIO.wrapping_mul(cell.index() as u64));
    (mixed ^ mixed >> (u64::BITS / 2)).wrapping_mul(MULTIPLIER)
}
