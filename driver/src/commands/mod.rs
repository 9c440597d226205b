//! The command line, with one module for each subcommand.

mod build;
mod cg;
mod clm;
mod compile;
mod completions;
mod profile;
mod run;
mod size;
mod toolchain;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::error::ErrorKind::ArgumentConflict;
use clap::{CommandFactory, Parser};

use crate::report;

/// The status for arguments that make no sense, as clap has it.
const USAGE_FAILURE: u8 = 2;
const FAILURE: u8 = 1;
/// The first arguments: our name, and the subcommand's.
const NAMES: usize = 2;

#[derive(Parser)]
#[command(name = "clean-thumb", version, propagate_version = true, about, args_override_self = true)]
enum Cli {
    /// Build an executable for 32-bit ARM Linux, or for a board
    Build(build::Build),
    /// Build a program and run it, under qemu unless the host can run it
    Run(run::Run),
    /// Compile ABC files to objects or assembly, one for each
    Compile(compile::Compile),
    /// Show the bytes of an executable by module and function
    Size(size::Size),
    /// Report on the file that an executable built with --profile has left
    Profile(profile::Profile),
    /// Write cg, _startup.o and _system.o, for use with clm
    Toolchain(toolchain::Toolchain),
    /// Compile one module, with the arguments of upstream's code generator
    Cg(cg::Cg),
    /// Print a completion script for a shell
    Completions(completions::Completions),
}

impl Cli {
    fn build(&mut self) -> Option<&mut build::Build> {
        match self {
            Self::Build(build) | Self::Run(run::Run { build, .. }) => Some(build),
            _ => None,
        }
    }

    fn execute(&self) -> Result<()> {
        match self {
            Self::Build(command) => command.execute(),
            Self::Run(command) => command.execute(),
            Self::Compile(command) => command.execute(),
            Self::Size(command) => command.execute(),
            Self::Profile(command) => command.execute(),
            Self::Toolchain(command) => command.execute(),
            Self::Cg(command) => command.execute(),
            Self::Completions(command) => command.execute(),
        }
    }
}

pub fn dispatch(mut arguments: Vec<OsString>) -> ExitCode {
    if arguments.first().is_some_and(|name| Path::new(name).ends_with(cg::NAME)) {
        arguments.splice(..1, [env!("CARGO_BIN_NAME").into(), cg::NAME.into()]);
    }
    let is_cg = arguments.get(1).is_some_and(|name| name == cg::NAME);
    let fail = |status| ExitCode::from(if is_cg { cg::FAILURE } else { status });
    let outcome = match parse(&arguments) {
        Ok(command) => with_project(command, arguments).and_then(|command| command.execute()),
        Err(usage) if usage.use_stderr() => {
            report::say(&usage.to_string());
            return fail(USAGE_FAILURE);
        }
        Err(help) => help.exit(),
    };
    report::clear_status();
    outcome.map_or_else(
        |error| {
            report::say(&report::render(&error));
            fail(FAILURE)
        },
        |()| ExitCode::SUCCESS,
    )
}

/// If the command names a project file, reads the arguments again with that file's options before them.
fn with_project(mut command: Cli, mut arguments: Vec<OsString>) -> Result<Cli> {
    let Some(project) = command.build().map(|build| build.find_project()).transpose()?.flatten() else {
        return Ok(command);
    };
    arguments.splice(NAMES..NAMES, project.options.iter().cloned());
    let mut command = parse(&arguments).with_context(|| format!("cannot follow {}", project.file.display()))?;
    command.build().expect("the subcommand is the same").adopt(project);
    Ok(command)
}

fn parse(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    let cli = Cli::command();
    let Some(subcommand) = arguments.get(1).and_then(|name| cli.find_subcommand(name)) else {
        return Cli::try_parse_from(arguments);
    };
    let (names, rest) = arguments.split_at(NAMES);
    let respelled = clm::respell(subcommand, rest).map_err(|refusal| clap::Error::raw(ArgumentConflict, refusal))?;
    Cli::try_parse_from([names, &respelled].concat())
}
