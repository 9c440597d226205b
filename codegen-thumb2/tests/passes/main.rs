//! Each optional pass has a module in `abc`, and a snapshot of what that becomes without the pass and with it.

use View::{After, Assembly};
use codegen_thumb2::Level::{self, O1, O2, Os};
use codegen_thumb2::{Options, Scope, assembly, elf, layout, machine_step_names, optional_pass_names};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// What a snapshot shows.
#[derive(Clone, Copy)]
enum View {
    /// The IR after a later pass, which runs whether or not the one under test does.
    After(&'static str),
    Assembly,
}

/// Makes a test of each row: the pass, with `_` for `-`, its level, its view, and passes that would clutter that.
macro_rules! cases {
    ($($name:ident: $level:expr, $view:expr $(, without $other:literal)*;)*) => {
        const CASES: &[&str] = &[$(stringify!($name)),*];

        $(#[test]
        fn $name() {
            let snapshot = effect(&pass_of(stringify!($name)), $level, $view, &[$($other),*]);
            insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(snapshot) });
        })*
    };
}

cases! {
    loops: O1, After("switch");
    reals: O1, After("switch");
    escape: O1, After("switch"), without "sink";
    simplify: O1, After("switch");
    inline: Os, After("switch");
    statics: Os, After("switch");
    specialise: O2, After("switch"), without "base-cases";
    entries: O1, After("switch");
    accumulate: O2, After("switch"), without "base-cases";
    base_cases: O2, After("switch");
    conventions: Os, After("switch");
    bounds: O2, After("switch");
    headers: O2, After("switch");
    sink: O1, After("switch");
    switch: O1, After("lower");
    hoist: O2, After("lower");
    thread: Os, After("switch");
    unbox: Os, After("switch");
    speculate: Os, After("switch");
    merge: Os, Assembly;
    outline: Os, Assembly;
}

#[test]
fn every_optional_pass_has_a_case() {
    let optional = optional_pass_names().into_iter().filter(|&pass| machine_step_names().all(|step| step != pass));
    let covered: BTreeSet<_> = CASES.iter().map(|name| pass_of(name)).collect();
    assert_eq!(covered, optional.map(String::from).collect());
}

fn pass_of(case: &str) -> String {
    case.replace('_', "-")
}

/// The pass's module without the pass and with it. The two must differ, in the view and as objects.
fn effect(pass: &str, level: Level, view: View, others: &[&str]) -> String {
    let abc = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/passes/abc/{pass}.abc"))).unwrap();
    let [without, with] = [&[others, &[pass]].concat(), others].map(|disabled| compile(&abc, level, view, disabled));
    assert_ne!(without.shown, with.shown, "`{pass}` changes nothing that the snapshot shows");
    assert!(without.object != with.object, "`{pass}` does not change the object");
    [without, with].map(|output| format!("; {}\n\n{}", output.flags, output.shown)).join("\n\n")
}

struct Output {
    /// The options, as the command line has them.
    flags: String,
    shown: String,
    object: Vec<u8>,
}

fn compile(abc: &[u8], level: Level, view: View, disabled: &[&str]) -> Output {
    let options = Options {
        level,
        verify: true,
        disabled_passes: disabled.iter().map(|&pass| pass.to_owned()).collect(),
        dump_after: if let After(pass) = view { vec![pass.to_owned()] } else { Vec::new() },
        ..Options::default()
    };
    let compiled = codegen_thumb2::compile(&[&abc_parser::parse(abc).unwrap()], Scope::Module, &options).unwrap();
    assert!(compiled.warnings.is_empty(), "{:?}", compiled.warnings);
    let image = layout::lay_out(compiled.object);
    let shown = match view {
        After(pass) => compiled.dumps.strip_prefix(&format!("; after {pass}\n")).unwrap().trim().to_owned(),
        Assembly => names_and_instructions(&assembly::write(&image)),
    };
    let flags = disabled.iter().fold(format!("-{level:?}"), |flags, pass| format!("{flags} --disable {pass}"));
    Output { flags, shown, object: elf::write(&image) }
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
