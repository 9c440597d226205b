//! Runs cocl, the Clean compiler. Its ABC goes to the cache, and nothing is written beside the sources.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, mem};

use anyhow::{Context, Result, anyhow, bail};

use super::installation::Installation;
use super::options::{CompilerOptions, Role};
use super::overlay;
use crate::abc::AbcFile;
use crate::cache::{Cache, Job};
use crate::output::{self, Mode};
use crate::report::{self, Rendered};
use crate::search::SearchPath;

/// A heap and a stack with room for any of Platform, of which the compiler uses only what it needs. Its runtime reads
/// such flags up to the first of another kind, so the user's come right after these, and prevail.
const ROOM_FLAGS: [&str; 4] = ["-h", "512m", "-s", "32m"];
/// Runs a command with 256 MB of stack, where the system allows that. The compiler's C part recurses on denotations.
const WITH_LARGE_STACK: &str = r#"ulimit -S -s 262144 2>/dev/null; exec "$0" "$@""#;
/// Puts the names of local functions in their labels, for messages and symbols.
const NAMES_FLAG: &str = "-d";
/// A 64-bit compiler would then reuse nodes that are too small for their new contents on a 32-bit machine.
const REUSE_FLAG: &str = "-ou";
/// What the compiler's own runtime says as it gives up, perhaps with status 0, and the flag that gives it more room.
const EXHAUSTED: [(&str, &str); 2] = [("Heap full", "-aC,-h,1800m"), ("Stack overflow", "-aC,-s,256m")];

pub struct Compiler<'a> {
    installation: &'a Installation,
    options: &'a CompilerOptions,
    /// With the overlays in front.
    search_path: SearchPath,
    cache: &'a Cache,
    /// Whether it has been seen to write 64-bit ABC. Nothing else tells.
    is_64_bit: AtomicBool,
}

impl<'a> Compiler<'a> {
    pub fn new(
        installation: &'a Installation,
        options: &'a CompilerOptions,
        search_path: &SearchPath,
        cache: &'a Cache,
    ) -> Result<Self> {
        let search_path = overlay::overlaid(search_path, cache)?;
        Ok(Self { installation, options, search_path, cache, is_64_bit: AtomicBool::new(false) })
    }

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
        let job =
            Job { file_name: file_name.as_ref(), tool: cocl, recipe: (source, NAMES_FLAG, &flags, &self.search_path) };
        if self.options.lists_types(role) {
            self.cache.forget(&job)?;
        }
        self.cache.get(job, |abc| {
            report::status(format!("compiling {module}"));
            let (mut done, header) = loop {
                let may_reuse = !self.is_64_bit.load(Ordering::Relaxed);
                let flags: Vec<_> = flags.iter().copied().filter(|&flag| may_reuse || flag != REUSE_FLAG).collect();
                let done = self.run(cocl, &flags, module, abc)?;
                self.check(cocl, &done, source)?;
                let header = AbcFile::read(abc)?.compiled_from(Some(source)).header()?;
                self.is_64_bit.fetch_or(header.is_64_bit(), Ordering::Relaxed);
                if !(header.is_64_bit() && flags.contains(&REUSE_FLAG)) {
                    break (done, header);
                }
            };
            if self.options.lists_types(role) {
                output::write(Path::new(output::STANDARD_OUTPUT), &mem::take(&mut done.stdout), Mode::Data)?;
            }
            // `-w` silences only some of the warnings.
            if !self.options.hides_warnings(module, role) {
                report::say(&said(&done));
            }
            let definitions = header.depends.iter().map(String::as_str).chain([module]);
            Ok(definitions.flat_map(|name| self.search_path.tried(name, "dcl")).chain([source.to_owned()]).collect())
        })
    }

    fn run(&self, cocl: &Path, flags: &[&str], module: &str, abc: &Path) -> Result<Output> {
        let folders = env::join_paths(self.search_path.folders())
            .map_err(|_| anyhow!("the Clean compiler cannot search a folder that has a colon in its path"))?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", WITH_LARGE_STACK]).arg(cocl);
        command.args(ROOM_FLAGS).args(flags).args([NAMES_FLAG, "-P"]).arg(folders).arg("-o").arg(abc).arg(module);
        command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {}", cocl.display()))
    }

    /// Relays what the compiler said, if it failed.
    fn check(&self, cocl: &Path, done: &Output, source: &Path) -> Result<()> {
        let said = said(done);
        if let Some((lack, flag)) = EXHAUSTED.iter().find(|(lack, _)| said.lines().any(|line| line.starts_with(lack))) {
            bail!(
                "{} stopped on {}: {lack}\nhelp: give it more room, as with `{flag}`",
                cocl.display(),
                source.display()
            );
        }
        if done.status.success() {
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

fn said(done: &Output) -> String {
    String::from_utf8_lossy(&[&done.stdout[..], &done.stderr].concat()).into_owned()
}
