//! What the whole program shows to be evaluated. See [`super::find_evaluated`].

use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// It holds of the functions as they were, and stays true of a value for as long as that keeps its meaning. By default
/// nothing is known.
#[derive(Default)]
pub struct Evaluated(pub(super) SecondaryMap<Symbol, Summary>);

#[derive(Clone, Default)]
pub(super) struct Summary {
    pub params: Vec<bool>,
    pub results: Vec<bool>,
    /// The nodes that are evaluated where they are defined.
    pub values: ValueMap<bool>,
}

impl Evaluated {
    pub fn param(&self, function: Symbol, index: usize) -> bool {
        self.0[function].params.get(index) == Some(&true)
    }

    pub fn result(&self, function: Symbol, index: usize) -> bool {
        self.0[function].results.get(index) == Some(&true)
    }

    pub fn at_definition(&self, function: Symbol, value: Value) -> bool {
        self.0[function].values[value]
    }
}
