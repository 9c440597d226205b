//! What is measured of one benchmark.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use codegen_thumb2::abi::runtime::CHECK_HEAP;

use crate::elf::Elf;
use crate::programs::Program;
use crate::workbench::Workbench;

/// Every collection is one call of this, from the routine [`CHECK_HEAP`].
const COLLECTOR: &str = "clean_collect_for";
const BAD_REPORT: &str = "the plugin's report is bad";

/// One build of a program, and what it executed.
pub struct Run {
    pub path: PathBuf,
    pub executable: Elf,
    /// Of the main module, compiled alone.
    pub module_bytes: u64,
    pub instructions: u64,
    pub collector_instructions: u64,
    pub words: u64,
    /// By address.
    pub executions: HashMap<u64, u64>,
}

impl Run {
    pub fn take(bench: &Workbench, program: &Program, options: &str) -> Result<Run> {
        let path = bench.build(program, options)?;
        let executable = Elf::read(&path)?;
        let (collector, caller) = match executable.addresses(COLLECTOR) {
            Ok(collector) => (collector, executable.addresses(CHECK_HEAP)?),
            // A program that never allocates is linked without either.
            Err(_) if executable.addresses(CHECK_HEAP).is_err() => (0..0, 0..0),
            Err(missing) => return Err(missing),
        };
        let addresses = format!(",collector={}:{}:{}", collector.start, caller.start, caller.end);
        let report = bench.observe(program, &path, "count", &addresses)?;
        let pair =
            |line: &str| line.split_once(' ').and_then(|(left, right)| left.parse().ok().zip(right.parse().ok()));
        let pairs: Vec<(u64, u64)> = report.lines().map(pair).collect::<Option<_>>().unwrap_or_default();
        let (&(words, collector_instructions), counts) = pairs.split_first().context(BAD_REPORT)?;
        let mut executions = HashMap::new();
        for &(address, count) in counts {
            *executions.entry(address).or_default() += count;
        }
        let module_bytes = Elf::read(&bench.compile(program, options)?)?.bytes;
        let instructions = executions.values().sum();
        Ok(Run { path, executable, module_bytes, instructions, collector_instructions, words, executions })
    }
}

/// Where the model of a Raspberry Pi 2 spends the cycles of a run.
pub struct Cycles {
    pub total: u64,
    pub by_address: HashMap<u64, u64>,
    pub by_cause: Vec<(String, u64)>,
}

impl Cycles {
    pub fn take(bench: &Workbench, program: &Program, run: &Run) -> Result<Cycles> {
        let report = bench.observe(program, &run.path, "cycles", program.conditions.model())?;
        let (causes, instructions) = report.split_once('\n').context(BAD_REPORT)?;
        let mut by_cause: Vec<_> = causes.split_whitespace().map(|cause| (cause.to_owned(), 0)).collect();
        let mut by_address = HashMap::new();
        for line in instructions.lines() {
            let numbers: Vec<u64> = line.split(' ').map(str::parse).collect::<Result<_, _>>().context(BAD_REPORT)?;
            let ([address, _executions], spent) = numbers.split_first_chunk().context(BAD_REPORT)?;
            *by_address.entry(*address).or_default() += spent.iter().sum::<u64>();
            by_cause.iter_mut().zip(spent).for_each(|((_, sum), cycles)| *sum += cycles);
        }
        Ok(Cycles { total: by_address.values().sum(), by_address, by_cause })
    }
}

pub struct Measurement<'a> {
    pub program: &'a Program,
    /// With the default options.
    pub fast: Run,
    /// At `-Os`.
    pub small: Run,
    pub fast_cycles: u64,
    pub small_cycles: u64,
}

impl<'a> Measurement<'a> {
    pub fn take(bench: &Workbench, program: &'a Program) -> Result<Self> {
        let (fast, small) = (Run::take(bench, program, "")?, Run::take(bench, program, "-Os")?);
        let cycles = |run| Cycles::take(bench, program, run).map(|cycles| cycles.total);
        Ok(Self { program, fast_cycles: cycles(&fast)?, small_cycles: cycles(&small)?, fast, small })
    }
}

pub struct Timing<'a> {
    pub program: &'a Program,
    pub ours: Duration,
    pub upstream: Option<Duration>,
}

impl<'a> Timing<'a> {
    /// The two executables take turns, so that a busy spell of the machine slows both.
    pub fn take(bench: &Workbench, program: &'a Program, upstream: Option<&Path>, runs: NonZeroUsize) -> Result<Self> {
        let mut executables = vec![bench.build(program, "")?];
        if let Some(folder) = upstream {
            ensure!(folder.join(&program.name).is_file(), "{} has no executable {}", folder.display(), program.name);
            executables.push(folder.join(&program.name));
        }
        let mut least = vec![Duration::MAX; executables.len()];
        for _ in 0..runs.get() {
            for (least, executable) in least.iter_mut().zip(&executables) {
                *least = bench.time(program, executable)?.min(*least);
            }
        }
        Ok(Self { program, ours: least[0], upstream: least.get(1).copied() })
    }
}

pub fn ratio(part: u64, whole: u64) -> f64 {
    part as f64 / whole as f64
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}
