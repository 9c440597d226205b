//! A processor whose registers and stack hold terms. What `sp` moves past is lost.

use super::frames::Roots;
use super::term::{Address, Root, Term};
use super::verdict::{Verdict, require};
use crate::abi::registers::{BLACK_HOLE, CONS, HEAP, HEAP_LIMIT};
use crate::abi::{WORD, c_call};
use crate::isa::{AluOp, Cell, Cells, Direction, Inst, Operand, Operation, Reg, RegSet, Transfer, Width};
use crate::machine::FIXED;
use crate::regalloc::{Location, Registers, Target};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::fmt::{self, Display, Formatter};

/// The registers that generated code never writes.
const CONSTANT: Cells = Cells::of_core(RegSet::of(&[HEAP_LIMIT, BLACK_HOLE, CONS]));

/// Where one word can be.
#[derive(Clone, Copy)]
pub enum Place {
    Cell(Cell),
    /// Counted from the high end of the frame.
    Slot(usize),
}

impl Place {
    pub fn core(register: Reg) -> Place {
        Place::Cell(register.into())
    }

    /// The places of a value of so many words, the low one first.
    pub fn of(location: Location, words: usize) -> SmallVec<[Place; 2]> {
        match location {
            Location::Register(register) => Cells::from(Registers::only(register)).iter().map(Place::Cell).collect(),
            Location::Slot(slot) => (0..words).map(|word| Place::Slot(slot - word)).collect(),
        }
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Place::Cell(cell) => write!(out, "{cell:?}"),
            Place::Slot(slot) => write!(out, "word {slot} of the frame"),
        }
    }
}

#[derive(Clone)]
pub struct Machine {
    cells: [Term; Cell::COUNT],
    /// From the high end of the frame down to `sp`, or to where `sp` was before it was aligned for C.
    pub stack: Vec<Term>,
    pub roots: Roots,
    /// The slots that may be neither written nor popped, since a path that was forked off still has them.
    shared: usize,
    /// What has been written outside the frame, and not yet accounted for.
    pub stores: FxHashMap<Address, Term>,
}

/// The registers on a path that does nothing until it meets the machine's again.
pub struct Bypass([Term; Cell::COUNT]);

impl Machine {
    /// Knows only the fixed registers, and the depth of the stack.
    pub fn new(target: Target, depth: usize) -> Machine {
        let cells = std::array::from_fn(|_| Term::default());
        let mut machine =
            Machine { cells, stack: Vec::new(), roots: Roots::default(), shared: 0, stores: FxHashMap::default() };
        for (register, root) in [(HEAP, Root::Heap), (HEAP_LIMIT, Root::HeapLimit), (CONS, Root::Cons)] {
            machine.assume(Place::core(register), root.into());
        }
        if !target.options.reserve_r9 {
            machine.assume(Place::core(BLACK_HOLE), Term::of_constant(target, target.symbols.black_hole()).remove(0));
        }
        machine.set_depth(depth);
        machine
    }

    pub fn get(&self, place: Place) -> Term {
        match place {
            Place::Cell(cell) => self.cells[cell.index()].clone(),
            Place::Slot(slot) => self.stack[slot].clone(),
        }
    }

    pub fn core(&self, register: Reg) -> Term {
        self.get(Place::core(register))
    }

    pub fn flags(&self) -> Term {
        self.get(Place::Cell(Cell::FLAGS))
    }

    /// Changes what is known, as no instruction does.
    pub fn assume(&mut self, place: Place, term: Term) {
        match place {
            Place::Cell(cell) => self.cells[cell.index()] = term,
            Place::Slot(slot) => {
                self.stack[slot] = term;
                self.roots.note_changed([slot]);
            }
        }
    }

    pub fn expect(&self, place: Place, expected: &Term) -> Verdict {
        let found = self.get(place);
        require(found.fits(expected), || format!("{place} should hold {expected}, and holds {found}"))
    }

    pub fn expect_depth(&self, depth: usize) -> Verdict {
        let (found, expected) = (self.core(Reg::SP), Machine::stack_pointer(depth));
        require(found == expected, || format!("sp should be {expected}, and is {found}"))
    }

    pub fn stack_pointer(depth: usize) -> Term {
        Term { root: Root::Frame, offset: -WORD * depth as i32 }
    }

    pub fn set_depth(&mut self, depth: usize) {
        self.roots.note_changed(self.stack.len()..depth);
        self.stack.resize(depth, Term::default());
        self.assume(Place::core(Reg::SP), Machine::stack_pointer(depth));
    }

    /// Forgets the flags, and the registers that are not fixed or `kept`.
    pub fn clobber(&mut self, kept: Registers) {
        self.keep_only(kept.into());
    }

    pub fn keep_only(&mut self, kept: Cells) {
        self.forget(Cells::ALL - kept - FIXED);
    }

    pub fn forget(&mut self, cells: impl Into<Cells>) {
        cells.into().iter().for_each(|cell| self.cells[cell.index()] = Term::default());
    }

    /// Lets a second path go round what comes next, up to [`Machine::meet`].
    pub fn fork(&mut self) -> Bypass {
        self.shared = self.stack.len();
        Bypass(self.cells.clone())
    }

    /// Keeps what holds on the bypass as well.
    pub fn meet(&mut self, Bypass(others): Bypass) -> Verdict {
        let depth = std::mem::take(&mut self.shared);
        self.expect_depth(depth)?;
        for (own, other) in self.cells.iter_mut().zip(others) {
            if *own != other && !matches!(own.root, Root::Stale(_)) {
                *own = Term::default();
            }
        }
        Ok(())
    }

    /// Writes a word as an instruction does.
    pub fn set(&mut self, place: Place, term: Term) -> Verdict {
        match place {
            Place::Cell(cell) if CONSTANT.overlaps(cell) => return Err(format!("{place} is overwritten")),
            Place::Cell(cell) if cell == Reg::SP.into() => return self.move_stack_pointer(term),
            Place::Slot(slot) if slot < self.shared => return Err(format!("only one path writes {place}")),
            _ => self.assume(place, term),
        }
        Ok(())
    }

    fn move_stack_pointer(&mut self, term: Term) -> Verdict {
        match term.root {
            Root::Frame if term.offset <= -WORD * self.shared as i32 && term.offset % WORD == 0 => {
                self.set_depth((-term.offset / WORD) as usize);
            }
            Root::Aligned(_) if term.offset == 0 => self.assume(Place::core(Reg::SP), term),
            _ => return Err(format!("sp leaves the frame, for {term}")),
        }
        Ok(())
    }

    /// The word of the frame at an address.
    pub fn slot_at(&self, address: &Term) -> Verdict<Place> {
        let slot = usize::try_from(-address.offset / WORD - 1).ok().filter(|&slot| slot < self.stack.len());
        let slot = slot.filter(|_| address.root == Root::Frame && address.offset % WORD == 0);
        slot.map(Place::Slot).ok_or_else(|| format!("{address} is not a word of the frame"))
    }

    /// A jump leaves its destination in `pc`.
    pub fn execute(&mut self, inst: Inst) -> Verdict {
        if inst.effects().writes.overlaps(Cell::FLAGS) {
            self.forget(Cell::FLAGS);
        }
        if let Some((rd, term)) = self.exact_result(inst) {
            return self.set(Place::core(rd), term);
        }
        match inst.operation() {
            Operation::Copy { to, from } => {
                let terms: SmallVec<[Term; 2]> = from.iter().map(|cell| self.get(Place::Cell(cell))).collect();
                to.iter().zip(terms).try_for_each(|(cell, term)| self.set(Place::Cell(cell), term))
            }
            Operation::Compute { to, from } => {
                let inputs = Term::inputs(from.iter().map(|cell| self.get(Place::Cell(cell))));
                to.iter().enumerate().try_for_each(|(word, cell)| {
                    // The flags describe the first word.
                    let word = if cell == Cell::FLAGS { 0 } else { word };
                    self.set(Place::Cell(cell), Root::Computed { inputs: inputs.clone(), word }.into())
                })
            }
            Operation::Transfer(transfer) => self.transfer(transfer),
            Operation::Hint(_) => Ok(()),
        }
    }

    /// The result of an instruction that makes a constant, or moves an address by one.
    fn exact_result(&self, inst: Inst) -> Option<(Reg, Term)> {
        Some(match inst {
            Inst::Mov { rd, operand: Operand::Imm(number), .. } => (rd, Term::number(number)),
            Inst::Mvn { rd, operand: Operand::Imm(number), .. } => (rd, Term::number(!number)),
            Inst::Alu { op, rd, rn, operand: Operand::Imm(number), .. } => match (op, self.core(rn)) {
                (AluOp::Add, term) => (rd, term.plus(number as i32)),
                (AluOp::Sub, term) => (rd, term.plus((number as i32).wrapping_neg())),
                (AluOp::Bic, Term { root: Root::Frame, offset }) if number as i32 == c_call::STACK_ALIGNMENT - 1 => {
                    (rd, Root::Aligned(offset).into())
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn transfer(&mut self, transfer: Transfer) -> Verdict {
        let Transfer { direction, width, base, index, step, .. } = transfer;
        let start = Address { base: self.core(base), index: index.map(|(index, _)| self.core(index)) };
        let in_frame = start.base.root == Root::Frame && start.index.is_none() && width == Width::Word;
        let words = || transfer.words().map(|(cell, offset)| (Place::Cell(cell), start.plus(offset)));
        let read = |(place, address): (Place, Address)| match direction {
            Direction::Store => Ok(self.get(place)),
            Direction::Load if in_frame => Ok(self.get(self.slot_at(&address.base)?)),
            Direction::Load => Ok(Term::loaded(address)),
        };
        let terms = words().map(read).collect::<Verdict<SmallVec<[Term; 4]>>>()?;
        if step != 0 {
            self.set(Place::core(base), self.core(base).plus(step))?;
        }
        for ((place, address), term) in words().zip(terms) {
            match direction {
                Direction::Load => self.set(place, term)?,
                Direction::Store if in_frame => self.set(self.slot_at(&address.base)?, term)?,
                Direction::Store => _ = self.stores.insert(address, term),
            }
        }
        Ok(())
    }
}
