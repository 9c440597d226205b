//! `--profile` and `clean-thumb profile`. Each program here says at its top which culprits it was written to have.

use std::fs;
use std::io::Read;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Stdio};

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use object::{Object, ObjectSymbol};
use predicates::str::contains;
use quick_xml::events::Event;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::samples::{main_printing, main_with, refuses};
use crate::support::{Sandbox, TOOL, project};

const LEVELS: [&str; 2] = ["-O2", "-Os"];
const PROGRAMS: &str = "driver/tests/programs";
const BENCHMARKS: &str = "examples/corpus/bench";
const CONFORMANCE: &str = "examples/corpus/conformance";

struct Culprits {
    program: &'static str,
    output: &'static str,
    function: &'static str,
    /// The column in which that function has most of the time.
    share: usize,
    node: &'static str,
    /// The start of the holder's name.
    holder: &'static str,
}

const OWN: usize = 0;
const COLLECTOR: usize = 1;
const TOTAL: usize = 2;

const CULPRITS: [Culprits; 3] = [
    Culprits {
        program: "mean",
        output: "7\n",
        function: "mean.slow",
        share: TOTAL,
        node: "list cell",
        holder: "frame of mean.Start > mean.mean ",
    },
    Culprits {
        program: "registry",
        output: "654972\n",
        function: "registry.<&>",
        share: OWN,
        node: "registry.Entry",
        holder: "CAF registry.registry ",
    },
    Culprits {
        program: "backlog",
        output: "(Account 42586589 40000)\n",
        function: "backlog.ways",
        share: OWN,
        node: "thunk of backlog.charge",
        holder: "frame of backlog.Start > backlog.post ",
    },
];

fn tool(sandbox: &Sandbox, words: &str, folder: &str, program: &str) -> Command {
    let mut command = sandbox.tool(words);
    command.arg(project(folder).join(format!("Clean System Files/{program}.abc")));
    command.arg("-I").arg(project("examples/base"));
    command
}

fn said(done: Assert) -> String {
    String::from_utf8(done.get_output().stderr.clone()).unwrap()
}

/// The rows of the table whose last heading is given, each as its numbers and its name.
fn rows<'a>(report: &'a str, heading: &str) -> Vec<(Vec<f64>, &'a str)> {
    let mut lines = report.lines().skip_while(|line| !line.ends_with(&format!("  {heading}")));
    let name_column = lines.next().unwrap_or_else(|| panic!("no table in\n{report}")).len() - heading.len();
    let numbers = |text: &str| text.split([' ', '%']).filter_map(|word| word.parse().ok()).collect();
    let rows = lines.take_while(|line| line.contains('%') && !line.starts_with("The "));
    rows.map(|line| line.split_at(name_column)).map(|(cells, name)| (numbers(cells), name)).collect()
}

/// As a percentage.
fn share(report: &str, function: &str, column: usize) -> f64 {
    rows(report, "function").iter().find(|row| row.1 == function).map_or(0.0, |row| row.0[column])
}

/// All the text of a chart, which must be well-formed.
fn text_of(svg: &[u8]) -> String {
    let (mut reader, mut text) = (quick_xml::Reader::from_reader(svg), String::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Text(words) => text += str::from_utf8(&words).unwrap(),
            Event::GeneralRef(name) => text += &format!("&{};", str::from_utf8(&name).unwrap()),
            Event::Eof => return quick_xml::escape::unescape(&text).unwrap().into(),
            _ => text.push('\n'),
        }
    }
}

#[test]
fn a_time_profile_names_the_hot_function() {
    let sandbox = Sandbox::new();
    for (Culprits { program, output, function, share: column, .. }, level) in cases() {
        let run = tool(&sandbox, &format!("run --profile time {level}"), PROGRAMS, program).assert();
        let report = said(run.success().stdout(*output));
        assert!(share(&report, function, *column) > 60.0, "{level}: {report}");
        assert!(share(&report, &format!("{program}.Start"), OWN) < 20.0, "{level}: {report}");
        let chart = text_of(&sandbox.read(&format!("{program}.time.svg")));
        assert!(chart.contains(&format!("\n{function} (")), "{level}: {chart}");
        assert!(*program != "mean" || chart.contains("\nBaseList.length;47 ("), "{level}: {chart}");
    }
}

#[test]
fn a_heap_profile_names_the_largest_kind_and_its_holder() {
    let sandbox = Sandbox::new();
    for (Culprits { program, output, node, holder, .. }, level) in cases() {
        let run = tool(&sandbox, &format!("run --profile heap {level}"), PROGRAMS, program).assert();
        let report = said(run.success().stdout(*output));
        assert_eq!(rows(&report, "node")[0].1, *node, "{level}: {report}");
        let (amount_and_share, largest) = &rows(&report, "held by")[0];
        assert!(largest.starts_with(holder) && amount_and_share[1] > 99.0, "{level}: {report}");
        let chart = text_of(&sandbox.read(&format!("{program}.heap.svg")));
        assert!(chart.contains(node) && chart.contains(holder.trim_end()), "{level}: {chart}");
    }
}

fn cases() -> impl Iterator<Item = (&'static Culprits, &'static str)> {
    CULPRITS.iter().flat_map(|culprits| LEVELS.map(|level| (culprits, level)))
}

#[test]
fn a_full_heap_is_reported_with_all_that_the_collector_found() {
    let sandbox = Sandbox::new();
    for level in LEVELS {
        let mut run = tool(&sandbox, &format!("run --profile heap -h 1m --gc {level}"), PROGRAMS, "mean");
        let report = said(run.assert().code(1).stderr(contains("the heap is full")));
        assert!(rows(&report, "held by")[0].1.starts_with(CULPRITS[0].holder), "{report}");
        let last_collection = report.lines().rfind(|line| line.starts_with("Heap use after")).unwrap();
        let live: f64 = last_collection.split(' ').find_map(|word| word.parse().ok()).unwrap();
        assert!(report.contains(&format!("with {:.1} KB live", live / 1024.0)), "{report}");
    }
}

/// No collection comes while they live.
#[test]
fn a_large_array_or_string_is_reported_whether_it_fits_or_not() {
    for (element, push, megabytes) in [("INT", "pushI 0", 16.0), ("CHAR", "pushC 'x'", 4.0)] {
        let code = format!("\t{push}\n\tccall elements \":I\"\n\tcreate_array {element} 0 1\n\tccall consume \"A:I\"");
        let sandbox = Sandbox::with("main.abc", main_with("", ".impdesc INT\n.impdesc CHAR\n", &code));
        sandbox.write("size.c", "int elements(void) { return 4 << 20; } int consume(char *array) { return !array; }");
        for (options, status) in [("-O2", 0), ("-Os -h 1m", 1)] {
            let mut run = sandbox.tool(&format!("run --profile heap main.abc --link size.c {options}"));
            let report = said(run.assert().code(status));
            let ((amounts, node), (_, holder)) = (&rows(&report, "node")[0], &rows(&report, "held by")[0]);
            assert_eq!((amounts[0], *node), (megabytes, "new array or string"), "{report}");
            assert!(holder.starts_with("frame of main."), "{report}");
        }
    }
}

#[test]
fn a_failure_keeps_its_status_and_its_message_and_still_has_a_report() {
    let sandbox = Sandbox::new();
    for kind in ["time", "heap"] {
        for (program, message) in [("fail_abort", ""), ("fail_stack", "stack overflow at 1024k")] {
            let run = tool(&sandbox, &format!("run --profile {kind} -s 1m"), CONFORMANCE, program).assert();
            let report = said(run.code(1).stderr(contains(message)));
            assert!(report.contains(&format!(" profile of {program}: ")) && !report.contains("Backtrace"), "{report}");
        }
    }
    let mut with_backtrace = tool(&sandbox, "run --profile time -g -s 1m", CONFORMANCE, "fail_stack");
    with_backtrace.assert().code(1).stderr(contains("Backtrace:\n  fail_stack.")).stderr(contains("Time profile"));

    sandbox.write("crash.abc", main_with("", "", "\tpushI 0\n\tccall strlen \"I:I\""));
    let crashed = sandbox.tool("run --profile time crash.abc").assert().stderr(contains("Time profile of main"));
    assert_eq!(crashed.get_output().status.signal(), Some(Signal::SEGV.as_raw()));
    sandbox.write("quit.abc", main_with("", "", "\tpushI 7\n\tccall _exit \"I:I\""));
    sandbox.tool("run --profile time quit.abc").assert().code(7).stderr(contains("without leaving a profile"));
}

/// Ctrl-C goes to the whole group, and `kill` to the command alone.
#[test]
fn an_endless_program_is_reported_when_a_signal_ends_it() {
    let sandbox = Sandbox::new();
    for (signal, to_group) in [(Signal::INT, true), (Signal::INT, false), (Signal::QUIT, false), (Signal::TERM, false)]
    {
        // A test that runs in the background inherits an ignored SIGINT and SIGQUIT.
        let mut run = process::Command::new("env");
        run.args(["--default-signal=INT,QUIT", TOOL, "run", "--profile", "heap", "-I"]).arg(project("examples/base"));
        run.arg(project(PROGRAMS).join("Clean System Files/endless.abc")).process_group(0);
        run.current_dir(sandbox.path("")).env("CLEAN_THUMB_CACHE", sandbox.path(".cache"));
        let mut child = run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 200_000]).unwrap();
        let send = if to_group { kill_process_group } else { kill_process };
        send(Pid::from_child(&child), signal).unwrap();
        let done = child.wait_with_output().unwrap();
        assert_eq!(done.status.signal(), Some(signal.as_raw()));
        assert!(!rows(&String::from_utf8(done.stderr).unwrap(), "node").is_empty());
    }
}

/// Between them, these run in both collectors, in the C library, in the runtime's assembly and in shared code.
#[test]
fn samples_at_any_instruction_change_nothing_and_find_their_callers() {
    let sandbox = Sandbox::new();
    for (program, options) in [("generics", "-Os"), ("json", "-Os --calls capture --gcm"), ("ledger", "-O2 --static")] {
        let file = |extension| fs::read(project(BENCHMARKS).join(program).with_extension(extension)).unwrap();
        let mut run = tool(&sandbox, &format!("run --profile time {options}"), BENCHMARKS, program);
        run.arg("--link").arg(project(PROGRAMS).join("many_samples.c")).write_stdin(file("stdin"));
        let report = said(run.assert().success().stdout(file("expected")));
        let has_start = share(&report, &format!("{program}.Start"), TOTAL);
        assert!(has_start > 70.0 && share(&report, "(unknown callers)", TOTAL) < 10.0, "{report}");
    }
}

/// `raise` takes a sample at a known place: in the C library, below C, below Clean.
#[test]
fn samples_in_the_c_library_reach_clean_and_a_long_run_is_thinned_evenly() {
    const SIGNALS: usize = 120_000;
    let sandbox = Sandbox::with("main.abc", main_with("", "", &format!("\tpushI {SIGNALS}\n\tccall both \"I:I\"")));
    sandbox.write(
        "both.c",
        "#include <signal.h>
         #define RAISER(name) __attribute__((noipa)) int name(int n) { while (n--) raise(SIGPROF); return 1; }
         RAISER(early) RAISER(late)
         int both(int signals) { int first = early(signals / 4); return first + late(signals - signals / 4); }",
    );
    let report = said(sandbox.tool("run --profile time main.abc --link both.c").assert().success().stdout("2\n"));
    let samples: usize = report.split(' ').find_map(|word| word.parse().ok()).unwrap();
    assert!((SIGNALS / 5..SIGNALS * 3 / 5).contains(&samples), "{report}");
    for (function, expected) in [("early", 25.0), ("late", 75.0), ("main.Start", 100.0)] {
        assert!((share(&report, function, TOTAL) - expected).abs() < 2.0, "{function} in {report}");
    }
}

/// Clean calls `sorts`, whose `qsort` calls Clean again, which calls `formats`. Nearly all samples are raised below the
/// variadic `fprintf`.
#[test]
fn samples_find_every_caller_through_the_c_library_and_callbacks() {
    const C_SIDE: &str = r#"
        #define _GNU_SOURCE
        #include <signal.h>
        #include <stdio.h>
        #include <stdlib.h>
        int inner(int);
        static ssize_t sink(void *cookie, const char *bytes, size_t count) {
            for (int i = 0; i < 2000; i++) raise(SIGPROF);
            return count;
        }
        int formats(int n) {
            FILE *file = fopencookie(NULL, "w", (cookie_io_functions_t){.write = sink});
            setvbuf(file, NULL, _IONBF, 0);
            fprintf(file, "%d %g", n, n * 1.1);
            return fclose(file);
        }
        static int compare(const void *a, const void *b) { return 1 + inner(*(int *)a); }
        int sorts(int n) { int numbers[] = {n, 2, 1}; qsort(numbers, 3, sizeof n, compare); return 1; }"#;
    for (flag, level) in [("G", "-O2"), ("G", "-Os --static"), ("", "-O2")] {
        let outer = main_with("", "", "\tpushI 3\n\tccall sorts \"GI:I\"");
        let outer = outer.replace(".o 0 0\n", "\tcentry inner sinner.1 \"I:I\"\n.o 0 0\n");
        let inner = format!(".o 0 1 i\nsinner.1\n\tccall formats \"{flag}I:I\"\n\tincI\n.d 0 1 i\n\trtn\n");
        let sandbox = Sandbox::with("main.abc", outer + &inner);
        sandbox.write("side.c", C_SIDE);
        let report =
            said(sandbox.tool(&format!("run --profile time main.abc --link side.c {level}")).assert().success());
        for function in ["main.Start", "sorts", "compare", "main.inner", "formats"] {
            assert!(share(&report, function, TOTAL) > 95.0, "{function} with {flag} {level}: {report}");
        }
        let is_stranger = |(shares, name): &(Vec<f64>, &str)| name.starts_with("clean_") && shares[TOTAL] > 5.0;
        assert!(!rows(&report, "function").iter().any(is_stranger), "{flag} {level}: {report}");
    }
}

#[test]
fn functions_whose_names_start_like_the_runtimes_keep_them() {
    let main = main_with("", "", "\tccall clean_collect_orders \":I\"").replace("\"main\"", "\"clean_updates\"");
    let sandbox = Sandbox::with("clean_updates.abc", main);
    sandbox.write(
        "orders.c",
        "#include <signal.h>
         __attribute__((noipa)) int clean_update2(int n) { while (n--) raise(SIGPROF); return 1; }
         int clean_collect_orders(void) { return clean_update2(2000) + 1; }",
    );
    let report = said(sandbox.tool("run --profile time clean_updates.abc --link orders.c").assert().success());
    for function in ["clean_updates.Start", "clean_collect_orders", "clean_update2"] {
        assert!(share(&report, function, TOTAL) > 95.0, "{function} in {report}");
    }
}

#[test]
fn the_collector_has_its_share_beside_the_function_that_allocates() {
    let sandbox = Sandbox::new();
    let mut run = tool(&sandbox, "run --profile time -h 3300k", PROGRAMS, "hoard");
    let report = said(run.write_stdin("3000").assert().success());
    // The ABC only numbers `chain`.
    let [own, collector, total] = [OWN, COLLECTOR, TOTAL].map(|column| share(&report, "hoard._1", column));
    assert!(collector > 50.0 && own < collector && (own + collector - total).abs() < 10.0, "{report}");
}

#[test]
fn the_file_that_an_executable_leaves_gives_the_same_report() {
    let sandbox = Sandbox::new();
    let direct = said(tool(&sandbox, "run --profile heap -h 200k", PROGRAMS, "backlog").assert());
    let direct_chart = sandbox.read("backlog.heap.svg");
    tool(&sandbox, "build --profile heap -h 200k", PROGRAMS, "backlog").assert().success();
    sandbox.execute("backlog").assert().code(1);
    let report = sandbox.tool("profile backlog backlog.profile --chart again.svg").assert().success();
    let table = str::from_utf8(&report.get_output().stdout).unwrap();
    assert!(table.contains("held by") && direct.contains(table), "{table}\n{direct}");
    assert!(sandbox.read("again.svg") == direct_chart);

    sandbox.command("arm-linux-gnueabihf-strip").args(["backlog", "-o", "<small> &"]).assert().success();
    sandbox.execute("<small> &").env("CLEAN_THUMB_PROFILE", "named").assert().code(1);
    refuses(sandbox.tool("profile").args(["<small> &", "named"]), &["<small> &: it is stripped"]);
    sandbox.write("<whole> &", sandbox.read("backlog"));
    sandbox.tool("profile").args(["<whole> &", "named"]).assert().success();
    assert!(text_of(&sandbox.read("<whole> &.heap.svg")).contains("Heap profile of <whole> &:"));

    refuses(sandbox.execute("backlog").env("CLEAN_THUMB_PROFILE", "no/folder"), &["cannot write the profile to"]);
    refuses(sandbox.execute("backlog").env("CLEAN_THUMB_PROFILE", ".cache"), &["no ordinary file"]);
    sandbox.tool("profile backlog named --chart named").assert().code(1).stderr(contains("named is an input"));
}

#[test]
fn a_file_that_is_not_this_executables_whole_profile_is_refused() {
    const VERSION_AT: usize = 8;
    const FIRST_ROW_COUNT_AT: usize = 60;
    let sandbox = Sandbox::with("other.abc", main_printing(1));
    sandbox.tool("build --profile heap other.abc -o other").assert().success();
    tool(&sandbox, "build --profile heap -h 200k", PROGRAMS, "backlog").assert().success();
    sandbox.execute("backlog").assert().code(1);
    refuses(&mut sandbox.tool("profile other backlog.profile"), &["backlog.profile was written by another executable"]);
    refuses(&mut sandbox.tool("profile backlog.profile backlog"), &["not a 32-bit ARM executable"]);

    let whole = sandbox.read("backlog.profile");
    let changed = |at: usize, byte| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    let cut = [0, 3, 30, whole.len() / 2, whole.len() - 1].map(|length| (whole[..length].to_vec(), "it is cut short"));
    let others = [
        (b"own  total\n".to_vec(), "no profiled Clean program wrote it"),
        (changed(VERSION_AT, 2), "it has format 2"),
        (changed(FIRST_ROW_COUNT_AT + 3, u8::MAX), "it is damaged"),
        (whole.repeat(2), "it is damaged"),
    ];
    for (bytes, cause) in cut.into_iter().chain(others) {
        sandbox.write("bad", bytes);
        refuses(&mut sandbox.tool("profile backlog bad"), &[&format!("cannot read the profile bad: {cause}")]);
    }
    assert!(!sandbox.path("backlog.heap.svg").exists());
}

#[test]
fn timed_code_keeps_its_place_in_its_page() {
    const PAGE_BYTES: u64 = 4096;
    let sandbox = Sandbox::new();
    let [plain, timed] = ["", "--profile time"].map(|option| {
        tool(&sandbox, &format!("build {option}"), PROGRAMS, "mean").assert().success();
        let bytes = sandbox.read("mean");
        let file = object::File::parse(&bytes[..]).unwrap();
        ["clean_start", "clean_copy_roots"].map(|name| file.symbol_by_name(name).unwrap().address() % PAGE_BYTES)
    });
    assert_eq!(plain, timed);
}

#[test]
fn only_a_linux_program_that_asks_has_a_profiler() {
    let sandbox = Sandbox::with("main.abc", main_printing(1));
    let has_profiler = |options: &str| {
        sandbox.tool(&format!("build main.abc {options}")).assert().success();
        let bytes = sandbox.read("main");
        let file = object::File::parse(&bytes[..]).unwrap();
        let is_profiler = |name: &str| name.contains("profiler") || name.contains("census");
        file.symbols().any(|symbol| symbol.is_definition() && is_profiler(symbol.name().unwrap()))
    };
    assert_eq!(["", "-g", "--profile heap"].map(has_profiler), [false, false, true]);
    refuses(&mut sandbox.tool("build main.abc --profile time --board pico2"), &["for a board cannot be profiled"]);
    refuses(&mut sandbox.tool("build main.abc --profile heap -o libmain.a"), &["a library cannot be profiled"]);
}
