//! What a copy of a function is made for.

use crate::analysis::demand::Route;
use crate::ir::*;

/// What a copy knows of an argument, or of a field of its thunk.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Pattern {
    Any(Type),
    Constant(Constant),
    /// A node with this form and these contents, which the copy builds.
    Built(Form, Vec<Pattern>),
}

impl Pattern {
    /// The words of the heap that a copy takes to build it.
    pub fn words(&self) -> u32 {
        let Pattern::Built(form, contents) = self else { return 0 };
        let ty = |part: &Pattern| match *part {
            Pattern::Any(ty) => ty,
            Pattern::Constant(constant) => constant.ty(),
            Pattern::Built(..) => Type::Node,
        };
        form.words(contents[1..].iter().map(|field| ty(field).words()).sum())
            + contents.iter().map(Pattern::words).sum::<u32>()
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub original: Symbol,
    pub route: Route,
    pub patterns: Vec<Pattern>,
}

/// In a thunk, pointers come first.
pub fn in_thunk_order(function: &Function, values: &[Value]) -> Values {
    let mut ordered = Values::from_slice(values);
    ordered.sort_by_key(|&value| function.ty(value) != Type::Node);
    ordered
}
