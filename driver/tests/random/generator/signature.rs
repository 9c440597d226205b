//! What the callers of a function know of it.

use super::types::Type;

#[derive(Clone, PartialEq)]
pub enum Kind {
    Plain,
    /// It fills a node that its caller passes below the arguments.
    Filling,
    Thunk,
    Caf,
    /// It is applied to these arguments, after those that it holds.
    Curried(Vec<Type>),
    /// Likewise, by `jsr_i`.
    Member(Vec<Type>),
}

#[derive(Clone)]
pub struct Function {
    pub id: u64,
    /// Of its code, or of its descriptor if it has one.
    pub label: String,
    pub kind: Kind,
    pub params: Vec<Type>,
    pub results: Vec<Type>,
    /// How many of the parameters a partial application holds.
    pub held: usize,
    /// Whether the first parameter counts down to the end of a recursion.
    pub counts: bool,
}

impl Function {
    /// With the node to fill, if there is one.
    pub fn passed(&self) -> Vec<Type> {
        [&self.params[..], if self.kind == Kind::Filling { &self.results } else { &[] }].concat()
    }
}
