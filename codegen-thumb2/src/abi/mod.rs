//! The contract between generated code and the runtime: registers, nodes, descriptors, frames and routines.
//!
//! Everything is defined here once. The runtime's build script turns it into a header for its C and assembly.

mod bits;
pub mod c_call;
pub mod descriptor;
pub mod frame;
pub mod frame_map;
pub mod library;
pub mod node;
pub mod registers;
pub mod runtime;
pub mod slot_tree;

/// Bytes in a word.
pub const WORD: i32 = 4;

/// Every object refers to this symbol and the runtime defines it, so a mixture of versions fails to link.
pub const VERSION_SYMBOL: &str = "clean_thumb_abi_2";

/// The ELF name of an ABC label. Distinct labels get distinct names, and no name needs quotes in assembly.
pub fn symbol_name(label: &str) -> String {
    let mut name = String::with_capacity(label.len());
    for character in label.chars() {
        let starts_badly = name.is_empty() && !character.is_ascii_alphabetic() && character != '_';
        if starts_badly {
            name.push_str("_$$");
        }
        if character.is_ascii_alphanumeric() || matches!(character, '_' | '.') {
            name.push(character);
        } else {
            name.push_str(&format!("${:02x}", u32::from(character)));
        }
    }
    name
}
