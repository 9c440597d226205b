//! What is wrong with the input.

use abc_parser::Diagnostic;

/// An error or warning about the input.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The index of the module that it is about.
    pub module: usize,
    pub diagnostic: Diagnostic,
}
