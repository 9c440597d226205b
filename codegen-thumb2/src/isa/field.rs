//! The kinds of operand in an encoding: which values each holds, as what bits, and how they are written.

use super::opcodes::{NarrowOp, NarrowTransfer, PlainOp, RealOpcode, RealUnaryOpcode, WideOp, WideTest, WideTransfer};
use super::{Reg, RegSet, is_modified_immediate};
use std::fmt::{self, Write};

/// In the order of their encoding.
pub(super) const CONDITIONS: &[&str] =
    &["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];

/// How far `pc` reads ahead of the instruction's address.
pub const PC_AHEAD: i32 = 4;

/// The bits of a list of Real registers that count them. The first register is above these.
pub(super) const REAL_COUNT_BITS: u32 = 7;

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    /// A core register, other than these.
    Core(RegSet),
    /// A core register whose number is stored in two places.
    CoreTwice,
    Double,
    Single,
    /// An index into these texts.
    Name(&'static [&'static str]),
    /// A multiple of this.
    Unsigned(u32),
    /// A multiple of this, as a magnitude below a bit that says to add it.
    Signed(u32),
    /// Stored less one.
    Count,
    /// See [`is_modified_immediate`].
    Modified,
    /// The high word of a Real whose low word is zero.
    RealImmediate,
    /// Core registers, of which this one takes the top bit.
    List(Reg),
    RealList,
    /// A distance from `pc`, in halfwords and two's complement.
    Branch,
    /// As [`Kind::Branch`], with the two bits below the sign exchanged.
    WideConditionalBranch,
    /// As [`Kind::Branch`], with the two bits below the sign saying whether they equal it.
    WideBranch,
    /// A distance from `pc`, as [`Kind::Unsigned`].
    Ahead(u32),
    /// A distance from `pc`, as [`Kind::Signed`].
    Around(u32),
    /// The first condition of an IT block, then the mask that gives the others.
    Block,
}

impl Kind {
    /// The letter that marks the bits of a placeholder of the syntax, and its kind.
    pub const fn of(placeholder: &[u8]) -> (u8, Kind) {
        match placeholder {
            b"Rm twice" => (b'm', Kind::CoreTwice),
            [b'R', letter, also @ ..] => {
                let excluded: &[Reg] = match also {
                    b"" => &[Reg::SP, Reg::PC],
                    b"|sp" => &[Reg::PC],
                    b"|sp|pc" => &[],
                    _ => panic!("unknown register class"),
                };
                (*letter, Kind::Core(RegSet::of(excluded)))
            }
            [b'D', letter] => (*letter, Kind::Double),
            [b'S', letter] => (*letter, Kind::Single),
            b"S" => (b's', Kind::Name(&["", "s"])),
            b"!" => (b'w', Kind::Name(&["", "!"])),
            b"cond" => (b'c', Kind::Name(CONDITIONS)),
            b"shift" => (b'h', Kind::Name(&["lsl", "lsr", "asr", "ror"])),
            b"add/sub" => (b'o', Kind::Name(&["add", "sub"])),
            b"addw/subw" => (b'o', Kind::Name(PlainOp::NAMES)),
            b"mov/mvn" => (b'o', Kind::Name(&["mov", "mvn"])),
            b"movw/movt" => (b'o', Kind::Name(&["movw", "movt"])),
            b"mla/mls" => (b'o', Kind::Name(&["mla", "mls"])),
            b"uxth/uxtb" => (b'o', Kind::Name(&["uxth", "uxtb"])),
            b"bx/blx" => (b'o', Kind::Name(&["bx", "blx"])),
            b"cbz/cbnz" => (b'o', Kind::Name(&["cbz", "cbnz"])),
            b"vcvtr/vcvt" => (b'o', Kind::Name(&["vcvtr", "vcvt"])),
            b"s/u" => (b'o', Kind::Name(&["s", "u"])),
            b"st/ld" => (b'l', Kind::Name(&["st", "ld"])),
            b"narrow op" => (b'o', Kind::Name(NarrowOp::NAMES)),
            b"op" => (b'o', Kind::Name(WideOp::NAMES)),
            b"test" => (b'o', Kind::Name(WideTest::NAMES)),
            b"narrow transfer" => (b'o', Kind::Name(NarrowTransfer::NAMES)),
            b"transfer" => (b'o', Kind::Name(WideTransfer::NAMES)),
            b"real op" => (b'o', Kind::Name(RealOpcode::NAMES)),
            b"real unary" => (b'o', Kind::Name(RealUnaryOpcode::NAMES)),
            b"imm" => (b'i', Kind::Unsigned(1)),
            b"imm*2" => (b'i', Kind::Unsigned(2)),
            b"imm*4" => (b'i', Kind::Unsigned(4)),
            b"+-imm" => (b'i', Kind::Signed(1)),
            b"+-imm*4" => (b'i', Kind::Signed(4)),
            b"width" => (b'w', Kind::Count),
            b"const" => (b'i', Kind::Modified),
            b"real" => (b'i', Kind::RealImmediate),
            b"low list" => (b'r', Kind::List(Reg::R7)),
            b"list to lr" => (b'r', Kind::List(Reg::LR)),
            b"list to pc" => (b'r', Kind::List(Reg::PC)),
            b"real list" => (b'r', Kind::RealList),
            b"label" => (b'i', Kind::Branch),
            b"label S:J2:J1" => (b'i', Kind::WideConditionalBranch),
            b"label S:I1:I2" => (b'i', Kind::WideBranch),
            b"+label*2" => (b'i', Kind::Ahead(2)),
            b"+label*4" => (b'i', Kind::Ahead(4)),
            b"+-label" => (b'i', Kind::Around(1)),
            b"+-label*4" => (b'i', Kind::Around(4)),
            b"block" => (b'b', Kind::Block),
            _ => panic!("unknown placeholder"),
        }
    }

    /// The `width` bits that stand for `value`, if any do.
    #[inline(always)]
    pub fn encode(self, value: u32, width: u32) -> Option<u32> {
        let top = 1 << (width - 1);
        let bits = match self {
            Kind::Core(excluded) => (value < u16::BITS && !excluded.contains(Reg(value as u8))).then_some(value)?,
            Kind::CoreTwice => (value < Reg::SP.0.into() || value == Reg::LR.0.into()).then_some(value << 4 | value)?,
            Kind::Double | Kind::Single | Kind::Name(_) | Kind::RealList | Kind::Block => value,
            Kind::Unsigned(unit) | Kind::Ahead(unit) => divide(value, unit)?,
            Kind::Signed(unit) | Kind::Around(unit) => {
                let magnitude = divide((value as i32).unsigned_abs(), unit).filter(|&magnitude| magnitude < top)?;
                if value as i32 >= 0 { top | magnitude } else { magnitude }
            }
            Kind::Count => value.checked_sub(1)?,
            Kind::Modified => modified_immediate(value)?,
            Kind::RealImmediate => real_immediate(value)?,
            Kind::List(last) => {
                let others = value & !(1 << last.0);
                (value != 0 && others < top).then_some(if others == value { others } else { top | others })?
            }
            Kind::Branch => halfwords(value, top)?,
            Kind::WideConditionalBranch => {
                let (bits, pair) = (halfwords(value, top)?, top >> 1 | top >> 2);
                if (bits & pair).count_ones() == 1 { bits ^ pair } else { bits }
            }
            Kind::WideBranch => {
                let (bits, pair) = (halfwords(value, top)?, top >> 1 | top >> 2);
                if bits & top == 0 { bits ^ pair } else { bits }
            }
        };
        (bits >> width == 0).then_some(bits)
    }

    /// Whether the operand is a distance from `pc`, which a label may stand for.
    pub fn is_distance(self) -> bool {
        matches!(self, Kind::Branch | Kind::WideConditionalBranch | Kind::WideBranch | Kind::Ahead(_) | Kind::Around(_))
    }

    pub fn print(self, value: u32, out: &mut impl Write) -> fmt::Result {
        match self {
            Kind::Core(_) | Kind::CoreTwice => write!(out, "{}", Reg(value as u8)),
            Kind::Double => write!(out, "d{value}"),
            Kind::Single => write!(out, "s{value}"),
            Kind::Name(names) => out.write_str(names[value as usize]),
            Kind::Modified if value > u16::MAX.into() => write!(out, "{value:#x}"),
            Kind::Unsigned(_) | Kind::Signed(_) | Kind::Count | Kind::Modified => write!(out, "{}", value as i32),
            Kind::RealImmediate => write!(out, "{:?}", f64::from_bits(u64::from(value) << u32::BITS)),
            Kind::List(_) => RegSet(value as u16).iter().enumerate().try_for_each(|(position, register)| {
                write!(out, "{}{register}", if position == 0 { "" } else { ", " })
            }),
            Kind::RealList => match (value >> REAL_COUNT_BITS, value % (1 << REAL_COUNT_BITS)) {
                (first, 1) => write!(out, "d{first}"),
                (first, count) => write!(out, "d{first}-d{}", first + count - 1),
            },
            Kind::Branch | Kind::WideConditionalBranch | Kind::WideBranch | Kind::Ahead(_) | Kind::Around(_) => {
                write!(out, ".{:+}", value as i32 + PC_AHEAD)
            }
            Kind::Block => {
                let first = value >> 4;
                for bit in (value.trailing_zeros() + 1..4).rev() {
                    out.write_char(if value >> bit & 1 == first & 1 { 't' } else { 'e' })?;
                }
                write!(out, " {}", CONDITIONS[first as usize])
            }
        }
    }
}

#[inline(always)]
fn divide(value: u32, unit: u32) -> Option<u32> {
    value.is_multiple_of(unit).then_some(value / unit)
}

/// A distance in two's complement, with `sign` as its top bit.
fn halfwords(distance: u32, sign: u32) -> Option<u32> {
    let count = distance as i32 / 2;
    (distance.is_multiple_of(2) && (-(sign as i32)..sign as i32).contains(&count)).then_some(count as u32 % (2 * sign))
}

/// The inverse of the architecture manual's `ThumbExpandImm`.
fn modified_immediate(value: u32) -> Option<u32> {
    let (pattern, byte) = match value.to_le_bytes() {
        [byte, 0, 0, 0] => (0b00, byte),
        [byte, 0, again, 0] if byte == again => (0b01, byte),
        [0, byte, 0, again] if byte == again => (0b10, byte),
        [byte, others @ ..] if others == [byte; 3] => (0b11, byte),
        _ => {
            // The byte's top bit is known to be set, and the rotation takes its place.
            let rotation = value.leading_zeros() + u8::BITS;
            return is_modified_immediate(value).then(|| rotation << 7 | value.rotate_left(rotation) & 0x7f);
        }
    };
    Some(pattern << u8::BITS | u32::from(byte))
}

/// The inverse of `VFPExpandImm`: a sign, an exponent from -3 to 4, and four bits of fraction.
fn real_immediate(high_word: u32) -> Option<u32> {
    const BIAS: u32 = 1023;
    let (sign, exponent, fraction) = (high_word >> 31, high_word << 1 >> 21, high_word >> 16 & 0b1111);
    let fits = high_word as u16 == 0 && (BIAS - 3..=BIAS + 4).contains(&exponent);
    fits.then_some(sign << 7 | (exponent & 0b111) << 4 | fraction)
}
