//! Sizes, and how far the offsets of loads and stores reach, in bytes.

/// Bytes in a core register, and in a 32-bit instruction.
pub const WORD: i32 = 4;
/// Bytes in a 16-bit instruction.
pub const HALFWORD: u32 = 2;

/// The 12 bits of `ldr`, `str`, `pld`, `addw` and `subw`.
pub const WIDE_REACH: i32 = (1 << 12) - 1;
/// A negative offset of `ldr` or `str`, and the step by which either moves its base.
pub const WRITEBACK_REACH: i32 = 255;
/// Eight bits that count words: `ldrd`, `strd`, `vldr` and `vstr` either way, and a 16-bit `ldr` up from `pc` or `sp`.
pub const PAIR_REACH: i32 = 255 * WORD;
