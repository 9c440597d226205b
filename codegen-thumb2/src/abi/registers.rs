//! The register assignment and the calling convention.
//!
//! There is one stack, on `sp`, aligned to a word. Nothing live is ever below `sp`.
//!
//! Arguments and results travel alike. The A stack's values come first, top first, then the B stack's. Nodes and
//! words take [`ARGUMENTS`] in that order, and Reals take d0-d7. What is left goes in one area on the stack, whose
//! high end stays put from call to return: the callee pops its arguments and leaves its results there. The return
//! address arrives in `lr`. A call keeps only the fixed registers.

use crate::isa::{Reg, RegSet};

/// The next free word of the heap, which grows upwards. A low register, so that `stmia` takes 16 bits.
pub const HEAP: Reg = Reg::R7;
/// While [`HEAP`] is below this, [`HEAP_SLACK_WORDS`] words may be allocated without another check.
pub const HEAP_LIMIT: Reg = Reg::R8;
/// Word 0 of a black hole. The conservative assignment never touches this register, and loads the constant.
pub const BLACK_HOLE: Reg = Reg::R9;
/// Word 0 of a list cell. The other core descriptors are at known distances from it.
pub const CONS: Reg = Reg::R10;
/// Never holds a value across a branch or call, so linker veneers may use it.
pub const SCRATCH: Reg = Reg::R12;
/// Carries what a few runtime routines need beside their arguments.
pub const EXTRA: Reg = Reg::R11;

/// The registers for node and word arguments and results, in order.
pub const ARGUMENTS: [Reg; 7] = [Reg::R0, Reg::R1, Reg::R2, Reg::R3, Reg::R4, Reg::R5, Reg::R6];
/// How many Reals travel in registers, from d0 up.
pub const REAL_ARGUMENTS: u8 = 8;
/// How many double-precision registers are used, from d0 up.
pub const REAL_REGISTERS: u8 = 16;

/// The core registers that hold values, besides `lr`. A register-saving routine pushes these and `lr`.
pub const VALUES: RegSet = RegSet::of(&ARGUMENTS).with(EXTRA);

/// Words that may be allocated after a heap check.
pub const HEAP_SLACK_WORDS: u32 = 64;
/// How far past [`HEAP`] a heap check preloads. Stores that miss the cache make a Cortex-A7 stream them past it, and a
/// load of a new node then waits for memory.
pub const HEAP_PRELOAD_BYTES: u32 = 192;
