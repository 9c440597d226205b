//! Gives an instruction other registers.

use super::{Address, Cells, DReg, Direction, Inst, Operand, RealOp, Reg, SReg};

/// A core register, or a double-precision one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum AnyReg {
    Core(Reg),
    Real(DReg),
}

impl From<AnyReg> for Cells {
    fn from(register: AnyReg) -> Cells {
        match register {
            AnyReg::Core(register) => register.into(),
            AnyReg::Real(register) => register.into(),
        }
    }
}

impl AnyReg {
    /// The registers that lie wholly within the cells, ascending.
    pub fn within(cells: Cells) -> impl Iterator<Item = AnyReg> {
        cells.core().iter().map(AnyReg::Core).chain(cells.reals().map(AnyReg::Real))
    }
}

/// What an instruction does with an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Role {
    Read,
    Written,
    Both,
}

enum Field<'a> {
    Core(&'a mut Reg),
    Real(&'a mut DReg),
    Single(&'a mut SReg),
}

impl Inst {
    /// With `to` in place of `from` in the operands that have one of the roles. Lists of registers stay as they are,
    /// so ask [`Inst::effects`] whether `from` is gone, and [`Inst::is_encodable`] whether the result exists.
    pub fn renamed(mut self, roles: &[Role], from: AnyReg, to: AnyReg) -> Inst {
        self.visit_registers(&mut |role, field| match (field, from, to) {
            _ if !roles.contains(&role) => {}
            (Field::Core(register), AnyReg::Core(from), AnyReg::Core(to)) if *register == from => *register = to,
            (Field::Real(register), AnyReg::Real(from), AnyReg::Real(to)) if *register == from => *register = to,
            (Field::Single(half), AnyReg::Real(from), AnyReg::Real(to)) if half.0 / 2 == from.0 => {
                *half = SReg(2 * to.0 + half.0 % 2);
            }
            _ => {}
        });
        self
    }

    /// The operands that it both reads and writes.
    pub fn updated(mut self) -> Cells {
        let mut updated = Cells::NONE;
        self.visit_registers(&mut |role, field| match (role, field) {
            (Role::Both, Field::Core(register)) => updated = updated | *register,
            (Role::Both, Field::Real(register)) => updated = updated | *register,
            _ => {}
        });
        updated
    }

    /// What is left of a computation without its registers.
    pub fn opcode(mut self) -> Inst {
        self.visit_registers(&mut |_, field| match field {
            Field::Core(register) => *register = Reg(0),
            Field::Real(register) => *register = DReg(0),
            Field::Single(register) => *register = SReg(0),
        });
        self
    }

    fn visit_registers(&mut self, visit: &mut impl FnMut(Role, Field)) {
        use Field::{Core, Real, Single};
        macro_rules! operands {
            ($($role:expr => $field:expr),*) => {{ $(visit($role, $field);)* }};
        }
        use Role::{Both, Read, Written};
        let moved = |direction: &Direction| if *direction == Direction::Load { Written } else { Read };
        let of_base = |writeback: &bool| if *writeback { Both } else { Read };
        match self {
            Inst::Alu { rd, rn, operand, .. } => {
                operands!(Written => Core(rd), Read => Core(rn));
                operand.visit_register(visit);
            }
            Inst::Mov { rd, operand, .. } | Inst::Mvn { rd, operand, .. } => {
                operands!(Written => Core(rd));
                operand.visit_register(visit);
            }
            Inst::Compare { rn, operand, .. } => {
                operands!(Read => Core(rn));
                operand.visit_register(visit);
            }
            Inst::Movt { rd, .. } => operands!(Both => Core(rd)),
            Inst::Unary { rd, rm: rn, .. } | Inst::Ubfx { rd, rn, .. } => {
                operands!(Written => Core(rd), Read => Core(rn))
            }
            Inst::ShiftBy { rd, rn, rm, .. } | Inst::Mul { rd, rn, rm, .. } | Inst::Div { rd, rn, rm, .. } => {
                operands!(Written => Core(rd), Read => Core(rn), Read => Core(rm));
            }
            Inst::MulAdd { rd, rn, rm, ra, .. } => {
                operands!(Written => Core(rd), Read => Core(rn), Read => Core(rm), Read => Core(ra));
            }
            Inst::MulLong { low, high, rn, rm, .. } => {
                operands!(Written => Core(low), Written => Core(high), Read => Core(rn), Read => Core(rm));
            }
            Inst::Transfer { direction, rt, address, .. } => {
                operands!(moved(direction) => Core(rt));
                address.visit_registers(visit);
            }
            Inst::TransferPair { direction, first, second, address } => {
                operands!(moved(direction) => Core(first), moved(direction) => Core(second));
                address.visit_registers(visit);
            }
            Inst::TransferMany { base, writeback, .. } | Inst::RealTransferMany { base, writeback, .. } => {
                operands!(of_base(writeback) => Core(base));
            }
            Inst::Preload { base: rm, .. } | Inst::Bx(rm) | Inst::Blx(rm) => operands!(Read => Core(rm)),
            Inst::Real { op, dd, dn, dm } => {
                let accumulates = matches!(op, RealOp::Mla | RealOp::Mls | RealOp::Nmls);
                operands!(if accumulates { Both } else { Written } => Real(dd), Read => Real(dn), Read => Real(dm));
            }
            Inst::RealUnary { dd, dm, .. } => operands!(Written => Real(dd), Read => Real(dm)),
            Inst::RealCompare { dd, dm: Some(dm) } => operands!(Read => Real(dd), Read => Real(dm)),
            Inst::RealCompare { dd, dm: None } => operands!(Read => Real(dd)),
            Inst::RealTransfer { direction, dd, base, .. } => {
                operands!(moved(direction) => Real(dd), Read => Core(base))
            }
            Inst::SingleTransfer { direction, sd, base, .. } => {
                operands!(moved(direction) => Single(sd), Read => Core(base));
            }
            Inst::RealFromWords { dd, low, high } => {
                operands!(Written => Real(dd), Read => Core(low), Read => Core(high))
            }
            Inst::WordsFromReal { low, high, dm } => {
                operands!(Written => Core(low), Written => Core(high), Read => Real(dm));
            }
            Inst::SingleFromWord { sd, rt } => operands!(Written => Single(sd), Read => Core(rt)),
            Inst::WordFromSingle { rt, sm } => operands!(Written => Core(rt), Read => Single(sm)),
            Inst::RealFromInt { dd, sm } | Inst::RealFromSingle { dd, sm } => {
                operands!(Written => Real(dd), Read => Single(sm));
            }
            Inst::IntFromReal { sd, dm, .. } | Inst::SingleFromReal { sd, dm } => {
                operands!(Written => Single(sd), Read => Real(dm));
            }
            Inst::Push(_)
            | Inst::Pop(_)
            | Inst::RealPush { .. }
            | Inst::RealPop { .. }
            | Inst::RealFlags
            | Inst::Trap => {}
        }
    }
}

impl Operand {
    fn visit_register(&mut self, visit: &mut impl FnMut(Role, Field)) {
        if let Operand::Reg(register) | Operand::Shifted(register, ..) = self {
            visit(Role::Read, Field::Core(register));
        }
    }
}

impl Address {
    fn visit_registers(&mut self, visit: &mut impl FnMut(Role, Field)) {
        match self {
            Address::Offset(base, _) => visit(Role::Read, Field::Core(base)),
            Address::PreIndexed(base, _) | Address::PostIndexed(base, _) => visit(Role::Both, Field::Core(base)),
            Address::Indexed(base, index, _) => {
                visit(Role::Read, Field::Core(base));
                visit(Role::Read, Field::Core(index));
            }
        }
    }
}
