//! Finds what to make an object of. Source is preferred, since the object that lies beside a module is usually the host's.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use object::elf::{EM_ARM, FileHeader32};
use object::read::elf::FileHeader;
use object::{FileKind, LittleEndian};
use walkdir::WalkDir;

use crate::program::Module;
use crate::search::{self, SYSTEM_FILES, SearchPath};

/// How far below a source folder the C source of a `.impobj` is sought.
const SOURCE_DEPTH: usize = 3;

/// Libraries keep a C part for each system, in folders such as `Clean System Files Unix` and `Windows_C`.
const OUR_SYSTEMS: [&str; 3] = ["linux", "unix", "posix"];
const OTHER_SYSTEMS: [&str; 9] = ["windows", "win", "win32", "win64", "mac", "macos", "macosx", "macintosh", "solaris"];

/// The file for an object that a module imports.
pub fn import(module: &Module, file: &Path, search_path: &SearchPath) -> Result<PathBuf> {
    let home = search::source_file(&module.folder, &module.name, "icl");
    let nearby = home.ancestors().skip(1).take_while(|folder| folder.starts_with(&module.folder));
    let folders = nearby.chain(search_path.folders().iter().map(PathBuf::as_path));
    let places = |name: &Path| {
        let in_folder = |folder: &Path| [folder.join(name), folder.join(SYSTEM_FILES).join(name)];
        folders.clone().flat_map(in_folder).find(|path| path.is_file())
    };
    let source = file.with_extension("c");
    // A name that ends in a dot leaves the extension to the system.
    let object =
        if file.extension().is_some_and(|extension| extension.is_empty()) { &file.with_extension("o") } else { file };
    places(&source).or_else(|| below(&module.folder, &source)).or_else(|| places(object)).with_context(|| {
        format!(
            "neither it nor {} is in or below {}\nhelp: give its source or an ARM object with `--link FILE`",
            source.display(),
            module.folder.display()
        )
    })
}

/// The one for Linux if there are several, and never one for another system.
fn below(folder: &Path, file: &Path) -> Option<PathBuf> {
    let names_one_of = |path: &Path, systems: &[&str]| {
        let between = path.parent().and_then(|parent| parent.strip_prefix(folder).ok()).unwrap_or(Path::new(""));
        let between = between.to_string_lossy().to_lowercase();
        between.split(|letter: char| !letter.is_alphanumeric()).any(|word| systems.contains(&word))
    };
    let entries = WalkDir::new(folder).max_depth(SOURCE_DEPTH).sort_by_file_name().into_iter().flatten();
    let found = entries.map(walkdir::DirEntry::into_path).filter(|path| path.ends_with(file));
    found.filter(|path| !names_one_of(path, &OTHER_SYSTEMS)).min_by_key(|path| !names_one_of(path, &OUR_SYSTEMS))
}

/// For a file that a build for the host links: the C source of an object, unless that is for ARM already.
pub fn for_target(file: &Path) -> PathBuf {
    let is_object = file.extension().is_some_and(|extension| extension == "o" || extension == "obj");
    if !is_object || matches!(machine(file), Ok(Machine::Arm)) {
        return file.to_owned();
    }
    let beside = file.with_extension("c");
    let above = file.parent().filter(|folder| folder.ends_with(SYSTEM_FILES)).zip(beside.file_name());
    let above = above.map(|(folder, name)| folder.with_file_name(name));
    [beside].into_iter().chain(above).find(|source| source.is_file()).unwrap_or(file.to_owned())
}

#[derive(PartialEq)]
pub enum Machine {
    Arm,
    Other,
    /// The file is not ELF.
    Unknown,
}

pub fn machine(file: &Path) -> io::Result<Machine> {
    let mut start = Vec::new();
    File::open(file)?.take(size_of::<FileHeader32<LittleEndian>>() as u64).read_to_end(&mut start)?;
    Ok(match (FileHeader32::parse(&*start), FileKind::parse(&*start)) {
        (Ok(header), _) if header.e_machine(LittleEndian) == EM_ARM => Machine::Arm,
        (_, Ok(FileKind::Elf32 | FileKind::Elf64)) => Machine::Other,
        _ => Machine::Unknown,
    })
}
