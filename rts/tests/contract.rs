//! The runtime supplies what the code generator and `_system` count on.

use abc_parser::{Directive, Instruction, Item};
use clean_thumb_rts::{LINUX_ARCHIVE, ROOTS, SYSTEM_ABC};
use codegen_thumb2::abi::descriptor::Core;
use codegen_thumb2::abi::{VERSION_SYMBOL, runtime};
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

fn symbols(filter: &str) -> BTreeSet<String> {
    list(&["--just-symbols", "--special-syms", filter])
}

/// The lines that `nm` prints for the archive.
fn list(options: &[&str]) -> BTreeSet<String> {
    let archive = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&archive, LINUX_ARCHIVE).unwrap();
    let mut command = Command::new("arm-linux-gnueabihf-nm");
    let listed = command.args(options).arg(archive.path()).output();
    String::from_utf8(listed.expect("binutils are installed").stdout).unwrap().lines().map(String::from).collect()
}

#[test]
fn the_archive_defines_every_symbol_of_the_abi() {
    // The others are the program's, `_system`'s or the C library's.
    let is_for_linux = |name: &str| ![runtime::soft_float::ADD, runtime::soft_float::SUBTRACT].contains(&name);
    let own =
        runtime::symbols().filter(|name| name.starts_with("clean_") && name != runtime::START && is_for_linux(name));
    let data = [VERSION_SYMBOL, runtime::SMALL_INTEGER_BOXES, runtime::STATIC_CHARACTERS, runtime::INDIRECTION];
    let strings = ["catAC", "sliceAC", "updateAC", "ItoAC"];
    let names = own.chain([&data[..], &strings, &runtime::LEAF_ROUTINES].concat().into_iter().map(String::from));
    let defined = symbols("--defined-only");
    assert_eq!(names.filter(|name| !defined.contains(name)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn no_code_is_in_arm_state() {
    let defined = symbols("--defined-only");
    assert!(defined.contains("$t") && !defined.contains("$a"));
}

#[test]
fn the_roots_are_the_labels_that_the_archive_needs() {
    let system = abc_parser::parse(SYSTEM_ABC.as_bytes()).unwrap();
    let mut needed = symbols("--undefined-only");
    needed.retain(|name| system.find(name).is_some());
    assert_eq!(needed, ROOTS.map(String::from).into());
}

#[test]
fn system_starts_with_the_core_descriptors_and_calls_functions_that_exist() {
    let system = abc_parser::parse(SYSTEM_ABC.as_bytes()).unwrap();
    let defined = symbols("--defined-only");
    let mut descriptors = Vec::new();
    for line in system.lines().iter() {
        match line.item {
            Item::Directive(Directive::Desc { label, arity, name, .. }) => {
                descriptors.push((*label, *arity as i32, &name[..]))
            }
            Item::Instruction(Instruction::CCall { function, .. }) => {
                assert!(defined.contains(&**function), "{function}")
            }
            _ => {}
        }
    }
    let core = Core::ALL
        .map(Core::declaration)
        .map(|(label, arity, name)| (system.find(label).unwrap(), arity, name.as_bytes()));
    assert_eq!(descriptors[..core.len()], core);
}

/// Takes away the files that need no other, until none is left.
#[test]
fn the_files_of_the_runtime_form_layers() {
    let files_and_symbols = |filter| -> Vec<(String, String)> {
        let lines = list(&["--print-file-name", "--extern-only", filter]);
        let split = |line: &str| Some((line.split(':').nth(1)?.into(), line.split_whitespace().last()?.into()));
        lines.iter().filter_map(|line| split(line)).collect()
    };
    let homes: BTreeMap<_, _> =
        files_and_symbols("--defined-only").into_iter().map(|(file, name)| (name, file)).collect();
    let needs = files_and_symbols("--undefined-only");
    let mut uses: BTreeSet<_> = needs.iter().filter_map(|(file, name)| Some((file, homes.get(name)?))).collect();
    assert!(!uses.is_empty());
    while !uses.is_empty() {
        let users: BTreeSet<_> = uses.iter().map(|&(user, _)| user).collect();
        let before = uses.len();
        uses.retain(|(_, used)| users.contains(used));
        assert!(uses.len() < before, "a circle is among {uses:#?}");
    }
}
