//! Takes lifted IR to an object. [`passes`] has the list, and each pass in it can be verified, dumped and timed.

mod passes;
mod runner;
mod step;
mod watch;

use crate::ir::{self, Program, verify};
use crate::object::Object;
use crate::options::Options;
use crate::{emit, machine};
use passes::{ON_IR, ON_OBJECT};
use runner::{EVALUATED, Runner};
use rustc_hash::FxHashSet;
use step::Step;
use watch::Watch;

/// The passes after which the IR can be dumped, in the order in which they first run.
pub fn ir_pass_names() -> Vec<&'static str> {
    distinct(ON_IR.iter().flat_map(Step::labels).map(|label| label.name))
}

/// The passes that can be turned off.
pub fn optional_pass_names() -> Vec<&'static str> {
    let on_ir = ON_IR.iter().flat_map(Step::labels).chain([EVALUATED]).filter(|label| label.levels.is_some());
    let on_object = ON_OBJECT.iter().map(|pass| pass.label.name);
    distinct(on_ir.map(|label| label.name).chain(machine::machine_step_names()).chain(on_object))
}

fn distinct(names: impl Iterator<Item = &'static str>) -> Vec<&'static str> {
    let mut seen = FxHashSet::default();
    names.filter(|&name| seen.insert(name)).collect()
}

/// The object, and the dumps and times that were asked for.
pub fn run(mut program: Program, options: &Options) -> (Object, String) {
    let mut runner = Runner { options, only: None, watch: Watch::new(options) };
    ON_IR.iter().for_each(|step| runner.step(step, &mut program));
    let mut object = runner.watch.time("emit", || emit::emit(program, options));
    for pass in ON_OBJECT.iter().filter(|pass| runner.is_on(pass.label)) {
        runner.watch.time(pass.label.name, || (pass.run)(&mut object, options));
    }
    (object, runner.watch.report())
}

/// Parses IR as it is dumped, verifies it, runs just these passes where the pipeline has them, and prints the result.
pub fn run_passes(text: &str, passes: &[&str], options: &Options) -> Result<String, String> {
    let mut program = ir::text::parse(text)?;
    for (symbol, function) in program.functions() {
        let verdict = verify::function(function).and_then(|()| verify::calls(&program, function));
        verdict.map_err(|fault| format!("{}: {fault}", program.symbols[symbol].name))?;
    }
    let mut runner = Runner { options, only: Some(passes), watch: Watch::new(options) };
    ON_IR.iter().for_each(|step| runner.step(step, &mut program));
    Ok(program.to_string())
}
