//! The symbols that only a library's runtime has. Code that is made with [`crate::Options::for_library`] uses them.

/// All of them.
pub const SYMBOLS: [&str; 4] = [STACK_LIMIT, STACK_OVERFLOW, KEEP_STRING, KEEP_ARRAY];

/// A word with the least value that `sp` may have at a function's entry.
pub const STACK_LIMIT: &str = "clean_stack_limit";
/// Jumped to from a function's entry: reports that the stack is full.
pub const STACK_OVERFLOW: &str = "clean_stack_overflow";

/// `text (text)`: a copy outside the heap, for a C entry to return.
pub const KEEP_STRING: &str = "clean_keep_string";
/// `elements (elements, bytes of each)`: the same for an unboxed array.
pub const KEEP_ARRAY: &str = "clean_keep_array";
