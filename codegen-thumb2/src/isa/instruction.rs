//! The instructions whose encoding does not depend on where they are. Each takes its shortest encoding.

#![allow(missing_docs)]

use super::{DReg, Reg, RegSet, SReg, WIDE_REACH, WORD, WRITEBACK_REACH};

/// A condition, in the order of its encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cond {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Vs,
    Vc,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
}

impl Cond {
    /// The condition that holds exactly when this one does not.
    pub const fn inverse(self) -> Cond {
        use Cond::*;
        [Ne, Eq, Lo, Hs, Pl, Mi, Vc, Vs, Ls, Hi, Lt, Ge, Le, Gt][self as usize]
    }
}

/// What an instruction does to the flags. Most 16-bit forms set them, but not inside an IT block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flags {
    Set,
    Keep,
    /// Whichever is shorter.
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shift {
    Lsl,
    Lsr,
    Asr,
    Ror,
}

/// The flexible second operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A constant that the instruction can hold: a modified immediate, or 12 bits for `add` and `sub` and 16 bits for
    /// `mov` where the flags need not be set.
    Imm(u32),
    Reg(Reg),
    /// Shifted by 1 to 31.
    Shifted(Reg, Shift, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AluOp {
    Add,
    Adc,
    Sub,
    Sbc,
    Rsb,
    And,
    Bic,
    Orr,
    Orn,
    Eor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareOp {
    Cmp,
    Cmn,
    Tst,
    Teq,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Clz,
    Uxtb,
    Uxth,
}

/// How much a load or store moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Word,
    Byte,
    Half,
    SignedHalf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    /// `[base, #offset]`
    Offset(Reg, i32),
    /// `[base, #offset]!`
    PreIndexed(Reg, i32),
    /// `[base], #offset`
    PostIndexed(Reg, i32),
    /// `[base, index, lsl #shift]`
    Indexed(Reg, Reg, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Load,
    Store,
}

/// `Mla`, `Mls` and `Nmls` round the product, then accumulate into the destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RealOp {
    Add,
    Sub,
    Mul,
    Div,
    Mla,
    Mls,
    Nmls,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RealUnaryOp {
    Mov,
    Neg,
    Abs,
    Sqrt,
}

/// An instruction. Destinations come first, as in assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Inst {
    /// `rd` and `rn` may be `sp` where the architecture allows.
    Alu {
        op: AluOp,
        flags: Flags,
        rd: Reg,
        rn: Reg,
        operand: Operand,
    },
    /// With a shifted operand, this is `lsl`, `lsr`, `asr` or `ror` by a constant.
    Mov {
        flags: Flags,
        rd: Reg,
        operand: Operand,
    },
    Mvn {
        flags: Flags,
        rd: Reg,
        operand: Operand,
    },
    Movt {
        rd: Reg,
        value: u16,
    },
    ShiftBy {
        shift: Shift,
        flags: Flags,
        rd: Reg,
        rn: Reg,
        rm: Reg,
    },
    Compare {
        op: CompareOp,
        rn: Reg,
        operand: Operand,
    },
    Unary {
        op: UnaryOp,
        rd: Reg,
        rm: Reg,
    },
    Ubfx {
        rd: Reg,
        rn: Reg,
        lsb: u8,
        width: u8,
    },
    /// `flags` is not [`Flags::Set`].
    Mul {
        flags: Flags,
        rd: Reg,
        rn: Reg,
        rm: Reg,
    },
    /// `mla`, or `mls` if `subtract`.
    MulAdd {
        subtract: bool,
        rd: Reg,
        rn: Reg,
        rm: Reg,
        ra: Reg,
    },
    /// `smull` or `umull`.
    MulLong {
        signed: bool,
        low: Reg,
        high: Reg,
        rn: Reg,
        rm: Reg,
    },
    Div {
        signed: bool,
        rd: Reg,
        rn: Reg,
        rm: Reg,
    },
    /// `ldr` or `str`. A word may be loaded into `pc`.
    Transfer {
        direction: Direction,
        width: Width,
        rt: Reg,
        address: Address,
    },
    /// `ldrd` or `strd`, never [`Address::Indexed`].
    TransferPair {
        direction: Direction,
        first: Reg,
        second: Reg,
        address: Address,
    },
    /// `ldmia` or `stmia` of one register or more.
    TransferMany {
        direction: Direction,
        base: Reg,
        writeback: bool,
        registers: RegSet,
    },
    /// Of one register or more.
    Push(RegSet),
    /// Of one register or more.
    Pop(RegSet),
    /// `pld`, which fetches an address into the cache. It never faults.
    Preload {
        base: Reg,
        offset: i32,
    },
    Bx(Reg),
    Blx(Reg),
    /// `udf`, for places that control never reaches.
    Trap,

    Real {
        op: RealOp,
        dd: DReg,
        dn: DReg,
        dm: DReg,
    },
    RealUnary {
        op: RealUnaryOp,
        dd: DReg,
        dm: DReg,
    },
    /// `vcmp`, with zero where there is no `dm`.
    RealCompare {
        dd: DReg,
        dm: Option<DReg>,
    },
    /// `vmrs APSR_nzcv, fpscr`
    RealFlags,
    /// `vldr` or `vstr`.
    RealTransfer {
        direction: Direction,
        dd: DReg,
        base: Reg,
        offset: i32,
    },
    /// `vldr` or `vstr`.
    SingleTransfer {
        direction: Direction,
        sd: SReg,
        base: Reg,
        offset: i32,
    },
    /// `vldmia` or `vstmia` of `count` registers.
    RealTransferMany {
        direction: Direction,
        base: Reg,
        writeback: bool,
        first: DReg,
        count: u8,
    },
    RealPush {
        first: DReg,
        count: u8,
    },
    RealPop {
        first: DReg,
        count: u8,
    },
    RealFromWords {
        dd: DReg,
        low: Reg,
        high: Reg,
    },
    WordsFromReal {
        low: Reg,
        high: Reg,
        dm: DReg,
    },
    SingleFromWord {
        sd: SReg,
        rt: Reg,
    },
    WordFromSingle {
        rt: Reg,
        sm: SReg,
    },
    /// `vcvt.f64.s32`
    RealFromInt {
        dd: DReg,
        sm: SReg,
    },
    /// `vcvtr.s32.f64`, or `vcvt.s32.f64` if `truncate`.
    IntFromReal {
        truncate: bool,
        sd: SReg,
        dm: DReg,
    },
    /// `vcvt.f64.f32`
    RealFromSingle {
        dd: DReg,
        sm: SReg,
    },
    /// `vcvt.f32.f64`
    SingleFromReal {
        sd: SReg,
        dm: DReg,
    },
}

impl Inst {
    /// `ldr`
    pub fn load(rt: Reg, address: Address) -> Inst {
        Inst::Transfer { direction: Direction::Load, width: Width::Word, rt, address }
    }

    /// For an `stm` of one register that moves its base, the `str` that does the same.
    pub fn as_single_transfer(self) -> Option<Inst> {
        let Inst::TransferMany { direction, base, writeback: true, registers } = self else { return None };
        let rt = registers.iter().next().filter(|_| registers.iter().count() == 1)?;
        Some(Inst::Transfer { direction, width: Width::Word, rt, address: Address::PostIndexed(base, WORD) })
    }

    /// For an `ldrd` that does not move its base, two `ldr`s that do the same, if they reach.
    pub fn as_two_loads(self) -> Option<[Inst; 2]> {
        let Inst::TransferPair { direction: Direction::Load, first, second, address: Address::Offset(base, offset) } =
            self
        else {
            return None;
        };
        let [low, high] = [(first, offset), (second, offset + WORD)]
            .map(|(rt, offset)| Inst::load(rt, Address::Offset(base, offset)));
        (offset >= -WRITEBACK_REACH).then_some(if first == base { [high, low] } else { [low, high] })
    }
}

/// Whether one `add` or `sub` can hold the number.
pub const fn is_add_immediate(number: u32) -> bool {
    number <= WIDE_REACH as u32 || is_modified_immediate(number)
}

/// Whether `value` is a modified immediate: a byte, repeated or shifted.
pub const fn is_modified_immediate(value: u32) -> bool {
    let (low, second) = (value & 0xff, value & 0xff00);
    value == low * 0x0001_0001
        || value == second.wrapping_mul(0x0001_0001)
        || value == low * 0x0101_0101
        || value.leading_zeros() + value.trailing_zeros() >= 24
}
