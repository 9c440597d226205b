//! The IR as text, for dumps and tests. `docs/architecture.md` has an example.
//!
//! A program is lines of data, then functions. What is printed can be parsed, and prints the same again. Of data, the
//! text has only what the passes look at.

mod parse;
mod print;
mod syntax;

pub use parse::parse;
