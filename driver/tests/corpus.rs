//! The examples and the corpus: every program in every mode, and every module against GNU as.

#[path = "../../codegen-thumb2/tests/support/same_code.rs"]
mod same_code;
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use predicates::str::contains;
use support::{Sandbox, project};
use walkdir::WalkDir;

/// The name of each mode in a test's name, and its options. Any after `--` are further runtime flags.
type Mode = (&'static str, &'static str);

const MODES: [Mode; 5] = [("O0", "-O0"), ("O1", "-O1"), ("O2", "-O2"), ("Os", "-Os"), ("capture", "--calls capture")];
const DEFAULT_RUNTIME_FLAGS: &str = "-h 32m -s 8m";
/// What stands for those on a board with 16m of RAM.
const BOARD_RUNTIME_FLAGS: &str = "-h 11m -s 4m";

const COLLECTING_OFTEN: [Mode; 1] = [("gcstress", "-O2 -- -gcstress")];

const COLLECTING_ALWAYS: [Mode; 3] =
    [("O0", "-O0 --stress -- -gcalways"), ("O1", "-O1 --stress -- -gcalways"), ("O2", "-O2 --stress -- -gcalways")];
/// The conformance programs that allocate too much to collect before every allocation.
const LONG_PROGRAMS: &str = "\
    arrays arrays_of_records cafs carry_record cast_node closure_constants crowded_call deep_print deep_recursion \
    dying_arguments fail_heap fail_stack_nodes frame_gaps gc_deep gc_live_nodes gc_nearly_full gc_selector_leak \
    int_immediates late_fields node_boxed node_unboxed recursion_boxes returned_selector shared_boxes spanleak \
    thunk_boxed thunk_unboxed unique_reuse waiting_closures waiting_flags box_and_real saved_twice shared_closure \
    idle_registers real_halves real_rounding reloaded_values static_boxes tiny_frames waiting_boxes waiting_gaps \
    waiting_holders waiting_pairs waiting_parts accumulated_frames evaluated_slot kept_sizes picked_boxes \
    repeated_boxes shared_block shared_constants late_push loop_headers kept_headers evicted_node";
/// What it prints depends on when the first collection comes.
const TIMES_COLLECTIONS: &str = "finalizers";

/// The other targets, on which the conformance programs run.
const TARGETS: [Mode; 8] = [
    ("a8", "--cpu cortex-a8"),
    ("a9", "--cpu cortex-a9 -Os"),
    ("a53", "--cpu cortex-a53"),
    ("r9", "--reserve-r9"),
    ("m3", "--board mps2-an385"),
    ("m3-Os", "--board mps2-an385 -Os"),
    ("m7", "--board mps2-an500"),
    ("m4-fp", "--board mps2-an386"),
];

fn main() -> ExitCode {
    let programs = files("icl").into_iter().filter(|source| source.with_extension("expected").exists());
    let conformance = programs.clone().filter(|source| source.starts_with(project("examples/corpus/conformance")));
    let mut trials = trials("run", programs, &MODES, runs_as_expected);
    trials.extend(self::trials("collect", conformance.clone(), &COLLECTING_OFTEN, runs_as_expected));
    let unsuited = || LONG_PROGRAMS.split_whitespace().chain([TIMES_COLLECTIONS]);
    let is_suited = |source: &PathBuf| !unsuited().any(|name| source.file_stem().unwrap() == name);
    trials.extend(self::trials("stress", conformance.clone().filter(is_suited), &COLLECTING_ALWAYS, runs_as_expected));
    trials.extend(self::trials("target", conformance, &TARGETS, runs_as_expected));
    trials.extend(self::trials("assemble", files("abc").into_iter(), &MODES, assembles_alike));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn files(extension: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(project("examples")).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension() == Some(extension.as_ref())).collect()
}

fn trials(kind: &str, files: impl Iterator<Item = PathBuf>, modes: &[Mode], check: fn(&Path, &str)) -> Vec<Trial> {
    let trial = |file: PathBuf, (mode, options): Mode| {
        let name = file.strip_prefix(project("examples")).unwrap().with_extension("");
        let name = name.to_str().unwrap().replace("Clean System Files/", "");
        Trial::test(format!("{kind}::{mode}::{name}"), move || {
            check(&file, options);
            Ok(())
        })
    };
    let trials: Vec<_> = files.flat_map(|file| modes.iter().map(move |&mode| trial(file.clone(), mode))).collect();
    assert!(!trials.is_empty(), "there is nothing to {kind}");
    trials
}

fn runs_as_expected(source: &Path, options: &str) {
    let (options, more_flags) = options.split_once(" -- ").unwrap_or((options, ""));
    let beside = |extension| fs::read(source.with_extension(extension)).ok();
    let text_beside = |extension| beside(extension).map(|bytes| String::from_utf8(bytes).unwrap());
    let abc = source.with_file_name("Clean System Files").join(source.file_name().unwrap()).with_extension("abc");
    let sandbox = Sandbox::new();
    let mut run = sandbox.tool(&format!("run --verify {options}"));
    run.arg(abc).arg("-I").arg(project("examples/base"));
    if beside("c").is_some() {
        run.arg("--link").arg(source.with_extension("c"));
    }
    if TARGETS.iter().any(|target| target.1 == options) {
        // The target's runtime is then compiled just once.
        run.env("CLEAN_THUMB_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    }
    let flags = text_beside("args").unwrap_or(DEFAULT_RUNTIME_FLAGS.into());
    match options.contains("--board") {
        true => run.args(flags.replace(DEFAULT_RUNTIME_FLAGS, BOARD_RUNTIME_FLAGS).split_whitespace()),
        false => run.arg("--").args(more_flags.split_whitespace()).args(flags.split_whitespace()),
    };
    let done = run.write_stdin(beside("stdin").unwrap_or_default()).assert();
    let done = match text_beside("fails") {
        Some(cause) => done.code(1).stderr(contains(cause.trim_end())),
        None => done.success(),
    };
    done.stdout(beside("expected").unwrap());
}

fn assembles_alike(abc: &Path, options: &str) {
    let sandbox = Sandbox::new();
    for output in ["-o module.o", "-S -o module.s"] {
        sandbox.tool(&format!("compile --verify {options} {output}")).arg(abc).assert().success();
    }
    same_code::same_code(&sandbox.read("module.o"), str::from_utf8(&sandbox.read("module.s")).unwrap());
}
