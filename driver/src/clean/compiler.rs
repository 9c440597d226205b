//! Runs cocl, the Clean compiler. Its ABC goes to the cache, and nothing is written beside the sources.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, mem};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Installation;
use super::options::{CompilerOptions, Role};
use crate::abc::{AbcFile, HOW_TO_GET_32_BIT_ABC};
use crate::cache::{Cache, Job};
use crate::output::{self, Mode};
use crate::report::{self, Rendered};
use crate::search::SearchPath;

pub struct Compiler<'a> {
    pub installation: &'a Installation,
    pub options: &'a CompilerOptions,
    pub search_path: &'a SearchPath,
    pub cache: &'a Cache,
}

impl Compiler<'_> {
    /// The ABC of the module whose implementation is `source`, compiled anew if anything that it reads has changed.
    pub fn compile(&self, module: &str, source: &Path, is_main: bool) -> Result<PathBuf> {
        let cocl = self.installation.compiler()?;
        let is_installed = source.starts_with(&self.installation.root);
        let role = if is_main {
            Role::Main
        } else if is_installed {
            Role::Installed
        } else {
            Role::Own
        };
        let flags = self.options.flags(module, role);
        let file_name = format!("{module}.abc");
        // The recorded inputs are the paths that were tried, which holds for this search path only.
        let job = Job { file_name: file_name.as_ref(), tool: cocl, recipe: (source, &flags, self.search_path) };
        if self.options.lists_types(role) {
            self.cache.forget(&job)?;
        }
        self.cache.get(job, |abc| {
            report::status(format!("compiling {module}"));
            let folders = env::join_paths(self.search_path.folders())
                .map_err(|_| anyhow!("the Clean compiler cannot search a folder that has a colon in its path"))?;
            let mut command = Command::new(cocl);
            command.args(&flags).arg("-P").arg(folders).arg("-o").arg(abc).arg(module);
            self.run(command, module, source, role)?;
            let header = AbcFile::read(abc)?.header()?;
            ensure!(
                !header.is_64_bit(),
                "{} writes 64-bit ABC, and Thumb-2 needs 32-bit ABC\n{HOW_TO_GET_32_BIT_ABC}",
                cocl.display()
            );
            let definitions = header.depends.iter().map(String::as_str).chain([module]);
            Ok(definitions.flat_map(|name| self.search_path.tried(name, "dcl")).chain([source.to_owned()]).collect())
        })
    }

    fn run(&self, mut command: Command, module: &str, source: &Path, role: Role) -> Result<()> {
        let cocl = Path::new(command.get_program()).to_owned();
        let mut done =
            command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {}", cocl.display()))?;
        if self.options.lists_types(role) {
            output::write(Path::new(output::STANDARD_OUTPUT), &mem::take(&mut done.stdout), Mode::Data)?;
        }
        let said = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
        if done.status.success() {
            // `-w` silences only some of the warnings.
            if !self.options.hides_warnings(module, role) {
                report::say(&said);
            }
            return Ok(());
        }
        if done.status.code().is_none() {
            bail!("{} stopped on {} ({})\n{said}", cocl.display(), source.display(), done.status);
        }
        let mut message = format!("{}\nerror: cannot compile {}", said.trim_end(), source.display());
        for (module, library) in self.unsearched_imports(&said) {
            message += &format!("\nhelp: {module} is in a library: add `-IL {}`", library.display());
        }
        Err(Rendered(message).into())
    }

    /// The definition modules that the compiler's messages name, and that only a library outside the search path has.
    fn unsearched_imports<'s>(&'s self, said: &'s str) -> impl Iterator<Item = (&'s str, &'s Path)> {
        let modules = said.split_whitespace().filter_map(|word| word.strip_suffix(".dcl"));
        modules
            .filter(|module| !self.search_path.tried(module, "dcl").iter().any(|path| path.is_file()))
            .filter_map(|module| Some((module, self.installation.library_with(module)?)))
    }
}
