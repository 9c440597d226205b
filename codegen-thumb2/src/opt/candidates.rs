//! The functions that are ready to be inlined.

use super::cost;
use crate::ir::*;
use cranelift_entity::SecondaryMap;

#[derive(Clone, Copy, Default)]
struct Candidate {
    /// Its size, once it is optimised and if it does not call itself.
    size: Option<u32>,
    calls: u32,
    escapes: bool,
}

#[derive(Default)]
pub struct Candidates(SecondaryMap<Symbol, Candidate>);

impl Candidates {
    /// With none ready yet.
    pub fn counted(program: &Program) -> Candidates {
        let (mut candidates, escaping) = (Candidates::default(), program.escaping());
        for (symbol, function) in program.functions() {
            candidates.0[symbol].escapes = escaping[symbol];
            for call in function.calls().filter(|call| call.callee != symbol) {
                candidates.0[call.callee].calls += 1;
            }
        }
        candidates
    }

    /// With all ready, and none taken to have a single use.
    pub fn finished(program: &Program) -> Candidates {
        let mut candidates = Candidates::default();
        program.functions().for_each(|(symbol, function)| candidates.finish(symbol, function));
        candidates
    }

    pub fn finish(&mut self, symbol: Symbol, function: &Function) {
        self.0[symbol].size = function.calls().all(|call| call.callee != symbol).then(|| cost::size(function));
    }

    /// None if it is not ready.
    pub fn size(&self, symbol: Symbol) -> Option<u32> {
        self.0[symbol].size
    }

    /// Whether nothing but one call led to it when the calls were counted.
    pub fn has_single_use(&self, symbol: Symbol) -> bool {
        self.0[symbol].calls == 1 && !self.0[symbol].escapes
    }
}
