//! `-g` and `run --gdb`, with gdb-multiarch. `tests/abc/deep.abc` has five functions that call each other: one with
//! stack arguments, and one through C.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{self, Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use object::{Object, ObjectSection, ObjectSymbol};

use crate::support::{Sandbox, TOOL, project};

const BOARD: &str = "--board lm3s6965evb";
/// Innermost first.
const CALLS: [&str; 6] = ["deep.fifth", "deep.fourth", "deep.<+>", "deep.second", "deep.first", "deep.Start"];
/// The lines at which the callers among them wait.
const WAITING_LINES: [&str; 5] =
    ["\tjsr sfifth.6", "\tccall bounce \"GI:I\"", "\tjsr s<+>.4", "\tjsr ssecond.3", "\tjsr sfirst.2"];
const SOURCE: &str = include_str!("../abc/deep.abc");

fn deep(cells: u32, divisor: u32) -> Sandbox {
    let sandbox = Sandbox::with("deep.abc", SOURCE);
    sandbox.write("deep.c", include_str!("../abc/deep.c"));
    sandbox.write("deep.h", format!("#define CELLS {cells}\n#define DIVISOR {divisor}\n"));
    sandbox
}

fn line_of(text: &str) -> usize {
    1 + SOURCE.lines().position(|line| line == text).unwrap()
}

/// Ends the program, however the test ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// What gdb prints when it runs these commands on `deep`.
fn debug(sandbox: &Sandbox, options: &str, commands: &str) -> String {
    let mut run = process::Command::new(TOOL);
    run.args(format!("run --gdb deep.abc --link deep.c {options}").split_whitespace()).current_dir(sandbox.path(""));
    run.env("CLEAN_THUMB_CACHE", sandbox.path(".cache")).env("TMPDIR", sandbox.path(""));
    let mut running = Running(run.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut said = BufReader::new(running.0.stderr.take().unwrap()).lines();
    let advice = said
        .by_ref()
        .map(Result::unwrap)
        .inspect(|line| eprintln!("{line}"))
        .find(|line| line.starts_with("waiting for gdb"));
    let advice = advice.expect("the program builds");
    let script = Path::new(advice.split('\'').nth(1).unwrap());
    while !script.with_file_name("socket").exists() {
        assert!(running.0.try_wait().unwrap().is_none(), "qemu has ended: {:?}", said.next());
        sleep(Duration::from_millis(20));
    }
    sandbox.write("commands.gdb", commands);
    let mut gdb = sandbox.command("gdb-multiarch");
    let done = gdb.args(["-nx", "-batch", "-x"]).arg(script).args(["-x", "commands.gdb"]).assert().success();
    String::from_utf8(done.get_output().stdout.clone()).unwrap()
}

/// The name and place of each frame.
fn frames(backtrace: &str) -> Vec<(&str, &str)> {
    let frames = backtrace.lines().filter(|line| line.starts_with('#'));
    let name = |line| str::split_once(line, " (").unwrap().0.rsplit(' ').next().unwrap();
    frames.map(|line| (name(line), line.rsplit('/').next().unwrap())).collect()
}

/// A function that C calls has a second frame, which converts its arguments.
fn own_names(backtrace: &str) -> Vec<&str> {
    let mut names: Vec<_> = frames(backtrace).into_iter().map(|frame| frame.0).collect();
    names.retain(|name| CALLS.contains(name));
    names.dedup();
    names
}

#[test]
fn gdb_shows_names_and_lines_from_inside_a_collection() {
    for target in ["", BOARD] {
        let printed =
            debug(&deep(10_000_000, 1), &format!("-O1 {target}"), "break clean_visit_roots\ncontinue\nbacktrace");
        assert_eq!(own_names(&printed), CALLS, "{printed}");
        let frames = frames(&printed);
        for (name, line) in CALLS.into_iter().skip(1).zip(WAITING_LINES) {
            assert!(frames.contains(&(name, &format!("deep.abc:{}", line_of(line)))), "{name} in\n{printed}");
        }
        for name in ["clean_collect_for", "bounce", "run"] {
            assert!(frames.iter().any(|frame| frame.0 == name), "{name} in\n{printed}");
        }
    }
}

#[test]
fn gdb_breaks_steps_and_finishes() {
    let commands =
        "break deep.first\ncontinue\nstep\nbacktrace 1\nbreak 'deep.<+>'\ncontinue\nfinish\nfinish\nprint $r0";
    for target in ["", BOARD] {
        let printed = debug(&deep(3, 4), &format!("-O1 {target}"), commands);
        assert!(
            printed.contains("Breakpoint 1, deep.first ()") && printed.contains("Breakpoint 2, deep.<+> ()"),
            "{printed}"
        );
        assert_eq!(own_names(&printed), ["deep.second"], "{printed}");
        // 12 / 4, one more for each of three callers, and nine arguments of 3.
        assert!(printed.contains("\ndeep.first () at") && printed.contains("$1 = 33\n"), "{printed}");
    }
}

#[test]
fn gdb_finds_a_function_that_was_inlined() {
    let printed = debug(&deep(3, 4), "-O2", "break 'deep.<+>'\ncontinue\nbacktrace");
    assert_eq!(own_names(&printed), CALLS[2..], "{printed}");
}

#[test]
fn gdb_reaches_the_outermost_frame_from_every_instruction() {
    // From the first thing that Start does, until it has its result.
    let commands = "break rounds\ncontinue\nwhile $pc != clean_finish_int\nbacktrace\necho ---\\n\nstepi\nend";
    for options in ["-O0", "-O1", "-O2", "-Os", "-O1 --calls capture", &format!("-Os {BOARD}")] {
        let printed = debug(&deep(2, 1), options, commands);
        assert!(printed.contains("deep.fifth"), "{options}: {printed}");
        for backtrace in printed.split_terminator("---\n").filter(|text| text.contains('#')) {
            assert!(frames(backtrace).iter().any(|frame| frame.0 == "clean_switch_stack"), "{options}: {backtrace}");
        }
    }
}

/// The names after the message of a failure, without their roles.
fn printed_backtrace(mut run: assert_cmd::Command) -> Vec<String> {
    let said = String::from_utf8(run.assert().code(1).get_output().stderr.clone()).unwrap();
    let names = said.split_once("Backtrace:\n").map_or("", |(_, names)| names).lines();
    names.map(|name| name.trim().split('[').next().unwrap().into()).collect()
}

#[test]
fn a_failure_prints_a_backtrace() {
    for target in ["", BOARD] {
        // A division by zero, and a full heap.
        for sandbox in [deep(3, 0), deep(10_000_000, 1)] {
            let run = |options| sandbox.tool(&format!("run deep.abc --link deep.c -O1 -h 20k {target} {options}"));
            let mut names = printed_backtrace(run("-g"));
            names.dedup();
            assert_eq!(names[..CALLS.len()], CALLS);
            assert_eq!(printed_backtrace(run("")), [""; 0]);
        }
    }
}

#[test]
fn gdb_sees_where_a_failure_came_from() {
    let printed = debug(&deep(3, 0), "-O1", "break clean_fail\ncontinue\nbacktrace");
    assert_eq!(own_names(&printed), CALLS, "{printed}");
}

fn conformance(sandbox: &Sandbox, words: &str, program: &str) -> assert_cmd::Command {
    let mut command = sandbox.tool(words);
    command.arg(project(&format!("examples/corpus/conformance/Clean System Files/{program}.abc")));
    command.arg("-I").arg(project("examples/base"));
    command
}

#[test]
fn every_kind_of_failure_has_a_backtrace_of_bounded_length() {
    const MOST_LINES: usize = 33;
    let sandbox = Sandbox::new();
    let sources = fs::read_dir(project("examples/corpus/conformance")).unwrap().map(|entry| entry.unwrap().path());
    let failing: Vec<_> =
        sources.filter(|path| path.extension().is_some_and(|extension| extension == "fails")).collect();
    assert!(!failing.is_empty());
    for program in failing.iter().map(|path| path.file_stem().unwrap().to_str().unwrap()) {
        let names = printed_backtrace(conformance(&sandbox, "run -g -O1 -h 1m -s 64k", program));
        assert!(!names.is_empty() && names.len() <= MOST_LINES, "{program}: {names:?}");
        let last = names.last().unwrap();
        assert!(last == "..." || last.starts_with("_system."), "{program}: {names:?}");
    }
}

#[test]
fn debug_information_changes_no_code_and_has_a_rule_for_all_of_it() {
    let sandbox = Sandbox::new();
    for level in ["0", "1", "2", "s"] {
        let [plain, annotated] = ["", "-g"].map(|flag| {
            let list = project("examples/base/Clean System Files/BaseList.abc");
            sandbox.tool(&format!("compile -O{level} {flag} -o list.o")).arg(list).assert().success();
            sandbox.read("list.o")
        });
        let [plain, annotated] = [&plain, &annotated].map(|bytes| object::File::parse(&bytes[..]).unwrap());
        for section in [".text", ".rodata", ".rodata.clean_frames"] {
            let [plain, annotated] =
                [&plain, &annotated].map(|file| file.section_by_name(section).unwrap().data().unwrap());
            assert!(plain == annotated, "{section} differs at -O{level}");
        }
        let dump = sandbox.command("arm-linux-gnueabihf-readelf").args(["--debug-dump", "list.o"]).assert().stderr("");
        let dump = String::from_utf8_lossy(&dump.get_output().stdout);
        assert!(dump.contains("DW_CFA_offset: r14") && !dump.contains("DW_CFA_undefined"), "-O{level}");
    }
}

#[test]
fn without_debug_information_there_are_names_and_nothing_else() {
    let sandbox = deep(3, 1);
    sandbox.tool("build deep.abc --link deep.c -O1").assert().success();
    let bytes = sandbox.read("deep");
    let file = object::File::parse(&bytes[..]).unwrap();
    assert!(file.symbol_by_name("deep.<+>").unwrap().size() > 0 && file.symbol_by_name("deep.lazy[node]").is_some());
    assert!(!file.has_debug_symbols() && file.symbol_by_name("clean_unwind_rules").is_none());
}

#[test]
fn assembly_shows_each_abc_instruction_over_its_code() {
    let sandbox = deep(3, 1);
    sandbox.tool("compile -S -g -O0 deep.abc").assert().success();
    let text = String::from_utf8(sandbox.read("deep.s")).unwrap();
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let call = lines.iter().position(|&line| line == "@ jsr ssecond.3").unwrap();
    assert!(lines[call - 9..call].iter().all(|&line| line == "@ push_b 0"), "{text}");
    assert!(
        lines[call + 1..].iter().take_while(|line| !line.starts_with('@')).any(|&line| line == "bl deep.second"),
        "{text}"
    );
    sandbox.command("arm-linux-gnueabihf-as").arg("deep.s").assert().success().stderr("");
}
