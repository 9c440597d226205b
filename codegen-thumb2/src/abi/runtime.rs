//! The symbols of the runtime that generated code uses by itself. Those that ABC names are in `_system`.
//!
//! A routine follows the calling convention of [`super::registers`] unless its entry here says otherwise.
//! A *register-saving* routine returns with every register but `r12`, `lr` and the flags as they were, d0-d15 included.
//! Before it can collect, it pushes [`super::registers::VALUES`] and `lr` directly below its caller's frame, and the
//! caller's frame layout covers those words.

use crate::isa::{Reg, RegSet};

/// Defined by the program: takes nothing, and evaluates and prints the Start rule.
pub const START: &str = "clean_start";
/// The `_system` label of a thunk under evaluation, or a node not yet filled. It has no fields.
pub const BLACK_HOLE: &str = "_cycle_in_spine";
/// The code of a thunk that stands for the node in its one field.
pub const INDIRECTION: &str = "e_system_nind";
/// The `_system` descriptor of a boxed File.
pub const FILE: &str = "FILE";
/// The `_system` descriptor of a thunk that has no name of its own.
pub const NAMELESS: &str = "EMPTY";
/// The `_system` labels that stop the program, so that a jump to one may leave values behind. Each has the words that it
/// takes, since the compiler leaves the `.d` out where a `case` fails in fused code.
pub const FAILURES: [(&str, usize); 4] =
    [("_match_error", 2), ("selector_m_error", 0), ("index_error", 0), ("_type_error", 0)];

/// Takes a number of words, which may be allocated afterwards without a check.
pub const RESERVE: &str = "clean_reserve";
/// Register-saving: collects, so that the heap's slack is free. The check must not be repeated, as it may fail again.
pub const COLLECT: &str = "clean_collect";
/// Register-saving: collects if the heap pointer is not below its limit.
pub const CHECK_HEAP: &str = "clean_check_heap";
/// Register-saving, and jumped to by a routine that a `bl` has just called: collects so that the heap pointer is below
/// its limit, and goes back to that `bl`.
pub const COLLECT_AND_CALL_AGAIN: &str = "clean_collect_and_call_again";
/// Register-saving, but only for one of [`KEPT_BY_EVALUATIONS`]. Evaluates the node in a register: see [`evaluate_register`].
pub const EVALUATE_REGISTER: &str = "clean_evaluate_r";
/// What such a routine may keep. It pushes them all, so the smaller sets make deep evaluations shallower.
pub const KEPT_BY_EVALUATIONS: [RegSet; 3] =
    [RegSet::of(&[Reg::R0, Reg::R1]), RegSet::of(&[Reg::R0, Reg::R1, Reg::R2, Reg::R3]), super::registers::VALUES];
/// Takes a node, and returns it evaluated.
pub const EVALUATE: &str = "clean_evaluate";

/// Jumped to with a root and a node: evaluates the node, and returns the root overwritten with it.
/// A chain of such jumps takes constant stack.
pub const EVALUATE_UPDATE: &str = "clean_evaluate_update";
/// Like [`EVALUATE_UPDATE`], for the result of the code at r6 with arguments in r0-r5. The root is in r11.
pub const CALL_UPDATE: &str = "clean_call_update";
/// See [`CALL_UPDATE`].
pub const MOST_UPDATING_ARGUMENTS: u32 = 6;

/// With a count from 2 to [`MOST_APPLIED`] appended: applies an evaluated function node to that many arguments.
pub const APPLY: &str = "clean_apply_";
/// See [`APPLY`].
pub const MOST_APPLIED: u32 = 6;
/// With the number of arguments held appended, or `n` from [`MANY_HELD`] up: the apply entry that makes a node with
/// one argument more. Its saturating entry applies the arguments one by one.
pub const ADD_ARGUMENT: &str = "clean_add_argument_";
/// See [`ADD_ARGUMENT`].
pub const MANY_HELD: u32 = 3;

/// Takes a node and a size: an array with that node in every element.
pub const ARRAY_OF_NODES: &str = "clean_array_of_nodes";
/// Takes a size, the elements' descriptor word, their size in bytes, and a word to repeat throughout.
pub const ARRAY_OF_WORDS: &str = "clean_array_of_words";
/// As [`ARRAY_OF_WORDS`], without the word. Only for elements that hold no pointers.
pub const ARRAY_UNFILLED: &str = "clean_array_unfilled";
/// Takes a size and a word to repeat throughout.
pub const STRING_OF_WORDS: &str = "clean_string_of_words";
/// Takes a size.
pub const STRING_UNFILLED: &str = "clean_string_unfilled";
/// Takes the address of a length with bytes after it, in the heap or outside: a copy as a string.
pub const STRING_FROM_C: &str = "clean_string_from_c";
/// Takes the address of elements, likewise, whose number is two words before them, their descriptor word and
/// their size in bytes: a copy as an array.
pub const ARRAY_FROM_C: &str = "clean_array_from_c";

/// Routines that ABC names which never collect, and change only r0-r3, `r12`, `lr` and the flags.
pub const LEAF_ROUTINES: [&str; 2] = [EQUAL_STRINGS, "cmpAC"];
/// Takes two strings: whether they are equal.
pub const EQUAL_STRINGS: &str = "eqAC";

/// Calls the C function at r4, whose arguments are in place, such that it may allocate or call Clean.
/// r11 holds the low end of the caller's frame, and is kept. r4-r6 are lost.
pub const CALL_C: &str = "clean_call_c";
/// As [`CALL_C`], for a function of the runtime. That holds nodes, so a library lets no call of Clean in meanwhile.
pub const CALL_RUNTIME: &str = "clean_call_runtime";
/// Jumped to from a C entry that has pushed r0-r3. Calls the Clean code at r0 with two words: the address of those
/// registers, which the stack arguments follow, and the address of a copy of d0-d7. Returns to C with r0, r1 and d0
/// reloaded from these places. Without VFP arguments, the second address means nothing.
pub const CALLBACK: &str = "clean_callback";

/// A word with the head of the list of filled CAFs, or 0. Links point at CAF labels. Only a library, which may have to
/// forget them all, lists those without pointers.
pub const CAF_LIST: &str = "clean_caf_list";
/// A word with the head of the list of finalizers, which ends in a node outside the heap.
pub const FINALIZER_LIST: &str = "clean_finalizer_list";
/// The boxes of the first [`SMALL_INTEGERS`] Ints from 0, in order.
pub const SMALL_INTEGER_BOXES: &str = "small_integers";
/// See [`SMALL_INTEGER_BOXES`].
pub const SMALL_INTEGERS: u32 = 33;
/// The boxes of all 256 Chars, in order.
pub const STATIC_CHARACTERS: &str = "static_characters";

/// Jumped to with `r12` holding `pc` as the instruction before the jump read it, and the frame and `lr` as they were:
/// reports a bad array index.
pub const INDEX_ERROR: &str = "clean_index_error";
/// Jumped to like [`INDEX_ERROR`]: reports a division by zero.
pub const DIVISION_ERROR: &str = "clean_division_error";
/// Jumped to like [`INDEX_ERROR`]: flushes the output, and exits as a failure.
pub const HALT: &str = "clean_halt";

/// The functions of the C library that arithmetic needs.
const LIBRARY: [&str; 12] =
    ["pow", "exp", "log", "log10", "sin", "cos", "tan", "asin", "acos", "atan", c::DIVIDE, c::DIVIDE_UNSIGNED];

/// The routine that evaluates the node in a register, and keeps these registers.
pub fn evaluate_register(register: Reg, kept: RegSet) -> String {
    format!("{EVALUATE_REGISTER}{}_of_{}", register.0, kept.iter().count())
}

/// The routine that applies a function to so many arguments.
pub fn apply(arguments: u32) -> String {
    format!("{APPLY}{arguments}")
}

/// The apply entry that adds an argument to a node which holds so many.
pub fn add_argument(held: u32) -> String {
    if held < MANY_HELD { format!("{ADD_ARGUMENT}{held}") } else { format!("{ADD_ARGUMENT}n") }
}

/// The routine through which to call a C function of this name, or one without, that may collect.
pub fn reentering_call(function: Option<&str>) -> &'static str {
    let is_own = |name| c::GRAPH_WALKS.contains(&name) || c::GRAPH_COPIES.contains(&name);
    if function.is_some_and(|name| is_own(name) || name == c::FINISH_WITHOUT_REALS) { CALL_RUNTIME } else { CALL_C }
}

/// Every symbol that generated code may use without ABC naming it.
pub fn symbols() -> impl Iterator<Item = String> {
    let graphs = [c::FINISH_WITHOUT_REALS];
    let data = [FILE, NAMELESS, CAF_LIST, FINALIZER_LIST, SMALL_INTEGER_BOXES, STATIC_CHARACTERS];
    let control = [START, RESERVE, COLLECT, CHECK_HEAP, EVALUATE, EVALUATE_UPDATE, CALL_UPDATE];
    let crossings = [CALL_C, CALL_RUNTIME, CALLBACK];
    let shared_code = [COLLECT_AND_CALL_AGAIN, INDIRECTION];
    let arrays = [ARRAY_OF_NODES, ARRAY_OF_WORDS, ARRAY_UNFILLED, ARRAY_FROM_C, c::ANCHOR, c::FOLLOW_ANCHOR];
    let strings = [STRING_OF_WORDS, STRING_UNFILLED, STRING_FROM_C];
    let printing = [c::PRINT_TEXT, c::PRINT_SYNTAX, c::PRINT_INT, c::PRINT_CHAR, c::PRINT_REAL, c::PRINT_DESCRIPTOR];
    let others = [c::PRINT_SYMBOL, c::SAME_SYMBOL, c::DIVIDE_LONG, c::UNSUPPORTED, INDEX_ERROR, DIVISION_ERROR, HALT];
    let named = [
        &data[..],
        &control,
        &crossings,
        &shared_code,
        &arrays,
        &strings,
        &LEAF_ROUTINES,
        &printing,
        &graphs,
        &others,
        &LIBRARY,
        soft_float::ALL,
    ]
    .concat();
    (named.into_iter().map(String::from))
        .chain(
            KEPT_BY_EVALUATIONS.into_iter().flat_map(|kept| kept.iter().map(move |node| evaluate_register(node, kept))),
        )
        .chain((2..=MOST_APPLIED).map(apply))
        .chain((0..=MANY_HELD).map(add_argument))
}

/// The C functions that stand in for a double-precision unit. Those of the ARM ABI convert as VFP does.
pub mod soft_float {
    macro_rules! functions {
        ($($name:ident = $symbol:literal),*) => {
            $(#[doc = concat!("`", $symbol, "`")] pub const $name: &str = $symbol;)*
            pub(super) const ALL: &[&str] = &[$($name),*];
        };
    }

    functions! {
        ADD = "clean_add_reals", SUBTRACT = "clean_subtract_reals",
        MULTIPLY = "__aeabi_dmul", DIVIDE = "__aeabi_ddiv",
        EQUAL = "__aeabi_dcmpeq", LESS = "__aeabi_dcmplt", LESS_OR_EQUAL = "__aeabi_dcmple",
        GREATER = "__aeabi_dcmpgt", GREATER_OR_EQUAL = "__aeabi_dcmpge", UNORDERED = "__aeabi_dcmpun",
        FROM_INT = "__aeabi_i2d", TRUNCATE = "__aeabi_d2iz", FROM_SINGLE = "__aeabi_f2d", TO_SINGLE = "__aeabi_d2f",
        SQUARE_ROOT = "sqrt", ROUND = "rint"
    }
}

/// The C functions behind ABC instructions. A *text* is the address of a length with bytes after it.
pub mod c {
    /// `void (text)`
    pub const PRINT_TEXT: &str = "clean_print_text";
    /// `void (text)`, unless the program runs with `-b`.
    pub const PRINT_SYNTAX: &str = "clean_print_syntax";
    /// `void (int)`
    pub const PRINT_INT: &str = "clean_print_int";
    /// `void (int)`
    pub const PRINT_CHAR: &str = "clean_print_char";
    /// `void (double)`
    pub const PRINT_REAL: &str = "clean_print_real";
    /// `void (descriptor word or text)`
    pub const PRINT_DESCRIPTOR: &str = "clean_print_descriptor";
    /// `void (node, int obeys_basic_only)`
    pub const PRINT_SYMBOL: &str = "clean_print_symbol";
    /// `void (address of a node's elements)`, which may collect: evaluates the result, and prints it if it is to.
    pub const FINISH_GRAPH: &str = "clean_finish_graph";
    /// As [`FINISH_GRAPH`], for a graph without Reals.
    pub const FINISH_WITHOUT_REALS: &str = "clean_finish_graph_without_reals";
    /// The functions that `_system` calls to walk a graph. They may collect, but make no node for the program.
    pub const GRAPH_WALKS: [&str; 3] = [FINISH_GRAPH, "clean_print_graph", "clean_normalise_graph"];
    /// The other functions of the runtime that `_system` calls with a `G`.
    pub const GRAPH_COPIES: [&str; 2] = ["clean_copy_graph_to_string", "clean_copy_string_to_graph"];
    /// `int (node, node)`
    pub const SAME_SYMBOL: &str = "clean_same_symbol";
    /// `uint64_t (high, low, divisor)`: the quotient in the low word and the remainder in the high one.
    pub const DIVIDE_LONG: &str = "clean_divide_long";
    /// The ARM ABI's `(int, int)`, with the quotient in r0 and the remainder in r1.
    pub const DIVIDE: &str = "__aeabi_idivmod";
    /// As [`DIVIDE`], without signs.
    pub const DIVIDE_UNSIGNED: &str = "__aeabi_uidivmod";
    /// `node (address, words past the size, a static node)`: the node in the heap that a string or array from C is, or
    /// else the static one.
    pub const ANCHOR: &str = "clean_anchor";
    /// `address (address, words past the size, its anchor)`: where that string or array is now.
    pub const FOLLOW_ANCHOR: &str = "clean_follow_anchor";
    /// `void (text)`, which does not return: reports that the program reached what cannot run on this target.
    pub const UNSUPPORTED: &str = "clean_unsupported";
}
