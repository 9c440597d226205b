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
mod inspect;
mod instruction;
mod labels;
mod limits;
mod nodes;
mod results;
mod stack;

use crate::abi::{self, node, runtime};
use crate::ir::*;
use crate::{Level, Options, Problem, Scope};
use abc_parser::{Diagnostic, Directive, Instruction, Item, Label, Module};
use control::{Context, Lifter, Notes};
use declare::Literals;
use instruction::is_unsupported;
use labels::Labels;
use limits::Budget;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// An error is about the line being lifted.
type Lifted<T = ()> = Result<T, String>;

#[derive(Default)]
pub struct Problems {
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
}

/// A module with its labels resolved.
pub struct Unit<'m> {
    module: &'m Module,
    index: u32,
    labels: Labels<'m>,
    /// By label, for those that are functions, data or imports.
    symbols: Vec<Option<Symbol>>,
    budget: Budget,
}

impl Unit<'_> {
    fn origin(&self, position: usize) -> Origin {
        Origin { module: self.index, line: self.module.lines().get(position).map_or(0, |line| line.number) }
    }

    /// Whether this is one of the StdEnv modules whose code blocks only fit where the compiler inlines them. The
    /// functions that it makes of them as well have faults, which only matter if a program reaches one.
    fn has_placeholders(&self) -> bool {
        matches!(self.module.header().name.as_deref(), Some("_SystemStrictLists" | "_SystemStrictMaybes"))
    }

    /// The symbol of a label that is called, or jumped to from outside its function.
    fn code(&self, label: Label) -> Lifted<Symbol> {
        let name = self.module.name(label);
        let is_data = match self.labels[label].position {
            Some(position) => matches!(self.module.lines()[position], Item::Directive(_)),
            None => external::is_descriptor(name),
        };
        if is_data { Err(format!("`{name}` is data, not code")) } else { self.symbol(label) }
    }

    fn symbol(&self, label: Label) -> Lifted<Symbol> {
        self.symbols[label.index()]
            .ok_or_else(|| format!("`{}` needs an `.o` directive before it", self.module.name(label)))
    }
}

/// A function, or the line and cause of its first fault.
type Outcome = Result<(Box<Function>, Notes), (u32, String)>;

/// What is wrong with a function or descriptor.
struct Fault {
    symbol: Symbol,
    line: u32,
    message: String,
}

/// A function to lift.
struct Job<'u> {
    unit: &'u Unit<'u>,
    symbol: Symbol,
    position: usize,
}

/// Lifts the modules into one program, which is only of use if there are no errors.
pub fn lift(modules: &[&Module], scope: Scope, options: &Options) -> (Program, Problems) {
    let mut program = Program { whole: matches!(scope, Scope::Program { .. }), ..Program::default() };
    let mut problems = Problems::default();
    let (units, literals) = declare_all(modules, &mut program, &mut problems);
    let jobs = list_jobs(&units, &mut program.symbols, &mut problems);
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
    let lifted: Vec<_> = jobs.par_iter().map(|job| lift_function(job, context, name_thunks)).collect();
    for unit in &units {
        unit.budget.check().unwrap_or_else(|message| problems.error(Origin { module: unit.index, line: 0 }, message));
    }
    if !problems.errors.is_empty() {
        return (program, problems);
    }
    let (notes, mut faults) = install(&mut program, &jobs, lifted);
    define_large_holes(&mut program, &literals);
    results::assign(&mut program, &notes);
    faults.extend(check::claims(&program, &notes));
    define_roots(&mut program, &units, scope, &mut problems);
    report(&program, &units, faults, notes, &mut problems);
    problems.errors.sort_by_key(|problem| (problem.module, problem.diagnostic.line));
    problems.errors.dedup_by_key(|problem| (problem.module, problem.diagnostic.line));
    (program, problems)
}

/// Puts the lifted functions in the program, and returns their notes and the faults of the others.
fn install(program: &mut Program, jobs: &[Job], lifted: Vec<Outcome>) -> (Vec<(Symbol, Notes)>, Vec<Fault>) {
    let (mut notes, mut faults) = (Vec::with_capacity(jobs.len()), Vec::new());
    for (job, outcome) in jobs.iter().zip(lifted) {
        match outcome {
            Ok((function, function_notes)) => {
                program.functions[job.symbol] = Some(function);
                notes.push((job.symbol, function_notes));
            }
            Err(fault) => faults.push((job, fault)),
        }
    }
    let claims = notes.iter().filter(|_| !faults.is_empty()).flat_map(|notes| &notes.1.claims);
    let called: FxHashSet<_> = claims.map(|claim| claim.about).collect();
    // Where every jump to an `.o` has more on the stacks than it says, it is no entry.
    let is_entry = |job: &Job| match job.unit.module.lines()[job.position] {
        Item::Label(label) => {
            job.unit.labels[label].escapes || job.unit.labels[label].exported || called.contains(&job.symbol)
        }
        _ => true,
    };
    let faults = faults.into_iter().filter(|(job, _)| is_entry(job));
    let faults = faults.map(|(job, (line, message))| Fault { symbol: job.symbol, line, message }).collect();
    (notes, faults)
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

fn list_jobs<'u>(units: &'u [Unit<'u>], symbols: &mut Symbols, problems: &mut Problems) -> Vec<Job<'u>> {
    let mut jobs = Vec::new();
    for unit in units {
        for (label, info) in unit.labels.iter() {
            match (info.position, unit.symbol(label)) {
                (Some(position), Ok(symbol)) if info.is_function() => jobs.push(Job { unit, symbol, position }),
                (Some(position), Err(message)) if info.exported => problems.error(unit.origin(position), message),
                _ => {}
            }
        }
        if !unit.module.items().iter().any(|item| matches!(item, Item::Instruction(Instruction::CEntry { .. }))) {
            continue;
        }
        for (position, line) in unit.module.lines().iter().enumerate() {
            if let Item::Instruction(Instruction::CEntry { function, .. }) = line.item {
                let name = symbols.runtime(&declare::c_name(function));
                let entry = &mut symbols.table[name];
                if !matches!(std::mem::replace(&mut entry.definition, Definition::Function), Definition::External) {
                    problems.error(unit.origin(position), format!("`{function}` is already defined"));
                }
                (entry.exported, entry.origin) = (true, Some(unit.origin(position)));
                let symbol = symbols.derive(name, "body", Definition::Function);
                symbols.table[symbol].exported = true;
                jobs.push(Job { unit, symbol, position });
            }
        }
    }
    jobs
}

fn lift_function(job: &Job, context: Context, name_thunks: bool) -> Outcome {
    let (unit, line) = (job.unit, job.unit.origin(job.position).line);
    let item = &unit.module.lines()[job.position];
    unit.budget.check().map_err(|message| (line, message))?;
    let mut function = Box::new(match item {
        Item::Label(label) => {
            let layout = unit.labels[*label].layout.expect("it is an entry");
            let (a, b) = (layout.a as usize, layout.b as usize);
            limits::check_passed(a.max(b)).and(unit.budget.spend(a + b)).map_err(|message| (line, message))?;
            Function::new(labels::types_of(layout))
        }
        _ => Function::new([Type::Word; 2]),
    });
    function.entry =
        entry_of(unit, item, &function, context.symbols, name_thunks).map_err(|message| (line, message))?;
    let mut lifter = Lifter::new(context, unit, &mut function);
    lifter.line = line;
    let outcome = match item {
        Item::Instruction(Instruction::CEntry { entry, signature, .. }) => lifter.callback(*entry, signature),
        Item::Label(label) => lifter.run(*label, job.position),
        _ => unreachable!("{item:?} starts no function"),
    };
    match outcome {
        Err(message) if unit.has_placeholders() => lifter.give_up(message),
        _ => outcome.map_err(|message| (lifter.line, message))?,
    }
    let notes = lifter.notes;
    inspect::mark_addresses(&mut function);
    Ok((function, notes))
}

fn entry_of(unit: &Unit, item: &Item, function: &Function, symbols: &Symbols, name_thunks: bool) -> Lifted<Entry> {
    let role = match item {
        Item::Label(label) => unit.labels[*label].role,
        Item::Instruction(Instruction::CEntry { function, .. }) => {
            return Ok(Entry::Callback { name: symbols.runtime(&declare::c_name(function)) });
        }
        _ => None,
    };
    let (arity, descriptor) = match role {
        Some(&Directive::Ai { instance_entry, .. }) => {
            return Ok(Entry::Member { instance: unit.symbol(instance_entry)? });
        }
        Some(&Directive::N { arity, descriptor, .. }) => {
            nodes::check_size(nodes::thunk_pointers(arity), declare::MOST_FIELDS)?;
            (arity, descriptor)
        }
        Some(&Directive::Nu { a_size, b_size, descriptor, .. }) => {
            nodes::check_size(a_size + b_size, declare::MOST_FIELDS)?;
            (node::arity_word(a_size, b_size), descriptor)
        }
        _ => return Ok(Entry::Plain),
    };
    if !function.types(function.params()).eq([Type::Node]) {
        return Err("the code of a thunk needs `.o 1 0`".into());
    }
    let descriptor = descriptor.map(|label| unit.symbol(label)).transpose()?;
    let descriptor = match descriptor {
        None if arity < 0 && arity != node::INDIRECTION => return Err("a selector needs a descriptor".into()),
        _ if name_thunks => descriptor.or(Some(symbols.runtime(runtime::NAMELESS))),
        _ => descriptor.filter(|_| arity < 0),
    };
    Ok(Entry::Thunk { arity, descriptor })
}

/// The collector must keep all of such a node and scan none of it, so its fields count as unboxed.
fn define_large_holes(program: &mut Program, literals: &Literals) {
    for (&size, &symbol) in &literals.large_holes {
        let mut function = Function::new([Type::Node]);
        function.entry = Entry::Thunk { arity: node::arity_word(0, size), descriptor: None };
        let black_hole = Callee::Direct(program.symbols.runtime(runtime::BLACK_HOLE));
        function[Block::ENTRY].exit = Exit::leave(ExitKind::TailCall(black_hole), function.params());
        program.functions[symbol] = Some(Box::new(function));
    }
}

/// Marks what the runtime uses, and gives it its way in.
fn define_roots(program: &mut Program, units: &[Unit], scope: Scope, problems: &mut Problems) {
    if let Scope::Program { roots } = scope {
        let core = abi::descriptor::Core::ALL.map(|core| core.label());
        for root in roots.iter().chain(&core).chain(&[runtime::BLACK_HOLE]) {
            let symbol = program.symbols.global(&abi::symbol_name(root));
            program.symbols.table[symbol].exported = true;
        }
    }
    let Some(main) = units.first() else { return };
    let Some(label) = main.module.header().start.as_ref().and_then(|name| main.module.find(name)) else {
        if program.whole {
            problems.error(Origin { module: 0, line: 0 }, "this module has no Start rule, so it is not a program");
        }
        return;
    };
    let origin = Origin { module: 0, line: main.labels[label].first_use.unwrap_or(0) };
    let takes_nothing = main.labels[label].layout.is_some_and(|layout| (layout.a, layout.b) == (0, 0));
    let (Ok(target), true) = (main.symbol(label), takes_nothing) else {
        return problems.error(origin, "the start label must be defined in this module, with `.o 0 0`");
    };
    let results = program.functions[target].as_ref().and_then(|target| target.results.clone());
    let mut function = Function::returning([], results);
    function[Block::ENTRY].exit = Exit::leave(ExitKind::TailCall(Callee::Direct(target)), &[]);
    let start = program.symbols.runtime(runtime::START);
    let data = &mut program.symbols.table[start];
    (data.definition, data.exported, data.origin) = (Definition::Function, true, Some(origin));
    program.functions[start] = Some(Box::new(function));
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
