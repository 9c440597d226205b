//! `clean-thumb run`: builds a program, then becomes it, so that its streams, signals and exit status are its own.
//! Only for a profile does it stay, as the program's parent.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueHint};
use clean_thumb_rts::PROFILE_VARIABLE;

use super::build::{Build, Built};
use crate::profile::{Report, supervisor};
use crate::{gdb, output, report};

/// qemu passes it on, and its own loader skips libraries for ARM.
const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub build: Build,
    /// Build with -g, and wait under qemu for gdb to connect to a Unix socket
    #[arg(long, conflicts_with = "profile", help_heading = None)]
    gdb: bool,
    /// Write the profile's chart to FILE [default: the main module's name with .time.svg or .heap.svg]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "profile", help_heading = None)]
    chart: Option<PathBuf>,
    /// Runtime flags and arguments for the program
    #[arg(last = true, value_name = "PROGRAM ARGUMENTS", help_heading = None)]
    arguments: Vec<OsString>,
}

impl Run {
    pub fn execute(&self) -> Result<()> {
        ensure!(
            self.build.board.is_none() || self.arguments.is_empty(),
            "a program on a board has no command line\nhelp: runtime flags before `--` are built in"
        );
        ensure!(self.build.compile_only.is_none(), "a build that only compiles leaves nothing to run");
        let built = self.build.make()?;
        if let Some(path) = &self.build.output {
            self.build.save(&built, path)?;
        }
        let (target, executable, name) = (&built.target, &built.executable, built.program.name().as_ref());
        let mut runner = match self.gdb {
            true => gdb::runner(target, executable, name)?,
            false => target.runner(executable, name)?,
        };
        if !built.library_folders.is_empty() {
            let inherited: Vec<_> = env::var_os(LIBRARY_PATH).iter().flat_map(env::split_paths).collect();
            let folders = env::join_paths(built.library_folders.iter().chain(&inherited));
            runner.env(LIBRARY_PATH, folders.context("cannot search a folder of libraries")?);
        }
        report::clear_status();
        runner.args(&self.arguments);
        if self.build.profile.is_some() {
            supervisor::end_like(self.profile(&built, runner)?);
        }
        Err(runner.exec()).with_context(|| cannot_run(&runner))
    }

    /// The program's failure goes before that of the report.
    fn profile(&self, built: &Built, mut runner: Command) -> Result<ExitStatus> {
        let folder = tempfile::tempdir().context("cannot make a folder for the profile")?;
        // A build during a long run may replace the executable in the cache.
        let (executable, file) = (folder.path().join(built.program.name()), folder.path().join(".profile"));
        output::copy_executable(&built.executable, &executable)?;
        let status = supervisor::run(runner.env(PROFILE_VARIABLE, &file)).with_context(|| cannot_run(&runner))?;
        let show = || {
            ensure!(file.exists(), "the program ended ({status}) without leaving a profile");
            let found = Report::of(&executable, &file)?;
            report::say(&found.table);
            found.save_chart(self.chart.as_deref(), |chart| self.build.protect(&built.program, chart))
        };
        match show() {
            Err(error) if status.success() => return Err(error),
            Err(error) => report::say(&report::render(&error)),
            Ok(()) => {}
        }
        Ok(status)
    }
}

fn cannot_run(runner: &Command) -> String {
    format!("cannot run {}", runner.get_program().display())
}
