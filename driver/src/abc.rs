//! ABC files: reading and parsing them, and showing where they are at fault.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{self, Path, PathBuf};

use abc_parser::{Diagnostic, Diagnostics, Header, MAX_INPUT_BYTES, Module};
use anyhow::{Context, Error, Result, ensure};
use clean_thumb_rts::{REPLACEMENTS, Replacement};

use crate::report::Rendered;

/// The module that every program has. Ours always stands in for upstream's.
pub const SYSTEM_MODULE: &str = "_system";

pub const HOW_TO_GET_32_BIT_ABC: &str = "help: compile the sources with a 32-bit Clean, such as the Linux x86 or ARM one: \
    set CLEAN_HOME to it, and give `clean-thumb build` the main module's name or .icl file";

/// The text of a module.
pub struct AbcFile {
    /// What messages call the file.
    name: String,
    /// Where a debugger can read it.
    pub path: Option<PathBuf>,
    text: Cow<'static, [u8]>,
}

/// Corrects some libraries, and appends our stand-ins for their code. The module's own lines keep their numbers.
fn with_replacements(mut text: Vec<u8>) -> Vec<u8> {
    let name = abc_parser::parse_header(&text).ok().and_then(|header| header.name);
    text = clean_thumb_rts::correct(name.as_deref().unwrap_or_default(), text);
    let replacement = REPLACEMENTS.iter().find(|replacement| name.as_deref() == Some(replacement.module));
    if let Some(Replacement { marker, abc, .. }) = replacement
        && text.windows(marker.len()).any(|window| window == marker.as_bytes())
    {
        text.extend_from_slice(abc.as_bytes());
    }
    text
}

impl AbcFile {
    pub fn read(path: &Path) -> Result<Self> {
        let mut text = Vec::new();
        // One byte past the limit is enough for the parser to refuse the file.
        File::open(path)
            .and_then(|file| file.take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut text))
            .with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            name: path.display().to_string(),
            path: path::absolute(path).ok(),
            text: with_replacements(text).into(),
        })
    }

    pub fn system() -> Self {
        Self {
            name: format!("{SYSTEM_MODULE}.abc (built in)"),
            path: None,
            text: clean_thumb_rts::SYSTEM_ABC.as_bytes().into(),
        }
    }

    pub fn header(&self) -> Result<Header> {
        abc_parser::parse_header(&self.text).map_err(|errors| self.errors(&errors))
    }

    /// The header, if the code is for a 32-bit target.
    pub fn usable_header(&self) -> Result<Header> {
        let header = self.header()?;
        ensure!(
            !header.is_64_bit(),
            "{} is 64-bit ABC, and Thumb-2 needs 32-bit ABC\n{HOW_TO_GET_32_BIT_ABC}",
            self.name
        );
        Ok(header)
    }

    pub fn parse(&self) -> Result<Module> {
        self.usable_header()?;
        abc_parser::parse(&self.text).map_err(|errors| self.errors(&errors))
    }

    pub fn errors(&self, errors: &Diagnostics) -> Error {
        Rendered(errors.render(&self.name, &self.text)).into()
    }

    /// The diagnostic on one line, after the name of the file.
    pub fn describe(&self, diagnostic: &Diagnostic) -> String {
        format!("{}: {diagnostic}", self.name)
    }
}
