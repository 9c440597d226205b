//! Makes one ABC program of many, since building and starting an executable costs more than a small program does.
//!
//! The definitions of each program, which blank lines separate, are dealt out over two modules. So calls, thunks and
//! descriptors cross between modules. A third module runs the programs that its input names.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

/// A program is started by its number, which is one byte of the executable's input.
pub const MOST_PROGRAMS: usize = 250;
/// The main one comes first.
pub const MODULES: [&str; 3] = ["batch", "even", "odd"];

/// The directives that say something of a whole module.
const HEADER_DIRECTIVES: [&str; 5] = [".comp", ".start", ".endinfo", ".module", ".export"];
const DESCRIPTOR_DIRECTIVES: [&str; 3] = [".desc", ".descs", ".record"];
const OTHER_DEFINING_DIRECTIVES: [&str; 2] = [".caf", ".string"];

#[derive(Default)]
struct Part {
    /// The lines that export and import labels.
    links: BTreeSet<String>,
    body: String,
}

/// Where a label is defined.
struct Home {
    part: usize,
    /// The directive by which the other part gets it.
    import: &'static str,
}

/// The texts of [`MODULES`].
pub fn modules(programs: &[&str]) -> [String; 3] {
    let mut parts = [Part::default(), Part::default()];
    let starts: Vec<_> = programs.iter().enumerate().map(|(number, text)| deal(text, number, &mut parts)).collect();
    let [even, odd] = parts;
    let library = |name, Part { links, body }| header(name, "_nostart_", &[]) + &String::from_iter(links) + &body;
    [dispatcher(&starts), library(MODULES[1], even), library(MODULES[2], odd)]
}

fn header(name: &str, start: &str, imports: &[&str]) -> String {
    let depends: String = imports.iter().map(|name| format!(".depend \"{name}\"\n")).collect();
    format!(".comp 920 000000000000000\n.start {start}\n{depends}.endinfo\n.module m \"{name}\"\n")
}

fn lines_by_part(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split("\n\n").enumerate().flat_map(|(index, lines)| lines.lines().map(move |line| (index % 2, line)))
}

fn homes(text: &str) -> HashMap<&str, Home> {
    let mut homes = HashMap::new();
    for (part, line) in lines_by_part(text).filter(|line| !line.1.starts_with(['\t', '|'])) {
        let mut words = line.split_whitespace();
        let (label, import) = match (words.next(), words.next()) {
            (Some(directive), Some(label)) if DESCRIPTOR_DIRECTIVES.contains(&directive) => (label, ".impdesc"),
            (Some(directive), Some(label)) if OTHER_DEFINING_DIRECTIVES.contains(&directive) => (label, ".implab"),
            (Some(label), None) if !label.starts_with('.') => (label, ".implab"),
            _ => continue,
        };
        homes.insert(label, Home { part, import });
    }
    homes
}

/// Adds a program to the parts, with its number in each of its labels. Gives the label at which it starts.
fn deal(text: &str, number: usize, parts: &mut [Part; 2]) -> String {
    let (homes, prefix) = (homes(text), format!("p{number}_"));
    for (part, line) in lines_by_part(text) {
        let mut words = line.split(' ');
        let first = words.next().unwrap_or_default();
        if first.starts_with(".imp") {
            parts.iter_mut().for_each(|part| _ = part.links.insert(format!("{line}\n")));
        } else if !HEADER_DIRECTIVES.contains(&first) && !first.starts_with('|') {
            for word in [first].into_iter().chain(words) {
                let home = homes.get(word);
                if let Some(home) = home.filter(|home| home.part != part) {
                    parts[part].links.insert(format!("{} {prefix}{word}\n", home.import));
                    parts[home.part].links.insert(format!(".export {prefix}{word}\n"));
                }
                parts[part].body.extend([if home.is_some() { &prefix } else { "" }, word, " "]);
            }
            parts[part].body.push('\n');
        }
    }
    let start = text.lines().find_map(|line| line.strip_prefix(".start ")).expect("a program has a `.start`");
    parts[homes[start].part].links.insert(format!(".export {prefix}{start}\n"));
    prefix + start
}

/// It calls the functions of `harness.c` around each program.
fn dispatcher(starts: &[String]) -> String {
    let mut text = header(MODULES[0], "dispatch", &MODULES[1..]);
    text += ".export dispatch\n.o 0 0\ndispatch\nnext\n\tccall begin_program \":I\"\n";
    for (number, start) in starts.iter().enumerate() {
        write!(
            text,
            ".implab {start}\n\teqI_b {number} 0\n\tjmp_false not{number}\n\tpop_b 1\n\
             .d 0 0\n\tjsr {start}\n.o 0 0\n\tjmp done\nnot{number}\n"
        )
        .unwrap();
    }
    text + "\tpop_b 1\n.d 0 0\n\trtn\ndone\n\tccall end_program \":V\"\n\tjmp next\n"
}
