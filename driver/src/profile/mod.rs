//! Turns the file that a profiled program leaves into a table and a chart. The file holds only addresses and counts;
//! the names come from the executable.

mod file;
mod heap;
mod heap_chart;
mod names;
pub mod supervisor;
mod time;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use clean_thumb_rts::Addon;
use object::Object;

use crate::executable::Executable;
use crate::output::{self, Mode};
use crate::report;
use file::{Findings, Profile};
use names::Names;

#[derive(Clone, Copy, ValueEnum)]
pub enum Kind {
    /// Which functions take the time
    Time,
    /// Which nodes fill the heap, and what holds them
    Heap,
}

impl Kind {
    pub fn addon(self) -> Addon {
        match self {
            Self::Time => Addon::TimeProfiler,
            Self::Heap => Addon::HeapProfiler,
        }
    }
}

pub struct Report {
    pub table: String,
    /// As SVG. There is none of a run that was too short to measure.
    chart: Option<String>,
    default_chart_path: PathBuf,
}

impl Report {
    pub fn of(executable_path: &Path, file: &Path) -> Result<Self> {
        let (elf, bytes) = (output::read(executable_path)?, output::read(file)?);
        let unusable = || format!("cannot take names from {}", executable_path.display());
        let executable = Executable::parse(&elf).with_context(unusable)?;
        let profile = Profile::parse(&bytes).with_context(|| format!("cannot read the profile {}", file.display()))?;
        ensure!(
            executable.elf.build_id().with_context(unusable)? == Some(profile.build_id),
            "{} was written by another executable than {}\nhelp: name the very one that ran, or run this one again",
            file.display(),
            executable_path.display()
        );
        let names = Names::of(&executable).with_context(unusable)?;
        let file_name = executable_path.file_name().unwrap_or_default();
        let program = names::printable(&file_name.to_string_lossy());
        let (table, chart, extension) = match &profile.findings {
            Findings::Samples(samples) => {
                let time = time::Time::of(samples, &names).with_context(unusable)?;
                (time.table(&program, profile.spent), time.flame_graph(&program)?, "time.svg")
            }
            Findings::Censuses(censuses) => {
                let heap = heap::Heap::of(censuses, &names).with_context(unusable)?;
                (heap.table(&program), heap_chart::draw(&heap, &program), "heap.svg")
            }
        };
        Ok(Self { table, chart, default_chart_path: Path::new(file_name).with_added_extension(extension) })
    }

    /// `protect` refuses the path of an input.
    pub fn save_chart(&self, path: Option<&Path>, protect: impl Fn(&Path) -> Result<()>) -> Result<()> {
        let Some(chart) = &self.chart else { return Ok(()) };
        let path = path.unwrap_or(&self.default_chart_path);
        protect(path)?;
        output::write(path, chart.as_bytes(), Mode::Data)?;
        report::say(&format!("The chart is in {}", path.display()));
        Ok(())
    }
}
