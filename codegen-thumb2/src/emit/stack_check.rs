//! The stack check of a library, which can count on no guard: the host owns the vectors, the MPU and the signals.
//!
//! Every function that can lead deeper compares `sp` with a limit, at its entry. So between two checks the stack grows
//! by no more than one small frame and what the runtime, C and interrupts take, for which there is a reserve below
//! the limit. The scratch register and the flags are free at an entry.

use crate::abi::registers::SCRATCH;
use crate::abi::{WORD, library};
use crate::ir::{Definition, Symbol, Symbols};
use crate::isa::{Address, AluOp, CompareOp, Cond, Direction, Flags, Inst, Operand, Reg, Width};
use crate::machine::{Action, Exit, Routine, Way};
use crate::object::{Item, Target, Word};

/// A frame of up to so many words comes out of the reserve.
const SMALL_FRAME: usize = 32;
/// An immediate operand has so many bits in a row.
const IMMEDIATE_BITS: u32 = 8;

/// What goes before the routine, which may be nothing.
pub fn items(symbols: &Symbols, routine: &Routine) -> Vec<Item> {
    let words = routine.deepest;
    if words <= SMALL_FRAME && !leads_deeper(symbols, routine) {
        return Vec::new();
    }
    let (rd, rn, address) = (SCRATCH, SCRATCH, Address::Offset(SCRATCH, 0));
    let mut check = vec![Inst::Transfer { direction: Direction::Load, width: Width::Word, rt: SCRATCH, address }];
    if words > SMALL_FRAME {
        let bytes = words as u32 * WORD as u32;
        let operand = Operand::Imm(bytes.next_multiple_of(1 << (bytes.ilog2() + 1).saturating_sub(IMMEDIATE_BITS)));
        check.push(Inst::Alu { op: AluOp::Add, flags: Flags::Any, rd, rn, operand });
    }
    check.push(Inst::Compare { op: CompareOp::Cmp, rn: Reg::SP, operand: Operand::Reg(SCRATCH) });
    let limit = Item::Constant(SCRATCH, Word::Address(symbols.runtime(library::STACK_LIMIT), 0));
    let overflow = Item::Branch(Cond::Lo, Target::Symbol(symbols.runtime(library::STACK_OVERFLOW)));
    [limit].into_iter().chain(check.into_iter().map(Item::Inst)).chain([overflow]).collect()
}

/// A routine of the runtime may make a call for the function that jumps to it.
fn leads_deeper(symbols: &Symbols, routine: &Routine) -> bool {
    routine.order.iter().map(|&label| &routine.blocks[label]).any(|block| {
        let is_external = |symbol: Symbol| matches!(symbols[symbol].definition, Definition::External);
        matches!(block.exit, Exit::Leave { way: Way::Symbol(symbol), .. } if is_external(symbol))
            || block.ops.iter().any(|op| matches!(op.action, Action::Call(_) | Action::Detour(_)))
    })
}
