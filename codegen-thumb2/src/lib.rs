//! Typed ABC modules to Thumb-2, as assembly text or an ELF object. No file or process I/O happens here.
//!
//! Data flows one way: `lift` → `ir`, `analysis` and `opt` → `lower` → `regalloc` and `emit` → `machine` → [`layout`] → [`isa`] →
//! [`elf`] or [`assembly`]. `pipeline` lists the passes, and [`abi`] defines what the runtime must agree on.

pub mod abi;
mod analysis;
pub mod assembly;
pub mod cpu;
pub mod debug;
pub mod elf;
mod emit;
mod ir;
pub mod isa;
pub mod layout;
mod lift;
mod lower;
mod machine;
pub mod object;
mod opt;
mod options;
mod pipeline;
mod regalloc;
mod shrink;
mod symbol;

pub use machine::machine_step_names;
pub use options::{Calls, Level, Options, Scope};
pub use pipeline::{ir_pass_names, optional_pass_names, run_passes};

use abc_parser::{Diagnostic, Module};

/// An error or warning about the input.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The index of the module that it is about.
    pub module: usize,
    pub diagnostic: Diagnostic,
}

/// An object, ready for [`layout::lay_out`].
#[derive(Debug)]
pub struct Compiled {
    pub object: object::Object,
    /// The IR after each pass of [`Options::dump_after`], and the table of [`Options::time_passes`].
    pub dumps: String,
    pub warnings: Vec<Problem>,
}

/// Checks the modules, and compiles them into one object.
pub fn compile(modules: &[&Module], scope: Scope, options: &Options) -> Result<Compiled, Vec<Problem>> {
    let (program, problems) = lift::lift(modules, scope, options);
    if !problems.errors.is_empty() {
        return Err(problems.errors);
    }
    let (mut object, dumps) = pipeline::run(program, options);
    debug::describe(&mut object, modules, options);
    Ok(Compiled { object, dumps, warnings: problems.warnings })
}
