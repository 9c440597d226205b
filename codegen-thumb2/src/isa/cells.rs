//! The state of the processor, as words that can be read and written apart.

use super::{DReg, Reg, RegSet, SReg};
use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

/// A core register, half of a double-precision register, or a set of flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cell(u8);

impl Cell {
    const FIRST_SINGLE: u8 = 16;
    /// The flags that conditions test.
    pub const FLAGS: Cell = Cell(48);
    /// The flags that `vcmp` sets, and `vmrs` copies to [`Cell::FLAGS`].
    pub const REAL_FLAGS: Cell = Cell(49);
    /// One more than the highest [index](Cell::index).
    pub const COUNT: usize = 50;

    /// For tables with an entry for each cell.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The core register that it is, if it is one.
    pub fn core(self) -> Option<Reg> {
        (self.0 < Cell::FIRST_SINGLE).then_some(Reg(self.0))
    }
}

impl From<Reg> for Cell {
    fn from(register: Reg) -> Cell {
        Cell(register.0)
    }
}

impl From<SReg> for Cell {
    fn from(register: SReg) -> Cell {
        Cell(Cell::FIRST_SINGLE + register.0)
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (*self, self.core()) {
            (_, Some(register)) => write!(out, "{register}"),
            (Cell::FLAGS, _) => out.write_str("flags"),
            (Cell::REAL_FLAGS, _) => out.write_str("fpscr"),
            _ => write!(out, "s{}", self.0 - Cell::FIRST_SINGLE),
        }
    }
}

/// A set of cells. It iterates upwards, which is the order in which a list of registers lies in memory.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Cells(u64);

#[allow(missing_docs)]
impl Cells {
    pub const NONE: Cells = Cells(0);
    pub const ALL: Cells = Cells((1 << Cell::COUNT) - 1);
    pub const FLAGS: Cells = Cells(1 << Cell::FLAGS.0);

    pub const fn of_core(registers: RegSet) -> Cells {
        Cells(registers.0 as u64)
    }

    /// The halves of `count` double-precision registers.
    pub const fn of_reals(first: DReg, count: u8) -> Cells {
        Cells(((1 << (2 * count)) - 1) << (Cell::FIRST_SINGLE + 2 * first.0))
    }

    pub const fn core(self) -> RegSet {
        RegSet(self.0 as u16)
    }

    /// The double-precision registers of which both halves are members.
    pub fn reals(self) -> impl Iterator<Item = DReg> {
        let singles =
            (self - Cell::FLAGS - Cell::REAL_FLAGS).iter().filter_map(|cell| cell.0.checked_sub(Cell::FIRST_SINGLE));
        singles.filter(move |&half| half % 2 == 0 && self.overlaps(SReg(half + 1))).map(|half| DReg(half / 2))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether the two have a cell in common.
    pub fn overlaps(self, other: impl Into<Cells>) -> bool {
        !(self & other).is_empty()
    }

    pub fn iter(self) -> impl Iterator<Item = Cell> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| Cell(rest.trailing_zeros() as u8))?;
            rest &= rest - 1;
            Some(lowest)
        })
    }
}

impl From<Cell> for Cells {
    fn from(cell: Cell) -> Cells {
        Cells(1 << cell.0)
    }
}

impl From<Reg> for Cells {
    fn from(register: Reg) -> Cells {
        Cell::from(register).into()
    }
}

impl From<SReg> for Cells {
    fn from(register: SReg) -> Cells {
        Cell::from(register).into()
    }
}

impl From<DReg> for Cells {
    fn from(register: DReg) -> Cells {
        Cells::of_reals(register, 1)
    }
}

impl From<RegSet> for Cells {
    fn from(registers: RegSet) -> Cells {
        Cells::of_core(registers)
    }
}

impl<T: Into<Cells>> FromIterator<T> for Cells {
    fn from_iter<I: IntoIterator<Item = T>>(members: I) -> Cells {
        members.into_iter().fold(Cells::NONE, Cells::bitor)
    }
}

impl<T: Into<Cells>> BitOr<T> for Cells {
    type Output = Cells;

    fn bitor(self, other: T) -> Cells {
        Cells(self.0 | other.into().0)
    }
}

impl<T: Into<Cells>> BitAnd<T> for Cells {
    type Output = Cells;

    fn bitand(self, other: T) -> Cells {
        Cells(self.0 & other.into().0)
    }
}

impl<T: Into<Cells>> Sub<T> for Cells {
    type Output = Cells;

    fn sub(self, other: T) -> Cells {
        Cells(self.0 & !other.into().0)
    }
}

impl fmt::Debug for Cells {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_set().entries(self.iter()).finish()
    }
}
