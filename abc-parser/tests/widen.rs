//! What widening writes. That the result runs is for the driver's tests to show.

use abc_parser::{Module, Obstacle, Unwidened, parse, widen};

const OPTIONS_32: &str = "000000000000000";
const OPTIONS_64: &str = "000000000010000";

/// `body` has a semicolon between lines. A label ends in a colon.
fn module(options: &str, name: &str, depends: &[&str], body: &str) -> Module {
    let depends: String = depends.iter().map(|name| format!(".depend \"{name}\"\n")).collect();
    let line = |line: &str| match line.strip_suffix(':') {
        Some(label) => format!("{label}\n"),
        None if line.starts_with('.') => format!("{line}\n"),
        None => format!("\t{line}\n"),
    };
    let body: String = body.split(';').map(str::trim).map(line).collect();
    parse(format!(".comp 920 {options}\n{depends}.endinfo\n.module m \"{name}\"\n{body}").as_bytes()).unwrap()
}

#[track_caller]
fn becomes(narrow: &str, wide: &str) {
    let mut modules = [module(OPTIONS_64, "M", &[], narrow)];
    assert_eq!(widen(&mut modules), []);
    assert!(!modules[0].header().is_64_bit());
    assert_eq!(modules[0].to_string(), module(OPTIONS_32, "M", &[], wide).to_string());
}

#[test]
fn a_packed_real_takes_two_slots_and_one_word() {
    becomes(
        ".o 1 1 i; f:; select REAL32 0 1; push_b 0; addR; .d 0 1 r; rtn",
        ".o 1 1 i; f:; select REAL32 0 1; push_b 1; push_b 1; addR; .d 0 2 r; rtn",
    );
}

#[test]
fn the_offsets_of_selectors_follow_their_fields() {
    let selectors = |[real, int, file]: [&str; 3], sizes| {
        format!(
            ".record k dii 0 2 \"R\"; .record r raif 1 {sizes} \"R\"; .descs d1 _ REAL {real} \"R.real\"; \
             .descs d2 _ INT {int} \"R.int\"; .descs d3 _ FILE {file} \"R.file\"; .descs d4 _ _ 1 0 \"R.node\""
        )
    };
    becomes(&selectors(["3 0", "4 0", "6 5"], 4), &selectors(["3 4", "5 0", "7 6"], 5));
    becomes(
        ".record r ra 1 1 \"R\"; .descs d _ REAL 2 0 \"R.x\"",
        ".record r ra 1 2 \"R\"; .descs d _ REAL 3 4 \"R.x\"",
    );
}

#[test]
fn masks_get_a_bit_for_each_word() {
    becomes(
        ".record r ira 1 2 \"R\"; .o 2 1 r; f:; fill3_r r 1 2 1 001; .d 1 0; rtn",
        ".record r ira 1 3 \"R\"; .o 2 2 r; f:; fill3_r r 1 3 1 0011; .d 1 0; rtn",
    );
    becomes(
        ".nu 1 2 _; .o 1 0; n:; push_node_u _ 1 2; .o 2 2 ri; s:; fillcp_u _ 1 2 n 1 1111; jmp_eval",
        ".nu 1 3 _; .o 1 0; n:; push_node_u _ 1 3; .o 2 3 ri; s:; fillcp_u _ 1 3 n 1 11111; jmp_eval",
    );
}

#[test]
fn a_code_block_of_one_instruction_may_count_two_slots() {
    becomes(".o 0 1 r; f:; no_op; .d 0 2 ii; rtn", ".o 0 2 r; f:; no_op; .d 0 2 ii; rtn");
    becomes(".o 1 0; f:; repl_r_args 1 2; .d 1 1 r; rtn", ".o 1 0; f:; repl_r_args 1 2; .d 1 2 r; rtn");
}

#[test]
fn code_that_a_supplement_joins_is_taken_to_count_words() {
    let body =
        |slots| format!(".o 0 {slots} r; f:; pop_b 2; inner:; halt; .supplement; .replace inner; pushR 1.0; pop_b 2");
    becomes(&body(1), &body(2));
}

#[test]
fn only_the_records_that_a_module_can_see_are_tested_for() {
    const READER: &str = ".record own iii 0 3 \"Own\"; .o 1 0; f:; push_r_args_b 0 0 3 3 1; .d 1 1 i; rtn";
    let tests_for = |label: &str, export: &str, depends: &[&str]| {
        let other = module(OPTIONS_64, "Other", &[], &format!("{export}; .record {label} rii 0 3 \"R\""));
        let mut modules = [module(OPTIONS_64, "M", depends, READER), other];
        assert_eq!(widen(&mut modules), []);
        modules[0].to_string().contains("eq_desc")
    };
    assert!(tests_for("e_Other_rR", ".export e_Other_rR", &["Other"]));
    assert!(!tests_for("e_Other_rR", ".export e_Other_rR", &[]));
    assert!(!tests_for("rR", "", &["Other"]));
    assert!(tests_for("r_Just#R", "", &[]));
}

#[test]
fn an_obstacle_costs_only_its_own_routine() {
    let mut modules = [module(OPTIONS_64, "M", &[], ".o 0 1 r; f:; incI; .d 0 1 i; rtn; .o 0 1 r; g:; pop_b 1; halt")];
    assert_eq!(widen(&mut modules), [Unwidened { module: 0, line: 6, obstacle: Obstacle::Confusion }]);
    let expected = module(OPTIONS_32, "M", &[], ".o 0 2 r; f:; halt; .o 0 2 r; g:; pop_b 2; halt");
    assert_eq!(modules[0].to_string(), expected.to_string());
}
