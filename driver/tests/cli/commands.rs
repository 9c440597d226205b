//! Each subcommand's arguments, outputs and statuses.

use std::fs;

use predicates::prelude::*;
use predicates::str::contains;

use crate::samples::{HEADER_32, HEADER_64, library, main_importing, main_printing, main_with, prints, refuses};
use crate::support::Sandbox;

fn sandbox() -> Sandbox {
    Sandbox::with("main.abc", main_printing(42))
}

#[test]
fn build_names_the_executable_after_the_module() {
    let sandbox = sandbox();
    sandbox.tool("build main.abc").assert().success().stdout("").stderr("");
    prints(&mut sandbox.execute("main"), 42);
}

#[test]
fn a_static_executable_needs_no_library_and_no_small_pages() {
    let sandbox = sandbox();
    sandbox.tool("build main.abc --static -o alone").assert().success();
    prints(sandbox.command("qemu-arm").args(["-L", ".", "-p", "16384", "alone"]), 42);
    let headers = sandbox.command("arm-linux-gnueabihf-readelf").args(["-lW", "alone"]).output().unwrap().stdout;
    let loads: Vec<_> = str::from_utf8(&headers).unwrap().lines().filter(|line| line.contains("LOAD")).collect();
    assert!(!loads.is_empty() && loads.iter().all(|line| line.ends_with("0x10000")), "{loads:?}");
}

#[test]
fn run_leaves_an_executable_only_when_asked() {
    let sandbox = sandbox();
    prints(&mut sandbox.tool("run main.abc"), 42);
    assert!(!sandbox.path("main").exists());
    prints(&mut sandbox.tool("run main.abc -o kept"), 42);
    prints(&mut sandbox.execute("kept"), 42);
}

#[test]
fn run_passes_on_the_exit_status() {
    let sandbox = Sandbox::with("main.abc", main_with("", "", "\tpushI 37\n\tccall exit \"I:I\""));
    sandbox.tool("run main.abc").assert().code(37).stdout("").stderr("");
}

#[test]
fn runtime_flags_can_be_built_in() {
    let sandbox = sandbox();
    sandbox.tool("run main.abc -nr -t -h 2m -s 64k").assert().success().stdout("").stderr(contains("Total:"));
    prints(&mut sandbox.tool("run main.abc -t -- -nt"), 42);
    prints(&mut sandbox.tool("run main.abc -t -nt"), 42);
    prints(&mut sandbox.tool("run main.abc -nortsopts -- -nr"), 42);
    sandbox.tool("run main.abc -h 4100m").assert().code(2).stderr(contains("below 4g"));
}

#[test]
fn help_and_wrong_arguments() {
    let sandbox = sandbox();
    sandbox.tool("build -h").assert().success().stdout(contains("Usage: clean-thumb build"));
    sandbox.tool("build main.abc -O3").assert().code(2).stderr(contains("0, 1, 2, s"));
    sandbox.tool("build main.abc --disable nonsense").assert().code(2).stderr(contains("possible values"));
    sandbox.tool("completions bash").assert().success().stdout(contains("--no-index-checks"));
}

#[test]
fn a_dump_is_printed_even_if_nothing_has_changed() {
    let sandbox = sandbox();
    let build = format!("build main.abc --dump-after {}", codegen_thumb2::ir_pass_names()[0]);
    for _ in 0..2 {
        sandbox.tool(&build).assert().success().stdout("").stderr(contains("result"));
    }
}

#[test]
fn compile_writes_one_output_for_each_input_in_the_current_folder() {
    let sandbox = sandbox();
    sandbox.write("deep/Lib.abc", library("Lib", 1));
    sandbox.tool("compile main.abc deep/Lib.abc").assert().success().stdout("").stderr("");
    assert!(sandbox.read("main.o").starts_with(b"\x7fELF") && sandbox.read("Lib.o").starts_with(b"\x7fELF"));
    sandbox.tool("compile -S main.abc").assert().success();
    sandbox.tool("compile -S main.abc -o -").assert().success().stdout(sandbox.read("main.s"));
}

#[test]
fn outputs_that_would_lose_something_are_refused() {
    let sandbox = sandbox();
    sandbox.write("other/main.abc", main_printing(1));
    refuses(&mut sandbox.tool("compile main.abc other/main.abc"), &["both be written to main.o"]);
    refuses(&mut sandbox.tool("compile main.abc other/main.abc -o x.o"), &["several inputs"]);
    refuses(&mut sandbox.tool("compile main.abc -o ./main.abc"), &["is an input"]);
    refuses(&mut sandbox.tool("build main.abc -o main.abc"), &["is an input"]);
    refuses(&mut sandbox.tool("build main.abc -o nowhere/main"), &["cannot write nowhere/main"]);
    assert_eq!(sandbox.read("main.abc"), main_printing(42).as_bytes());
}

#[test]
fn a_failure_shows_the_line_and_keeps_the_previous_output() {
    let sandbox = Sandbox::with("main.abc", main_with("", "", "\tpsuhI 1"));
    sandbox.write("Lib.abc", library("Lib", 1));
    for (command, output) in [("build main.abc", "main"), ("compile main.abc Lib.abc", "Lib.o")] {
        sandbox.write(output, "previous");
        refuses(&mut sandbox.tool(command), &["main.abc:15:2", "psuhI 1", "pushI"]);
        assert_eq!(sandbox.read(output), b"previous");
    }
}

#[test]
fn an_output_that_is_a_link_stays_one() {
    let sandbox = sandbox();
    sandbox.write("real.s", "previous");
    sandbox.link("link.s", "real.s");
    sandbox.tool("compile -S main.abc -o link.s").assert().success();
    assert!(sandbox.path("link.s").is_symlink() && sandbox.read("real.s") != b"previous");
}

#[test]
fn abc_of_64_bits_is_refused_by_name() {
    let sandbox = Sandbox::with("main.abc", main_importing("Wide"));
    sandbox.write("Wide.abc", library("Wide", 1).replace(HEADER_32, HEADER_64));
    for command in ["build main.abc", "compile Wide.abc"] {
        refuses(&mut sandbox.tool(command), &["Wide.abc is 64-bit ABC", "build from source"]);
    }
    sandbox.tool("cg Wide").assert().code(255).stderr(contains("64-bit ABC"));
}

#[test]
fn a_missing_tool_is_named_with_its_package() {
    let sandbox = sandbox();
    refuses(sandbox.tool("build main.abc").env("PATH", sandbox.path("none")), &["arm-linux-gnueabihf-gcc", "apt-get"]);
    refuses(sandbox.tool("run main.abc").env("CLEAN_THUMB_QEMU", "no-such-qemu"), &["no-such-qemu", "qemu-user"]);
    refuses(sandbox.tool("build main.abc").env("CLEAN_THUMB_CACHE", "main.abc"), &["CLEAN_THUMB_CACHE"]);
}

#[test]
fn the_toolchain_links_as_clm_does() {
    let sandbox = Sandbox::with("main.abc", main_importing("A.B"));
    sandbox.write("A.B.abc", library("A.B", 7));
    sandbox.tool("toolchain new").assert().success();
    let ours = sandbox.read("new/_system.o");
    fs::remove_file(sandbox.path("new/_system.o")).unwrap();
    sandbox.write("new/_system.abc", "not ours");
    for arguments in ["-os -ci main", "-a A.B", "new/_system"] {
        sandbox.command(sandbox.path("new/cg")).args(arguments.split(' ')).assert().success().stdout("").stderr("");
    }
    assert!(sandbox.read("new/_system.o") == ours && sandbox.path("A.B.s").exists());
    let link = "-no-pie -Wl,--gc-sections -o main new/_startup.o new/_system.o main.o A.B.o -lm";
    sandbox.command("arm-linux-gnueabihf-gcc").args(link.split(' ')).assert().success().stderr("");
    prints(&mut sandbox.execute("main"), 7);
}

#[test]
fn cg_takes_upstreams_arguments_and_fails_with_its_status() {
    let sandbox = sandbox();
    sandbox.tool("cg main -o object -s text").assert().success();
    assert!(sandbox.path("object").exists() && sandbox.path("text").exists() && !sandbox.path("main.o").exists());
    for (arguments, cause) in [("cg absent", "absent.abc"), ("cg -pic main", "-pic"), ("cg", "PATH")] {
        sandbox.tool(arguments).assert().code(255).stderr(contains(cause).and(contains("error")));
    }
}
