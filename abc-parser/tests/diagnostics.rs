//! What users read when a file is wrong.

use abc_parser::{Diagnostic, MAX_DIAGNOSTICS, MAX_DIGITS, MAX_INPUT_BYTES, parse};

fn report(source: impl AsRef<[u8]>) -> String {
    parse(source.as_ref()).unwrap_err().render("Main.abc", source.as_ref())
}

fn report_lines(lines: &[&str]) -> String {
    let source = format!(".comp 920 0\n.endinfo\n{}", lines.join("\n"));
    assert_eq!(parse(source.as_bytes()).unwrap_err().len(), lines.len().min(MAX_DIAGNOSTICS));
    report(source)
}

#[test]
fn not_a_whole_file() {
    let files: [&[u8]; 6] = [
        b"",
        b"\x7fELF\x01\0\xff\n\"",
        b"\xff\xfe.\0c\0o\0m\0p\0",
        b".comp 92",
        b".comp 920 0\n.depend \"StdEnv\"\n",
        b".comp 920 0\n.endinfo\n.comp 920 0\n",
    ];
    insta::assert_snapshot!(files.map(report).join("\n\n"));
}

#[test]
fn mnemonics() {
    insta::assert_snapshot!(report_lines(&["\tpsuh_a 1", "\tPushi 1", ".exprot x", "\tfrobnicate", "pop_a 1"]));
}

#[test]
fn numbers() {
    insta::assert_snapshot!(report_lines(&[
        "\tload_i 4294967297",
        "\tload_i -2147483649",
        "\tload_i 0x10000000000000000",
        "\tpushI --1",
        "\tpop_a -1",
        "\tbuild _ -5 n1",
        "\tpushR nan",
        "\tpushZR 1e99999",
    ]));
}

#[test]
fn other_operands() {
    insta::assert_snapshot!(report_lines(&[
        "\tupdate_a 1 | one short",
        "\trtn 1",
        "\tjmp _",
        "\tjmp café",
        "\tbuildAC \"é\" \"open",
        "\tbuildAC \"open\\\"",
        "\tpushC 'ab'",
        "\tpushC '\\400'",
        ".d 0 1 r",
        ".o 0 1 x",
        "\tccall f \"IX:I\"",
        "\tccall f \"II\"",
    ]));
}

#[test]
fn limits_are_named() {
    let long = report_lines(&[&format!("\tpushZ {}", "9".repeat(MAX_DIGITS + 1))]);
    assert!(long.contains("at most 10000 digits") && long.len() < 1000, "{long}");
    assert!(report(vec![0; MAX_INPUT_BYTES + 1]).contains("larger than the limit of 128 MiB"));
    assert!(report_lines(&["\twrong"; 100]).ends_with("Main.abc has more errors than these 20"));
}

#[test]
fn later_stages_report_by_line_number() {
    let error = Diagnostic::new(2, "the A stack is empty").with_help("check the `.o` above");
    insta::assert_snapshot!(error.render("Main.abc", b"s1\r\n\tpop_a 1\r\n"));
}

#[test]
fn carriage_returns_alone_are_named() {
    let errors = abc_parser::parse(b".comp 920 0\r.endinfo\r").unwrap_err();
    assert!(errors[0].message.contains("carriage return"), "{errors}");
}
