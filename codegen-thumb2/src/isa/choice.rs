//! The choice of an instruction's encoding. Each function tries the 16-bit ones first.
//!
//! An encoding refuses operands that it has no bits for. What the architecture rules out beyond that is refused here.

use super::encodings::form;
use super::field::REAL_COUNT_BITS;
use super::opcodes::{NarrowOp, NarrowTransfer, PlainOp, RealOpcode, RealUnaryOpcode, WideOp, WideTest, WideTransfer};
use super::{
    Address, AluOp, CompareOp, DReg, Direction, Flags, Form, Inst, Operand, RealOp, RealUnaryOp, Reg, RegSet, Shift,
    UnaryOp, WORD, Width,
};

/// Returns the form if the condition holds and the encoding takes the operands.
macro_rules! prefer {
    ($form:expr) => {
        prefer!(true => $form)
    };
    ($condition:expr => $form:expr) => {
        if $condition && let Some(form) = $form {
            return Some(form);
        }
    };
}

impl Inst {
    /// The size in bytes.
    ///
    /// # Panics
    /// Unless the instruction [is encodable](Inst::is_encodable).
    pub fn size(&self, in_it_block: bool) -> u32 {
        self.form(in_it_block).size()
    }

    /// Whether the architecture has this instruction with these operands. An IT block makes no difference to that.
    pub fn is_encodable(&self) -> bool {
        choose(self, false).is_some()
    }

    /// Whether it writes `pc`, and so must be the last of an IT block.
    pub fn branches(&self) -> bool {
        matches!(self, Inst::Blx(_)) || self.ends_flow()
    }

    /// Whether control never reaches what follows.
    pub fn ends_flow(&self) -> bool {
        match *self {
            Inst::Bx(_) | Inst::Trap | Inst::Transfer { rt: Reg::PC, .. } => true,
            Inst::Pop(registers) | Inst::TransferMany { registers, .. } => registers.contains(Reg::PC),
            _ => false,
        }
    }

    pub(crate) fn form(&self, in_it_block: bool) -> Form {
        choose(self, in_it_block).unwrap_or_else(|| panic!("no encoding for {self:?}"))
    }
}

/// What an instruction's [`Flags`] allow where it stands.
#[derive(Clone, Copy)]
struct Allowed {
    /// The 16-bit forms that set the flags only outside an IT block.
    low_forms: bool,
    /// Only forms that set the flags.
    must_set: bool,
}

fn choose(inst: &Inst, in_it_block: bool) -> Option<Form> {
    let allowed = |flags| Allowed {
        low_forms: flags != if in_it_block { Flags::Set } else { Flags::Keep },
        must_set: flags == Flags::Set,
    };
    match *inst {
        Inst::Alu { op, flags, rd, rn, operand } => alu(op, allowed(flags), rd, rn, operand),
        Inst::Mov { flags, rd, operand } => mov(allowed(flags), rd, operand),
        Inst::Mvn { flags, rd, operand } => mvn(allowed(flags), rd, operand),
        Inst::Movt { rd, value } => form!(MOVE_HALF, true, rd, value),
        Inst::ShiftBy { shift, flags, rd, rn, rm } => shift_by(shift, allowed(flags), rd, rn, rm),
        Inst::Compare { op, rn, operand } => compare(op, rn, operand),
        Inst::Unary { op: UnaryOp::Clz, rd, rm } => form!(COUNT_ZEROS, rd, rm),
        Inst::Unary { op, rd, rm } => {
            let byte = op == UnaryOp::Uxtb;
            form!(EXTEND, byte, rd, rm).or_else(|| form!(EXTEND_WIDE, byte, rd, rm))
        }
        Inst::Ubfx { rd, rn, lsb, width } => {
            form!(EXTRACT, rd, rn, lsb, width).filter(|_| u32::from(lsb + width) <= u32::BITS)
        }
        Inst::Mul { flags: Flags::Set, .. } => None,
        Inst::Mul { flags, rd, rn, rm } => {
            prefer!(allowed(flags).low_forms => form!(OP_LOW, NarrowOp::Mul, rd, other_source(rd, rn, rm)));
            form!(MUL_WIDE, rd, rn, rm)
        }
        Inst::MulAdd { subtract, rd, rn, rm, ra } => form!(MUL_ADD, subtract, rd, rn, rm, ra),
        Inst::MulLong { signed, low, high, rn, rm } => {
            form!(MUL_LONG, !signed, low, high, rn, rm).filter(|_| low != high)
        }
        Inst::Div { signed, rd, rn, rm } => form!(DIVIDE, !signed, rd, rn, rm),
        Inst::Transfer { direction, width, rt, address } => transfer(direction, width, rt, address),
        Inst::TransferPair { direction, first, second, address } => pair(direction, first, second, address),
        Inst::TransferMany { direction, base, writeback, registers } => many(direction, base, writeback, registers),
        Inst::Push(registers) => push(registers),
        Inst::Pop(registers) => many(Direction::Load, Reg::SP, true, registers),
        Inst::Preload { base, offset } => form!(PRELOAD, base, offset),
        Inst::Bx(rm) => form!(BRANCH_REG, false, rm),
        Inst::Blx(rm) => form!(BRANCH_REG, true, rm),
        Inst::Trap => form!(TRAP),

        Inst::Real { op, dd, dn, dm } => form!(REAL_OP, real_opcode(op), dd, dn, dm),
        Inst::RealUnary { op, dd, dm } => form!(REAL_UNARY, real_unary_opcode(op), dd, dm),
        Inst::RealCompare { dd, dm: Some(dm) } => form!(REAL_COMPARE, dd, dm),
        Inst::RealCompare { dd, dm: None } => form!(REAL_COMPARE_ZERO, dd),
        Inst::RealFlags => form!(REAL_FLAGS),
        Inst::RealTransfer { direction, dd, base, offset } => form!(REAL_TRANSFER, direction, dd, base, offset),
        Inst::SingleTransfer { direction, sd, base, offset } => form!(SINGLE_TRANSFER, direction, sd, base, offset),
        Inst::RealTransferMany { direction, base, writeback, first, count } => {
            form!(REAL_MANY, direction, base, writeback, real_list(first, count)?)
        }
        Inst::RealPush { first, count } => form!(REAL_PUSH, real_list(first, count)?),
        Inst::RealPop { first, count } => form!(REAL_POP, real_list(first, count)?),
        Inst::RealFromWords { dd, low, high } => form!(REAL_FROM_WORDS, dd, low, high),
        Inst::WordsFromReal { low, high, dm } => form!(WORDS_FROM_REAL, low, high, dm).filter(|_| low != high),
        Inst::SingleFromWord { sd, rt } => form!(SINGLE_FROM_WORD, sd, rt),
        Inst::WordFromSingle { rt, sm } => form!(WORD_FROM_SINGLE, rt, sm),
        Inst::RealFromInt { dd, sm } => form!(REAL_FROM_INT, dd, sm),
        Inst::IntFromReal { truncate, sd, dm } => form!(INT_FROM_REAL, truncate, sd, dm),
        Inst::RealFromSingle { dd, sm } => form!(REAL_FROM_SINGLE, dd, sm),
        Inst::SingleFromReal { sd, dm } => form!(SINGLE_FROM_REAL, sd, dm),
    }
}

/// For a commutative operation whose destination is one source, the other.
fn other_source(rd: Reg, rn: Reg, rm: Reg) -> Option<Reg> {
    if rd == rn { Some(rm) } else { (rd == rm).then_some(rn) }
}

fn alu(op: AluOp, allowed: Allowed, rd: Reg, rn: Reg, operand: Operand) -> Option<Form> {
    let (narrow, commutes, wide) = match (op, operand) {
        (AluOp::Add, Operand::Reg(Reg::SP)) if rn != Reg::SP => {
            return add_sub(false, allowed, rd, Reg::SP, Operand::Reg(rn));
        }
        (AluOp::Rsb, Operand::Reg(rm)) => return add_sub(true, allowed, rd, rm, Operand::Reg(rn)),
        (AluOp::Add | AluOp::Sub, _) => return add_sub(op == AluOp::Sub, allowed, rd, rn, operand),
        (AluOp::Adc, _) => (Some(NarrowOp::Adc), true, WideOp::Adc),
        (AluOp::Sbc, _) => (Some(NarrowOp::Sbc), false, WideOp::Sbc),
        (AluOp::Rsb, _) => (None, false, WideOp::Rsb),
        (AluOp::And, _) => (Some(NarrowOp::And), true, WideOp::And),
        (AluOp::Bic, _) => (Some(NarrowOp::Bic), false, WideOp::Bic),
        (AluOp::Orr, _) => (Some(NarrowOp::Orr), true, WideOp::Orr),
        (AluOp::Orn, _) => (None, false, WideOp::Orn),
        (AluOp::Eor, _) => (Some(NarrowOp::Eor), true, WideOp::Eor),
    };
    prefer!(allowed.low_forms && op == AluOp::Rsb && operand == Operand::Imm(0) => form!(NEGATE, rd, rn));
    if let Operand::Reg(rm) = operand {
        prefer!(allowed.low_forms && (commutes || rd == rn) => form!(OP_LOW, narrow, rd, other_source(rd, rn, rm)));
    }
    wide_alu(wide, allowed, rd, rn, operand).filter(|_| rd != Reg::SP && rn != Reg::SP)
}

fn add_sub(subtract: bool, allowed: Allowed, rd: Reg, rn: Reg, operand: Operand) -> Option<Form> {
    let may_keep = !allowed.must_set;
    if rn == Reg::PC || rd == Reg::SP && rn != Reg::SP {
        return None;
    }
    let (wide, plain) = if subtract { (WideOp::Sub, PlainOp::Sub) } else { (WideOp::Add, PlainOp::Add) };
    match operand {
        Operand::Imm(value) => {
            prefer!(allowed.low_forms && rd == rn => form!(ADD_SUB_IMM8, subtract, rd, value));
            prefer!(allowed.low_forms => form!(ADD_SUB_IMM3, subtract, rd, rn, value));
            prefer!(may_keep && rd == Reg::SP => form!(ADJUST_SP, subtract, value));
            prefer!(may_keep && rn == Reg::SP && !subtract => form!(ADD_FROM_SP, rd, value));
            prefer!(may_keep && !super::is_modified_immediate(value) => form!(ADD_SUB_IMM12, plain, rd, rn, value));
        }
        Operand::Reg(Reg::SP | Reg::PC) => return None,
        Operand::Reg(rm) => {
            prefer!(allowed.low_forms => form!(ADD_SUB_REG, subtract, rd, rn, rm));
            prefer!(may_keep && !subtract => form!(ADD_REG, rd, other_source(rd, rn, rm)));
        }
        Operand::Shifted(_, Shift::Lsl, 1..=3) => {}
        Operand::Shifted(..) if rd == Reg::SP => return None,
        Operand::Shifted(..) => {}
    }
    wide_alu(wide, allowed, rd, rn, operand)
}

fn wide_alu(op: WideOp, allowed: Allowed, rd: Reg, rn: Reg, operand: Operand) -> Option<Form> {
    match operand {
        Operand::Imm(value) => form!(OP_IMM_WIDE, op, allowed.must_set, rd, rn, value),
        Operand::Reg(rm) => form!(OP_REG_WIDE, op, allowed.must_set, rd, rn, rm),
        Operand::Shifted(_, _, 0) => None,
        Operand::Shifted(rm, shift, amount) => form!(OP_SHIFTED, op, allowed.must_set, rd, rn, rm, shift, amount),
    }
}

fn mov(allowed: Allowed, rd: Reg, operand: Operand) -> Option<Form> {
    let Allowed { low_forms, must_set } = allowed;
    match operand {
        Operand::Imm(value) => {
            prefer!(low_forms => form!(MOV_IMM8, rd, value));
            prefer!(!must_set && !super::is_modified_immediate(value) => form!(MOVE_HALF, false, rd, value));
            form!(MOVE_IMM_WIDE, false, must_set, rd, value)
        }
        Operand::Reg(rm) if must_set => {
            prefer!(low_forms => form!(MOVS_REG, rd, rm));
            form!(MOVE_REG_WIDE, false, must_set, rd, rm)
        }
        Operand::Reg(Reg::SP | Reg::PC) if rd == Reg::SP => None,
        Operand::Reg(rm) => form!(MOV_REG, rd, rm),
        Operand::Shifted(_, _, 0) => None,
        Operand::Shifted(rm, shift, amount) => {
            prefer!(low_forms && shift != Shift::Ror => form!(SHIFT_IMM, shift, rd, rm, amount));
            form!(SHIFT_IMM_WIDE, shift, must_set, rd, rm, amount)
        }
    }
}

fn mvn(allowed: Allowed, rd: Reg, operand: Operand) -> Option<Form> {
    match operand {
        Operand::Imm(value) => form!(MOVE_IMM_WIDE, true, allowed.must_set, rd, value),
        Operand::Reg(rm) => {
            prefer!(allowed.low_forms => form!(OP_LOW, NarrowOp::Mvn, rd, rm));
            form!(MOVE_REG_WIDE, true, allowed.must_set, rd, rm)
        }
        Operand::Shifted(_, _, 0) => None,
        Operand::Shifted(rm, shift, amount) => form!(MVN_SHIFTED, allowed.must_set, rd, rm, shift, amount),
    }
}

fn shift_by(shift: Shift, allowed: Allowed, rd: Reg, rn: Reg, rm: Reg) -> Option<Form> {
    let narrow = match shift {
        Shift::Lsl => NarrowOp::Lsl,
        Shift::Lsr => NarrowOp::Lsr,
        Shift::Asr => NarrowOp::Asr,
        Shift::Ror => NarrowOp::Ror,
    };
    prefer!(allowed.low_forms && rd == rn => form!(OP_LOW, narrow, rd, rm));
    form!(SHIFT_REG_WIDE, shift, allowed.must_set, rd, rn, rm)
}

fn compare(op: CompareOp, rn: Reg, operand: Operand) -> Option<Form> {
    let (narrow, wide) = match op {
        CompareOp::Tst | CompareOp::Teq if rn == Reg::SP => return None,
        CompareOp::Cmp => (Some(NarrowOp::Cmp), WideTest::Cmp),
        CompareOp::Cmn => (Some(NarrowOp::Cmn), WideTest::Cmn),
        CompareOp::Tst => (Some(NarrowOp::Tst), WideTest::Tst),
        CompareOp::Teq => (None, WideTest::Teq),
    };
    match operand {
        Operand::Imm(value) => {
            prefer!(op == CompareOp::Cmp => form!(CMP_IMM8, rn, value));
            form!(TEST_IMM_WIDE, wide, rn, value)
        }
        Operand::Reg(rm) => {
            prefer!(form!(TEST_LOW, narrow, rn, rm));
            prefer!(op == CompareOp::Cmp => form!(CMP_REG, rn, rm));
            form!(TEST_REG_WIDE, wide, rn, rm)
        }
        Operand::Shifted(_, _, 0) => None,
        Operand::Shifted(rm, shift, amount) => form!(TEST_SHIFTED, wide, rn, rm, shift, amount),
    }
}

fn transfer(direction: Direction, width: Width, rt: Reg, address: Address) -> Option<Form> {
    let (narrow, wide) = match (direction, width) {
        (Direction::Load, Width::Word) => (NarrowTransfer::Ldr, WideTransfer::Ldr),
        _ if rt == Reg::PC => return None,
        (Direction::Store, Width::Word) => (NarrowTransfer::Str, WideTransfer::Str),
        _ if rt == Reg::SP => return None,
        (Direction::Load, Width::Byte) => (NarrowTransfer::Ldrb, WideTransfer::Ldrb),
        (Direction::Load, Width::Half) => (NarrowTransfer::Ldrh, WideTransfer::Ldrh),
        (Direction::Load, Width::SignedHalf) => (NarrowTransfer::Ldrsh, WideTransfer::Ldrsh),
        (Direction::Store, Width::Byte) => (NarrowTransfer::Strb, WideTransfer::Strb),
        (Direction::Store, Width::Half | Width::SignedHalf) => (NarrowTransfer::Strh, WideTransfer::Strh),
    };
    match address {
        Address::Offset(base, offset @ ..0) => form!(TRANSFER_BELOW, wide, rt, base, offset.unsigned_abs()),
        Address::Offset(base, offset) => {
            prefer!(width == Width::Word => form!(TRANSFER_WORD, direction, rt, base, offset));
            prefer!(width == Width::Word && base == Reg::SP => form!(TRANSFER_SP, direction, rt, offset));
            prefer!(width == Width::Byte => form!(TRANSFER_BYTE, direction, rt, base, offset));
            let half = matches!(wide, WideTransfer::Ldrh | WideTransfer::Strh);
            prefer!(half => form!(TRANSFER_HALF, direction, rt, base, offset));
            form!(TRANSFER_IMM12, wide, rt, base, offset)
        }
        Address::PreIndexed(base, _) | Address::PostIndexed(base, _) if base == rt => None,
        Address::PreIndexed(base, offset) => {
            let pushes = matches!(wide, WideTransfer::Str) && (base, offset) == (Reg::SP, -WORD);
            prefer!(pushes => form!(PUSH, RegSet::of(&[rt])));
            form!(TRANSFER_PRE, wide, rt, base, offset)
        }
        Address::PostIndexed(base, offset) => {
            let pops = matches!(wide, WideTransfer::Ldr) && (base, offset) == (Reg::SP, WORD);
            prefer!(pops => form!(POP, RegSet::of(&[rt])));
            form!(TRANSFER_POST, wide, rt, base, offset)
        }
        Address::Indexed(base, index, shift) => {
            prefer!(shift == 0 => form!(TRANSFER_REG, narrow, rt, base, index));
            form!(TRANSFER_INDEXED, wide, rt, base, index, shift)
        }
    }
}

fn pair(direction: Direction, first: Reg, second: Reg, address: Address) -> Option<Form> {
    let registers = RegSet::of(&[first, second]);
    let ascending = first < second && second.is_low();
    match address {
        _ if direction == Direction::Load && first == second => None,
        Address::Offset(base, offset) => {
            prefer!(ascending && offset == 0 => narrow_many(direction, base, false, registers));
            form!(PAIR, direction, first, second, base, offset, false)
        }
        Address::PreIndexed(base, _) | Address::PostIndexed(base, _) if registers.contains(base) => None,
        Address::PreIndexed(base, offset) => form!(PAIR, direction, first, second, base, offset, true),
        Address::PostIndexed(base, offset) => {
            prefer!(ascending && offset == 2 * WORD => narrow_many(direction, base, true, registers));
            form!(PAIR_POST, direction, first, second, base, offset)
        }
        Address::Indexed(..) => None,
    }
}

/// The register of a set of one.
fn only(registers: RegSet) -> Option<Reg> {
    registers.0.is_power_of_two().then(|| Reg(registers.0.trailing_zeros() as u8))
}

fn narrow_many(direction: Direction, base: Reg, writeback: bool, registers: RegSet) -> Option<Form> {
    match (direction, writeback, registers.contains(base)) {
        (Direction::Load, true, _) if base == Reg::SP => form!(POP, registers),
        (Direction::Load, false, true) => form!(LOAD_MANY_OVER_BASE, base, registers),
        (_, true, false) => form!(MANY_WRITEBACK, direction, base, registers),
        _ => None,
    }
}

fn many(direction: Direction, base: Reg, writeback: bool, registers: RegSet) -> Option<Form> {
    let bad_pc = registers.contains(Reg::PC) && (direction == Direction::Store || registers.contains(Reg::LR));
    if bad_pc || registers.contains(Reg::SP) || writeback && registers.contains(base) {
        return None;
    }
    prefer!(writeback || only(registers).is_none() => narrow_many(direction, base, writeback, registers));
    // The 32-bit encodings need two registers.
    match only(registers) {
        Some(rt) if writeback => transfer(direction, Width::Word, rt, Address::PostIndexed(base, WORD)),
        Some(rt) => transfer(direction, Width::Word, rt, Address::Offset(base, 0)),
        None if (direction, base, writeback) == (Direction::Load, Reg::SP, true) => form!(POP_WIDE, registers),
        None => form!(MANY_WIDE, direction, base, writeback, registers),
    }
}

fn push(registers: RegSet) -> Option<Form> {
    match only(registers) {
        Some(rt) => transfer(Direction::Store, Width::Word, rt, Address::PreIndexed(Reg::SP, -WORD)),
        None if registers.contains(Reg::SP) => None,
        None => form!(PUSH, registers).or_else(|| form!(PUSH_WIDE, registers)),
    }
}

fn real_list(first: DReg, count: u8) -> Option<u32> {
    const REGISTERS: u32 = 16;
    let (first, count) = (u32::from(first.0), u32::from(count));
    (count > 0 && first + count <= REGISTERS).then_some(first << REAL_COUNT_BITS | count)
}

fn real_opcode(op: RealOp) -> RealOpcode {
    match op {
        RealOp::Add => RealOpcode::Add,
        RealOp::Sub => RealOpcode::Sub,
        RealOp::Mul => RealOpcode::Mul,
        RealOp::Div => RealOpcode::Div,
        RealOp::Mla => RealOpcode::Mla,
        RealOp::Mls => RealOpcode::Mls,
        RealOp::Nmls => RealOpcode::Nmls,
    }
}

fn real_unary_opcode(op: RealUnaryOp) -> RealUnaryOpcode {
    match op {
        RealUnaryOp::Mov => RealUnaryOpcode::Mov,
        RealUnaryOp::Neg => RealUnaryOpcode::Neg,
        RealUnaryOp::Abs => RealUnaryOpcode::Abs,
        RealUnaryOp::Sqrt => RealUnaryOpcode::Sqrt,
    }
}
