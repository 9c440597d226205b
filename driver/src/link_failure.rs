//! Says why a link failed. A linker lists every use of a missing name, and stands far from the cause.

use std::collections::HashSet;

use anyhow::{Error, anyhow};

use crate::report;

/// How GNU ld and gold, and lld, begin the name of what they miss.
const MISSING_LIBRARY: [&str; 2] = ["cannot find -l", "unable to find library -l"];
const MISSING_SYMBOL: [&str; 2] = ["undefined reference to ", "undefined symbol: "];
/// What GNU ld says after the name of an archive, and of a shared library, for another processor.
const FOREIGN_FILE: [&str; 2] = [": error adding symbols: file ", ": file not recognized: file format"];
const MOST_NAMES: usize = 4;
const MOST_LINES: usize = 12;

/// `left_out` has the reasons for the C parts that the link went without.
pub fn explain(program: &str, failure: &Error, left_out: Vec<Error>) -> Error {
    let said = format!("{failure:#}");
    if let Some(file) = foreign_file(&said) {
        return anyhow!(
            "cannot link {program}: {file} is not a library for 32-bit ARM\n\
             help: build it with the cross compiler, or take it from its :armhf package"
        );
    }
    let libraries = names_after(&said, MISSING_LIBRARY);
    if let Some(first) = libraries.first() {
        return anyhow!(
            "cannot link {program}: cannot find {} for 32-bit ARM\n\
             help: give its folder with `-L DIR` or its file with `--link lib{first}.a`, or install its :armhf package",
            list(&libraries, |name| format!("-l{name}"))
        );
    }
    let symbols = names_after(&said, MISSING_SYMBOL);
    if symbols.is_empty() {
        return anyhow!("cannot link {program}: {}", shorten(&said));
    }
    let help = if left_out.is_empty() {
        "\nhelp: give the C, object or library that defines it with `--link FILE`"
    } else {
        ""
    };
    let symbols = list(&symbols, |name| format!("`{name}'"));
    report::combine(
        left_out.into_iter().chain([anyhow!("cannot link {program}: undefined reference to {symbols}{help}")]),
    )
}

fn foreign_file(text: &str) -> Option<&str> {
    let (before, _) = text.lines().find_map(|line| FOREIGN_FILE.iter().find_map(|phrase| line.split_once(phrase)))?;
    before.rsplit(": ").next()
}

/// Each once, in the order of the text.
fn names_after<'a>(text: &'a str, phrases: [&str; 2]) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    let rests = text.lines().filter_map(|line| phrases.iter().find_map(|phrase| line.split_once(phrase)));
    let names = rests.filter_map(|(_, rest)| rest.trim_start_matches(['`', '\'']).split(['\'', ':']).next());
    names.filter(|&name| seen.insert(name)).collect()
}

fn list(names: &[&str], show: impl Fn(&str) -> String) -> String {
    let shown = names.iter().take(MOST_NAMES).map(|name| show(name)).collect::<Vec<_>>().join(", ");
    if names.len() > MOST_NAMES { format!("{shown} and {} more", names.len() - MOST_NAMES) } else { shown }
}

fn shorten(said: &str) -> String {
    let lines: Vec<_> = said.lines().filter(|line| !line.starts_with("collect2:")).collect();
    match lines.split_at_checked(MOST_LINES) {
        Some((first, rest @ [_, ..])) => format!("{}\n({} more lines)", first.join("\n"), rest.len()),
        _ => lines.join("\n"),
    }
}
