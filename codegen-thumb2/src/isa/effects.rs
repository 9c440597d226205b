//! What each instruction reads and writes: registers, flags and memory.
//!
//! [`Inst::operation`] states it, once. Liveness, scheduling, the checkers, outlining and unwinding all derive from that.

use super::{Address, AluOp, Cell, Cells, Direction, Flags, Inst, Operand, RealOp, RealUnaryOp, Reg, WORD, Width};
use std::ops::Range;

/// Cells in an order: operand by operand, and upwards within each.
#[derive(Clone, Copy, Default)]
pub struct Row([Cells; 3]);

macro_rules! row {
    ($($operand:expr),*) => {
        Row::of(&[$(Cells::from($operand)),*])
    };
}

impl Row {
    fn of(operands: &[Cells]) -> Row {
        let mut row = Row::default();
        row.0[..operands.len()].copy_from_slice(operands);
        row
    }

    /// In order. A register that is two operands comes twice.
    pub fn iter(self) -> impl Iterator<Item = Cell> + Clone {
        self.0.into_iter().flat_map(Cells::iter)
    }

    /// As a set.
    pub fn cells(self) -> Cells {
        self.0.into_iter().collect()
    }

    /// The bytes that it takes in memory.
    fn bytes(self) -> i32 {
        self.0.iter().map(|operand| WORD * operand.len() as i32).sum()
    }
}

/// What an instruction does, as far as that does not depend on its opcode. All is read before anything is written.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Operation {
    /// Word for word. A jump copies its destination to `pc`.
    Copy {
        to: Row,
        from: Row,
    },
    /// Reads an accumulator first, and writes a product's high word first, and the flags last.
    Compute {
        to: Row,
        from: Row,
    },
    Transfer(Transfer),
    /// Reads these, and changes nothing that a program can see.
    Hint(Cells),
}

/// Moves a row of registers to or from ascending addresses.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Transfer {
    pub direction: Direction,
    pub width: Width,
    pub registers: Row,
    pub base: Reg,
    /// From the base as it was, to the first address.
    pub offset: i32,
    /// Also part of the first address: a register, and how far it is shifted left.
    pub index: Option<(Reg, u8)>,
    /// What is added to the base.
    pub step: i32,
}

impl Transfer {
    fn new(direction: Direction, width: Width, registers: Row, address: Address) -> Transfer {
        let (base, offset, index, step) = match address {
            Address::Offset(base, offset) => (base, offset, None, 0),
            Address::PreIndexed(base, offset) => (base, offset, None, offset),
            Address::PostIndexed(base, step) => (base, 0, None, step),
            Address::Indexed(base, index, shift) => (base, 0, Some((index, shift)), 0),
        };
        Transfer { direction, width, registers, base, offset, index, step }
    }

    /// Each register, with its offset from the base and index.
    pub fn words(self) -> impl Iterator<Item = (Cell, i32)> + Clone {
        self.registers.iter().zip((self.offset..).step_by(WORD as usize))
    }

    /// The offsets from the base and index of the bytes that it moves.
    pub fn span(self) -> Range<i32> {
        let bytes = match self.width {
            Width::Word => self.registers.bytes(),
            Width::Half | Width::SignedHalf => WORD / 2,
            Width::Byte => 1,
        };
        self.offset..self.offset + bytes
    }

    /// The registers that make up the address.
    pub fn address(self) -> Cells {
        self.index.iter().map(|&(index, _)| index).chain([self.base]).collect()
    }
}

/// The cells that something reads, and those that it writes or leaves undefined.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct Effects {
    pub reads: Cells,
    pub writes: Cells,
}

impl Effects {
    /// What is live before it, if these are afterwards.
    pub fn live_before(self, live_after: Cells) -> Cells {
        (live_after - self.writes) | self.reads
    }
}

impl Inst {
    /// Beyond this, [`Flags::Any`] leaves the flags undefined, and `blx` writes `lr`.
    #[inline]
    pub fn operation(&self) -> Operation {
        let copy = |to, from| Operation::Copy { to, from };
        let compute = |to, from| Operation::Compute { to, from };
        let result = |rd: Reg, flags| if flags == Flags::Set { row![rd, Cell::FLAGS] } else { row![rd] };
        let words = |direction, row, address| Operation::Transfer(Transfer::new(direction, Width::Word, row, address));
        let ascending = |direction, row: Row, base, writeback| {
            words(direction, row, Address::PostIndexed(base, if writeback { row.bytes() } else { 0 }))
        };
        let push = |row: Row| words(Direction::Store, row, Address::PreIndexed(Reg::SP, -row.bytes()));
        match *self {
            Inst::Mov { flags: Flags::Any | Flags::Keep, rd, operand: Operand::Reg(rm) } => copy(row![rd], row![rm]),
            Inst::Bx(rm) | Inst::Blx(rm) => copy(row![Reg::PC], row![rm]),
            Inst::RealUnary { op: RealUnaryOp::Mov, dd, dm } => copy(row![dd], row![dm]),
            Inst::RealFromWords { dd, low, high } => copy(row![dd], row![low, high]),
            Inst::WordsFromReal { low, high, dm } => copy(row![low, high], row![dm]),
            Inst::SingleFromWord { sd, rt } => copy(row![sd], row![rt]),
            Inst::WordFromSingle { rt, sm } => copy(row![rt], row![sm]),
            Inst::RealFlags => copy(row![Cell::FLAGS], row![Cell::REAL_FLAGS]),

            Inst::Mov { flags, rd, operand } | Inst::Mvn { flags, rd, operand } => {
                compute(result(rd, flags), row![operand.cells()])
            }
            Inst::Alu { op: AluOp::Adc | AluOp::Sbc, flags, rd, rn, operand } => {
                compute(result(rd, flags), row![rn, operand.cells(), Cell::FLAGS])
            }
            Inst::Alu { flags, rd, rn, operand, .. } => compute(result(rd, flags), row![rn, operand.cells()]),
            Inst::ShiftBy { flags, rd, rn, rm, .. } | Inst::Mul { flags, rd, rn, rm } => {
                compute(result(rd, flags), row![rn, rm])
            }
            Inst::Compare { rn, operand, .. } => compute(row![Cell::FLAGS], row![rn, operand.cells()]),
            Inst::Movt { rd, .. } => compute(row![rd], row![rd]),
            Inst::Unary { rd, rm: rn, .. } | Inst::Ubfx { rd, rn, .. } => compute(row![rd], row![rn]),
            Inst::Div { rd, rn, rm, .. } => compute(row![rd], row![rn, rm]),
            Inst::MulAdd { rd, rn, rm, ra, .. } => compute(row![rd], row![ra, rn, rm]),
            Inst::MulLong { low, high, rn, rm, .. } => compute(row![high, low], row![rn, rm]),
            Inst::Real { op: RealOp::Mla | RealOp::Mls | RealOp::Nmls, dd, dn, dm } => {
                compute(row![dd], row![dd, dn, dm])
            }
            Inst::Real { dd, dn, dm, .. } => compute(row![dd], row![dn, dm]),
            Inst::RealUnary { dd, dm, .. } => compute(row![dd], row![dm]),
            Inst::RealCompare { dd, dm: Some(dm) } => compute(row![Cell::REAL_FLAGS], row![dd, dm]),
            Inst::RealCompare { dd, dm: None } => compute(row![Cell::REAL_FLAGS], row![dd]),
            Inst::RealFromInt { dd, sm } | Inst::RealFromSingle { dd, sm } => compute(row![dd], row![sm]),
            Inst::IntFromReal { sd, dm, .. } | Inst::SingleFromReal { sd, dm } => compute(row![sd], row![dm]),

            Inst::Transfer { direction, width, rt, address } => {
                Operation::Transfer(Transfer::new(direction, width, row![rt], address))
            }
            Inst::TransferPair { direction, first, second, address } => words(direction, row![first, second], address),
            Inst::RealTransfer { direction, dd, base, offset } => {
                words(direction, row![dd], Address::Offset(base, offset))
            }
            Inst::SingleTransfer { direction, sd, base, offset } => {
                words(direction, row![sd], Address::Offset(base, offset))
            }
            Inst::TransferMany { direction, base, writeback, registers } => {
                ascending(direction, row![registers], base, writeback)
            }
            Inst::RealTransferMany { direction, base, writeback, first, count } => {
                ascending(direction, row![Cells::of_reals(first, count)], base, writeback)
            }
            Inst::Pop(registers) => ascending(Direction::Load, row![registers], Reg::SP, true),
            Inst::RealPop { first, count } => {
                ascending(Direction::Load, row![Cells::of_reals(first, count)], Reg::SP, true)
            }
            Inst::Push(registers) => push(row![registers]),
            Inst::RealPush { first, count } => push(row![Cells::of_reals(first, count)]),

            Inst::Preload { base, .. } => Operation::Hint(base.into()),
            Inst::Trap => Operation::Hint(Cells::NONE),
        }
    }

    /// The registers and flags that it reads and writes.
    #[inline]
    pub fn effects(&self) -> Effects {
        let (reads, mut writes) = match self.operation() {
            Operation::Copy { to, from } | Operation::Compute { to, from } => (from.cells(), to.cells()),
            Operation::Hint(reads) => (reads, Cells::NONE),
            Operation::Transfer(transfer) => {
                let moved_base = if transfer.step == 0 { Cells::NONE } else { transfer.base.into() };
                match transfer.direction {
                    Direction::Load => (transfer.address(), moved_base | transfer.registers.cells()),
                    Direction::Store => (transfer.address() | transfer.registers.cells(), moved_base),
                }
            }
        };
        if self.spoils_flags() {
            writes = writes | Cell::FLAGS;
        }
        if let Inst::Blx(_) = self {
            writes = writes | Reg::LR;
        }
        Effects { reads, writes }
    }

    /// What it does to memory, if anything.
    pub fn transfer(&self) -> Option<Transfer> {
        if let Operation::Transfer(transfer) = self.operation() { Some(transfer) } else { None }
    }

    /// Whether it may set the flags only because that is shorter. A copy of a register is no shorter for it.
    pub fn spoils_flags(mut self) -> bool {
        let is_copy = matches!(self, Inst::Mov { operand: Operand::Reg(_), .. });
        !is_copy && self.flags_mut().is_some_and(|flags| *flags == Flags::Any)
    }

    /// The same instruction, with another choice about the flags if it has one.
    pub fn with_flags(mut self, choice: Flags) -> Inst {
        if let Some(flags) = self.flags_mut() {
            *flags = choice;
        }
        self
    }

    fn flags_mut(&mut self) -> Option<&mut Flags> {
        match self {
            Inst::Alu { flags, .. }
            | Inst::Mov { flags, .. }
            | Inst::Mvn { flags, .. }
            | Inst::ShiftBy { flags, .. }
            | Inst::Mul { flags, .. } => Some(flags),
            _ => None,
        }
    }
}

impl Operand {
    fn cells(self) -> Cells {
        match self {
            Operand::Imm(_) => Cells::NONE,
            Operand::Reg(register) | Operand::Shifted(register, ..) => register.into(),
        }
    }
}
