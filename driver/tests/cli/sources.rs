//! Building from source, with a mock of the Clean compiler that logs what it is asked.

use std::fs;

use assert_cmd::Command;

use crate::samples::{HEADER_64, library, main_importing, prints, refuses};
use crate::support::{Sandbox, project};

pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with("main.icl", main_importing("Lib"));
    sandbox.link("home/lib/exe/cocl", project("driver/tests/mocks/cocl"));
    sandbox.write("home/lib/StdEnv/Lib.icl", library("Lib", 1));
    sandbox.write("home/lib/StdEnv/Lib.dcl", "");
    sandbox
}

pub fn tool(sandbox: &Sandbox, words: &str) -> Command {
    let mut command = sandbox.tool(words);
    command.env("CLEAN_HOME", "home").env("CLEAN_THUMB_CC", project("driver/tests/mocks/gcc"));
    command
}

#[test]
fn only_what_has_changed_is_made_again() {
    let sandbox = sandbox();
    let rebuild = |value, compiled: &[&str], links: usize| {
        prints(&mut tool(&sandbox, "run main"), value);
        assert_eq!(sandbox.take_log("cocl.log"), compiled);
        assert_eq!(sandbox.take_log("gcc.log").len(), links);
    };
    rebuild(1, &["-ou -w Lib", "-ou main"], 1);
    rebuild(1, &[], 0);
    sandbox.write("main.icl", main_importing("Lib"));
    rebuild(1, &[], 0);
    sandbox.write("home/lib/StdEnv/Lib.icl", library("Lib", 2));
    rebuild(2, &["-ou -w Lib"], 1);
    sandbox.write("home/lib/StdEnv/Lib.dcl", "changed");
    rebuild(2, &["-ou -w Lib", "-ou main"], 0);
    // A new module hides the library's.
    sandbox.write("Lib.icl", library("Lib", 3));
    sandbox.write("Lib.dcl", "changed");
    rebuild(3, &["-ou Lib", "-ou main"], 1);
}

#[test]
fn the_files_of_a_host_build_are_neither_used_nor_touched() {
    let sandbox = sandbox();
    let host_files = ["Clean System Files/main.abc", "Clean System Files/main.o"];
    host_files.iter().for_each(|file| sandbox.write(file, HEADER_64));
    prints(&mut tool(&sandbox, "run main.icl"), 1);
    assert!(host_files.iter().all(|file| sandbox.read(file) == HEADER_64.as_bytes()));
    assert!(!sandbox.path("home/lib/StdEnv/Clean System Files").exists());
}

#[test]
fn an_abc_path_compiles_nothing() {
    let sandbox = sandbox();
    sandbox.write("main.abc", main_importing("Lib"));
    refuses(&mut tool(&sandbox, "run main.abc"), &["ABC of Lib", ".icl file"]);
    sandbox.write("home/lib/StdEnv/Clean System Files/Lib.abc", library("Lib", 8));
    prints(&mut tool(&sandbox, "run main.abc"), 8);
    assert!(sandbox.take_log("cocl.log").is_empty());
}

#[test]
fn compiler_options_reach_the_modules_that_clm_gives_them_to() {
    let sandbox = sandbox();
    prints(&mut tool(&sandbox, "run main -dynamics -fusion -generic_fusion -desc -exl -nw -nou"), 1);
    let expected = ["-dynamics -desc -exl -w Lib", "-dynamics -fusion -generic_fusion -desc -exl -w main"];
    assert_eq!(sandbox.take_log("cocl.log"), expected);
}

#[test]
fn libraries_are_chosen_by_name() {
    let sandbox = sandbox();
    sandbox.write("main.icl", main_importing("Data.Extra"));
    sandbox.write("home/lib/Extras/Data/Extra.icl", library("Data.Extra", 4));
    sandbox.write("home/lib/Extras/Data/Extra.dcl", "");
    refuses(&mut tool(&sandbox, "run main"), &["Data.Extra", "add `-IL Extras`"]);
    refuses(&mut tool(&sandbox, "run main -IL Extra"), &["no library Extra", "lib/Extras"]);
    prints(&mut tool(&sandbox, "run main -IL Extras"), 4);
}

#[test]
fn an_error_of_the_compiler_is_relayed_until_it_is_mended() {
    let sandbox = sandbox();
    prints(&mut tool(&sandbox, "run main"), 1);
    sandbox.write("main.icl", "Error [main.icl,3]: x undefined");
    for _ in 0..2 {
        refuses(&mut tool(&sandbox, "run main"), &["Error [main.icl,3]: x undefined", "cannot compile"]);
    }
    sandbox.write("main.icl", main_importing("Lib"));
    prints(&mut tool(&sandbox, "run main"), 1);
}

#[test]
fn an_unusable_installation_is_named() {
    let sandbox = sandbox();
    fs::remove_file(sandbox.path("home/lib/exe/cocl")).unwrap();
    refuses(&mut tool(&sandbox, "run main"), &["cannot find the Clean compiler", "home/lib/exe/cocl"]);
    refuses(tool(&sandbox, "run main").env("CLEAN_HOME", "gone"), &["CLEAN_HOME is gone"]);
    refuses(tool(&sandbox, "run main").env("CLEAN_HOME", ""), &["no Clean to compile", "CLEAN_HOME", "nitrile fetch"]);
}

#[test]
fn a_nitrile_project_uses_its_32_bit_packages() {
    let sandbox = sandbox();
    sandbox.write("project/src/main.icl", main_importing("Lib"));
    for (target, value) in [("linux-x64", 64), ("linux-x86", 32)] {
        let packages = format!("project/nitrile-packages/{target}");
        sandbox.link(&format!("{packages}/.home/exe/cocl"), project("driver/tests/mocks/cocl"));
        sandbox.write(&format!("{packages}/base-stdenv/lib/Lib.icl"), library("Lib", value));
    }
    prints(&mut tool(&sandbox, "run project/src/main.icl"), 32);
}
