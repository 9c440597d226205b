//! Tests of the passes and of the verifier, as files of IR. Comments at the top of a file say what to check:
//!
//! - `run: LEVEL PASS...` runs just these passes. The result has a snapshot.
//! - `has: TEXT` and `lacks: TEXT` are about that result. A `|` separates texts that are on consecutive lines.
//! - `refused: TEXT` is part of what the verifier says.

mod shrinking;

use codegen_thumb2::{Level, Options, machine_step_names, optional_pass_names, run_passes};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

struct Case {
    name: String,
    text: String,
}

impl Case {
    fn all_in(folder: &str) -> Vec<Case> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes").join(folder);
        let paths: BTreeSet<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(!paths.is_empty());
        let read = |path: &Path| Case {
            name: path.file_stem().unwrap().to_str().unwrap().to_owned(),
            text: fs::read_to_string(path).unwrap(),
        };
        paths.iter().map(|path| read(path)).collect()
    }

    fn directives(&self, name: &str) -> Vec<&str> {
        let prefix = format!("; {name}: ");
        self.text.lines().filter_map(|line| line.strip_prefix(&prefix)).collect()
    }

    fn run(&self, only: impl Fn(&str) -> bool) -> String {
        let mut words = self.directives("run")[0].split(' ');
        let levels = [Level::O0, Level::O1, Level::O2, Level::Os];
        let level = words.next().and_then(|word| levels.into_iter().find(|level| format!("{level:?}") == word));
        let options = Options { level: level.unwrap(), verify: true, ..Options::default() };
        let passes: Vec<_> = words.filter(|pass| only(pass)).collect();
        run_passes(&self.text, &passes, &options).unwrap_or_else(|fault| panic!("{}: {fault}", self.name))
    }

    /// The pass that it is named after.
    fn pass(&self) -> &str {
        self.name.split('.').next().unwrap()
    }
}

fn has_lines(text: &str, wanted: &str) -> bool {
    let (lines, wanted): (Vec<_>, Vec<_>) = (text.lines().collect(), wanted.split(" | ").collect());
    lines.windows(wanted.len()).any(|lines| lines.iter().zip(&wanted).all(|(line, part)| line.contains(part)))
}

#[test]
fn passes_do_what_their_files_say() {
    for case in Case::all_in("ir") {
        let result = case.run(|_| true);
        for (directive, expected) in [("has", true), ("lacks", false)] {
            for text in case.directives(directive) {
                assert_eq!(has_lines(&result, text), expected, "{}: {directive}: {text}\n{result}", case.name);
            }
        }
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(case.name.as_str(), result);
        });
    }
}

#[test]
fn what_is_printed_parses_as_the_same() {
    for case in Case::all_in("ir") {
        let result = case.run(|_| true);
        assert_eq!(run_passes(&result, &[], &Options::default()), Ok(result), "{}", case.name);
    }
}

#[test]
fn every_optional_pass_has_a_case_that_it_changes() {
    let cases = Case::all_in("ir");
    let on_machine_code: Vec<_> = machine_step_names().chain(shrinking::PASSES).collect();
    for pass in optional_pass_names().into_iter().filter(|pass| !on_machine_code.contains(pass)) {
        let case = cases.iter().find(|case| case.name == pass).unwrap_or_else(|| panic!("`{pass}` has no case"));
        assert_ne!(case.run(|other| other != case.pass()), case.run(|_| true), "`{pass}` changes nothing");
    }
}

#[test]
fn the_verifier_refuses_faulty_ir() {
    for case in Case::all_in("verifier") {
        let fault = run_passes(&case.text, &[], &Options::default()).expect_err(&case.name);
        assert!(fault.contains(case.directives("refused")[0]), "{}: {fault}", case.name);
    }
}

#[test]
fn text_that_is_not_ir_is_refused_with_its_line() {
    let fault = run_passes("function f\n  b0():\n    v1: word = int[plus] 1, 2", &[], &Options::default());
    assert_eq!(fault, Err("line 3: `v1: word = int[plus] 1, 2` is not IR".to_owned()));
}
