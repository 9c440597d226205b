//! Where values are.

use super::stack::Stack;
use crate::abi::registers;
use crate::ir::{Function, Type, Value};
use crate::isa::{Cells, DReg, Reg, RegSet};
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

/// A core register, or a double-precision one, which are numbered after them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Register(u8);

impl Register {
    const FIRST_REAL: u8 = 16;
    pub const COUNT: usize = 32;
    pub const R0: Register = Register::of_core(Reg::R0);
    pub const LR: Register = Register::of_core(Reg::LR);
    pub const SCRATCH: Register = Register::of_core(registers::SCRATCH);

    pub const fn of_core(register: Reg) -> Register {
        Register(register.0)
    }

    pub const fn of_real(register: DReg) -> Register {
        Register(Register::FIRST_REAL + register.0)
    }

    pub fn is_real(self) -> bool {
        self.0 >= Register::FIRST_REAL
    }

    pub fn core(self) -> Reg {
        debug_assert!(!self.is_real());
        Reg(self.0)
    }

    pub fn real(self) -> DReg {
        DReg(self.0 - Register::FIRST_REAL)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A set of registers. It iterates upwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers(u32);

impl Registers {
    pub const NONE: Registers = Registers(0);
    pub const LOW: Registers = Registers::of_core(RegSet::LOW);
    pub const CORE: Registers = Registers(0xffff);
    pub const REAL: Registers = Registers(((1 << registers::REAL_REGISTERS) - 1) << Register::FIRST_REAL);

    pub const fn of_core(set: RegSet) -> Registers {
        Registers(set.0 as u32)
    }

    pub const fn only(register: Register) -> Registers {
        Registers(1 << register.0)
    }

    /// Those that can hold a value of this type.
    pub fn class(ty: Type) -> Registers {
        if ty == Type::Real { Registers::REAL } else { Registers::CORE }
    }

    pub fn above(register: Register) -> Registers {
        Registers(u32::MAX << register.0 << 1)
    }

    pub fn below(register: Register) -> Registers {
        Registers((1 << register.0) - 1)
    }

    pub fn core(self) -> RegSet {
        RegSet(self.0 as u16)
    }

    pub fn contains(self, register: Register) -> bool {
        self.0 >> register.0 & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn lowest(self) -> Option<Register> {
        (self.0 != 0).then(|| Register(self.0.trailing_zeros() as u8))
    }

    pub fn highest(self) -> Option<Register> {
        self.0.checked_ilog2().map(|number| Register(number as u8))
    }

    /// The members that are also in `preferred`, or all if there are none.
    pub fn prefer(self, preferred: Registers) -> Registers {
        if (self & preferred).is_empty() { self } else { self & preferred }
    }

    pub fn iter(mut self) -> impl Iterator<Item = Register> + Clone {
        std::iter::from_fn(move || self.lowest().inspect(|&lowest| self = self - lowest))
    }
}

impl From<Register> for Registers {
    fn from(register: Register) -> Registers {
        Registers::only(register)
    }
}

impl From<Registers> for Cells {
    fn from(registers: Registers) -> Cells {
        (registers & Registers::REAL).iter().map(Register::real).collect::<Cells>() | registers.core()
    }
}

impl FromIterator<Register> for Registers {
    fn from_iter<I: IntoIterator<Item = Register>>(registers: I) -> Registers {
        registers.into_iter().fold(Registers::NONE, |set, register| set | register)
    }
}

impl<T: Into<Registers>> std::ops::BitOr<T> for Registers {
    type Output = Registers;

    fn bitor(self, other: T) -> Registers {
        Registers(self.0 | other.into().0)
    }
}

impl<T: Into<Registers>> std::ops::Sub<T> for Registers {
    type Output = Registers;

    fn sub(self, other: T) -> Registers {
        Registers(self.0 & !other.into().0)
    }
}

impl std::ops::BitAnd for Registers {
    type Output = Registers;

    fn bitand(self, other: Registers) -> Registers {
        Registers(self.0 & other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Register(Register),
    /// An index into [`State::stack`]. For a Real it is that of the low word, with the high word before it.
    Slot(usize),
}

/// Values, each with where it is or should be.
pub type Places = SmallVec<[(Location, Value); 8]>;

#[derive(Clone, Debug, Default)]
pub struct State {
    registers: [PackedOption<Value>; Register::COUNT],
    occupied: Registers,
    pub stack: Stack,
}

impl State {
    pub fn value_in(&self, register: Register) -> Option<Value> {
        self.registers[register.index()].expand()
    }

    pub fn set(&mut self, register: Register, value: Option<Value>) {
        self.registers[register.index()] = value.into();
        self.occupied = if value.is_some() { self.occupied | register } else { self.occupied - register };
    }

    pub fn occupied(&self) -> Registers {
        self.occupied
    }

    /// The registers that hold a value, with it.
    pub fn held(&self) -> impl Iterator<Item = (Register, Value)> + use<> {
        let registers = self.registers;
        self.occupied.iter().map(move |register| (register, registers[register.index()].unwrap()))
    }

    pub fn registers_of(&self, value: Value) -> Registers {
        // Without branches, this becomes a few vector instructions.
        let bit = |(index, held): (usize, &PackedOption<Value>)| u32::from(*held == value.into()) << index;
        Registers(self.registers.iter().enumerate().map(bit).fold(0, |set, bit| set | bit))
    }

    pub fn register_of(&self, value: Value) -> Option<Register> {
        self.registers_of(value).lowest()
    }

    pub fn without_stack(&self) -> State {
        State { stack: Stack::default(), ..*self }
    }

    pub fn copy_registers(&mut self, from: &State) {
        (self.registers, self.occupied) = (from.registers, from.occupied);
    }

    /// Puts a value somewhere, deepening the stack if need be.
    pub fn place(&mut self, location: Location, value: Value, ty: Type) {
        match location {
            Location::Register(register) => self.set(register, Some(value)),
            Location::Slot(slot) => {
                self.stack.resize(self.stack.len().max(slot + 1));
                self.stack.fill(slots(slot, ty), Some(value));
            }
        }
    }

    /// Puts a value in new slots.
    pub fn push(&mut self, value: Value, ty: Type) -> usize {
        (0..ty.words()).for_each(|_| self.stack.push(Some(value)));
        self.stack.len() - 1
    }

    /// The depth without the empty slots on top.
    pub fn used_depth(&self) -> usize {
        self.stack.iter().rposition(Option::is_some).map_or(0, |slot| slot + 1)
    }

    /// The values on the stack with their slots, the topmost first.
    pub fn stacked<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = (usize, Value)> + 'a {
        let mut depth = self.stack.len();
        std::iter::from_fn(move || {
            let slot = self.stack[..depth].iter().rposition(Option::is_some)?;
            let value = self.stack[slot]?;
            depth = slots(slot, function.ty(value)).start;
            debug_assert_eq!(self.stack[depth], Some(value), "half of a Real is left on the stack");
            Some((slot, value))
        })
    }

    /// Keeps only the values for which `keep` holds.
    pub fn retain(&mut self, mut keep: impl FnMut(Value) -> bool) {
        self.held().filter(|held| !keep(held.1)).for_each(|(register, _)| self.set(register, None));
        self.stack.map_values(|value| keep(value).then_some(value));
    }
}

/// The slots that a value at `slot` fills.
pub fn slots(slot: usize, ty: Type) -> std::ops::Range<usize> {
    slot + 1 - ty.words() as usize..slot + 1
}
