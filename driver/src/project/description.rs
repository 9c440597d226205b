//! What a project file comes to, whatever its format.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::setting::Setting;
use crate::clean::ModuleOptions;
use crate::search;

/// The runtime's defaults on Linux, the heap's on a machine with the memory for it.
const DEFAULT_STACK: u64 = 128 << 20;
const DEFAULT_HEAP: u64 = 1536 << 20;
/// What the address space has room for.
const MOST_STACK: u64 = 768 << 20;
const MOST_HEAP: u64 = 2000 << 20;
/// Upstream's size is that of its A stack alone, and ours also holds return addresses and unboxed values.
const STACK_MARGIN: u64 = 4;
/// The optimiser may double the live data.
const HEAP_MARGIN: u64 = 2;

pub const NO_RESULT: &str = "--nr";
pub const NO_PROFILERS: &str = "upstream's profilers are not supported; use `--profile time` or `--profile heap`";

#[derive(Default)]
pub struct Project {
    pub file: PathBuf,
    /// The main module's name, in its source folder.
    pub main: PathBuf,
    pub folders: Vec<PathBuf>,
    pub executable: Option<PathBuf>,
    pub modules: HashMap<String, ModuleOptions>,
    /// Options of `build`. They go before the user's, which therefore win.
    pub options: Vec<OsString>,
    /// More of them, which a board has no use for.
    pub linux_options: Vec<OsString>,
}

impl Project {
    pub fn add(&mut self, option: &str) {
        self.options.push(option.into());
    }

    pub fn add_with(&mut self, option: &str, value: impl AsRef<OsStr>) {
        self.options.push([option.as_ref(), "=".as_ref(), value.as_ref()].into_iter().collect());
    }

    /// Adds the options if the setting has this value.
    pub fn add_if(&mut self, setting: &Setting, value: bool, options: &[&str]) -> Result<()> {
        if setting.is_on()? == value {
            self.options.extend(options.iter().map(OsString::from));
        }
        Ok(())
    }

    /// As in clm, no later option undoes `-nr`, so the user could not otherwise win.
    pub fn print_result(&mut self) {
        self.options.retain(|option| option != NO_RESULT);
    }

    pub fn report_time(&mut self, setting: &Setting) -> Result<()> {
        self.linux_options.extend(setting.is_on()?.then(|| "-t".into()));
        Ok(())
    }

    /// A size for upstream is the least that the program needs, so it can only raise our default.
    pub fn need_heap(&mut self, setting: &Setting) -> Result<()> {
        self.raise("--heap", setting.size()?.saturating_mul(HEAP_MARGIN), DEFAULT_HEAP, MOST_HEAP);
        Ok(())
    }

    pub fn need_stack(&mut self, setting: &Setting) -> Result<()> {
        self.raise("--stack", setting.size()?.saturating_mul(STACK_MARGIN), DEFAULT_STACK, MOST_STACK);
        Ok(())
    }

    fn raise(&mut self, option: &str, needed: u64, default: u64, most: u64) {
        self.linux_options.extend((needed > default).then(|| format!("{option}={}", needed.min(most)).into()));
    }

    /// A folder that is not there is named, with the setting that asks for it.
    pub fn add_folder(&mut self, setting: &Setting, folder: PathBuf) {
        match folder.is_dir() {
            true => self.folders.push(folder),
            false => setting.warn(format!("there is no folder {}", folder.display())),
        }
    }

    /// Finds the module in `home`, or else in the project's folders.
    pub fn set_main(&mut self, setting: &Setting, name: &str, home: &Path) -> Result<()> {
        let candidates = [home.to_owned()].into_iter().chain(self.folders.iter().cloned()).collect::<Vec<_>>();
        let has_it = |folder: &&PathBuf| {
            search::source_file(folder, name, "icl").is_file() || search::abc_file(folder, name).is_some()
        };
        let folder = candidates.iter().find(has_it).ok_or_else(|| {
            setting.error(format!("module {name} is in none of these folders:{}", search::list(&candidates)))
        })?;
        self.main = folder.join(name);
        Ok(())
    }
}
