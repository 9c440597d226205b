//! The passes on finished code each have a module in `abc`, and a snapshot of its assembly without and with them.

use codegen_thumb2::{Level, Options, Scope, assembly, layout};
use std::fs;
use std::path::Path;

pub const PASSES: [&str; 4] = ["merge", "outline", "cross-jump", "arrange"];
/// Each is named after its pass.
const FURTHER_CASES: [&str; 1] = ["outline.check"];

#[test]
fn each_changes_its_module() {
    for case in PASSES.into_iter().chain(FURTHER_CASES) {
        let (abc, pass) = (module(case), case.split('.').next().unwrap());
        let (without, with) = (compile(&abc, vec![pass.to_owned()]), compile(&abc, Vec::new()));
        assert_ne!(without, with, "`{pass}` changes nothing");
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(case, format!("; -Os --disable {pass}\n\n{without}\n\n; -Os\n\n{with}"));
        });
    }
}

fn module(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/passes/abc/{name}.abc"))).unwrap()
}

fn compile(abc: &[u8], disabled_passes: Vec<String>) -> String {
    names_and_instructions(&assemble(abc, disabled_passes))
}

fn assemble(abc: &[u8], disabled_passes: Vec<String>) -> String {
    let options = Options { level: Level::Os, verify: true, disabled_passes, ..Options::default() };
    let compiled = codegen_thumb2::compile(&[&abc_parser::parse(abc).unwrap()], Scope::Module, &options).unwrap();
    assert!(compiled.warnings.is_empty(), "{:?}", compiled.warnings);
    assembly::write(&layout::lay_out(compiled.object))
}

/// Leaves out directives, and the definitions of local labels.
fn names_and_instructions(assembly: &str) -> String {
    let lines = assembly.lines().filter(|line| !line.trim_start().starts_with('.'));
    lines.map(unnumbered).collect::<Vec<_>>().join("\n")
}

/// The number of an outlined routine depends on how many symbols the runtime has.
fn unnumbered(line: &str) -> String {
    match line.split_once("shared.") {
        Some((before, after)) => format!("{before}shared.N{}", after.trim_start_matches(|c: char| c.is_ascii_digit())),
        None => line.to_owned(),
    }
}
