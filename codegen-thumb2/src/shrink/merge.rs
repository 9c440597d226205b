//! Keeps one of each set of equal functions.
//!
//! Unless size comes first, those are only copies of one function with the same code inlined, so backtraces and
//! profiles keep the right names.

use crate::object::{Code, Item, Object, Piece, Prefix, Symbol, Target, Word};
use cranelift_entity::SecondaryMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Merging functions can make their callers equal, so many times over.
const MOST_ROUNDS: usize = 4;

pub fn merge_functions(object: &mut Object) {
    for _ in 0..MOST_ROUNDS {
        let bodies: Vec<_> = object.code.par_iter().map(body).collect();
        let (mut first_with, mut survivors) = (FxHashMap::default(), SecondaryMap::<Symbol, Option<Symbol>>::new());
        for (code, body) in object.code.iter().zip(bodies) {
            let symbol = &object.symbols[code.symbol];
            let origin = Some((symbol.origin, symbol.lines)).filter(|_| !object.favour_size);
            let first = *first_with.entry((&code.prefix, origin, body)).or_insert(code.symbol);
            if first != code.symbol && !object.symbols[code.symbol].global {
                survivors[code.symbol] = Some(first);
            }
        }
        if survivors.is_empty() {
            return;
        }
        object.code.retain(|code| survivors[code.symbol].is_none());
        let redirect = |symbol: &mut Symbol| *symbol = survivors[*symbol].unwrap_or(*symbol);
        for code in &mut object.code {
            code.items.iter_mut().filter_map(symbol_in).for_each(redirect);
            if let Prefix::Words(words) = &mut code.prefix {
                words.iter_mut().filter_map(symbol_in_word).for_each(redirect);
            }
        }
        let pieces = object.data.iter_mut().flat_map(|datum| &mut datum.pieces);
        pieces
            .filter_map(|piece| if let Piece::Word(word) = piece { symbol_in_word(word) } else { None })
            .for_each(redirect);
    }
}

/// The function's items, with the same stand-in for its own name in every function.
fn body(code: &Code) -> Vec<Item> {
    let mut items: Vec<_> = code.items.iter().filter(|item| !item.is_note()).cloned().collect();
    let own_names = items.iter_mut().filter_map(symbol_in).filter(|symbol| **symbol == code.symbol);
    own_names.for_each(|symbol| *symbol = Symbol::from_bits(u32::MAX));
    items
}

fn symbol_in(item: &mut Item) -> Option<&mut Symbol> {
    match item {
        Item::Call(symbol) => Some(symbol),
        Item::Constant(_, word) => symbol_in_word(word),
        Item::Jump(Target::Symbol(symbol)) | Item::Branch(_, Target::Symbol(symbol)) => Some(symbol),
        Item::BranchOnZero { target: Target::Symbol(symbol), .. } => Some(symbol),
        _ => None,
    }
}

fn symbol_in_word(word: &mut Word) -> Option<&mut Symbol> {
    if let Word::Address(symbol, _) = word { Some(symbol) } else { None }
}
