//! Finds a Clean installation: the packages of the nitrile project around the sources, or else `CLEAN_HOME`.

use std::env;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::search;

pub const HOW_TO_INSTALL: &str = "help: to compile Clean sources, set CLEAN_HOME to the folder of Clean 3.1 \
    (https://clean.cs.ru.nl), or in a nitrile project run `nitrile fetch`";
const HOW_TO_MEND_HOME: &str = "help: CLEAN_HOME should be the folder of Clean 3.1 that holds `lib` or `exe`";
const HOW_TO_MEND_PACKAGES: &str = "help: a nitrile project uses its own packages, and not CLEAN_HOME: \
    list `base` or `base-compiler` among the dependencies in nitrile.yml, and run `nitrile fetch`";
const HOW_TO_CHOOSE: &str =
    "help: `-clc` or the project file asks for that compiler: install it, or take the usual one with `-clc cocl`";

const NITRILE_PACKAGES: &str = "nitrile-packages";
/// Not a package: nitrile gathers the tools of all packages here.
const NITRILE_TOOLS: &str = ".home";
/// nitrile has the standard compiler and the iTasks one.
const NITRILE_COMPILERS: [&str; 2] = ["exe/cocl", "exe/cocl-itasks"];
/// The targets whose compilers run on this host. The 32-bit one comes first, as its ABC needs no widening.
const NITRILE_TARGETS: [&str; 2] = match cfg!(any(target_arch = "arm", target_arch = "aarch64")) {
    true => ["linux-arm", "linux-arm64"],
    false => ["linux-x86", "linux-x64"],
};

pub struct Installation {
    /// Everything under this folder is the installation's, not the user's.
    pub root: PathBuf,
    /// The places where the compiler may be.
    compilers: Vec<PathBuf>,
    /// What to do if it is at none of them.
    advice: &'static str,
    /// The folders that `-IL` can name.
    libraries: Vec<PathBuf>,
    /// The folders that every program searches.
    pub standard_libraries: Vec<PathBuf>,
}

impl Installation {
    pub fn find(sources: &Path) -> Result<Option<Self>> {
        let nitrile = sources.ancestors().find_map(|folder| Self::nitrile(&folder.join(NITRILE_PACKAGES)));
        match env::var_os("CLEAN_HOME") {
            Some(home) if nitrile.is_none() && !home.is_empty() => Self::classic(Path::new(&home)).map(Some),
            _ => Ok(nitrile),
        }
    }

    fn classic(home: &Path) -> Result<Self> {
        let root = home.canonicalize().with_context(|| format!("CLEAN_HOME is {}", home.display()))?;
        let library = root.join("lib");
        // Clean's installer leaves the sources of StdInt and the other system modules where they were unpacked.
        let unpacked = Some(root.join("StdEnv")).filter(|folder| folder.is_dir());
        Ok(Self {
            compilers: vec![library.join("exe/cocl"), root.join("exe/cocl")],
            advice: HOW_TO_MEND_HOME,
            libraries: subfolders(&library).into_iter().filter(|folder| !folder.ends_with("exe")).collect(),
            standard_libraries: [library.join("StdEnv")].into_iter().chain(unpacked).collect(),
            root,
        })
    }

    /// Packages lie in `PLATFORM-ARCHITECTURE/NAME`.
    fn nitrile(folder: &Path) -> Option<Self> {
        let name = |target: &PathBuf| target.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let targets = subfolders(folder).into_iter().filter(|target| name(target).starts_with("linux-"));
        let root =
            targets.min_by_key(|target| NITRILE_TARGETS.iter().take_while(|own| **own != name(target)).count())?;
        let packages = subfolders(&root);
        let tools = root.join(NITRILE_TOOLS);
        let in_each = |part: &'static str| packages.iter().map(move |package| package.join(part));
        Some(Self {
            compilers: NITRILE_COMPILERS.into_iter().flat_map(in_each).collect(),
            advice: HOW_TO_MEND_PACKAGES,
            libraries: Vec::new(),
            standard_libraries: in_each("lib")
                .filter(|folder| folder.is_dir() && !folder.starts_with(&tools))
                .collect(),
            root,
        })
    }

    /// `choice` is a path, or as in clm a name beside the usual compiler.
    pub fn with_compiler(mut self, choice: Option<&Path>) -> Result<Self> {
        if let Some(choice) = choice {
            if self.compilers.iter().any(|usual| usual.ends_with("cocl") && usual.is_file()) {
                self.advice = HOW_TO_CHOOSE;
            }
            let beside = self.compilers.iter().map(|usual| usual.with_file_name(choice));
            self.compilers = beside.chain([path::absolute(choice)?]).collect();
            self.compilers.dedup();
        }
        Ok(self)
    }

    pub fn compiler(&self) -> Result<&Path> {
        let found = self.compilers.iter().find(|path| path.is_file()).map(PathBuf::as_path);
        found.with_context(|| {
            format!("cannot find the Clean compiler; it is not at:{}\n{}", search::list(&self.compilers), self.advice)
        })
    }

    /// The folder of a library, or of a part of one such as `Platform/Deprecated/StdLib`.
    pub fn library(&self, name: &str) -> Result<PathBuf> {
        ensure!(!self.libraries.is_empty(), "-IL {name}: {} has no libraries to choose from", self.root.display());
        let folder = self.libraries.iter().map(|library| library.with_file_name(name)).find(|folder| folder.is_dir());
        folder.with_context(|| format!("there is no library {name}; these exist:{}", search::list(&self.libraries)))
    }

    /// The name of a library that has the module.
    pub fn library_with(&self, module: &str) -> Option<&Path> {
        let folder = self.libraries.iter().find(|folder| search::source_file(folder, module, "dcl").is_file())?;
        folder.file_name().map(Path::new)
    }
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name().into_iter().flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.is_dir()).collect()
}
