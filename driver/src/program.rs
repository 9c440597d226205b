//! Finds the modules of a program by following `.depend` from its main module, compiling sources on the way.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use abc_parser::Header;
use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use clap::{Args, ValueEnum, ValueHint};
use rayon::prelude::*;

use crate::abc::{AbcFile, SYSTEM_MODULE};
use crate::cache::Cache;
use crate::clean::{Compiler, CompilerOptions, HOW_TO_INSTALL, Installation};
use crate::report;
use crate::search::{self, SearchPath};

/// A checkout or a copy writes a source and its ABC within this time of each other, in either order.
const SAME_AGE: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct ProgramOptions {
    /// The main module (a name, an .icl file or an .abc file), or a .prj file [default: nitrile.yml]
    #[arg(value_hint = ValueHint::FilePath)]
    pub main: Option<PathBuf>,
    /// Look for modules in DIR too
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub folders: Vec<PathBuf>,
    /// Look for modules in a library of the Clean installation too [also spelled -IL]
    #[arg(long = "library", alias = "IL", value_name = "LIBRARY")]
    libraries: Vec<String>,
    #[command(flatten)]
    pub compiler: CompilerOptions,
}

/// How much of a program to compile, when no executable is wanted.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Extent {
    Main,
    All,
}

pub struct Module {
    pub name: String,
    /// The source folder in which it was found.
    pub folder: PathBuf,
    pub abc: PathBuf,
    /// The source, if this build compiled it.
    source: Option<PathBuf>,
    pub header: Header,
}

impl Module {
    pub fn read(&self) -> Result<AbcFile> {
        Ok(AbcFile::read(&self.abc)?.compiled_from(self.source.as_deref()))
    }
}

pub struct Program {
    /// The main module, then the others in an order that their imports decide.
    pub modules: Vec<Module>,
    pub search_path: SearchPath,
}

impl Program {
    /// Any module will do as the first. The `last_folder` is searched after all others.
    pub fn compile(
        options: &ProgramOptions,
        extent: Extent,
        last_folder: Option<PathBuf>,
        cache: &Cache,
    ) -> Result<Self> {
        let main = Main::new(options.main.as_deref().context("no main module is given")?)?;
        let with_compiler = |found: Installation| found.with_compiler(options.compiler.compiler.as_deref());
        let installation = Installation::find(&main.folder)?.map(with_compiler).transpose()?;
        let search_path =
            SearchPath::new(folders(options, &main, installation.as_ref())?.into_iter().chain(last_folder));
        let compiler = |installation| Compiler::new(installation, &options.compiler, &search_path, cache);
        let compiler = installation.as_ref().filter(|_| main.abc.is_none()).map(compiler).transpose()?;
        let finder = Finder { main: &main, search_path: &search_path, installation: installation.as_ref(), compiler };
        let modules = if extent == Extent::All { finder.modules()? } else { vec![finder.main_module()?] };
        Ok(Self { modules, search_path })
    }

    pub fn name(&self) -> &str {
        &self.modules[0].name
    }

    pub fn has_start(&self) -> bool {
        self.modules[0].header.start.is_some()
    }

    /// The files that hold the modules, whether they exist or not.
    pub fn files(&self) -> Vec<PathBuf> {
        let files = |module: &Module| {
            let [icl, dcl] =
                ["icl", "dcl"].map(|extension| search::source_file(&module.folder, &module.name, extension));
            [icl, dcl, module.abc.clone()]
        };
        self.modules.iter().flat_map(files).collect()
    }
}

/// What the MAIN argument says.
struct Main {
    name: String,
    folder: PathBuf,
    /// Given, it means that all ABC is taken as it is.
    abc: Option<PathBuf>,
}

impl Main {
    fn new(argument: &Path) -> Result<Self> {
        let text = |name: Option<&OsStr>| {
            let name = name.and_then(OsStr::to_str).map(str::to_owned);
            name.with_context(|| format!("{} does not name a module", argument.display()))
        };
        let path = path::absolute(argument).context("the main module has no name")?;
        let (name, abc) = match argument.extension().and_then(OsStr::to_str) {
            Some("abc") => {
                let declared = AbcFile::read(argument)?.header()?.name;
                (declared.map_or_else(|| text(path.file_stem()), Ok)?, Some(path.clone()))
            }
            Some("icl") => {
                fs::metadata(argument).with_context(|| format!("cannot read {}", argument.display()))?;
                (text(path.file_stem())?, None)
            }
            _ => (text(path.file_name())?, None),
        };
        let folder = if abc.is_some() { search::source_folder(&path, &name) } else { path.parent().unwrap_or(&path) };
        Ok(Self { folder: existing_folder(folder)?, name, abc })
    }
}

fn existing_folder(folder: &Path) -> Result<PathBuf> {
    let found = folder.canonicalize().with_context(|| format!("cannot search {}", folder.display()))?;
    ensure!(found.is_dir(), "cannot search {}: it is not a folder", folder.display());
    Ok(found)
}

/// As in clm, a folder or library that is not there is no error: the program may not need it.
fn folders(options: &ProgramOptions, main: &Main, installation: Option<&Installation>) -> Result<Vec<PathBuf>> {
    let or_warn = |folder: Result<PathBuf>| folder.map_err(|reason| report::warn(format!("{reason:#}"))).ok();
    let each_in_list = |list: &PathBuf| if list.exists() { vec![list.clone()] } else { folders_in(list.as_ref()) };
    let mut folders = vec![main.folder.clone()];
    folders
        .extend(options.folders.iter().flat_map(each_in_list).filter_map(|folder| or_warn(existing_folder(&folder))));
    if let Some(installation) = installation {
        folders.extend(options.libraries.iter().filter_map(|name| or_warn(installation.library(name))));
        folders.extend_from_slice(&installation.standard_libraries);
    } else if let Some(library) = options.libraries.first() {
        bail!("-IL {library} needs a Clean installation\n{HOW_TO_INSTALL}");
    }
    let inherited = folders_in(&env::var_os("CLEANPATH").unwrap_or_default());
    folders.extend(inherited.iter().filter_map(|folder| existing_folder(folder).ok()));
    Ok(folders)
}

/// Of a list with colons.
fn folders_in(list: &OsStr) -> Vec<PathBuf> {
    env::split_paths(list).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

struct Finder<'a> {
    main: &'a Main,
    search_path: &'a SearchPath,
    installation: Option<&'a Installation>,
    /// Without one, ABC is taken as it is.
    compiler: Option<Compiler<'a>>,
}

impl Finder<'_> {
    /// Works in rounds: all modules that the last round imports are found, and compiled, in parallel.
    fn modules(&self) -> Result<Vec<Module>> {
        let mut modules = vec![self.main_module()?];
        let mut seen = HashSet::from([self.main.name.clone(), SYSTEM_MODULE.to_owned()]);
        let mut followed = 0;
        while followed < modules.len() {
            let imports = modules[followed..].iter().flat_map(|module| &module.header.depends);
            let round: Vec<String> = imports.filter(|name| seen.insert(name.to_string())).cloned().collect();
            let found = report::all(round.par_iter().with_max_len(1).map(|name| self.module(name)).collect())?;
            let missing: Vec<_> = round.iter().zip(&found).filter(|(_, found)| found.is_none()).collect();
            if !missing.is_empty() {
                return Err(self.missing(&missing.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>()));
            }
            followed = modules.len();
            modules.extend(found.into_iter().flatten());
        }
        Ok(modules)
    }

    fn main_module(&self) -> Result<Module> {
        let Main { name, folder, abc } = self.main;
        match abc {
            Some(abc) => load(name, folder, abc.clone(), None),
            None => self.module(name)?.ok_or_else(|| self.missing(&[name])),
        }
    }

    fn module(&self, name: &str) -> Result<Option<Module>> {
        let sources =
            self.search_path.folders().iter().map(|folder| (folder, search::source_file(folder, name, "icl")));
        if let Some(compiler) = &self.compiler
            && let Some((folder, source)) = sources.clone().find(|(_, source)| source.is_file())
        {
            return load(name, folder, compiler.compile(name, &source, name == self.main.name)?, Some(source))
                .map(Some);
        }
        for (folder, source) in sources {
            if let Some(abc) = search::abc_file(folder, name) {
                if self.main.abc.is_none() && is_newer(&source, &abc) {
                    report::warn(format!(
                        "{} is newer than its ABC, which is used as it is\n{HOW_TO_INSTALL}",
                        source.display()
                    ));
                }
                return load(name, folder, abc, None).map(Some);
            }
        }
        Ok(None)
    }

    fn missing(&self, names: &[&str]) -> Error {
        let sought = if self.compiler.is_some() { "source or ABC" } else { "ABC" };
        let library = names.iter().find_map(|name| self.installation?.library_with(name));
        let has_source = |name: &&str| self.search_path.tried(name, "icl").iter().any(|path| path.is_file());
        if let Some(name) = names.iter().copied().find(has_source).filter(|_| self.installation.is_none()) {
            return anyhow!("module {name} has no ABC, and there is no Clean to compile its source\n{HOW_TO_INSTALL}");
        }
        let help = match library {
            _ if names.iter().any(has_source) => "help: give the main module's .icl file to compile sources".to_owned(),
            Some(library) => format!("help: add `-IL {}`", library.display()),
            None if self.installation.is_none() => format!("help: add a folder with `-I DIR`\n{HOW_TO_INSTALL}"),
            None => "help: add a folder with `-I DIR`".to_owned(),
        };
        anyhow!(
            "cannot find the {sought} of {}, in these folders or their `{}`:{}\n{help}",
            names.join(", "),
            search::SYSTEM_FILES,
            search::list(self.search_path.folders())
        )
    }
}

fn load(name: &str, folder: &Path, abc: PathBuf, source: Option<PathBuf>) -> Result<Module> {
    let header = AbcFile::read(&abc)?.compiled_from(source.as_deref()).usable_header()?;
    Ok(Module { name: name.to_owned(), folder: folder.to_owned(), abc, source, header })
}

fn is_newer(source: &Path, abc: &Path) -> bool {
    let modified = |path| fs::metadata(path).and_then(|facts| facts.modified()).ok();
    modified(source).zip(modified(abc)).is_some_and(|(source, abc)| source > abc + SAME_AGE)
}
