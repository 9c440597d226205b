//! Errors in an ABC file, and how they are shown.

use std::fmt::{self, Display, Formatter};
use std::ops::{Deref, Range};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::MAX_DIAGNOSTICS;
use crate::source::source_lines;

/// One error in an ABC file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The line, counted from 1, or 0 for the file as a whole.
    pub line: u32,
    /// The bytes of the line that are at fault, counted from 0, or `None` for all of it.
    pub columns: Option<Range<u32>>,
    pub message: String,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(line: u32, message: impl Into<String>) -> Self {
        Self { line, columns: None, message: message.into(), help: None }
    }

    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The error with the file's name, the place and the source line. `source` is what was parsed.
    pub fn render(&self, file: &str, source: &[u8]) -> String {
        let line = self.line.checked_sub(1).and_then(|index| source_lines(source).nth(index as usize));
        let group = Group::with_title(Level::ERROR.primary_title(&self.message));
        let group = match line.map(|line| self.excerpt(line)) {
            Some((text, span)) => group.element(
                Snippet::source(text)
                    .path(file)
                    .line_start(self.line as usize)
                    .annotation(AnnotationKind::Primary.span(span)),
            ),
            None => group.element(Origin::path(file)),
        };
        Renderer::plain().render(&[group.elements(self.help.iter().map(|help| Level::HELP.message(help)))])
    }

    /// The line as text, and the part of that text to underline.
    fn excerpt(&self, line: &[u8]) -> (String, Range<usize>) {
        let columns = match &self.columns {
            Some(columns) => columns.start as usize..columns.end as usize,
            None => line.len() - line.trim_ascii_start().len()..line.len(),
        };
        let (before, rest) = line.split_at(columns.start.min(line.len()));
        let (marked, after) = rest.split_at(columns.len().min(rest.len()));
        let [before, marked, after] = [before, marked, after].map(String::from_utf8_lossy);
        (format!("{before}{marked}{after}"), before.len()..before.len() + marked.len())
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.line > 0 {
            write!(f, "line {}: ", self.line)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// The errors in one file: the first [`MAX_DIAGNOSTICS`] of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics {
    errors: Vec<Diagnostic>,
    truncated: bool,
}

impl Diagnostics {
    /// The same errors, each with the message that `message` gives for it.
    #[must_use]
    pub fn reworded(&self, message: impl Fn(&Diagnostic) -> String) -> Self {
        let errors = self.errors.iter().map(|error| Diagnostic { message: message(error), ..error.clone() });
        Self { errors: errors.collect(), truncated: self.truncated }
    }

    /// Every error as [`Diagnostic::render`] shows it, with blank lines between them.
    pub fn render(&self, file: &str, source: &[u8]) -> String {
        let errors = self.errors.iter().map(|error| error.render(file, source));
        let more = self.truncated.then(|| format!("note: {file} has more errors than these {MAX_DIAGNOSTICS}"));
        errors.chain(more).collect::<Vec<_>>().join("\n\n")
    }
}

impl From<Vec<Diagnostic>> for Diagnostics {
    fn from(mut errors: Vec<Diagnostic>) -> Self {
        let truncated = errors.len() > MAX_DIAGNOSTICS;
        errors.truncate(MAX_DIAGNOSTICS);
        Self { errors, truncated }
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(error: Diagnostic) -> Self {
        vec![error].into()
    }
}

impl Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.errors
    }
}

impl Display for Diagnostics {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.errors.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Diagnostics {}
