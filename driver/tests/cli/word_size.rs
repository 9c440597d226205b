//! A 64-bit Clean installation, mocked; and what is said of code that does not fit a 32-bit machine.

use std::fs;

use predicates::prelude::*;
use predicates::str::contains;

use crate::samples::{HEADER_32, HEADER_64, library, main_importing, main_with, prints, refuses};
use crate::sources::{sandbox, tool};
use crate::support::Sandbox;

fn wide(module: String) -> String {
    module.replace(HEADER_32, HEADER_64)
}

/// Its main module runs `code`, and has a function `sample` with these arguments and this body.
fn with_function(code: &str, arguments: &str, body: &str) -> Sandbox {
    let sandbox = sandbox();
    let function = format!(".o 0 {arguments}\nssample.1\n{body}\n.d 0 1 i\n\trtn\n");
    sandbox.write("main.icl", wide(main_with("", "", code) + &function));
    sandbox
}

#[test]
fn a_64_bit_compiler_is_not_asked_to_reuse_nodes() {
    let sandbox = sandbox();
    sandbox.write("main.icl", wide(main_importing("Lib")));
    sandbox.write("home/lib/StdEnv/Lib.icl", wide(library("Lib", 5)));
    prints(&mut tool(&sandbox, "run main"), 5);
    // The first run is the one that shows the word size.
    assert_eq!(sandbox.take_log("cocl.log"), ["-ou main", "-w Lib", "main"]);
    prints(&mut tool(&sandbox, "run main"), 5);
    assert!(sandbox.take_log("cocl.log").is_empty());
}

#[test]
fn the_compiler_finds_the_macros_of_the_target() {
    let cases = [
        ("StdInt.dcl", "IF_INT_64_OR_32 int64 int32 :== int64;\n", "IF_INT_64_OR_32 int64 int32 :== int32;\n"),
        ("System/OS.dcl", "OS_NAME :== \"Linux (64-bit)\"\n", "OS_NAME :== \"Linux (32-bit)\"\n"),
        ("System/_Architecture.dcl", "IF_ARM arm other :== other\n", "IF_ARM arm other :== arm\n"),
    ];
    let sandbox = sandbox();
    for (file, installed, seen) in cases {
        sandbox.write(&format!("home/lib/StdEnv/{file}"), installed);
        sandbox.write("main.icl", main_importing("Lib") + &format!("| shows {file}\n"));
        prints(&mut tool(&sandbox, "run main"), 1);
        assert_eq!(sandbox.take_log("shown.log"), [seen.trim_end()]);
        assert_eq!(sandbox.read(&format!("home/lib/StdEnv/{file}")), installed.as_bytes());
    }
    sandbox.write("home/lib/StdEnv/StdInt.dcl", "IF_INT_64_OR_32 a b :== if True a b\n");
    refuses(&mut tool(&sandbox, "run main"), &["StdEnv/StdInt.dcl", "IF_INT_64_OR_32"]);
}

#[test]
fn a_system_module_is_compiled_from_where_the_installer_leaves_it() {
    let sandbox = sandbox();
    fs::remove_file(sandbox.path("home/lib/StdEnv/Lib.icl")).unwrap();
    sandbox.write("home/lib/StdEnv/Clean System Files/Lib.abc", wide(library("Lib", 64)));
    refuses(&mut tool(&sandbox, "run main"), &["Lib.abc is 64-bit ABC", "build from source"]);
    sandbox.write("home/StdEnv/Lib.icl", wide(library("Lib", 32)));
    prints(&mut tool(&sandbox, "run main"), 32);
}

#[test]
fn a_nitrile_project_may_have_64_bit_packages_only() {
    let sandbox = sandbox();
    sandbox.write("project/src/main.icl", wide(main_importing("Lib")));
    let packages = "project/nitrile-packages/linux-x64";
    sandbox.write(&format!("{packages}/base-stdenv/lib/Lib.icl"), wide(library("Lib", 64)));
    refuses(&mut tool(&sandbox, "run project/src/main.icl"), &["not CLEAN_HOME", "nitrile fetch"]);
    sandbox.link(&format!("{packages}/base-compiler/exe/cocl"), sandbox.path("home/lib/exe/cocl"));
    prints(&mut tool(&sandbox, "run project/src/main.icl"), 64);
}

#[test]
fn a_compiler_whose_heap_is_full_fails_the_build() {
    let sandbox = sandbox();
    sandbox.write("main.icl", "Heap full.\n");
    refuses(&mut tool(&sandbox, "run main"), &["main.icl: Heap full", "-aC,-h,"]);
}

#[test]
fn a_wide_literal_stops_only_a_program_that_gets_to_it() {
    const SAID: &str = "the Int 4294967296 in `main.sample` does not fit 32 bits";
    let body = "\tjmp_true wide\n\tpushI 7\n.d 0 1 i\n\trtn\nwide\n\tpushI 4294967296";
    let run = |flag: &str| {
        let code = format!("\tpushB {flag}\n.d 0 1 b\n\tjsr ssample.1\n.o 0 1 i");
        let sandbox = with_function(&code, "1 b", body);
        tool(&sandbox, "build main").assert().success().stderr(contains("warning: ").and(contains(SAID)));
        sandbox.execute("main").assert()
    };
    run("FALSE").success().stdout("7\n").stderr("");
    run("TRUE").failure().stdout("").stderr(contains(SAID));
    prints(&mut tool(&with_function("\tpushI 1", "1 b", body), "run main"), 1);
}

#[test]
fn a_wide_literal_in_32_bit_abc_is_not_wrapped_either() {
    let sandbox = Sandbox::with("main.abc", main_with("", "", "\tpushI -2147483649"));
    sandbox.tool("run main.abc").assert().failure().stdout("").stderr(contains("-2147483649").count(2));
    sandbox.tool("compile main.abc").assert().success().stderr(contains("warning: main.abc: the Int -2147483649"));
    let sandbox = Sandbox::with("main.abc", main_with("", "", "\tpushI 32\n\tpushI 4294967296\n\tshiftr%"));
    prints(&mut sandbox.tool("run main.abc"), 0);
}

#[test]
fn patterns_that_differ_only_with_64_bits_are_refused_if_they_can_run() {
    let body = |second| format!("\teqI_b 4294967295 0\n\tjmp_true case\n\teqI_b {second} 0\n\tjmp_true case\ncase");
    let call = "\tpushI 1\n.d 0 1 i\n\tjsr ssample.1\n.o 0 1 i";
    refuses(&mut tool(&with_function(call, "1 i", &body(-1)), "run main"), &["`main.sample`", "-1 and as 0xFFFFFFFF"]);
    prints(&mut tool(&with_function(call, "1 i", &body(-2)), "run main"), 1);
    prints(&mut tool(&with_function("\tpushI 1", "1 i", &body(-1)), "run main"), 1);
}

#[test]
fn a_code_block_that_cannot_be_widened_is_refused_if_it_can_run() {
    let call = "\tpushR 1.5\n.d 0 1 r\n\tjsr ssample.1\n.o 0 1 i";
    let cases = [
        ("\tpush_b 1\n\tpush_b 1\n\taddR\n\tRtoI\n\tupdatepop_b 0 2", "as deep"),
        ("\tno_op", "both as a Real"),
        ("\tbuild_r _Justr 0 2 0 0", "other sizes"),
    ];
    for (body, cause) in cases {
        let said = ["in `main.sample`, of", "main.icl", cause, "count a Real as one slot"];
        refuses(&mut tool(&with_function(call, "1 r", body), "run main"), &said);
        prints(&mut tool(&with_function("\tpushI 1", "1 r", body), "run main"), 1);
    }
}

#[test]
fn a_fault_in_compiled_code_names_its_function_and_source() {
    for body in ["\tfrobnicate", "\tpop_a 3\n\tpushI 1", "\tpop_b 1\n\tpushI 1"] {
        let sandbox = with_function(".d 0 0\n\tjsr ssample.1\n.o 0 1 i", "0", body);
        refuses(&mut tool(&sandbox, "run main"), &["in `main.sample`, of", "main.icl"]);
    }
}
