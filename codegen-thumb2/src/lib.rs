//! Typed ABC modules to Thumb-2, as assembly text or an ELF object. No file or process I/O happens here.
//!
//! Data flows one way: `lift` → `ir`, `analysis` and `opt` → `lower` → `regalloc` and `emit` → `machine` → `layout` →
//! [`isa`] → `elf` or `assembly`. `pipeline` lists the passes, and [`abi`] defines what the runtime must agree on.
//!
//! The runtime's build script does without the `generator` feature, so a change to a pass does not rebuild the runtime.

// Parts of `isa` and `abi` serve only the generator.
#![cfg_attr(not(feature = "generator"), allow(dead_code, unused_imports))]

pub mod abi;
pub mod cpu;
pub mod isa;

#[cfg(feature = "generator")]
mod analysis;
#[cfg(feature = "generator")]
pub mod assembly;
#[cfg(feature = "generator")]
mod compile;
#[cfg(feature = "generator")]
pub mod debug;
#[cfg(feature = "generator")]
pub mod elf;
#[cfg(feature = "generator")]
mod emit;
#[cfg(feature = "generator")]
mod ir;
#[cfg(feature = "generator")]
pub mod layout;
#[cfg(feature = "generator")]
mod lift;
#[cfg(feature = "generator")]
mod lower;
#[cfg(feature = "generator")]
mod machine;
#[cfg(feature = "generator")]
pub mod object;
#[cfg(feature = "generator")]
mod opt;
#[cfg(feature = "generator")]
mod options;
#[cfg(feature = "generator")]
mod pipeline;
#[cfg(feature = "generator")]
mod problem;
#[cfg(feature = "generator")]
mod regalloc;
#[cfg(feature = "generator")]
mod shrink;
#[cfg(feature = "generator")]
mod symbol;

#[cfg(feature = "generator")]
pub use {
    compile::{Compiled, compile},
    machine::machine_step_names,
    options::{Calls, Level, Options, Scope},
    pipeline::{ir_pass_names, optional_pass_names, run_passes},
    problem::Problem,
};
