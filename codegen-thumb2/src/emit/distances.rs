//! How far apart the read-only data lie, which code can use in place of their addresses.

use crate::abi::WORD;
use crate::abi::descriptor::Core;
use crate::ir::{Constant, Function, Symbol, Symbols};
use crate::isa::WIDE_REACH;
use crate::object::{Datum, Piece, Section};
use rustc_hash::FxHashMap;

/// Of each symbol, from the start of the read-only data.
pub struct Offsets(FxHashMap<Symbol, i32>);

impl Offsets {
    pub fn of(data: &[Datum]) -> Offsets {
        let (mut offsets, mut offset) = (FxHashMap::default(), 0);
        for piece in data.iter().filter(|datum| datum.section == Section::ReadOnly).flat_map(|datum| &datum.pieces) {
            match piece {
                Piece::Symbol(symbol) => _ = offsets.insert(*symbol, offset),
                Piece::Word(_) | Piece::Halves(..) => offset += WORD,
                Piece::Bytes(bytes) => offset += bytes.len().next_multiple_of(WORD as usize) as i32,
            }
        }
        Offsets(offsets)
    }

    /// If the core descriptors are among the data: what one `add` reaches from the header of a list cell, and how far
    /// that is.
    pub fn near_cons(&self, symbols: &Symbols) -> FxHashMap<Symbol, i32> {
        let Some(&cons) = self.0.get(&symbols.core(Core::Cons)) else { return FxHashMap::default() };
        let later = self.0.iter().filter(|&(_, &offset)| offset >= cons);
        let distances = later.map(|(&symbol, offset)| (symbol, Core::Cons.offset() + offset - cons));
        distances.filter(|&(_, distance)| distance <= WIDE_REACH).collect()
    }

    /// Makes a number of each [`Constant::Distance`] that the function uses.
    pub fn resolve(&self, function: &mut Function) {
        for constant in function.values.values_mut().filter_map(|value| value.constant.as_mut()) {
            if let Constant::Distance { from, to, offset } = *constant
                && let Some((from, to)) = self.0.get(&from).zip(self.0.get(&to))
            {
                *constant = Constant::Int(to - from + offset);
            }
        }
    }
}
