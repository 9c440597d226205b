//! `clean-thumb profile`: the report on a run that happened elsewhere.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueHint};

use crate::output::{self, Mode};
use crate::profile::Report;
use crate::report;

#[derive(Args)]
pub struct Profile {
    /// What `build --profile` made
    #[arg(value_hint = ValueHint::FilePath)]
    executable: PathBuf,
    /// What a run of it left
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Write the chart to FILE [default: the executable's name with .time.svg or .heap.svg]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    chart: Option<PathBuf>,
}

impl Profile {
    pub fn execute(&self) -> Result<()> {
        let (found, standard_output) = (Report::of(&self.executable, &self.file)?, Path::new(output::STANDARD_OUTPUT));
        match self.chart.as_deref() == Some(standard_output) {
            true => report::say(&found.table),
            false => output::write(standard_output, found.table.as_bytes(), Mode::Data)?,
        }
        found.save_chart(self.chart.as_deref(), |chart| output::protect([&*self.executable, &self.file], chart))
    }
}
