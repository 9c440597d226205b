//! ABC files: reading and parsing them, and showing where they are at fault.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{self, Path, PathBuf};

use abc_parser::{Diagnostic, Diagnostics, Header, MAX_INPUT_BYTES, Module};
use anyhow::{Context, Error, Result, ensure};
use clean_thumb_rts::{REPLACEMENTS, Replacement};
use codegen_thumb2::debug::names::function_by_line;

use crate::report::Rendered;

/// The module that every program has. Ours always stands in for upstream's.
pub const SYSTEM_MODULE: &str = "_system";

const HOW_TO_BUILD_FROM_SOURCE: &str = "help: build from source, with `clean-thumb build MAIN.icl`. That needs this module's \
    .icl file, and a Clean of either word size: in CLEAN_HOME, or among a nitrile project's packages";

/// The text of a module.
pub struct AbcFile {
    /// What messages call the file.
    name: String,
    /// Where a debugger can read it.
    pub path: Option<PathBuf>,
    /// The `.icl` file, if this build compiled it. The user then knows that file, and not this one.
    source: Option<PathBuf>,
    text: Cow<'static, [u8]>,
}

/// Corrects some libraries, and appends our stand-ins for their code.
fn with_replacements(mut text: Vec<u8>) -> Vec<u8> {
    let name = abc_parser::parse_header(&text).ok().and_then(|header| header.name);
    text = clean_thumb_rts::correct(name.as_deref().unwrap_or_default(), text);
    let replacement = REPLACEMENTS.iter().find(|replacement| name.as_deref() == Some(replacement.module));
    if let Some(Replacement { marker, abc, .. }) = replacement
        && text.windows(marker.len()).any(|window| window == marker.as_bytes())
    {
        text.extend_from_slice(b"\n.supplement\n");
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
            source: None,
            text: with_replacements(text).into(),
        })
    }

    pub fn compiled_from(self, source: Option<&Path>) -> Self {
        Self { source: source.map(Path::to_owned), ..self }
    }

    pub fn system() -> Self {
        Self {
            name: format!("{SYSTEM_MODULE}.abc (built in)"),
            path: None,
            source: None,
            text: clean_thumb_rts::SYSTEM_ABC.as_bytes().into(),
        }
    }

    pub fn header(&self) -> Result<Header> {
        abc_parser::parse_header(&self.text).map_err(|errors| self.errors(&errors))
    }

    /// The header, unless the code may be for 64-bit Ints: only that which this build compiled is known not to be.
    pub fn usable_header(&self) -> Result<Header> {
        let header = self.header()?;
        ensure!(
            !header.is_64_bit() || self.source.is_some(),
            "{} is 64-bit ABC, which may assume that an Int has 64 bits\n{HOW_TO_BUILD_FROM_SOURCE}",
            self.name
        );
        Ok(header)
    }

    pub fn parse(&self) -> Result<Module> {
        self.usable_header()?;
        abc_parser::parse(&self.text).map_err(|errors| self.errors(&errors))
    }

    pub fn errors(&self, errors: &Diagnostics) -> Error {
        Rendered(self.located(errors).render(&self.name, &self.text)).into()
    }

    /// For a compiled module, makes each message name its function and source.
    fn located(&self, errors: &Diagnostics) -> Diagnostics {
        let Some(source) = &self.source else { return errors.clone() };
        let function_at = function_by_line(&self.without(errors).unwrap_or_default());
        errors.reworded(|Diagnostic { line, message, .. }| match function_at(*line) {
            Some(function) => format!("in `{function}`, of {}: {message}", source.display()),
            None => format!("in the code of {}: {message}", source.display()),
        })
    }

    /// The module without the lines that are at fault, which may not parse.
    fn without(&self, errors: &Diagnostics) -> Option<Module> {
        let lines = (1..).zip(self.text.split_inclusive(|&byte| byte == b'\n'));
        let is_faulty = |number| errors.iter().any(|error| error.line == number);
        let text: Vec<_> = lines.map(|(number, line)| if is_faulty(number) { b"\n" } else { line }).collect();
        abc_parser::parse(&text.concat()).ok()
    }

    /// The file that the user knows.
    pub fn origin(&self) -> String {
        self.source.as_ref().map_or_else(|| self.name.clone(), |source| source.display().to_string())
    }

    /// The diagnostic on one line, after the name of the file.
    pub fn describe(&self, diagnostic: &Diagnostic) -> String {
        format!("{}: {}", self.name, self.located(&diagnostic.clone().into()))
    }
}
