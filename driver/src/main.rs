//! The `clean-thumb` command: finds modules, runs the Clean compiler, generates code, links and runs.

mod abc;
mod addons;
mod backtrace;
mod board;
mod cache;
mod clean;
mod commands;
mod defaults;
mod executable;
mod exported_names;
mod firmware;
mod gdb;
mod generate;
mod link;
mod link_failure;
mod native;
mod objects;
mod options;
mod output;
mod profile;
mod program;
mod project;
mod report;
mod runtime;
mod search;
mod size;
mod static_library;
mod target;
mod word_size;

use std::process::ExitCode;

/// The generator makes many small, short-lived vectors, on which the C library's allocator spends a sixth of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    commands::dispatch(std::env::args_os().collect())
}
