//! Programs on the real Clean libraries, at each level. Without `CLEAN_HOME`, each reports itself skipped.

#[expect(dead_code, reason = "these tests read no files of a sandbox")]
mod support;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use assert_cmd::Command;
use libtest_mimic::{Arguments, Completion, Trial};
use support::{Sandbox, TOOL, project};

/// Each program in `libraries/`, with its options. Beside it lie its output, and its C part and status if any.
const PROGRAMS: [(&str, &str); 15] = [
    ("std_values", ""),
    ("std_files", ""),
    ("hard_cases", "-IL Platform"),
    ("platform_data", "-IL Platform"),
    ("platform_system", "-IL Platform"),
    ("platform_memory", "-IL Platform -h 200k"),
    ("folders", "-IL ArgEnv -IL Directory -IL StdLib"),
    ("large_files", "-IL Platform"),
    ("network", "-IL TCPIP"),
    ("database", "-IL Platform"),
    ("dynamics", "-dynamics -IL Dynamics"),
    ("serialising", "-dynamics -desc -exl -IL Dynamics -IL GraphCopy"),
    ("compressing", "-dynamics -IL Dynamics -IL GraphCopy -IL Platform"),
    ("wrapping", "-IL WrapDebug -desc"),
    ("properties", "-IL Platform -IL Gast"),
];

/// The programs that need a C library for ARM.
const C_LIBRARIES: [(&str, &str); 2] = [("database", "-lsqlite3"), ("compressing", "-lsnappy")];
/// A folder with those libraries, for a system that has not installed them.
const LIBRARY_VARIABLE: &str = "ARM_LIBRARIES";

/// The name of each mode, its options, and its runtime flags.
const MODES: [(&str, &str, &str); 4] =
    [("O1", "-O1", ""), ("O2", "-O2", ""), ("Os", "-Os", ""), ("gcstress", "-O2", "-gcstress")];

fn main() -> ExitCode {
    let trial = |(name, options): (&'static str, &'static str),
                 (mode, level, flags): (_, &'static str, &'static str)| {
        Trial::ignorable_test(format!("{name}::{mode}"), move || {
            let Some(home) = env::var_os("CLEAN_HOME").filter(|home| !home.is_empty()) else {
                return Ok(Completion::ignored_with("CLEAN_HOME is not set"));
            };
            if let Some(reason) = lacks(name) {
                return Ok(Completion::ignored_with(reason));
            }
            prints_what_is_expected(home.as_ref(), name, &format!("{level} {options}"), flags);
            Ok(Completion::Completed)
        })
    };
    let trials = PROGRAMS.into_iter().flat_map(|program| MODES.map(|mode| trial(program, mode)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

/// What the program needs of the system, if that is missing.
fn lacks(name: &str) -> Option<String> {
    let sandbox = Sandbox::new();
    let fails = |command: &mut Command| !command.output().is_ok_and(|done| done.status.success());
    if name == "network" {
        return fails(without_network(&sandbox).arg("true")).then(|| "there are no network namespaces".into());
    }
    let (_, library) = C_LIBRARIES.iter().find(|(program, _)| *program == name)?;
    let mut gcc = sandbox.command("arm-linux-gnueabihf-gcc");
    let is_missing = fails(gcc.args(library_folder()).args(["-shared", library]));
    is_missing.then(|| format!("there is no {library} for ARM, on the system or in {LIBRARY_VARIABLE}"))
}

fn library_folder() -> impl Iterator<Item = OsString> {
    env::var_os(LIBRARY_VARIABLE).into_iter().flat_map(|folder| ["-L".into(), folder])
}

/// Runs its arguments with only a loopback device: TCPIP listens on every interface.
fn without_network(sandbox: &Sandbox) -> Command {
    let mut unshare = sandbox.command("unshare");
    unshare.args(["--map-root-user", "--net", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"]);
    unshare
}

fn prints_what_is_expected(home: &Path, name: &str, options: &str, flags: &str) {
    let (sandbox, source) = (Sandbox::new(), project("driver/tests/libraries").join(name).with_extension("icl"));
    let mut run = if name == "network" { without_network(&sandbox) } else { sandbox.command(TOOL) };
    if name == "network" {
        run.arg(TOOL);
    }
    run.args(format!("run --verify -nr -nw {options}").split_whitespace()).args(library_folder());
    // The libraries are compiled once for all programs.
    run.env("CLEAN_THUMB_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("libraries")).env("CLEAN_HOME", home);
    if source.with_extension("c").exists() {
        run.arg("--link").arg(source.with_extension("c"));
    }
    run.arg(&source).arg("--").args(flags.split_whitespace()).args(["one", "two words"]);
    let status = fs::read_to_string(source.with_extension("status")).map_or(0, |text| text.trim().parse().unwrap());
    run.assert().code(status).stdout(fs::read(source.with_extension("expected")).unwrap()).stderr("");
}
