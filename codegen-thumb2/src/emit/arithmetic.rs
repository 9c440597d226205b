//! Emits computations and comparisons.

use super::emitter::Emitter;
use crate::ir::{self, Cond, Constant, IntOp, RealOp, Shift, Test, Type, Value, View};
use crate::isa::{
    self, AluOp, CompareOp, DReg, Flags, Inst, Operand, RealUnaryOp, Reg, SReg, UnaryOp, is_add_immediate,
    is_modified_immediate,
};
use crate::machine::{self, Action};
use crate::regalloc::{Register, Registers};

const ANY: Flags = Flags::Any;

pub fn low_half(register: DReg) -> SReg {
    SReg(2 * register.0)
}

impl Emitter<'_> {
    /// Ends the reading of an instruction's operands, and gives its first result a register, best one of `preferred`.
    pub fn result(&mut self, inst: &ir::Inst, preferred: &[Register]) -> Register {
        self.allocator.advance(&inst.args, &inst.results);
        self.allocator.release(&inst.args);
        self.allocator.define(inst.results[0], preferred.iter().copied().collect::<Registers>())
    }

    /// Many 16-bit instructions overwrite an operand.
    fn core_result(&mut self, inst: &ir::Inst, operand: Reg) -> Reg {
        self.result(inst, &[Register::of_core(operand)]).core()
    }

    pub fn cores<const N: usize>(&mut self, values: [Value; N]) -> [Reg; N] {
        let mut order: [usize; N] = std::array::from_fn(|index| index);
        // Those at hand go first, so that loading the others cannot push them out.
        order.sort_by_key(|&index| !self.allocator.is_at_hand(values[index]));
        let mut registers = [Reg::R0; N];
        order.into_iter().for_each(|index| registers[index] = self.allocator.core(values[index]));
        registers
    }

    /// Emits an instruction whose result is a word plus a constant.
    fn displace(&mut self, inst: &ir::Inst, word: Value, offset: i32) {
        let rn = self.allocator.core(word);
        let rd = self.core_result(inst, rn);
        self.allocator.add_constant(rd, rn, offset);
    }

    pub fn compute(&mut self, inst: &ir::Inst) {
        let instruction = match inst.view() {
            View::Int { op, left, right } => return self.integer(inst, op, left, right),
            View::Real { op, operands } => return self.real_operation(inst, op, operands),
            View::Compare { test, left, right } => return self.flag(inst, test, left, right),
            View::MulAdd { subtract, sum, left, right } if self.function.ty(sum) == Type::Real => {
                return self.accumulate(inst, subtract, sum, [left, right]);
            }
            View::Hold { constant } => {
                let (constant, register) = (self.function.constant(constant), self.result(inst, &[]));
                return self.allocator.load_constant(register, constant.expect("only constants are held"));
            }
            View::Address { base, offset } => return self.displace(inst, base, offset),
            View::Expose { node: word } | View::Forge { address: word } => return self.displace(inst, word, 0),
            View::LeadingZeros { word } => {
                let rm = self.allocator.core(word);
                Inst::Unary { op: UnaryOp::Clz, rd: self.core_result(inst, rm), rm }
            }
            View::Extract { low, width, word } => {
                let rn = self.allocator.core(word);
                Inst::Ubfx { rd: self.core_result(inst, rn), rn, lsb: low, width }
            }
            View::Shifted { op, shift, amount, reversed, left, right } => {
                let [rn, rm] = self.cores([left, right]);
                let op = if reversed { AluOp::Rsb } else { alu_op(op) };
                Inst::Alu {
                    op,
                    flags: ANY,
                    rd: self.core_result(inst, rn),
                    rn,
                    operand: Operand::Shifted(rm, shift, amount),
                }
            }
            View::MulAdd { subtract, sum, left, right } => {
                let [ra, rn, rm] = self.cores([sum, left, right]);
                Inst::MulAdd { subtract, rd: self.core_result(inst, ra), rn, rm, ra }
            }
            _ => unreachable!("{inst:?} is not lowered"),
        };
        self.emit(instruction);
    }

    fn integer(&mut self, inst: &ir::Inst, op: IntOp, left: Value, right: Value) {
        if self.integer_with_constant(inst, op, left, right) {
            return;
        }
        let [rn, rm] = self.cores([left, right]);
        let preferred = [rn, if op.commutes() { rm } else { rn }].map(Register::of_core);
        let rd = self.result(inst, &preferred).core();
        let instruction = match op {
            IntOp::Mul => Inst::Mul { flags: ANY, rd, rn, rm },
            IntOp::Div { signed } => Inst::Div { signed, rd, rn, rm },
            IntOp::MulHigh { signed } => Inst::MulLong { signed, low: Register::SCRATCH.core(), high: rd, rn, rm },
            IntOp::Shift(shift) => Inst::ShiftBy { shift, flags: ANY, rd, rn, rm },
            _ => Inst::Alu { op: alu_op(op), flags: ANY, rd, rn, operand: Operand::Reg(rm) },
        };
        self.emit(instruction);
    }

    /// Emits an operation whose constant operand fits in the instruction, if it is one.
    fn integer_with_constant(&mut self, inst: &ir::Inst, op: IntOp, left: Value, right: Value) -> bool {
        let (value, number, reversed) = match (self.function.as_int(left), self.function.as_int(right)) {
            (_, Some(number)) => (left, number, false),
            (Some(number), _) if op == IntOp::Sub => (right, number, true),
            _ => return false,
        };
        let bits = number as u32;
        let form = |rd, rn| {
            let alu = |op, bits| Some(Inst::Alu { op, flags: ANY, rd, rn, operand: Operand::Imm(bits) });
            match op {
                IntOp::Sub if reversed => alu(AluOp::Rsb, bits).filter(|_| is_modified_immediate(bits)),
                IntOp::Add | IntOp::Sub if is_add_immediate(number.unsigned_abs()) => alu(
                    if (op == IntOp::Add) == (number >= 0) { AluOp::Add } else { AluOp::Sub },
                    number.unsigned_abs(),
                ),
                IntOp::And if bits == u8::MAX.into() => Some(Inst::Unary { op: UnaryOp::Uxtb, rd, rm: rn }),
                IntOp::And if bits == u16::MAX.into() => Some(Inst::Unary { op: UnaryOp::Uxth, rd, rm: rn }),
                IntOp::Xor if number == -1 => Some(Inst::Mvn { flags: ANY, rd, operand: Operand::Reg(rn) }),
                IntOp::And | IntOp::Or | IntOp::Xor if is_modified_immediate(bits) => alu(alu_op(op), bits),
                IntOp::And if is_modified_immediate(!bits) => alu(AluOp::Bic, !bits),
                IntOp::Or if is_modified_immediate(!bits) => alu(AluOp::Orn, !bits),
                IntOp::And if bits & bits.wrapping_add(1) == 0 => {
                    Some(Inst::Ubfx { rd, rn, lsb: 0, width: bits.count_ones() as u8 })
                }
                IntOp::Shift(shift) if (1..u32::BITS).contains(&bits) => {
                    Some(Inst::Mov { flags: ANY, rd, operand: Operand::Shifted(rn, shift, bits as u8) })
                }
                _ => None,
            }
        };
        if form(Reg::R0, Reg::R0).is_none() {
            return false;
        }
        let rn = self.allocator.core(value);
        let rd = self.core_result(inst, rn);
        self.emit(form(rd, rn).expect("the form does not depend on the registers"));
        true
    }

    fn real_operation(&mut self, inst: &ir::Inst, op: RealOp, operands: &[Value]) {
        let instruction = match (op, operands) {
            (RealOp::Add | RealOp::Sub | RealOp::Mul | RealOp::Div, &[left, right]) => {
                let (dn, dm) = (self.allocator.real(left), self.allocator.real(right));
                let op = match op {
                    RealOp::Add => isa::RealOp::Add,
                    RealOp::Sub => isa::RealOp::Sub,
                    RealOp::Mul => isa::RealOp::Mul,
                    _ => isa::RealOp::Div,
                };
                Inst::Real { op, dd: self.result(inst, &[]).real(), dn, dm }
            }
            (RealOp::Neg | RealOp::Abs | RealOp::Sqrt, &[real]) => {
                let dm = self.allocator.real(real);
                let op = match op {
                    RealOp::Neg => RealUnaryOp::Neg,
                    RealOp::Abs => RealUnaryOp::Abs,
                    _ => RealUnaryOp::Sqrt,
                };
                Inst::RealUnary { op, dd: self.result(inst, &[]).real(), dm }
            }
            (RealOp::Join, &[low, high]) => {
                let [low, high] = self.cores([low, high]);
                Inst::RealFromWords { dd: self.result(inst, &[]).real(), low, high }
            }
            (RealOp::FromInt | RealOp::FromSingle, &[word]) => {
                let (rt, dd) = (self.allocator.core(word), self.result(inst, &[]).real());
                let sm = low_half(dd);
                self.emit(Inst::SingleFromWord { sd: sm, rt });
                if op == RealOp::FromInt { Inst::RealFromInt { dd, sm } } else { Inst::RealFromSingle { dd, sm } }
            }
            (RealOp::Low | RealOp::High, &[real]) => {
                let sm = SReg(low_half(self.allocator.real(real)).0 + u8::from(op == RealOp::High));
                Inst::WordFromSingle { rt: self.result(inst, &[]).core(), sm }
            }
            (RealOp::Round | RealOp::Truncate | RealOp::ToSingle, &[real]) => {
                let dm = self.allocator.real(real);
                let sd = low_half(self.allocator.temporary(Registers::REAL, Registers::NONE).real());
                let truncate = op == RealOp::Truncate;
                self.emit(if op == RealOp::ToSingle {
                    Inst::SingleFromReal { sd, dm }
                } else {
                    Inst::IntFromReal { truncate, sd, dm }
                });
                Inst::WordFromSingle { rt: self.result(inst, &[]).core(), sm: sd }
            }
            _ => unreachable!("{inst:?} has the wrong number of operands"),
        };
        self.emit(instruction);
    }

    /// The instruction overwrites its accumulator, so where that lives on, the product is computed apart.
    fn accumulate(&mut self, inst: &ir::Inst, subtract: bool, sum: Value, factors: [Value; 2]) {
        let (survives, sum) = (self.allocator.survives(inst, sum), self.allocator.operand(sum, Registers::NONE));
        let [dn, dm] = factors.map(|factor| self.allocator.real(factor));
        if !survives {
            self.allocator.advance(&inst.args, &inst.results);
            self.allocator.release(&inst.args);
            self.allocator.define_in(inst.result(), sum);
            return self.emit(Inst::Real {
                op: if subtract { isa::RealOp::Mls } else { isa::RealOp::Mla },
                dd: sum.real(),
                dn,
                dm,
            });
        }
        let product = self.allocator.temporary(Registers::REAL, Registers::NONE).real();
        self.emit(Inst::Real { op: isa::RealOp::Mul, dd: product, dn, dm });
        let (op, dd) = (if subtract { isa::RealOp::Sub } else { isa::RealOp::Add }, self.result(inst, &[]).real());
        self.emit(Inst::Real { op, dd, dn: sum.real(), dm: product });
    }

    /// Loads the operands of a test, and returns the instruction that compares them.
    fn comparison(&mut self, test: Test, left: Value, right: Value) -> Inst {
        if let Test::Real(_) = test {
            let is_zero = self.function.constant(right) == Some(Constant::Real(0));
            return Inst::RealCompare {
                dd: self.allocator.real(left),
                dm: (!is_zero).then(|| self.allocator.real(right)),
            };
        }
        let op = if let Test::Bits(_) = test { CompareOp::Tst } else { CompareOp::Cmp };
        let rn = self.allocator.core(left);
        let (op, operand) = match self.function.as_int(right).map(|number| number as u32) {
            Some(bits) if is_modified_immediate(bits) => (op, Operand::Imm(bits)),
            Some(bits) if op == CompareOp::Cmp && is_modified_immediate(bits.wrapping_neg()) => {
                (CompareOp::Cmn, Operand::Imm(bits.wrapping_neg()))
            }
            _ => (op, Operand::Reg(self.allocator.core(right))),
        };
        Inst::Compare { op, rn, operand }
    }

    fn set_flags(&mut self, comparison: Inst) {
        self.emit(comparison);
        if let Inst::RealCompare { .. } = comparison {
            self.emit(Inst::RealFlags);
        }
    }

    /// Emits what a branch on the test needs, and returns what that then depends on.
    pub fn test(&mut self, test: Test, left: Value, right: Value) -> machine::Test {
        let comparison = self.comparison(test, left, right);
        self.allocator.advance(&[left, right], &[]);
        match (comparison, test.cond()) {
            (Inst::Compare { op: CompareOp::Cmp, rn, operand: Operand::Imm(0) }, cond @ (Cond::Eq | Cond::Ne)) => {
                machine::Test::Zero { zero: cond == Cond::Eq, register: rn }
            }
            (_, cond) => {
                self.set_flags(comparison);
                machine::Test::Flags(cond)
            }
        }
    }

    fn flag(&mut self, inst: &ir::Inst, test: Test, left: Value, right: Value) {
        let (comparison, rd) = (self.comparison(test, left, right), self.result(inst, &[]).core());
        self.set_flags(comparison);
        for (cond, value) in [(test.cond(), 1), (test.cond().inverse(), 0)] {
            self.emit(Action::If(cond, Inst::Mov { flags: ANY, rd, operand: Operand::Imm(value) }));
        }
    }

    /// Sets the sign flag to one bit of a register, by a 16-bit shift where a low register is free, and returns the
    /// condition under which the bit is set.
    pub fn test_bit(&mut self, register: Reg, bit: u32, spare: Option<Register>) -> Cond {
        match spare.filter(|spare| spare.core().is_low() && register.is_low()) {
            Some(spare) => {
                let operand = Operand::Shifted(register, Shift::Lsl, (u32::BITS - 1 - bit) as u8);
                self.emit(Inst::Mov { flags: Flags::Set, rd: spare.core(), operand });
                self.allocator.clear(spare);
                Cond::Mi
            }
            None => {
                self.emit(Inst::Compare { op: CompareOp::Tst, rn: register, operand: Operand::Imm(1 << bit) });
                Cond::Ne
            }
        }
    }
}

fn alu_op(op: IntOp) -> AluOp {
    match op {
        IntOp::Add => AluOp::Add,
        IntOp::Sub => AluOp::Sub,
        IntOp::And => AluOp::And,
        IntOp::Or => AluOp::Orr,
        IntOp::Xor => AluOp::Eor,
        other => unreachable!("{other:?} has an instruction of its own"),
    }
}
