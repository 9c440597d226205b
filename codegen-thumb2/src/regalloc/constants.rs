//! Puts constants in registers, each in one instruction.

use super::{Allocator, Register, Target};
use crate::abi::descriptor::Core;
use crate::abi::registers::{BLACK_HOLE, CONS};
use crate::ir::{Constant, Symbol, header};
use crate::isa::{AluOp, Flags, Inst, Operand, Reg, is_add_immediate, is_modified_immediate};
use crate::machine::Action;
use crate::object::Word;

impl Target<'_> {
    /// A constant that is not a Real, as the object file has it.
    pub fn word(&self, constant: Constant) -> Word {
        match constant {
            Constant::Int(number) => Word::Number(number as u32),
            Constant::Address(symbol, offset) | Constant::Node(symbol, offset) => Word::Address(symbol, offset),
            Constant::Boxed(..) => Word::Address(self.boxes[&constant], 0),
            Constant::Undefined => Word::Number(0),
            Constant::Distance { .. } => unreachable!("it has become a number"),
            Constant::Real(_) => unreachable!("a Real is two words"),
        }
    }

    /// The distance of a symbol from the contents of [`CONS`], if that is known.
    pub fn distance_from_cons(&self, symbol: Symbol) -> Option<i32> {
        self.symbols.as_core(symbol).map(Core::offset).or_else(|| self.near_cons.get(&symbol).copied())
    }

    /// The register that always holds a constant.
    pub fn fixed_register(&self, constant: Constant) -> Option<Reg> {
        match constant {
            Constant::Address(..) if constant == header(self.symbols.core(Core::Cons), 2) => Some(CONS),
            Constant::Address(..) if constant == self.symbols.black_hole() && !self.options.reserve_r9 => {
                Some(BLACK_HOLE)
            }
            _ => None,
        }
    }
}

impl Allocator<'_> {
    pub(super) fn fixed_register(&self, constant: Constant) -> Option<Reg> {
        self.target.fixed_register(constant)
    }

    pub fn load_constant(&mut self, register: Register, constant: Constant) {
        if let Constant::Real(bits) = constant {
            return self.code.push(Action::RealConstant(register.real(), bits));
        }
        let (rd, flags, word) = (register.core(), Flags::Any, self.target.word(constant));
        // A literal that others share is the smaller, but it costs a load.
        let may_compute = !(self.target.favours_size() && rd.is_low());
        let from_cons = match word {
            Word::Address(symbol, offset) if may_compute => {
                self.target.distance_from_cons(symbol).map(|label| label + offset)
            }
            _ => None,
        };
        let inst = match (self.fixed_register(constant), word, from_cons) {
            (Some(fixed), ..) => Inst::Mov { flags, rd, operand: Operand::Reg(fixed) },
            (_, Word::Number(number), _) if is_modified_immediate(number) || number <= u16::MAX.into() => {
                Inst::Mov { flags, rd, operand: Operand::Imm(number) }
            }
            (_, Word::Number(number), _) if is_modified_immediate(!number) => {
                Inst::Mvn { flags, rd, operand: Operand::Imm(!number) }
            }
            (_, _, Some(distance)) if is_add_immediate(distance.unsigned_abs()) => {
                return self.add_constant(rd, CONS, distance);
            }
            _ => return self.code.push(Action::Constant(rd, word)),
        };
        self.emit(inst);
    }

    /// `rd = rn + number`, in several instructions if it takes them.
    pub fn add_constant(&mut self, rd: Reg, mut rn: Reg, number: i32) {
        let op = if number < 0 { AluOp::Sub } else { AluOp::Add };
        let mut rest = number.unsigned_abs();
        if rest == 0 && rd != rn {
            self.emit(Inst::Mov { flags: Flags::Any, rd, operand: Operand::Reg(rn) });
        }
        while rest != 0 {
            let part =
                if is_add_immediate(rest) { rest } else { rest & u32::from(u8::MAX) << (rest.ilog2() + 1 - u8::BITS) };
            self.emit(Inst::Alu { op, flags: Flags::Any, rd, rn, operand: Operand::Imm(part) });
            (rest, rn) = (rest - part, rd);
        }
    }
}
