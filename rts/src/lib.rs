//! The runtime system that every program is linked with. `docs/runtime.md` describes how it behaves.
//!
//! A program is linked from its objects, among them the compiled [`SYSTEM_ABC`], followed by an archive and
//! [`LINK_FLAGS`]. The archive defines `main`.

mod addon;
mod corrections;
mod libraries;
mod roots;
mod variant;

pub use addon::{Addon, PROFILE_VARIABLE};
pub use corrections::correct;
pub use libraries::{REPLACEMENTS, Replacement, SUPPLIED_OBJECTS};
pub use roots::ROOTS;
pub use variant::{Console, Variant};

/// The path and contents of each file that a [`Variant`] is compiled from.
pub const SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// The default [`Variant`], for Linux on a Cortex-A7, as an `ar` archive.
pub const LINUX_ARCHIVE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/liblinux.a"));

/// The module `_system`, which is compiled with the program.
pub const SYSTEM_ABC: &str = include_str!("../runtime/_system.abc");

/// The header for the C parts of programs.
pub const CLEAN_H: &str = include_str!("../include/Clean.h");

/// The name and text of each file of the modules that a program for a board may import.
pub const BOARD_MODULES: [(&str, &str); 3] = [
    ("Board.dcl", include_str!("../modules/Board.dcl")),
    ("Board.icl", include_str!("../modules/Board.icl")),
    ("Board.abc", include_str!("../modules/Clean System Files/Board.abc")),
];

/// What the header of a static library declares, beside its exports.
pub const LIBRARY_H: &str = include_str!("../runtime/library/interface.h");

/// For gcc, after the archive. The mathematics library is only recorded if the program uses it.
pub const LINK_FLAGS: [&str; 4] = ["-no-pie", "-Wl,--gc-sections", "-Wl,--as-needed", "-lm"];

/// For gcc: brings in the checks of `-gcstress`. Without it, the program refuses that flag.
pub const STRESS_LINK_FLAG: &str = "-Wl,--undefined=clean_check_graph";

/// For gcc, on Linux: brings in the copying collector. Without it, the heap is always compacted.
pub const COPYING_LINK_FLAG: &str = "-Wl,--undefined=clean_reserve_zones";

/// For gcc: brings in the quick printing of Reals, if the program prints any.
pub const SPEED_LINK_FLAG: &str = "-Wl,--undefined=clean_has_quick_reals";
