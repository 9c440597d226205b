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
    /// Whether it describes a node with this header, or one that holds such a node.
    pub fn builds(&self, header: Constant) -> bool {
        let Pattern::Built(_, contents) = self else { return false };
        contents[0] == Pattern::Constant(header) || contents.iter().any(|part| part.builds(header))
    }

    /// The types of the values that a copy is passed for it.
    pub fn unknown_parts(&self) -> Types {
        match self {
            Pattern::Any(ty) => Types::from_slice(&[*ty]),
            Pattern::Constant(_) => Types::new(),
            Pattern::Built(_, contents) => contents.iter().flat_map(Pattern::unknown_parts).collect(),
        }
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
