//! `cg`: one module to an object, with the arguments that clm gives upstream's code generator.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueHint};

use crate::abc::{AbcFile, SYSTEM_MODULE};
use crate::generate::{self, Format};
use crate::options::CodeOptions;
use crate::output::{self, Mode};

/// The file name under which this executable acts as the subcommand.
pub const NAME: &str = "cg";
/// Upstream's `cg` fails with `exit(-1)`.
pub const FAILURE: u8 = 255;

#[derive(Args)]
pub struct Cg {
    /// The ABC file, without `.abc`
    #[arg(value_hint = ValueHint::FilePath)]
    path: PathBuf,
    /// Write assembly to PATH.s as well
    #[arg(short = 'a')]
    assembly: bool,
    /// Write the object to FILE [default: PATH.o]
    #[arg(short = 'o', value_name = "FILE", value_hint = ValueHint::FilePath)]
    object_file: Option<PathBuf>,
    /// Write assembly to FILE as well
    #[arg(short = 's', value_name = "FILE", value_hint = ValueHint::FilePath)]
    assembly_file: Option<PathBuf>,
    /// Accepted, since stack overflow is always caught [also spelled -os]
    #[arg(long)]
    os: bool,
    /// Refused, since code is never position-independent
    #[arg(long, hide = true)]
    pic: bool,
    #[command(flatten)]
    code: CodeOptions,
}

impl Cg {
    pub fn execute(&self) -> Result<()> {
        ensure!(!self.pic, "-pic: position-independent code is not supported");
        // clm hands over upstream's `_system` whenever it takes the object to be out of date.
        let is_system = self.path.file_name() == Some(SYSTEM_MODULE.as_ref());
        let file = if is_system { AbcFile::system() } else { AbcFile::read(&self.path.with_added_extension("abc"))? };
        let image = generate::module(file, &self.code.generator())?;
        let write = |format: Format, path: &Option<PathBuf>| {
            let path = path.clone().unwrap_or_else(|| self.path.with_added_extension(format.extension()));
            output::write(&path, &format.encode(&image), Mode::Data)
        };
        if self.assembly || self.assembly_file.is_some() {
            write(Format::Assembly, &self.assembly_file)?;
        }
        write(Format::Elf, &self.object_file)
    }
}
