//! The benchmarks, with upstream's figures for them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

const UPSTREAM_FIGURES: &str = "examples/corpus/upstream.tsv";
const CORPUS: &str = "examples/corpus";
/// What the table has in place of a figure for an input that does not exist.
const NO_FIGURE: &str = "-";
/// The model with its most doubtful parameters the other way.
const OTHER_CORE: &str = ",store_prefetch=1,dual=0,patterns=4096,history=8,targets=256";

/// Upstream has figures for these.
#[derive(Clone, Copy, PartialEq)]
pub enum Conditions {
    Usual,
    LargeInput,
    OtherCore,
}

impl Conditions {
    /// What follows the other arguments of the plugin that models cycles.
    pub fn model(self) -> &'static str {
        if self == Conditions::OtherCore { OTHER_CORE } else { "" }
    }
}

/// A path under the top of the repository.
pub fn project(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("").join(path)
}

pub fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub struct Program {
    pub name: String,
    /// Its folder in the corpus. Each set has its own means.
    pub set: String,
    pub conditions: Conditions,
    pub abc: PathBuf,
    pub input: PathBuf,
    pub expected: String,
    pub upstream: Upstream,
}

/// Of the Thumb-2 back end, unless the name says ARM.
pub struct Upstream {
    pub cycles: u64,
    pub instructions: u64,
    pub words: u64,
    pub module_bytes: u64,
    pub executable_bytes: u64,
    /// Not known for the large input.
    pub arm_instructions: Option<u64>,
    pub arm_module_bytes: u64,
}

impl Program {
    /// Those that have an input for the conditions, set by set.
    pub fn all(conditions: Conditions) -> Result<Vec<Program>> {
        let table = read_text(&project(UPSTREAM_FIGURES))?;
        let mut rows = table.lines().map(|line| line.split('\t'));
        let heading = rows.next().with_context(|| format!("{UPSTREAM_FIGURES} is empty"))?;
        let rows = rows.map(|row| heading.clone().zip(row).collect::<HashMap<_, _>>());
        let has_input =
            |row: &HashMap<_, _>| conditions != Conditions::LargeInput || row.get("large_cycles") != Some(&NO_FIGURE);
        rows.filter(has_input).map(|row| Program::of_row(&row, conditions)).collect()
    }

    fn of_row(row: &HashMap<&str, &str>, conditions: Conditions) -> Result<Program> {
        let text = |column| row.get(column).with_context(|| format!("{UPSTREAM_FIGURES} has no column `{column}`"));
        let (name, set, large) = (*text("program")?, *text("folder")?, conditions == Conditions::LargeInput);
        let figure = |column: &str| {
            let number = row.get(column).and_then(|text| text.parse().ok());
            number.with_context(|| format!("{UPSTREAM_FIGURES} has no number under `{column}` for `{name}`"))
        };
        let (prefix, size) = if large { ("large_", ".large") } else { ("", "") };
        let folder = project(CORPUS).join(set);
        Ok(Program {
            name: name.into(),
            set: set.into(),
            conditions,
            abc: folder.join(format!("Clean System Files/{name}.abc")),
            input: folder.join(format!("{name}{size}.stdin")),
            expected: read_text(&folder.join(format!("{name}{size}.expected")))?,
            upstream: Upstream {
                cycles: figure(&format!(
                    "{}cycles",
                    if conditions == Conditions::OtherCore { "other_" } else { prefix }
                ))?,
                instructions: figure(&format!("{prefix}instructions"))?,
                words: figure(&format!("{prefix}words"))?,
                module_bytes: figure("object_bytes")?,
                executable_bytes: figure("executable_bytes")?,
                arm_instructions: (!large).then_some(figure("arm_instructions")?),
                arm_module_bytes: figure("arm_object_bytes")?,
            },
        })
    }
}
