//! A project file as a tree of named settings, each of which knows its line. Both formats are read into one.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use saphyr::{LoadableYamlNode, MarkedYaml, Scalar, YamlData};

use crate::report;

const MOST_BYTES: u64 = 16 << 20;
const MOST_LEVELS: usize = 32;
/// How far the IDE takes a tab to indent.
const TAB_COLUMNS: usize = 4;

pub struct Setting<'a> {
    file: &'a Path,
    line: usize,
    /// Empty for an item of a list.
    pub name: String,
    pub value: String,
    pub parts: Vec<Setting<'a>>,
}

impl<'a> Setting<'a> {
    /// The format of the IDE and cpm: a line is `Name` or `Name: value`, and its parts are indented under it.
    pub fn from_outline(file: &'a Path) -> Result<Self> {
        let text = read(file)?.replace("\r\n", "\n");
        // The settings that may yet get parts, outermost first, with their indentation.
        let mut open = vec![(None, Self::new(file, 1, "", ""))];
        for (line, number) in text.split(['\n', '\r']).zip(1..) {
            let content = line.trim();
            if content.is_empty() || content.starts_with('#') {
                continue;
            }
            let column =
                |column, space| if space == '\t' { (column / TAB_COLUMNS + 1) * TAB_COLUMNS } else { column + 1 };
            let indentation = Some(line.chars().take_while(|letter| letter.is_whitespace()).fold(0, column));
            close_from(&mut open, indentation);
            let (name, value) = content.split_once(':').unwrap_or((content, ""));
            let setting = Self::new(file, number, name.trim(), value.trim());
            let (_, owner) = open.last().expect("the root stays open");
            if !name.trim().chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
                bail!(setting.error("expected a name, alone or with a colon and a value"));
            }
            ensure!(
                owner.value.is_empty(),
                setting.error(format!("it is indented under {}, which has a value", owner.name))
            );
            ensure!(open.len() <= MOST_LEVELS, setting.error("it is nested too deeply"));
            open.push((indentation, setting));
        }
        close_from(&mut open, Some(0));
        Ok(open.remove(0).1)
    }

    /// The first document of the file.
    pub fn from_yaml(file: &'a Path) -> Result<Self> {
        let text = read(file)?;
        let documents = MarkedYaml::load_from_str(&text)
            .map_err(|error| anyhow!("{}:{}: {}", file.display(), error.marker().line(), error.info()))?;
        let root = Self::new(file, 1, "", "");
        Ok(match documents.first() {
            Some(document) => root.holding(document),
            None => root,
        })
    }

    fn new(file: &'a Path, line: usize, name: &str, value: &str) -> Self {
        Self { file, line, name: name.to_owned(), value: value.to_owned(), parts: Vec::new() }
    }

    fn holding(mut self, node: &MarkedYaml) -> Self {
        let at = |node: &MarkedYaml, name: &str| Self::new(self.file, node.span.start.line(), name, "");
        match &node.data {
            YamlData::Sequence(items) => self.parts = items.iter().map(|item| at(item, "").holding(item)).collect(),
            YamlData::Mapping(entries) => {
                self.parts = entries.iter().map(|(key, value)| at(key, &scalar(key)).holding(value)).collect();
            }
            _ => self.value = scalar(node),
        }
        self
    }

    /// As in the IDE, the last one counts if there are several.
    pub fn part(&self, name: &str) -> Option<&Self> {
        self.parts.iter().rfind(|part| part.name == name)
    }

    /// All the settings that are reached through parts with these names. An empty name stands for a list's items.
    pub fn all(&self, names: &[&str]) -> Vec<&Self> {
        let Some((first, rest)) = names.split_first() else { return vec![self] };
        self.parts.iter().filter(|part| part.name == *first).flat_map(|part| part.all(rest)).collect()
    }

    /// The values of a list, or the one value that stands in its place.
    pub fn items(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.parts).filter(|item| !item.value.is_empty())
    }

    pub fn required(&self, name: &str) -> Result<&Self> {
        let part = self.part(name).filter(|part| !part.value.is_empty() || !part.parts.is_empty());
        part.ok_or_else(|| self.error(format!("it has no {name}")))
    }

    /// The meaning of the value, whatever its case.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&self.value));
        let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        chosen
            .map(|(_, meaning)| *meaning)
            .ok_or_else(|| self.error(format!("`{}` is not one of {}", self.value, names())))
    }

    pub fn is_on(&self) -> Result<bool> {
        self.choice(&[("True", true), ("False", false)])
    }

    /// A number of bytes, perhaps more than 32 bits hold.
    pub fn size(&self) -> Result<u64> {
        let lowered = self.value.to_lowercase();
        let scaled = [('k', 1 << 10), ('m', 1 << 20), ('g', 1 << 30)]
            .into_iter()
            .find_map(|(suffix, unit)| Some((lowered.strip_suffix(suffix)?, unit)));
        let (digits, unit) = scaled.unwrap_or((&lowered, 1));
        let number =
            digits.parse::<u64>().map_err(|_| self.error(format!("`{}` is not a size in bytes", self.value)))?;
        Ok(number.saturating_mul(unit))
    }

    pub fn error(&self, cause: impl Display) -> Error {
        let name = if self.name.is_empty() { String::new() } else { format!("{}: ", self.name) };
        anyhow!("{}:{}: {name}{cause}", self.file.display(), self.line)
    }

    pub fn warn(&self, cause: impl Display) {
        report::warn(self.error(cause));
    }
}

/// Hands each open setting that is indented this far or more to its owner.
fn close_from(open: &mut Vec<(Option<usize>, Setting)>, indentation: Option<usize>) {
    while let Some((_, closed)) = open.pop_if(|(own, _)| *own >= indentation) {
        open.last_mut().expect("the root stays open").1.parts.push(closed);
    }
}

fn scalar(node: &MarkedYaml) -> String {
    match &node.data {
        YamlData::Value(Scalar::String(text)) => text.to_string(),
        YamlData::Value(Scalar::Boolean(truth)) => truth.to_string(),
        YamlData::Value(Scalar::Integer(number)) => number.to_string(),
        YamlData::Value(Scalar::FloatingPoint(number)) => number.to_string(),
        _ => String::new(),
    }
}

fn read(file: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(file)
        .and_then(|opened| opened.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", file.display()))?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "{} is over {} MiB", file.display(), MOST_BYTES >> 20);
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
