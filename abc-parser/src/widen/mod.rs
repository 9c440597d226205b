//! Turns 64-bit ABC into the ABC that a 32-bit compiler could have written, by giving each Real its second slot.
//!
//! A 64-bit compiler differs only in that: a Real takes one slot of the B stack and one field of a node, not two. But
//! an instruction that moves slots or reads fields does not say which of them are Reals. So each module goes through
//!
//! 1. [`outline`], which cuts it into routines that jumps do not leave,
//! 2. [`infer`], which finds the width of the value in each slot at each line, and
//! 3. [`emit`], which writes it again with the offsets and sizes in 32-bit words.
//!
//! Throughout, a *slot* or *field* is counted as the 64-bit compiler does, and a *word* as the 32-bit one does.
//!
//! The input must be compiled without `-ou`, which reuses a node for another that has as many fields but more words.
//! And it must not assume 64-bit Ints, which nothing here can see.

mod declarations;
mod emit;
mod infer;
mod joins;
mod obstacle;
mod operands;
mod outline;
mod reads;
mod records;
mod shuffle;
mod slots;

use crate::Module;
pub use obstacle::Obstacle;
use records::Records;

/// A routine that could not be widened. Each of its entries now holds only a `halt`, numbered as `line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unwidened {
    /// The index of its module.
    pub module: usize,
    /// The source line at which the obstacle showed.
    pub line: u32,
    pub obstacle: Obstacle,
}

/// Widens those modules of a whole program, `_system` included, that are 64-bit ABC.
pub fn widen(modules: &mut [Module]) -> Vec<Unwidened> {
    let mut unwidened = Vec::new();
    if modules.iter().any(|module| module.header().is_64_bit()) {
        modules.iter_mut().for_each(records::export_shared);
        let records = Records::of(modules);
        for (index, module) in modules.iter_mut().enumerate().filter(|(_, module)| module.header().is_64_bit()) {
            let (outline, scope) = (outline::Outline::of(module), records.seen_from(index, module));
            let inferred = infer::infer(module, &outline, &scope);
            let (widened, left) = emit::emit(module, &outline, &scope, &inferred);
            unwidened.extend(left.into_iter().map(|(line, obstacle)| Unwidened { module: index, line, obstacle }));
            *module = widened;
        }
    }
    unwidened
}
