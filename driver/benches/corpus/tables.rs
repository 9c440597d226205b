//! The figures as Markdown tables, aligned so that a terminal shows them well too.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::iter::once;

use crate::measure::{Cycles, Measurement, Run, Timing, geometric_mean, ratio};
use crate::programs::Program;

/// A profile leaves out the functions with a smaller share.
const LEAST_PROFILED: f64 = 0.002;

/// How a column shows its figures. The two that compare with upstream get a mean.
#[derive(Clone, Copy)]
enum Unit {
    Whole,
    Millions,
    Share,
    Factor,
    Relative,
}

impl Unit {
    fn show(self, value: f64) -> String {
        match self {
            Unit::Whole => format!("{value:.0}"),
            Unit::Millions => format!("{:.1}", value / 1e6),
            Unit::Share | Unit::Relative => format!("{:.0}%", 100.0 * value),
            Unit::Factor => format!("{value:.2}x"),
        }
    }
}

/// A column that lacks a figure is left out.
type Column<'a, T> = (&'a str, Unit, fn(&T) -> Option<f64>);

/// The name of the row with the geometric mean of a set.
pub fn mean_of(program: &Program) -> String {
    format!("mean of {}", program.set)
}

pub fn cycles(measured: &[Measurement]) -> String {
    let columns: &[Column<Measurement>] = &[
        ("Thumb-2", Unit::Millions, |it| Some(it.program.upstream.cycles as f64)),
        ("-O2", Unit::Millions, |it| Some(it.fast_cycles as f64)),
        ("-O2 gain", Unit::Factor, |it| Some(ratio(it.program.upstream.cycles, it.fast_cycles))),
        ("-Os gain", Unit::Factor, |it| Some(ratio(it.program.upstream.cycles, it.small_cycles))),
        ("-O2 gain in instructions", Unit::Factor, |it| {
            Some(ratio(it.program.upstream.instructions, it.fast.instructions))
        }),
    ];
    by_program("Millions of cycles", measured, |it| it.program, columns)
}

pub fn instructions(measured: &[Measurement]) -> String {
    let columns: &[Column<Measurement>] = &[
        ("ARM", Unit::Millions, |it| Some(it.program.upstream.arm_instructions? as f64)),
        ("Thumb-2", Unit::Millions, |it| Some(it.program.upstream.instructions as f64)),
        ("-O2", Unit::Millions, |it| Some(it.fast.instructions as f64)),
        ("-O2 gain", Unit::Factor, |it| Some(ratio(it.program.upstream.instructions, it.fast.instructions))),
        ("-Os gain", Unit::Factor, |it| Some(ratio(it.program.upstream.instructions, it.small.instructions))),
        ("Collector", Unit::Share, |it| Some(ratio(it.fast.collector_instructions, it.fast.instructions))),
        ("Thumb-2 words", Unit::Millions, |it| Some(it.program.upstream.words as f64)),
        ("-O2 words", Unit::Millions, |it| Some(it.fast.words as f64)),
        ("Words gain", Unit::Factor, |it| Some(ratio(it.program.upstream.words, it.fast.words))),
    ];
    by_program("Millions of instructions", measured, |it| it.program, columns)
}

pub fn size(measured: &[Measurement]) -> String {
    let modules: &[Column<Measurement>] = &[
        ("ARM", Unit::Whole, |it| Some(it.program.upstream.arm_module_bytes as f64)),
        ("Thumb-2", Unit::Whole, |it| Some(it.program.upstream.module_bytes as f64)),
        ("-O2", Unit::Whole, |it| Some(it.fast.module_bytes as f64)),
        ("-Os", Unit::Whole, |it| Some(it.small.module_bytes as f64)),
        ("-O2 size", Unit::Relative, |it| Some(ratio(it.fast.module_bytes, it.program.upstream.module_bytes))),
        ("-Os size", Unit::Relative, |it| Some(ratio(it.small.module_bytes, it.program.upstream.module_bytes))),
    ];
    let executables: &[Column<Measurement>] = &[
        ("Thumb-2", Unit::Whole, |it| Some(it.program.upstream.executable_bytes as f64)),
        ("-O2", Unit::Whole, |it| Some(it.fast.executable.bytes as f64)),
        ("-Os", Unit::Whole, |it| Some(it.small.executable.bytes as f64)),
        ("-O2 size", Unit::Relative, |it| Some(ratio(it.fast.executable.bytes, it.program.upstream.executable_bytes))),
        ("-Os size", Unit::Relative, |it| Some(ratio(it.small.executable.bytes, it.program.upstream.executable_bytes))),
    ];
    let tables = [("Module bytes", modules), ("Executable bytes", executables)];
    tables.map(|(title, columns)| by_program(title, measured, |it| it.program, columns)).join("\n")
}

pub fn times(timings: &[Timing], timed_on: &str, runs: usize) -> String {
    let columns: &[Column<Timing>] = &[
        ("Upstream", Unit::Whole, |it| Some(it.upstream?.as_millis() as f64)),
        ("-O2", Unit::Whole, |it| Some(it.ours.as_millis() as f64)),
        ("Gain", Unit::Factor, |it| Some(it.upstream?.div_duration_f64(it.ours))),
    ];
    format!(
        "Timed {timed_on}, taking the least of {runs}.\n\n{}",
        by_program("Milliseconds", timings, |it| it.program, columns)
    )
}

/// The cycles by function, and by cause.
pub fn profile(run: &Run, cycles: &Cycles) -> String {
    let mut functions = BTreeMap::<_, (u64, u64)>::new();
    for (address, spent) in &cycles.by_address {
        let name = run.executable.function_at(*address).map_or("(the C library)", |function| &function.name);
        let sums = functions.entry(name).or_default();
        *sums = (sums.0 + spent, sums.1 + run.executions.get(address).unwrap_or(&0));
    }
    let mut functions = Vec::from_iter(functions);
    functions.retain(|&(_, (spent, _))| ratio(spent, cycles.total) >= LEAST_PROFILED);
    functions.sort_by_key(|&(_, sums)| Reverse(sums));
    functions.push(("all", (cycles.total, run.instructions)));
    let row = |name: &str, spent: u64| vec![name.into(), spent.to_string(), percent(spent, cycles.total)];
    let functions =
        functions.into_iter().map(|(name, (spent, run))| [row(name, spent), vec![run.to_string()]].concat());
    let causes = cycles.by_cause.iter().map(|(cause, spent)| row(cause, *spent));
    [
        markdown(&["Function", "Cycles", "Share", "Instructions"], functions),
        markdown(&["Cause", "Cycles", "Share"], causes),
    ]
    .join("\n")
}

pub fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * ratio(part, whole))
}

/// Each set is followed by its geometric means.
fn by_program<T>(title: &str, items: &[T], program: fn(&T) -> &Program, columns: &[Column<T>]) -> String {
    let columns: Vec<_> = columns.iter().filter(|column| items.iter().all(|item| column.2(item).is_some())).collect();
    let heading: Vec<_> = once(title).chain(columns.iter().map(|column| column.0)).collect();
    let mut rows = Vec::new();
    for set in items.chunk_by(|a, b| program(a).set == program(b).set) {
        let names = set.iter().map(|item| program(item).name.clone()).chain([mean_of(program(&set[0]))]);
        let mut own: Vec<_> = names.map(|name| vec![name]).collect();
        for &&(_, unit, figure) in &columns {
            let values: Vec<_> = set.iter().filter_map(figure).collect();
            let mean = matches!(unit, Unit::Factor | Unit::Relative).then(|| unit.show(geometric_mean(&values)));
            let cells = values.into_iter().map(|value| unit.show(value)).chain([mean.unwrap_or_default()]);
            own.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        }
        rows.extend(own.into_iter().filter(|row| row[1..].iter().any(|cell| !cell.is_empty())));
    }
    markdown(&heading, rows)
}

/// The first column holds names, and the others numbers.
pub fn markdown(heading: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut rows: Vec<Vec<_>> = once(heading.iter().map(|&title| title.into()).collect()).chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or_default();
    let widths: Vec<_> = (0..heading.len()).map(width).collect();
    let rules = widths[1..].iter().map(|&width| format!("{:->width$}", ':'));
    rows.insert(1, once("-".repeat(widths[0])).chain(rules).collect());
    let line = |row: &Vec<String>| {
        let numbers: String =
            row.iter().zip(&widths).skip(1).map(|(cell, width)| format!(" {cell:>width$} |")).collect();
        format!("| {:1$} |{numbers}\n", row[0], widths[0])
    };
    rows.iter().map(line).collect()
}
