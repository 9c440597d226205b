//! The benchmark command, which `docs/results.md` describes. A run whose output is wrong gives no figure.

mod chart;
mod elf;
mod listing;
mod measure;
mod notes;
mod pages;
mod programs;
mod tables;
mod workbench;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use rayon::prelude::*;

use measure::{Cycles, Measurement, Run, Timing};
use programs::{Conditions, Program, project};
use workbench::Workbench;

/// Measures the benchmarks of examples/corpus, beside upstream's figures.
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench corpus --")]
struct Options {
    /// Only the benchmarks whose name holds one of these, or whose set is one: `bench` or `everyday`
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Use the large inputs, of the benchmarks that have one
    #[arg(long)]
    large: bool,
    /// Model a core with single issue, a larger branch predictor, and prefetching for stores
    #[arg(long, conflicts_with_all = ["large", "times"])]
    other_core: bool,
    /// Further options for clean-thumb, between spaces
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    flags: String,
    /// Print the cycles by function and by cause, and nothing else
    #[arg(long, requires = "names", conflicts_with_all = ["times", "upstream"])]
    profile: bool,
    /// Print the wall times, and nothing else. An ARM host needs no qemu for this.
    #[arg(long)]
    times: bool,
    /// Also time the executables in this folder, named as the benchmarks are; relative to the top of the repository
    #[arg(long, value_name = "DIR")]
    upstream: Option<PathBuf>,
    /// A wall time is the least of this many runs
    #[arg(long, default_value = "3")]
    runs: NonZeroUsize,
    /// Time under qemu on an ARM host too
    #[arg(long)]
    emulate: bool,
    /// Rewrite the figures in docs/ and thesis-notes/
    #[arg(long, conflicts_with_all = ["names", "large", "other_core", "flags", "profile", "times"])]
    write: bool,
    /// `cargo bench` passes this, and `cargo test --all-targets` does not.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    if !std::env::args().any(|argument| argument == "--bench") {
        println!("skipped: only `cargo bench` runs the benchmarks");
        return Ok(());
    }
    let options = Options::parse();
    let mut programs = Program::all(match (options.large, options.other_core) {
        (true, _) => Conditions::LargeInput,
        (_, true) => Conditions::OtherCore,
        _ => Conditions::Usual,
    })?;
    let is_named = |it: &Program| options.names.iter().any(|name| it.name.contains(name) || it.set == *name);
    programs.retain(|program| options.names.is_empty() || is_named(program));
    ensure!(!programs.is_empty(), "no benchmark has {} in its name", options.names.join(" or "));
    let bench = Workbench::new(&options.flags, options.emulate)?;
    if !options.times {
        bench.prepare_plugins()?;
    }
    if options.profile {
        return programs.iter().try_for_each(|program| print_profile(&bench, program));
    }

    let upstream = options.upstream.map(project);
    let time = |program| Timing::take(&bench, program, upstream.as_deref(), options.runs);
    let timings = programs.iter().map(time).collect::<Result<Vec<_>>>()?;
    let times = tables::times(&timings, &bench.timed_on()?, options.runs.get());
    println!("{times}");
    if options.times {
        return Ok(());
    }

    let measured = programs.par_iter().map(|program| Measurement::take(&bench, program)).collect::<Result<Vec<_>>>()?;
    let [size, instructions, cycles] =
        [tables::size, tables::instructions, tables::cycles].map(|table| table(&measured));
    println!("{size}\n{instructions}\n{cycles}");
    if options.write {
        let notes = notes::regions(&bench, &measured)?;
        pages::rewrite(
            "docs/results.md",
            &[("speed", format!("{cycles}\n{instructions}")), ("size", size), ("times", times)],
        )?;
        pages::replace("docs/results.svg", &chart::draw(&measured))?;
        notes.iter().try_for_each(|(page, regions)| pages::rewrite(&format!("thesis-notes/{page}.md"), regions))?;
    }
    Ok(())
}

fn print_profile(bench: &Workbench, program: &Program) -> Result<()> {
    let run = Run::take(bench, program, "")?;
    println!("{}\n\n{}", program.name, tables::profile(&run, &Cycles::take(bench, program, &run)?));
    Ok(())
}
