//! What the runtime promises to compiled programs. The corpus has a program for each way of failing.

use std::fs;

use assert_cmd::Command;
use predicates::prelude::*;
use predicates::str::contains;

use crate::files::QEMU;
use crate::samples::main_with;
use crate::support::{Sandbox, project};

const OWN: &str = "driver/tests/programs";
const CORPUS: &str = "examples/corpus/conformance";
const BENCHMARKS: &str = "examples/corpus/bench";

/// A sandbox with the executable `program`.
fn built(folder: &str, name: &str) -> Sandbox {
    built_with(folder, name, &[])
}

/// The same, with these C files of `OWN` linked in.
fn built_with(folder: &str, name: &str, c_files: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let abc = project(&format!("{folder}/Clean System Files/{name}.abc"));
    let mut build = sandbox.tool("build --verify -o program -I");
    build.arg(project("examples/base")).arg(abc);
    for file in c_files {
        build.arg("--link").arg(project(OWN).join(file));
    }
    build.assert().success();
    sandbox
}

/// Runs a line of shell in which `"$@"` is the program.
fn in_shell(sandbox: &Sandbox, line: &str) -> Command {
    let mut shell = sandbox.command("sh");
    shell.args(["-c", line, "sh"]).args(QEMU).arg("./program");
    shell
}

#[test]
fn the_default_stack_takes_a_foldr_over_a_million_elements() {
    let sandbox = built(OWN, "long_foldr");
    sandbox.execute("program").assert().success().stdout("1000000\n");
    sandbox
        .execute("program")
        .args(["-s", "1m"])
        .assert()
        .code(1)
        .stderr(contains("stack overflow").and(contains("-s")));
}

#[test]
fn the_heap_grows_by_itself() {
    let sandbox = built(OWN, "hoard");
    sandbox.execute("program").write_stdin("60000").assert().success().stdout("(5120000,17066600)\n");
}

#[test]
fn live_data_may_take_three_quarters_of_the_heap() {
    let sandbox = built(OWN, "hoard");
    let run = |kilobytes| sandbox.execute("program").args(["-h", "4000k"]).write_stdin(kilobytes).assert();
    run("3000").success().stdout("(256000,853300)\n");
    run("4001").code(1).stderr(contains("heap is full").and(contains("-h")));
}

#[test]
fn a_line_without_end_fills_no_more_than_the_heap() {
    let sandbox = built("examples/corpus/everyday", "linestreaks");
    in_shell(&sandbox, "\"$@\" -h 1m < /dev/zero").assert().code(1).stderr(contains("the heap is full at 1024k"));
}

#[test]
fn live_data_may_take_three_quarters_of_a_small_board() {
    let board = "cpu = 'cortex-m3'\nqemu = 'lm3s6965evb'\n\
                 flash = { start = 0, size = '64k' }\nram = { start = 0x2000_0000, size = '16k' }\n";
    let sandbox = Sandbox::with("small.toml", board);
    let mut run = sandbox.tool("run -Os -s 1k --board small.toml -I");
    run.arg(project("examples/base")).arg(project(&format!("{OWN}/Clean System Files/ballast.abc")));
    run.assert().success().stdout("(1024,20000)\n");
}

#[test]
fn the_heap_makes_do_with_what_the_system_gives() {
    let sandbox = built_with(OWN, "hoard", &["scarce_memory.c"]);
    sandbox.execute("program").assert().code(1).stderr(contains("refuses a stack").and(contains("-s")));
    let run = |kilobytes| sandbox.execute("program").args(["-s", "1m"]).write_stdin(kilobytes).assert();
    run("3000").success().stdout("(256000,853300)\n");
    run("60000").code(1).stderr(contains("the system gives no more"));
}

#[test]
fn timer_signals_may_arrive_in_clean_code_and_in_either_collector() {
    for name in ["bintrees", "nbody"] {
        let file = |extension| fs::read(project(BENCHMARKS).join(name).with_extension(extension)).unwrap();
        let sandbox = built_with(BENCHMARKS, name, &["alarms.c"]);
        for collector in ["-gcc", "-gcm"] {
            let done = sandbox.execute("program").arg(collector).write_stdin(file("stdin")).assert();
            done.success().stdout(file("expected")).stderr("many alarms\n");
        }
    }
}

#[test]
fn little_live_data_takes_little_memory_however_large_the_heap_may_be() {
    const MOST_KILOBYTES: u32 = 8 << 10;
    let done = built(OWN, "resident").execute("program").args(["-h", "2g"]).assert().success();
    let printed = str::from_utf8(&done.get_output().stdout).unwrap();
    let (before, after) = printed.trim_matches(['(', ')', '\n']).split_once(',').unwrap();
    // Both figures include qemu's own memory.
    assert!(after.parse::<u32>().unwrap() - before.parse::<u32>().unwrap() < MOST_KILOBYTES, "{printed}");
}

#[test]
fn output_is_flushed_before_a_failure_is_reported() {
    for (name, printed) in
        [("fail_index", "[30,"), ("fail_divide", "[3,"), ("fail_cycle", "[5,"), ("fail_match", "[10,")]
    {
        let both = in_shell(&built(CORPUS, name), "\"$@\" 2>&1").assert().code(1);
        both.stdout(predicate::str::starts_with(format!("{printed}Run time error: ")));
    }
}

#[test]
fn a_failed_write_to_standard_output_is_reported() {
    for sandbox in [built(OWN, "endless"), built("examples", "primes"), built("examples", "hello")] {
        for line in ["\"$@\" >/dev/full", "\"$@\" >&-"] {
            in_shell(&sandbox, line).assert().code(1).stderr(contains("cannot write to standard output"));
        }
    }
}

#[test]
fn a_failed_write_to_standard_error_shows_in_ferror() {
    let write = ".d 0 0\n\tjsr stderrF\n.o 0 2 f\n\tpushC '>'\n.d 0 3 c f\n\tjsr writeFC\n.o 0 2 f";
    let code = format!("{write}\n.d 0 2 f\n\tjsr errorF\n.o 0 3 b f\n\tupdatepop_b 0 2");
    let sandbox = Sandbox::with("main.abc", main_with("", ".implab stderrF\n.implab writeFC\n.implab errorF\n", &code));
    sandbox.tool("build main.abc -o program").assert().success();
    in_shell(&sandbox, "\"$@\"; \"$@\" 2>/dev/full").assert().success().stdout("0\n1\n");
}

/// Without NEON, the C library's memcpy is what goes deepest.
#[test]
fn a_stack_overflow_flushes_only_what_was_written() {
    const LINE: &str = "the quick brown fox jumps over the lazy dog, and then it does all of that again;";
    let write = format!("\tbuildAC \"{LINE}\"\n.d 1 2 f\n\tjsr writeFS\n.o 0 2 f\n");
    let descend = ".d 0 2 f\n\tjsr descend\n.o 0 2 f\n";
    let code = format!(".d 0 0\n\tjsr stdioF\n.o 0 2 f\n{descend}\tpop_b 1");
    let main = main_with("", ".implab stdioF\n.implab writeFS\n", &code);
    let sandbox =
        Sandbox::with("main.abc", format!("{main}.o 0 2 f\ndescend\n{write}{descend}{write}.d 0 2 f\n\trtn\n"));
    sandbox.tool("build main.abc -O1").assert().success();
    let done = sandbox.execute("main").env("QEMU_CPU", "cortex-a15,neon=off").args(["-s", "4k"]).assert().code(1);
    let written = str::from_utf8(&done.get_output().stdout).unwrap();
    assert!(written.starts_with(LINE) && written.replace(LINE, "").is_empty(), "{written}");
}

#[test]
fn a_reader_that_leaves_does_not_kill_the_program_with_a_signal() {
    let done = in_shell(&built(OWN, "endless"), "{ \"$@\"; echo \"status $?\" >&2; } | head -c 6").assert();
    done.stdout("[1,2,3").stderr(contains("cannot write to standard output").and(contains("status 1\n")));
}
