//! Each machine step has a module of ABC here, and a snapshot of its code without the step and with it.

use codegen_thumb2::cpu::Cpu;
use codegen_thumb2::{Level, Options, Scope, assembly, layout, machine_step_names};
use std::fs;
use std::path::Path;

/// Makes a test of each step, which is named with `_` for `-`.
macro_rules! cases {
    ($($name:ident),*) => {
        const CASES: &[&str] = &[$(stringify!($name)),*];

        $(#[test]
        fn $name() {
            let snapshot = effect(&step_of(stringify!($name)));
            insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
                insta::assert_snapshot!(snapshot)
            });
        })*
    };
}

cases!(
    returns,
    predicate,
    evaluations,
    preload,
    tails,
    result_flags,
    reuse_flags,
    schedule,
    narrow,
    writeback,
    free_link
);

/// The steps that only `-Os` has.
const FOR_SIZE: [&str; 3] = ["narrow", "writeback", "free-link"];

#[test]
fn every_step_has_a_case() {
    assert_eq!(CASES.iter().map(|case| step_of(case)).collect::<Vec<_>>(), machine_step_names().collect::<Vec<_>>());
}

#[test]
fn a_cortex_m3_loads_no_pair_whose_first_register_is_its_base() {
    let code_for =
        |cpu| code("erratum", Options { cpu: Cpu::named(cpu).unwrap(), level: Level::O1, ..Options::default() });
    assert!(code_for("cortex-m4").contains("ldrd r0, r1, [r0, #4]"), "{}", code_for("cortex-m4"));
    assert!(code_for("cortex-m3").contains("ldr r1, [r0, #8]\n    ldr r0, [r0, #4]"), "{}", code_for("cortex-m3"));
}

#[test]
fn a_cortex_m3_loads_no_such_pair_under_a_condition() {
    let code_for = |cpu| code("erratum-conditional", Options { cpu: Cpu::named(cpu).unwrap(), ..Options::default() });
    assert!(code_for("cortex-m4").contains("ldrdeq r0, r1, [r0, #4]"), "{}", code_for("cortex-m4"));
    assert!(code_for("cortex-m3").contains("ldreq r1, [r0, #8]\n    ldreq r0, [r0, #4]"), "{}", code_for("cortex-m3"));
}

#[test]
fn loads_from_raw_addresses_keep_their_order() {
    let code = code("volatile", Options::default());
    let position = |load| code.find(load).unwrap_or_else(|| panic!("no `{load}` in\n{code}"));
    assert!(position("#8]") < position("#64]"), "{code}");
}

fn step_of(case: &str) -> String {
    case.replace('_', "-")
}

fn effect(step: &str) -> String {
    let options = Options { level: if FOR_SIZE.contains(&step) { Level::Os } else { Level::O2 }, ..Options::default() };
    let without = code(step, Options { disabled_passes: vec![step.into()], ..options.clone() });
    let with = code(step, options);
    assert_ne!(without, with, "`{step}` changes nothing");
    format!("; --disable {step}\n{without}\n; with it\n{with}")
}

/// The instructions and labels. The labels are numbered in order of appearance, and only those in use are shown.
fn code(module: &str, options: Options) -> String {
    let abc =
        fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/machine/steps/{module}.abc"))).unwrap();
    let options = Options { verify: true, ..options };
    let compiled = codegen_thumb2::compile(&[&abc_parser::parse(&abc).unwrap()], Scope::Module, &options).unwrap();
    let text = assembly::write(&layout::lay_out(compiled.object));
    let used: Vec<_> = text.split_whitespace().filter(|word| word.starts_with(".L") && !word.ends_with(':')).collect();
    let mut seen = Vec::new();
    let mut rename = |word: &str| {
        let label = word.trim_end_matches(':').to_owned();
        if !seen.contains(&label) {
            seen.push(label.clone());
        }
        word.replace(&label, &format!("L{}", seen.iter().position(|known| *known == label).unwrap()))
    };
    let is_shown = |line: &&str| match line.strip_suffix(':') {
        Some(label) => !label.starts_with(".L") || used.contains(&label),
        None => !line.trim().is_empty() && !line.trim_start().starts_with('.'),
    };
    let mut shown = String::new();
    for line in text.lines().filter(is_shown) {
        let words = line.split_whitespace().map(|word| if word.starts_with(".L") { rename(word) } else { word.into() });
        shown += &format!("{}{}\n", if line.ends_with(':') { "" } else { "    " }, words.collect::<Vec<_>>().join(" "));
    }
    shown
}
