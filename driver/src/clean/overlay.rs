//! The definition modules that say what machine the code is for, as they are for 32-bit ARM Linux.
//!
//! An installation has them for its own machine. Corrected copies go in the cache, and the compiler finds those first.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use crate::cache::Cache;
use crate::output;
use crate::search::{self, SearchPath};

/// A module, and its macros of the form `NAME yes no :== yes`, each with its answer for the target.
type Questions = (&'static str, &'static [(&'static str, bool)]);

const MODULES: [Questions; 3] = [
    ("StdInt", &[("IF_INT_64_OR_32", false)]),
    ("System.OS", &[("IF_LINUX32", true), ("IF_LINUX64", false)]),
    ("System._Architecture", &[("IF_ARM", true), ("IF_INTEL", false)]),
];
/// What `OS_NAME` is, and what it should be.
const SYSTEM_NAME: (&str, &str) = ("\"Linux (64-bit)\"", "\"Linux (32-bit)\"");

/// The search path, behind the folders of the corrected modules.
pub fn overlaid(search_path: &SearchPath, cache: &Cache) -> Result<SearchPath> {
    let mut folders = Vec::new();
    for (module, questions) in MODULES {
        if let Some(original) = search_path.tried(module, "dcl").pop().filter(|path| path.is_file()) {
            let text = String::from_utf8_lossy(&output::read(&original)?).into_owned();
            let corrected = answer_all(&text, questions)
                .with_context(|| format!("cannot make a version of {} for 32-bit ARM", original.display()))?;
            if corrected != text {
                folders.push(store(module, &corrected, cache)?);
            }
        }
    }
    Ok(SearchPath::new(folders.into_iter().chain(search_path.folders().iter().cloned())))
}

/// Returns the source folder in which the module then lies.
fn store(module: &str, text: &str, cache: &Cache) -> Result<PathBuf> {
    let name = search::source_file(Path::new(""), module, "dcl");
    let file = cache.file(&name.to_string_lossy(), text.as_bytes())?;
    Ok(search::source_folder(&file, module).to_owned())
}

fn answer_all(text: &str, questions: &[(&str, bool)]) -> Result<String> {
    let mut lines: Vec<_> = text.split('\n').map(|line| line.replace(SYSTEM_NAME.0, SYSTEM_NAME.1)).collect();
    for &(name, answer) in questions.iter().filter(|(name, _)| text.contains(name)) {
        let rewritten = lines.iter_mut().filter_map(|line| answered(line, name, answer).map(|new| *line = new));
        if rewritten.count() == 0 {
            return Err(anyhow!("it does not define {name} on one line, as `{name} yes no :== yes` or `:== no`"));
        }
    }
    Ok(lines.join("\n"))
}

/// The line with that answer, if it defines the macro.
fn answered(line: &str, name: &str, answer: bool) -> Option<String> {
    let (head, body) = line.split_once(":==")?;
    let [defined, yes, no] = head.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let old = body.split([' ', '\t', '\r', ';']).find(|word| !word.is_empty())?;
    let new = if answer { yes } else { no };
    (defined == name && [yes, no].contains(&old)).then(|| format!("{head}:=={}", body.replacen(old, new, 1)))
}

#[cfg(test)]
mod tests {
    use super::answer_all;

    #[test]
    fn a_macro_gets_its_answer_and_nothing_else_changes() {
        let questions = [("IF_A", false), ("IF_B", true), ("IF_ABSENT", true)];
        let text = "// IF_A\r\nIF_A a64 a32 :== a64;\r\nIF_AB x y :== x\nIF_B\tb other\t:== other // other\n";
        let expected = "// IF_A\r\nIF_A a64 a32 :== a32;\r\nIF_AB x y :== x\nIF_B\tb other\t:== b // other\n";
        assert_eq!(answer_all(text, &questions).unwrap(), expected);
        assert_eq!(answer_all(expected, &questions).unwrap(), expected);
    }

    #[test]
    fn a_macro_of_another_form_is_refused() {
        for text in ["IF_A a b\n\t:== a\n", "IF_A a b :== IF_C a b\n"] {
            assert!(answer_all(text, &[("IF_A", false)]).unwrap_err().to_string().contains("IF_A"));
        }
    }
}
