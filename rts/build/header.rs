//! Writes `codegen_thumb2::abi` as a header for the runtime's C and assembly.

use codegen_thumb2::abi::descriptor::{self, Core};
use codegen_thumb2::abi::{self, frame, frame_map, node, registers, runtime, slot_tree};
use codegen_thumb2::isa::Reg;

#[path = "../src/roots.rs"]
mod roots;

/// Definitions of constants under their own names.
macro_rules! numbers {
    ($module:ident: $($name:ident),*) => {
        [$(define(stringify!($name), format!("({})", $module::$name))),*].concat()
    };
}

macro_rules! registers {
    ($($name:ident),*) => {
        [$(define(stringify!($name), register_name(registers::$name))),*].concat()
    };
}

pub fn generate() -> String {
    ["#pragma once\n", &layouts(), &symbols(), "#ifdef __ASSEMBLER__\n", &assembly_names(), "#endif\n"].concat()
}

fn define(name: &str, value: impl std::fmt::Display) -> String {
    format!("#define {name} {value}\n")
}

fn register_name(register: Reg) -> String {
    format!("r{}", register.0)
}

fn layouts() -> String {
    [
        numbers!(abi: WORD),
        numbers!(node: EVALUATED_BIT, THUNK_WORDS, INLINE_FIELDS, FIRST_FIELD, ARGUMENT_BLOCK, ARRAY_SIZE),
        numbers!(node: STRING_BYTES, ARRAY_DESCRIPTOR, ARRAY_ELEMENTS, THUNK_ARITY, THUNK_DESCRIPTOR, UNBOXED_FACTOR),
        numbers!(node: TUPLE_SELECTOR, INDIRECTION, UNBOXED_SELECTOR, THUMB_BIT),
        numbers!(node: CAF_LINK, CAF_STATE, CAF_WITHOUT_POINTERS, CAF_FIELDS),
        numbers!(node: RECORD_SELECTOR),
        numbers!(descriptor: TAG, ARITY_STRIDE, STATIC_NODE, ARITY, RECORD_FLAG, MISSING, APPLY_ENTRY, NAME),
        numbers!(descriptor: SATURATING_ENTRY, FULL_ARITY, RECORD_POINTERS, RECORD_TYPE, RECORD_NAME),
        numbers!(descriptor: SELECTOR_RESULT, SELECTOR_OFFSETS),
        numbers!(frame_map: GROUP_BITS, GAP_ORDER, WORDS_ORDER, RETURN_ORDER, PADDING_BYTES),
        numbers!(frame: SHALLOW_WORDS),
        numbers!(slot_tree: LEAF_SLOTS),
        numbers!(registers: HEAP_SLACK_WORDS, HEAP_PRELOAD_BYTES),
        numbers!(runtime: MOST_APPLIED, MANY_HELD, SMALL_INTEGERS),
        define("CONS_WORD_OFFSET", descriptor::word_offset(Core::Cons.declaration().1 as u32)),
        Core::ALL.map(core_offset).concat(),
    ]
    .concat()
}

/// `CORE_BOXED_ARRAY` and its like: from a list cell's descriptor word to that of a node without arguments.
fn core_offset(core: Core) -> String {
    let mut name = String::from("CORE");
    for letter in format!("{core:?}").chars() {
        name.extend(letter.is_uppercase().then_some('_'));
        name.push(letter.to_ascii_uppercase());
    }
    define(&name, format!("({})", core.offset() + descriptor::TAG))
}

fn symbols() -> String {
    let names = ["CONS_LABEL", "UNIT_LABEL", "BLACK_HOLE_CODE"];
    names.iter().zip(roots::ROOTS).map(|(name, label)| define(name, abi::symbol_name(label))).collect()
}

fn assembly_names() -> String {
    let values: Vec<_> = registers::VALUES.iter().map(register_name).collect();
    [
        registers!(HEAP, HEAP_LIMIT, BLACK_HOLE, CONS, SCRATCH, EXTRA),
        define("VALUES", values.join(", ")),
        define("VALUE_COUNT", values.len()),
        define("ABI_VERSION", abi::VERSION_SYMBOL),
        define("FRAME_INDEX_SECTION", frame_map::INDEX_SECTION),
        define("FRAME_TABLE_SECTION", frame_map::TABLE_SECTION),
    ]
    .concat()
}
