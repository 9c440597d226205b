//! Programs with unboxed Reals, compiled to 64-bit ABC and widened.
//!
//! The random Clean programs use the installation in `CLEAN_HOME`, of either word size, and report themselves skipped
//! without one. The others need none. `WIDENING_SEEDS=FIRST..END` runs other random programs than the usual ones.

mod abc_programs;
mod clean_programs;
mod clean_types;
#[path = "../support/files.rs"]
#[expect(dead_code, reason = "these tests run no executable by themselves")]
mod files;
#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "these tests read no files of a sandbox")]
mod support;

use std::ops::Range;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use libtest_mimic::{Arguments, Completion, Trial};
use support::{Sandbox, project};

const USUAL_SEEDS: Range<u64> = 0..12;
const LEVELS: [&str; 4] = ["-O0", "-O1", "-O2", "-Os"];
/// The modules in `programs/`. Beside each lies what a 64-bit `cocl -w -d` makes of it, with `examples/base`.
const MODULES: [&str; 2] = ["traps", "Shapes"];

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for level in LEVELS {
        trials.push(Trial::ignorable_test(format!("traps::{level}"), move || Ok(traps(level))));
    }
    trials.push(Trial::ignorable_test("alike_constructors", || Ok(alike_constructors())));
    for seed in seeds() {
        let level = LEVELS[seed as usize % LEVELS.len()];
        trials.push(Trial::ignorable_test(format!("abc::{seed}"), move || Ok(random_abc(seed, level))));
        trials.push(Trial::ignorable_test(format!("clean::{seed}"), move || Ok(random_clean(seed, level))));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn seeds() -> Range<u64> {
    let Ok(range) = env::var("WIDENING_SEEDS") else { return USUAL_SEEDS };
    let (first, end) = range.split_once("..").expect("WIDENING_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Its compiler is the mock, to which a source is the ABC itself.
fn with_mock_compiler() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.link("home/lib/exe/cocl", project("driver/tests/mocks/cocl"));
    sandbox
}

/// The library is 32-bit ABC, so the widened modules must agree with it on every layout.
fn traps(level: &str) -> Completion {
    let (sandbox, programs) = (with_mock_compiler(), project("driver/tests/widening/programs"));
    for module in MODULES {
        sandbox.link(&format!("{module}.icl"), programs.join(module).with_extension("abc"));
    }
    sandbox.link("home/lib/StdEnv/Clean System Files", project("examples/base/Clean System Files"));
    let mut run = sandbox.tool(&format!("run --verify {level} traps -- -gci 64k"));
    run.env("CLEAN_HOME", "home").assert().success().stdout(fs::read(programs.join("traps.expected")).unwrap());
    Completion::Completed
}

/// Each of many constructors is read once, and any read might be of any of them.
fn alike_constructors() -> Completion {
    let bytes = |count: usize| {
        let (mut records, mut reads) = (String::new(), String::from("\tpushI 0\n"));
        for number in 0..count {
            let (letter, push) = [('i', "pushI 0"), ('r', "pushR 0.0")][number % 2];
            records += &format!(".record k{number} d{letter}i 0 2 \"C{number}\"\n");
            reads += &format!("\tpushI {number}\n\t{push}\n\tbuildhr k{number} 0 2\n");
            reads += "\tpush_r_args_b 0 0 2 2 1\n\tpop_a 1\n\taddI\n";
        }
        let sandbox = with_mock_compiler();
        sandbox.write("main.icl", abc_programs::module(&records, &reads));
        let mut build = sandbox.tool("run --verify -O0 main -o main");
        build.env("CLEAN_HOME", "home").assert().success().stdout(format!("{}\n", (0..count).sum::<usize>()));
        fs::metadata(sandbox.path("main")).unwrap().len()
    };
    let (few, many) = (bytes(100), bytes(400));
    assert!(many < 4 * few, "four times the constructors take {many} bytes, against {few}");
    Completion::Completed
}

fn random_abc(seed: u64, level: &str) -> Completion {
    let (sandbox, (module, output)) = (with_mock_compiler(), abc_programs::random(seed));
    sandbox.write("main.icl", module);
    sandbox.tool(&format!("run --verify {level} main")).env("CLEAN_HOME", "home").assert().success().stdout(output);
    Completion::Completed
}

fn random_clean(seed: u64, level: &str) -> Completion {
    let Some(home) = env::var_os("CLEAN_HOME").filter(|home| !home.is_empty()) else {
        return Completion::ignored_with("CLEAN_HOME is not set");
    };
    let (sandbox, program) = (Sandbox::new(), clean_programs::random(seed));
    program.files.iter().for_each(|(name, text)| sandbox.write(name, text));
    let collections = if level == "-Os" { "" } else { "-gcalways" };
    let mut run = sandbox.tool(&format!("run --verify -nw {level} main -- {collections}"));
    // StdEnv is compiled once for all programs.
    run.env("CLEAN_THUMB_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("widening")).env("CLEAN_HOME", home);
    run.assert().success().stdout(program.output);
    Completion::Completed
}
