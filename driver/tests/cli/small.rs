//! What keeps programs small: the parts of the runtime that they leave out, shared code, and constant data.

use predicates::prelude::*;
use predicates::str::contains;

use crate::support::{Sandbox, project};

const BENCHMARKS: &str = "examples/corpus/bench";

fn built(folder: &str, name: &str, options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut build = sandbox.tool(&format!("build --verify {options} -o program -I"));
    build.arg(project("examples/base")).arg(project(&format!("{folder}/Clean System Files/{name}.abc")));
    build.assert().success();
    sandbox
}

fn symbols(sandbox: &Sandbox) -> String {
    let listed = sandbox.command("arm-linux-gnueabihf-nm").arg("program").assert().success();
    String::from_utf8(listed.get_output().stdout.clone()).unwrap()
}

#[test]
fn only_a_program_for_speed_has_the_copying_collector() {
    for (level, collector) in [("-O2", "copying"), ("-Os", "compacting")] {
        let sandbox = built(BENCHMARKS, "bintrees", level);
        let input = std::fs::read(project(BENCHMARKS).join("bintrees.stdin")).unwrap();
        sandbox.execute("program").arg("-gc").write_stdin(input).assert().success().stderr(contains(collector));
        assert_eq!(symbols(&sandbox).contains("clean_copy_roots"), level == "-O2");
    }
}

#[test]
fn the_quick_ways_for_chars_and_reals_come_only_with_those() {
    let with_neither = symbols(&built(BENCHMARKS, "primes", ""));
    for (part, folder, name) in [
        ("static_characters", BENCHMARKS, "json"),
        ("clean_format_real_quickly", "examples/corpus/everyday", "amortise"),
    ] {
        assert!(symbols(&built(folder, name, "")).contains(part) && !with_neither.contains(part), "{part}");
    }
}

#[test]
fn a_backtrace_passes_a_heap_check_in_shared_code() {
    let sandbox = built(BENCHMARKS, "generics", "-Os -g");
    let input = std::fs::read(project(BENCHMARKS).join("generics.stdin")).unwrap();
    assert!(symbols(&sandbox).contains("clean_collect_and_call_again"));
    // Each size fills the heap at another check. The backtrace reaches the start, or its greatest length.
    for bytes in ["1000", "1100", "1200", "1400"] {
        let done = sandbox.execute("program").args(["-h", bytes]).write_stdin(&*input).assert();
        done.code(1).stderr(contains("heap is full")).stderr(contains("generics.Start").or(contains("  ...")));
    }
}

#[test]
fn constant_lists_records_and_boxed_arrays_take_no_heap() {
    let run =
        |options| built("driver/tests/programs", "catalogue", options).execute("program").args(["-h", "1500"]).assert();
    for level in ["-O2", "-Os"] {
        run(level).success().stdout("32700\n");
    }
    run("--disable constants").code(1).stderr(contains("heap is full"));
}

#[test]
fn equal_copies_with_other_functions_inlined_keep_their_names_at_the_default_level() {
    for module in ["twins", "wrappers"] {
        let executable = std::fs::read(built("driver/tests/programs", module, "-g").path("program")).unwrap();
        for name in [format!("{module}.first"), format!("{module}.second")] {
            assert!(String::from_utf8_lossy(&executable).contains(&name), "{name} is not in the debug information");
        }
    }
}
