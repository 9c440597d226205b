//! What lifting learns of a function, for checking once all are lifted.

use crate::ir::{Symbol, Types};

/// Where a function's code says something about another function, for checking once all are lifted.
pub struct Claim {
    pub line: u32,
    pub about: Symbol,
    pub kind: ClaimKind,
}

pub enum ClaimKind {
    /// With no results for a tail call.
    Call { arguments: Types, results: Option<Types> },
    /// It is the code of a thunk with so many pointers and unboxed words.
    Thunk(u32, u32),
}

/// What lifting learns of a function beside its code.
#[derive(Default)]
pub struct Notes {
    pub claims: Vec<Claim>,
    pub results: Option<Types>,
    /// Whether it may return what an instance does, which only its callers can tell.
    pub jumps_to_instance: bool,
    /// The first instruction that cannot run on this target.
    pub unsupported: Option<(u32, String)>,
}
