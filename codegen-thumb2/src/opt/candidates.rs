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
    /// How often code has its address, other than for a thunk that it hands straight to it.
    mentions: i32,
}

#[derive(Default)]
pub struct Candidates(SecondaryMap<Symbol, Candidate>);

impl Candidates {
    /// With none ready yet.
    pub fn counted(program: &Program) -> Candidates {
        let (mut candidates, escaping) = (Candidates::default(), program.escaping());
        for (symbol, function) in program.functions() {
            // Data never names the code of a thunk.
            let is_thunk = matches!(function.entry, Entry::Thunk { .. });
            candidates.0[symbol].escapes = if is_thunk { program.symbols[symbol].exported } else { escaping[symbol] };
            function.addresses().for_each(|mentioned| candidates.0[mentioned].mentions += 1);
            function
                .blocks
                .values()
                .flat_map(|block| thunks_run_at_once(function, block))
                .for_each(|code| candidates.0[code].mentions -= 1);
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
        matches!(self.0[symbol], Candidate { calls: 1, escapes: false, mentions: 0, .. })
    }
}

/// The code of each thunk that is allocated just before the call of that code.
fn thunks_run_at_once(function: &Function, block: &BlockData) -> impl Iterator<Item = Symbol> {
    block.insts.iter().enumerate().filter_map(|(position, inst)| {
        let View::Allocate { header, .. } = inst.view() else { return None };
        let call = block.call_at(position + 1).filter(|call| *call.args == inst.results[..])?;
        function.symbol(header).filter(|&code| code == call.callee)
    })
}
