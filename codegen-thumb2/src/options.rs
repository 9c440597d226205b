//! What a user can ask of the code generator.

use crate::cpu::Cpu;

/// How hard to optimise, and for what.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// No optimisation.
    O0,
    /// Each function by itself, quickly.
    O1,
    /// All the input together, for speed.
    #[default]
    O2,
    /// All the input together, for size.
    Os,
}

/// How a call gets its return address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Calls {
    /// From `bl` or `blx`.
    #[default]
    Link,
    /// Computed from `pc`, before a plain jump.
    Capture,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    pub calls: Calls,
    pub omit_index_checks: bool,
    pub cpu: Cpu,
    /// Whether to use the conservative register assignment.
    pub reserve_r9: bool,
    /// Whether the code goes in a static library, where it checks its stack itself. See [`crate::abi::library`].
    pub for_library: bool,
    /// Whether to say which source line each instruction comes from, and how the frame looks. The code stays the same.
    pub annotate: bool,
    /// Whether to check the generator's own work after every pass, and panic at a fault.
    pub verify: bool,
    /// Whether to check the heap before every allocation, so that a test can collect at each.
    pub stress: bool,
    /// Of [`crate::optional_pass_names`].
    pub disabled_passes: Vec<String>,
    /// The passes after which to print the IR.
    pub dump_after: Vec<String>,
    /// Whether to report the time that each pass takes.
    pub time_passes: bool,
}

impl Options {
    pub(crate) fn allows(&self, pass: &str) -> bool {
        !self.disabled_passes.iter().any(|disabled| disabled == pass)
    }
}

/// What the modules are.
#[derive(Clone, Copy, Debug)]
pub enum Scope<'a> {
    /// Part of a program: every exported label stays, with its convention.
    Module,
    /// A whole program, whose main module is the first. The runtime uses the labels in `roots`.
    Program { roots: &'a [&'a str] },
}
