//! Registers and sets of them.

use std::fmt;

/// A core register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u8);

#[allow(missing_docs)]
impl Reg {
    pub const R0: Reg = Reg(0);
    pub const R1: Reg = Reg(1);
    pub const R2: Reg = Reg(2);
    pub const R3: Reg = Reg(3);
    pub const R4: Reg = Reg(4);
    pub const R5: Reg = Reg(5);
    pub const R6: Reg = Reg(6);
    pub const R7: Reg = Reg(7);
    pub const R8: Reg = Reg(8);
    pub const R9: Reg = Reg(9);
    pub const R10: Reg = Reg(10);
    pub const R11: Reg = Reg(11);
    pub const R12: Reg = Reg(12);
    pub const SP: Reg = Reg(13);
    pub const LR: Reg = Reg(14);
    pub const PC: Reg = Reg(15);

    /// Whether most 16-bit instructions can name it.
    pub const fn is_low(self) -> bool {
        self.0 < 8
    }
}

/// A double-precision register, d0-d15.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DReg(pub u8);

/// A single-precision register: half of d0-d15, the low half of `dN` being `s(2N)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SReg(pub u8);

/// A set of core registers, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet(pub u16);

impl RegSet {
    /// Those that most 16-bit instructions can name.
    pub const LOW: RegSet = RegSet(0xff);

    /// The set of `registers`.
    pub const fn of(registers: &[Reg]) -> RegSet {
        match registers {
            [] => RegSet(0),
            [first, rest @ ..] => RegSet::of(rest).with(*first),
        }
    }

    /// This set and `register`.
    pub const fn with(self, register: Reg) -> RegSet {
        RegSet(self.0 | 1 << register.0)
    }

    /// Whether `register` is a member.
    pub const fn contains(self, register: Reg) -> bool {
        self.0 & 1 << register.0 != 0
    }

    /// The members, ascending.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Reg> {
        (0..16).map(Reg).filter(move |&register| self.contains(register))
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Reg::SP => out.write_str("sp"),
            Reg::LR => out.write_str("lr"),
            Reg::PC => out.write_str("pc"),
            Reg(number) => write!(out, "r{number}"),
        }
    }
}
