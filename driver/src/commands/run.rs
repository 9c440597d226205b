//! `clean-thumb run`: builds a program, then becomes it, so that its streams, signals and exit status are its own.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::build::Build;
use crate::{gdb, report};

/// qemu passes it on, and its own loader skips libraries for ARM.
const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub build: Build,
    /// Build with -g, and wait under qemu for gdb to connect to a Unix socket
    #[arg(long, help_heading = None)]
    gdb: bool,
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
        let failure = runner.args(&self.arguments).exec();
        Err(failure).with_context(|| format!("cannot run {}", runner.get_program().display()))
    }
}
