//! What lifting finds wrong.

use crate::problem::Problem;
use crate::symbol::{Origin, Symbol};
use abc_parser::Diagnostic;

/// An error is about the line being lifted.
pub type Lifted<T = ()> = Result<T, String>;

#[derive(Default)]
pub struct Problems {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

impl Problems {
    pub fn error(&mut self, origin: Origin, message: impl Into<String>) {
        self.errors.push(Problem { module: origin.module as usize, diagnostic: Diagnostic::new(origin.line, message) });
    }
}

/// What is wrong with a function or descriptor.
pub struct Fault {
    pub symbol: Symbol,
    pub line: u32,
    pub message: String,
}
