//! The parts of a program that are not Clean: those given as options, and those that modules name with `.impobj` and
//! `.implib`.

mod compile;
mod find;

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};
use clap::{Args, ValueHint};
use rayon::prelude::*;

use crate::cache::Cache;
use crate::program::{Module, Program};
use crate::report;
use crate::target::Target;
use compile::{Compiler, Origin};

#[derive(Args)]
#[command(next_help_heading = "C")]
pub struct NativeOptions {
    /// Link a C, assembly, object or library file in
    #[arg(long = "link", value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub linked: Vec<PathBuf>,
    /// Look for libraries in DIR too
    #[arg(short = 'L', value_name = "DIR", value_hint = ValueHint::DirPath)]
    library_folders: Vec<PathBuf>,
    /// Options for the C compiler, split as a shell would
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true, value_parser = words)]
    cflags: Vec<Words>,
    /// Options for gcc when it links, split as a shell would
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true, value_parser = words)]
    ldflags: Vec<Words>,
    /// As in clm: a file to link in, or one option for the link. For an object of the host, the C beside it is taken
    #[arg(short = 'l', value_name = "FILE|OPTION", allow_hyphen_values = true, hide_short_help = true)]
    pub extras: Vec<PathBuf>,
}

#[derive(Clone)]
struct Words(Vec<String>);

fn words(text: &str) -> Result<Words, &'static str> {
    shlex::split(text).map(Words).ok_or("a quote is not closed")
}

fn all_words(options: &[Words]) -> impl Iterator<Item = OsString> {
    options.iter().flat_map(|words| &words.0).map(OsString::from)
}

#[derive(Default)]
pub struct NativeParts {
    /// Objects and libraries for the target.
    pub files: Vec<PathBuf>,
    /// What modules ask for, in the form `-lNAME`.
    pub libraries: Vec<String>,
    /// What the user has for the link.
    pub options: Vec<OsString>,
    /// Why a part that a module names is left out. The program may well not need it.
    pub left_out: Vec<Error>,
}

impl NativeParts {
    /// The folders in which the link may have found shared libraries that the system does not know of.
    pub fn library_folders(&self) -> Vec<PathBuf> {
        let searched = self.options.iter().filter_map(|option| option.as_bytes().strip_prefix(b"-L"));
        let is_shared = |file: &&PathBuf| file.file_name().is_some_and(|name| name.to_string_lossy().contains(".so"));
        let given = self.files.iter().filter(is_shared).filter_map(|file| file.parent());
        let folders = given.chain(searched.map(|folder| Path::new(OsStr::from_bytes(folder))));
        folders.filter_map(|folder| path::absolute(folder).ok()).collect()
    }
}

pub struct NativeBuilder<'a> {
    pub program: &'a Program,
    pub target: &'a Target,
    pub cache: &'a Cache,
}

impl NativeBuilder<'_> {
    /// A given file stands in for an imported object that has the same name, extensions aside, and `libNAME` for `-lNAME`.
    pub fn build(&self, options: &NativeOptions) -> Result<NativeParts> {
        let compiler = Compiler {
            target: self.target,
            cache: self.cache,
            folders: self.program.search_path.folders(),
            flags: all_words(&options.cflags).collect(),
        };
        let given = options.files();
        let make = |file: &PathBuf| compiler.linkable(&path::absolute(file)?, Origin::User);
        let made = report::all(given.par_iter().map(make).collect())?;

        let mut parts = NativeParts { options: options.for_the_link()?, ..NativeParts::default() };
        let mut seen: HashSet<_> = given.iter().map(|file| file.file_stem()).collect();
        seen.extend(clean_thumb_rts::SUPPLIED_OBJECTS.map(|name| Some(name.as_ref())));
        let mut imports = Vec::new();
        for module in &self.program.modules {
            // As in clm, a library without a dot or `-l` in its name is a list of Windows symbols.
            let (libraries, files): (Vec<_>, Vec<_>) =
                module.header.libraries.iter().partition(|name| name.starts_with("-l"));
            let is_given = |library: &&String| given.iter().any(|file| is_library(file, &library["-l".len()..]));
            parts.libraries.extend(libraries.into_iter().filter(|library| !is_given(library)).cloned());
            let files = module.header.objects.iter().chain(files.into_iter().filter(|name| name.contains('.')));
            imports
                .extend(files.map(Path::new).filter(|file| seen.insert(file.file_stem())).map(|file| (module, file)));
        }
        let import = |&(module, file): &(&Module, &Path)| {
            find::import(module, file, &self.program.search_path)
                .and_then(|found| compiler.linkable(&found, Origin::Library))
                .with_context(|| format!("module {} imports {}", module.name, file.display()))
        };
        for import in imports.par_iter().map(import).collect::<Vec<_>>() {
            match import {
                Ok(file) => parts.files.push(file),
                Err(reason) => parts.left_out.push(reason),
            }
        }
        parts.files.extend(made);
        Ok(parts)
    }
}

impl NativeOptions {
    /// Those of `--link`, and those of `-l` that they do not stand in for.
    pub fn files(&self) -> Vec<PathBuf> {
        let is_replaced = |file: &Path| self.linked.iter().any(|linked| linked.file_stem() == file.file_stem());
        let extras = self.extras.iter().filter(|extra| !is_option(extra) && !is_replaced(extra));
        self.linked.iter().cloned().chain(extras.map(|file| find::for_target(file))).collect()
    }

    fn for_the_link(&self) -> Result<Vec<OsString>> {
        let mut options = Vec::new();
        for folder in &self.library_folders {
            ensure!(folder.is_dir(), "-L {}: there is no such folder", folder.display());
            options.push([OsStr::new("-L"), folder.as_os_str()].into_iter().collect());
        }
        options.extend(self.extras.iter().filter(|extra| is_option(extra)).map(OsString::from));
        options.extend(all_words(&self.ldflags));
        Ok(options)
    }
}

fn is_option(argument: &Path) -> bool {
    argument.as_os_str().as_bytes().starts_with(b"-")
}

fn is_library(file: &Path, name: &str) -> bool {
    file.file_name().is_some_and(|file| file.as_bytes().starts_with(format!("lib{name}.").as_bytes()))
}
