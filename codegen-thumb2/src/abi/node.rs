//! The layout of nodes, which is upstream's, since Clean libraries reach into nodes from ABC and from C.
//!
//! Word 0 of a head normal form is its descriptor word (see [`super::descriptor`]), with bit 1 set. Pointers come
//! before unboxed words. Up to two fields follow inline. With more, the first is inline and the next word points at
//! a headerless *argument block* with the rest; several nodes may share one block.
//!
//! Word 0 of a thunk is its word-aligned code address with bit 0 set. All its fields are inline, and it takes at
//! least [`THUNK_WORDS`], whose unused ones may hold anything. The code takes the node in r0, overwrites it with its
//! head normal form, and returns it in r0. The collector shrinks a head normal form to its own size.
//!
//! A pointer outside the heap is left alone: static nodes are read-only, and libraries forge pointers.

/// Set in word 0 of a head normal form.
pub const EVALUATED_BIT: u32 = 1;
/// Added to a code address in word 0 of a thunk, and in a return address.
pub const THUMB_BIT: i32 = 1;
/// The least size of a thunk, which is the most that a head normal form holds inline.
pub const THUNK_WORDS: u32 = 3;
/// The most fields that a head normal form holds inline.
pub const INLINE_FIELDS: u32 = 2;

/// The first field, or a boxed basic value. Chars and Bools fill the word.
pub const FIRST_FIELD: i32 = 4;
/// The pointer to the argument block.
pub const ARGUMENT_BLOCK: i32 = 8;

/// The number of elements of a string or array.
pub const ARRAY_SIZE: i32 = 4;
/// A string's bytes. The padding after them may hold anything.
pub const STRING_BYTES: i32 = 8;
/// The descriptor word of an array's elements, or 0 where they are nodes.
pub const ARRAY_DESCRIPTOR: i32 = 8;
/// An array's elements: a byte for BOOL, two words for REAL, a record's fields in a row, else a word.
pub const ARRAY_ELEMENTS: i32 = 12;

/// From a thunk's entry (bit 0 clear): its number of fields, plus [`UNBOXED_FACTOR`] times the unboxed ones among
/// them; or one of the negative arities below, which have one pointer.
pub const THUNK_ARITY: i32 = -4;
/// From a thunk's entry: its descriptor's label. Only selectors are sure to have one.
pub const THUNK_DESCRIPTOR: i32 = -8;
/// See [`THUNK_ARITY`].
pub const UNBOXED_FACTOR: i32 = 256;

/// Selects from a tuple.
pub const TUPLE_SELECTOR: i32 = -1;
/// Stands for the node that it points at.
pub const INDIRECTION: i32 = -2;
/// Selects an unboxed field from a record.
pub const UNBOXED_SELECTOR: i32 = -3;
/// Selects a pointer field from a record.
pub const RECORD_SELECTOR: i32 = -4;

/// From a CAF's label: the link in the collector's list of CAFs.
pub const CAF_LINK: i32 = -4;
/// From a CAF's label: 0 until it is filled, then its number of pointers, or [`CAF_WITHOUT_POINTERS`].
pub const CAF_STATE: i32 = 0;
/// See [`CAF_STATE`].
pub const CAF_WITHOUT_POINTERS: i32 = -1;
/// From a CAF's label: its pointers, then its unboxed words.
pub const CAF_FIELDS: i32 = 4;

/// The most words in a node, which a thunk's arity word can count.
pub const MOST_FIELDS: u32 = UNBOXED_FACTOR as u32 - 1;

/// The word at [`THUNK_ARITY`] for a thunk with these numbers of fields.
pub const fn arity_word(pointers: u32, unboxed: u32) -> i32 {
    assert!(pointers + unboxed <= MOST_FIELDS);
    (pointers + unboxed) as i32 + UNBOXED_FACTOR * unboxed as i32
}

/// The numbers of pointers and of unboxed words in a thunk with this word at [`THUNK_ARITY`].
pub const fn thunk_shape(arity: i32) -> (u32, u32) {
    if arity < 0 {
        return (1, 0);
    }
    let (words, unboxed) = ((arity % UNBOXED_FACTOR) as u32, (arity / UNBOXED_FACTOR) as u32);
    (words - unboxed, unboxed)
}
