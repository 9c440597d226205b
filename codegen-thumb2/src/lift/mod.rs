//! ABC to SSA. The stacks are run symbolically, so their shuffles leave no code, and that checks the ABC too: a
//! module that lifts has the right stack depths at every join, call and return.
//!
//! Each entry, a label with an `.o`, becomes a function. A jump or fall to another entry is a tail call.

mod arithmetic;
mod arrays;
mod check;
mod control;
mod declare;
mod external;
mod foreign;
mod holes;
mod inspect;
mod instruction;
mod jobs;
mod joins;
mod labels;
mod limits;
mod nodes;
mod notes;
mod problems;
mod results;
mod roots;
mod stack;
mod unit;
mod unsupported;

use crate::ir::*;
use crate::options::{Level, Options, Scope};
use crate::problem::Problem;
use abc_parser::{Diagnostic, Instruction, Item, Module};
use control::Context;
use declare::Literals;
use labels::Labels;
use limits::Budget;
use notes::Notes;
use problems::{Fault, Problems};
use rayon::prelude::*;
use unit::Unit;

/// Lifts the modules into one program, which is only of use if there are no errors.
pub fn lift(modules: &[&Module], scope: Scope, options: &Options) -> (Program, Problems) {
    let mut program = Program { whole: matches!(scope, Scope::Program { .. }), ..Program::default() };
    let mut problems = Problems::default();
    let (units, literals) = declare_all(modules, &mut program, &mut problems);
    let jobs = jobs::list(&units, &mut program.symbols, &mut problems);
    if !problems.errors.is_empty() {
        return (program, problems);
    }

    let (index_checks, has_hard_float_abi) = (!options.omit_index_checks, options.cpu.has_hard_float_abi());
    let context = Context {
        symbols: &program.symbols,
        literals: &literals,
        index_checks,
        has_hard_float_abi,
        for_library: options.for_library,
    };
    let asks_for_names = |module: &&Module| module.items().contains(&Item::Instruction(Instruction::GetThunkDesc));
    let name_thunks = !program.whole && options.level != Level::Os || modules.iter().any(asks_for_names);
    let lifted: Vec<_> = jobs.par_iter().map(|job| jobs::lift_function(job, context, name_thunks)).collect();
    for unit in &units {
        unit.budget.check().unwrap_or_else(|message| problems.error(Origin::new(unit.index, 0), message));
    }
    if !problems.errors.is_empty() {
        return (program, problems);
    }
    let (notes, mut faults) = jobs::install(&mut program, &jobs, lifted);
    roots::define_large_holes(&mut program, &literals);
    results::assign(&mut program, &notes);
    faults.extend(check::claims(&program, &notes));
    roots::define_roots(&mut program, &units, scope, &mut problems);
    report(&program, &units, faults, notes, &mut problems);
    problems.errors.sort_by_key(|problem| (problem.module, problem.diagnostic.line));
    problems.errors.dedup_by_key(|problem| (problem.module, problem.diagnostic.line));
    (program, problems)
}

fn declare_all<'m>(
    modules: &[&'m Module],
    program: &mut Program,
    problems: &mut Problems,
) -> (Vec<Unit<'m>>, Literals) {
    let scan = |(index, &module): (usize, &&'m Module)| {
        let mut errors = Vec::new();
        let labels = Labels::scan(module, &mut errors);
        let (symbols, budget) = (vec![None; module.label_count()], Budget::new(module.lines().len()));
        (Unit { module, index: index as u32, labels, symbols, budget }, errors)
    };
    let (mut units, errors): (Vec<_>, Vec<_>) = modules.par_iter().enumerate().map(scan).unzip();
    for (module, errors) in errors.into_iter().enumerate() {
        problems.errors.extend(errors.into_iter().map(|diagnostic| Problem { module, diagnostic }));
    }
    units.iter_mut().for_each(|unit| declare::definitions(unit, &mut program.symbols, program.whole, problems));
    units.iter_mut().for_each(|unit| declare::imports(unit, &mut program.symbols));
    program.symbols.declare_runtime();
    let mut literals = Literals::default();
    units.iter().for_each(|unit| declare::data(unit, &mut program.symbols, &mut literals, problems));
    external::check_exports(&units, &program.symbols, problems);
    external::check_imports(&units, &program.symbols, problems);
    units.iter().for_each(|unit| check::directives(unit, &program.symbols, problems));
    (units, literals)
}

/// In a whole program, a fault or an instruction that cannot run is an error if the program can reach it. In a module,
/// every fault is an error, and such an instruction a warning.
fn report(program: &Program, units: &[Unit], faults: Vec<Fault>, notes: Vec<(Symbol, Notes)>, problems: &mut Problems) {
    let unsupported = notes
        .into_iter()
        .filter_map(|(symbol, notes)| notes.unsupported.map(|(line, message)| Fault { symbol, line, message }));
    let unsupported: Vec<_> = unsupported.collect();
    let problem = |Fault { symbol, line, message }| {
        let module = program.symbols[symbol].origin.map_or(0, |origin| origin.module as usize);
        Problem { module, diagnostic: Diagnostic::new(line, message) }
    };
    if !program.whole && unsupported.is_empty() {
        return problems.errors.extend(faults.into_iter().map(problem));
    }
    let reachable = program.reachable();
    let is_reached = |fault: &Fault| reachable[fault.symbol];
    if program.whole {
        external::report_undefined(units, &program.symbols, &reachable, problems);
        problems.errors.extend(faults.into_iter().chain(unsupported).filter(is_reached).map(problem));
    } else {
        problems.errors.extend(faults.into_iter().map(problem));
        let warnings = unsupported.into_iter().filter(is_reached).map(problem);
        problems.warnings.extend(warnings.filter(|warning| !units[warning.module].has_placeholders()));
    }
}
