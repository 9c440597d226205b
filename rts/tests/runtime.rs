//! Links the runtime with the hand-written programs in `programs/`, and runs them under qemu-arm.

use clean_thumb_rts::{COPYING_LINK_FLAG, LINK_FLAGS, LINUX_ARCHIVE, SPEED_LINK_FLAG, STRESS_LINK_FLAG};
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use tempfile::TempDir;

const COLLECTORS: [&str; 4] = ["-gcc", "-gcm", "-gcstress", "-gcalways"];
/// Only a program that hangs takes this long, as a collector may in a heap that it has damaged.
const TIME_LIMIT: &str = "300s";

struct Program(TempDir);

impl Program {
    fn build(source: &str, link_flags: &[&str]) -> Program {
        Program::build_small(source, &[&[COPYING_LINK_FLAG], link_flags].concat())
    }

    /// Without the copying collector, as at `-Os`.
    fn build_small(source: &str, link_flags: &[&str]) -> Program {
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let package = Path::new(env!("CARGO_MANIFEST_DIR"));
        fs::write(folder.path().join("runtime.a"), LINUX_ARCHIVE).unwrap();
        let built = Command::new("arm-linux-gnueabihf-gcc")
            .current_dir(&folder)
            .args([
                "-O1",
                "-Wall",
                "-Wextra",
                "-Werror",
                "-fno-pie",
                "-fno-strict-aliasing",
                "-I",
                env!("OUT_DIR"),
                "-I",
            ])
            .arg(package.join("runtime"))
            .args(["program.S", source].map(|name| package.join("tests/programs").join(name)))
            .args(["runtime.a", "-o", "program"].iter().chain(&LINK_FLAGS).chain(link_flags))
            .output()
            .expect("arm-linux-gnueabihf-gcc is installed");
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        Program(folder)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new("timeout");
        command.args(["--foreground", "--verbose", TIME_LIMIT, "qemu-arm"]);
        command.current_dir(&self.0).args(["-cpu", "cortex-a7", "-L", "/usr/arm-linux-gnueabihf", "program"]);
        command.args(arguments.split_whitespace());
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().expect("timeout is installed")
    }

    /// Gives standard output, and standard error after it.
    fn succeeds(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{arguments}: {}: {said}", output.status);
        said
    }
}

fn assert_fails(output: &Output, cause: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains(cause), "{cause}: {}: {message}", output.status);
}

fn actions() -> Program {
    Program::build("actions.c", &[STRESS_LINK_FLAG])
}

#[test]
fn collectors_keep_random_graphs() {
    let program = Program::build("graphs.c", &[STRESS_LINK_FLAG]);
    for flags in COLLECTORS.iter().chain(&["-h 100k"]) {
        program.succeeds(flags);
    }
}

#[test]
fn collectors_need_no_stack_for_long_chains() {
    let program = Program::build("heap.c", &[STRESS_LINK_FLAG]);
    for arguments in ["-s 32k 1000000", "-s 32k -gcm 200000", "-s 32k -gcstress 3000"] {
        program.succeeds(arguments);
    }
}

#[test]
fn nine_tenths_of_the_heap_may_be_live() {
    let program = Program::build("heap.c", &["-static"]);
    for arguments in ["-h 4000 186", "-h 100k 4800", "-h 8m 398000"] {
        program.succeeds(arguments);
    }
    assert_fails(&program.run("-h 100k 5120"), "the heap is full at 100k; -h sets");
    assert_fails(&program.run("-gcstress 1"), "-gcstress is left out");
}

#[test]
fn strings_arrays_and_applications_agree_with_c() {
    let program = Program::build("routines.c", &[STRESS_LINK_FLAG]);
    for collector in COLLECTORS {
        program.succeeds(&format!("-h 8k {collector}"));
    }
}

#[test]
fn numbers_lines_and_strings_are_read_and_written_as_c_does() {
    Program::build("transfer.c", &[SPEED_LINK_FLAG]).succeeds("");
}

#[test]
fn results_print_in_order_with_the_output_of_c() {
    let program = actions();
    let full = "C>((Record32 [-1,2] [3,4] (Record01 5) 6 \"hi\"),{Record11 'x' [],Record11 'y' 7},(Record12 (Pass2 8) (9,10)))\n";
    assert_eq!(program.succeeds("print"), full);
    assert_eq!(program.succeeds("-b print"), "C>-1234Record0156hiRecord11xRecord11y78910");
    assert_eq!(program.succeeds("-nr print"), "C>");
}

#[test]
fn graphs_of_any_depth_print_in_little_stack() {
    let program = Program::build("nesting.c", &[STRESS_LINK_FLAG]);
    // What stands before and after each level, and a heap that 50,000 levels mostly fill.
    let shapes = [
        ("(Pass5 ", " [])", "700k"),
        ("(Pass5 [] ", ")", "700k"),
        ("([],", ",[])", "1100k"),
        ("[", "]", "700k"),
        ("(Record12 ", " (1,2))", "1100k"),
        ("(Record11 'c' ", ")", "700k"),
        ("{", ",[]}", "2000k"),
        ("{Record11 'x' ", ",Record11 'y' []}", "2400k"),
    ];
    for (shape, (before, after, heap)) in shapes.into_iter().enumerate() {
        for (flags, depth) in [(format!("-s 16k -h {heap}"), 50_000), ("-gcalways".into(), 100)] {
            let printed = program.succeeds(&format!("{flags} {shape} {depth}"));
            assert!(printed == format!("{}70{}\n", before.repeat(depth), after.repeat(depth)), "{flags}: {before}");
            assert_eq!(program.succeeds(&format!("-nr {flags} {shape} {depth}")), "");
        }
    }
}

#[test]
fn memory_follows_the_live_data() {
    let program = actions();
    for arguments in ["churn", "-h 3g churn", "dive 1000000"] {
        program.succeeds(arguments);
    }
    let reports = program.succeeds("-gc -st -t dive 2");
    assert!(reports.starts_with("C>Heap use after copying: 0 bytes\nStack use: ") && reports.contains("Total: "));
}

#[test]
fn resident_memory_stays_within_the_ceiling_and_falls_again() {
    let program = Program::build("memory.c", &["-Wl,--wrap=madvise"]);
    for arguments in ["-h 24m ceiling", "-h 24m -gcm ceiling", "-h 3m ceiling"] {
        program.succeeds(arguments);
    }
}

#[test]
fn pages_go_back_when_a_heap_without_zones_shrinks_little_by_little() {
    Program::build_small("memory.c", &["-Wl,--wrap=madvise"]).succeeds("-h 64m shrink");
}

#[test]
fn long_strings_widen_the_area_less_than_nodes() {
    Program::build("memory.c", &["-Wl,--wrap=madvise"]).succeeds("-h 200m bulk");
}

#[test]
fn the_heap_fits_in_given_memory_and_can_be_reset() {
    Program::build("memory.c", &["-Wl,--wrap=madvise"]).succeeds("-h 1m given");
}

#[test]
fn every_check_collects_under_gcalways_and_peaks_are_noted() {
    let program = actions();
    program.succeeds("-gcalways always");
    assert_fails(&program.run("-gcstress always"), "has_moved");
}

#[test]
fn failures_flush_the_output_and_name_their_cause() {
    let program = actions();
    for (arguments, cause) in [
        ("array -1", "negative array size"),
        ("array 1073741825", "the heap is full"),
        ("array 2147483647", "the heap is full"),
        ("-h 1m array 300000", "the heap is full at 1024k"),
        ("index", "index out of range"),
        ("-s 64k dive 1000000", "stack overflow at 64k; -s"),
        ("cycle", "cycle in spine"),
        ("file", "cannot open a second time sample"),
        ("unopened", "cannot write to a file that failed to open"),
        ("-gcstress dangle", "is reachable, but not allocated"),
        ("halt", ""),
    ] {
        let output = program.run(arguments);
        assert_fails(&output, cause);
        assert_eq!(output.stdout, b"C>");
    }
}

#[test]
fn bad_sizes_are_refused() {
    let program = actions();
    for size in ["4100m", "4g", "4294967296", "99999999999999999999k", "12q", "1mm", "-5", "0", ""] {
        assert_fails(
            &program.run(&format!("-h {size}")),
            &format!("-h needs a number above 0 and below 4g, such as 8 or 64m, not '{size}'"),
        );
    }
    assert_fails(&program.run("-s 3g"), "the system refuses a stack");
    assert_fails(&program.run("-h 1"), "the heap is full");
}

#[test]
fn a_full_or_closed_standard_output_is_a_failure() {
    let program = actions();
    for action in ["print", "flood"] {
        let output = program.command(action).stdout(File::create("/dev/full").unwrap()).output().unwrap();
        assert_fails(&output, "cannot write to standard output: No space");
    }
    let mut child = program.command("flood").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert_fails(&child.wait_with_output().unwrap(), "cannot write to standard output: Broken pipe");
}
