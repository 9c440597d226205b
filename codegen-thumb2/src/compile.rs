//! From modules to an object.

use crate::options::{Options, Scope};
use crate::problem::Problem;
use crate::{debug, lift, object, pipeline};
use abc_parser::Module;

/// An object, ready for [`crate::layout::lay_out`].
#[derive(Debug)]
pub struct Compiled {
    pub object: object::Object,
    /// The IR after each pass of [`Options::dump_after`], and the table of [`Options::time_passes`].
    pub dumps: String,
    pub warnings: Vec<Problem>,
}

/// Checks the modules, and compiles them into one object.
pub fn compile(modules: &[&Module], scope: Scope, options: &Options) -> Result<Compiled, Vec<Problem>> {
    let (mut program, problems) = lift::lift(modules, scope, options);
    if !problems.errors.is_empty() {
        return Err(problems.errors);
    }
    let inlinings = object::Inlinings::recorded_if(options.annotate);
    program.symbols.inlinings = inlinings.clone();
    let (mut object, dumps) = pipeline::run(program, options);
    object.inlinings = inlinings;
    debug::describe(&mut object, modules, options);
    Ok(Compiled { object, dumps, warnings: problems.warnings })
}
