//! What the IR and the object both name things by.

use cranelift_entity::entity_impl;

/// A name in the object's symbol table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

/// Where in the input something stands. Line 0 is no line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub module: u32,
    pub line: u32,
}
