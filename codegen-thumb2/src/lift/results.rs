//! Finds what each function returns: by itself, through its tail calls, or as its callers expect of an instance.

use super::external;
use super::notes::{ClaimKind, Notes};
use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// Where the code disagrees with itself, one answer stands, and [`super::check`] reports the other.
pub fn assign(program: &mut Program, notes: &[(Symbol, Notes)]) {
    let mut inference = Inference::new(notes);
    for &(function, ref notes) in notes {
        notes.results.as_deref().inspect(|results| inference.settle(function, results));
        for claim in &notes.claims {
            let routine = external::signature(&program.symbols, claim.about);
            routine.and_then(|routine| routine.results).inspect(|results| inference.settle(claim.about, results));
        }
    }
    inference.spread();
    inference.learn_from_callers(notes);

    for &(symbol, _) in notes {
        let function = program.functions[symbol].as_deref_mut().expect("it was lifted");
        function.results = inference.results[symbol].map(Types::from_slice);
    }
    for data in program.symbols.table.values_mut() {
        if let Definition::Descriptor(descriptor) = &mut data.definition
            && let DescriptorKind::Curried { completion: Completion::Call { instance: Some(entry), .. }, .. } =
                &mut descriptor.kind
        {
            entry.results = inference.results[entry.code].map(Types::from_slice);
        }
    }
}

#[derive(Default)]
struct Inference<'a> {
    results: SecondaryMap<Symbol, Option<&'a [Type]>>,
    tail_callers: SecondaryMap<Symbol, Vec<Symbol>>,
    tail_callees: SecondaryMap<Symbol, Vec<Symbol>>,
    /// Whether a function may end by a jump to an instance. One that only ever stops suits any caller.
    is_open: SecondaryMap<Symbol, bool>,
    /// The functions whose results have yet to be passed on.
    pending: Vec<Symbol>,
}

impl<'a> Inference<'a> {
    fn new(notes: &[(Symbol, Notes)]) -> Self {
        let mut inference = Inference::default();
        for &(function, ref notes) in notes {
            for claim in notes.claims.iter().filter(|claim| matches!(claim.kind, ClaimKind::Call { results: None, .. }))
            {
                inference.tail_callers[claim.about].push(function);
                inference.tail_callees[function].push(claim.about);
            }
        }
        inference
    }

    fn settle(&mut self, function: Symbol, results: &'a [Type]) {
        if self.results[function].is_none() {
            self.results[function] = Some(results);
            self.pending.push(function);
        }
    }

    fn spread(&mut self) {
        while let Some(function) = self.pending.pop() {
            let open_callees = self.tail_callees[function].iter().filter(|&&callee| self.is_open[callee]);
            let alike: Vec<Symbol> = self.tail_callers[function].iter().chain(open_callees).copied().collect();
            let results = self.results[function].expect("it is settled");
            alike.into_iter().for_each(|other| self.settle(other, results));
        }
    }

    fn learn_from_callers(&mut self, notes: &'a [(Symbol, Notes)]) {
        let mut open: Vec<_> = notes.iter().filter(|(_, notes)| notes.jumps_to_instance).map(|&(it, _)| it).collect();
        while let Some(function) = open.pop() {
            if !std::mem::replace(&mut self.is_open[function], true) {
                open.extend(&self.tail_callers[function]);
                self.pending.extend(self.results[function].map(|_| function));
            }
        }
        for claim in notes.iter().flat_map(|(_, notes)| &notes.claims) {
            if let (ClaimKind::Call { results: Some(expected), .. }, true) = (&claim.kind, self.is_open[claim.about]) {
                self.settle(claim.about, expected);
            }
        }
        self.spread();
    }
}
