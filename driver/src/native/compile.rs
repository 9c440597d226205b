//! Compiles C and assembly.
//!
//! Every build runs the preprocessor, and an object is made from the text that it gives and cached under that. So it
//! follows whatever decides that text: a header that hides another, a system header, the environment.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clean_thumb_rts as rts;

use super::find::{self, Machine};
use crate::cache::{Cache, Job};
use crate::output::{self, Mode};
use crate::report;
use crate::target::{self, Target};

/// The C of Clean's libraries is older than gcc 14, which refuses these, and than gcc 10, which ended common symbols.
const OLD_C_FLAGS: [&str; 5] = [
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-fcommon",
];

/// With these, the assembler reads files that the preprocessor knows nothing of.
const ASSEMBLER_INCLUDES: [&str; 2] = [".include", ".incbin"];

#[derive(PartialEq)]
pub enum Origin {
    User,
    /// A module imports the file.
    Library,
}

pub struct Compiler<'a> {
    pub target: &'a Target,
    pub cache: &'a Cache,
    /// Where `#include "..."` looks.
    pub folders: &'a [PathBuf],
    pub flags: Vec<OsString>,
}

impl Compiler<'_> {
    /// The file as the linker can take it.
    pub fn linkable(&self, file: &Path, origin: Origin) -> Result<PathBuf> {
        let machine = find::machine(file).with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(
            machine != Machine::Other,
            "{} is an object for the host or another processor, not for 32-bit ARM\n\
             help: give its source or an ARM object with `--link FILE`",
            file.display()
        );
        let mut gcc = self.target.compiler();
        let extension = file.extension().and_then(OsStr::to_str);
        if origin == Origin::Library && extension == Some("c") {
            gcc.args(OLD_C_FLAGS);
        }
        gcc.args(&self.flags);
        let flags = target::arguments(&gcc);
        match extension {
            Some("c") => {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                self.compile(file, &flags, &rts::correct(&name, self.preprocess(file, &flags)?), "i")
            }
            Some("S") => self.compile(file, &flags, &self.preprocess(file, &flags)?, "s"),
            // The marker keeps the file's own name in messages and debug information.
            Some("s") => self.compile(file, &flags, &[line_marker(file), output::read(file)?].concat(), "s"),
            _ => Ok(file.to_owned()),
        }
    }

    fn gcc(&self, flags: &[OsString]) -> Command {
        let mut gcc = Command::new(&self.target.gcc);
        gcc.args(flags);
        gcc
    }

    fn preprocess(&self, source: &Path, flags: &[OsString]) -> Result<Vec<u8>> {
        let mut gcc = self.gcc(flags);
        for folder in self.folders {
            gcc.arg("-iquote").arg(folder);
        }
        let header = self.cache.file("Clean.h", rts::CLEAN_H.as_bytes())?;
        target::execute(gcc.arg("-idirafter").args(header.parent()).arg("-E").arg(source))
    }

    /// gcc tells the language of `text` by `extension`.
    fn compile(&self, source: &Path, flags: &[OsString], text: &[u8], extension: &str) -> Result<PathBuf> {
        let object = source.with_extension("o");
        let file_name = object.file_name().unwrap_or_default();
        let job = Job { file_name, tool: &self.target.gcc, recipe: (flags, text) };
        let lowered = String::from_utf8_lossy(text).to_lowercase();
        if ASSEMBLER_INCLUDES.iter().any(|directive| lowered.contains(directive)) {
            self.cache.forget(&job)?;
        }
        self.cache.get(job, |object| {
            report::status(format!("compiling {}", source.display()));
            let input = object.with_extension(extension);
            output::write(&input, text, Mode::Data)?;
            target::execute(self.gcc(flags).arg(input).arg("-o").arg(object)).map(|_| Vec::new())
        })
    }
}

fn line_marker(file: &Path) -> Vec<u8> {
    let name = file.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    format!("# 1 \"{name}\"\n").into_bytes()
}
