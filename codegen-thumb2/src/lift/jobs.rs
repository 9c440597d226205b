//! Finds the functions of the modules, and lifts each by itself.

use super::control::{Context, Lifter};
use super::notes::Notes;
use super::problems::{Fault, Lifted, Problems};
use super::unit::Unit;
use super::{declare, holes, inspect, labels, limits, nodes};
use crate::abi::{node, runtime};
use crate::ir::*;
use abc_parser::{Directive, Instruction, Item};
use rustc_hash::FxHashSet;

/// A function, or the line and cause of its first fault.
type Outcome = Result<(Box<Function>, Notes), (u32, String)>;

/// A function to lift.
pub struct Job<'u> {
    unit: &'u Unit<'u>,
    symbol: Symbol,
    position: usize,
}

pub fn list<'u>(units: &'u [Unit<'u>], symbols: &mut Symbols, problems: &mut Problems) -> Vec<Job<'u>> {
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

pub fn lift_function(job: &Job, context: Context, name_thunks: bool) -> Outcome {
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
    holes::enlarge(context, &mut function);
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
            nodes::check_size(nodes::thunk_pointers(arity), node::MOST_FIELDS)?;
            (arity, descriptor)
        }
        Some(&Directive::Nu { a_size, b_size, descriptor, .. }) => {
            nodes::check_size(a_size + b_size, node::MOST_FIELDS)?;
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

/// Puts the lifted functions in the program, and returns their notes and the faults of the others.
pub fn install(program: &mut Program, jobs: &[Job], lifted: Vec<Outcome>) -> (Vec<(Symbol, Notes)>, Vec<Fault>) {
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
