//! What the objects and archives that a user links bring to a board: handlers, streams and sections of their own.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use object::read::elf::SectionHeader;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolKind, elf};

use crate::executable::is_loaded;
use crate::native::NativeParts;
use crate::objects::{self, LinkedObject};

/// What compilers write by themselves, and what the linker script has a place for. Each stands for all that start so.
const USUAL_SECTIONS: [&str; 16] = [
    ".text",
    ".rodata",
    ".data",
    ".bss",
    ".tdata",
    ".tbss",
    ".init",
    ".fini",
    ".preinit_array",
    ".ctors",
    ".dtors",
    ".ARM.",
    ".eh_frame",
    ".gcc_except_table",
    ".note",
    codegen_thumb2::abi::frame_map::INDEX_SECTION,
];
/// The SDKs' names for data that a reset leaves alone.
const KEPT_DATA: [&str; 4] = [".noinit", ".no_init", ".preserve", ".uninitialized_data"];
/// The SDKs' names for code that runs from RAM.
const RAM_CODE: [&str; 4] = [".ramfunc", ".RamFunc", ".time_critical", ".code_ram"];

/// Where a section goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Flash,
    /// RAM that the start-up code leaves alone.
    Kept,
    Zeroed,
    /// RAM that is filled from flash.
    Copied,
}

pub struct Definition {
    /// Without its folder, which for a compiled file is in the cache.
    pub file: PathBuf,
    /// Whether it is a function that nothing may replace, and that is not merely on offer in an archive.
    pub is_firm_function: bool,
}

#[derive(Default)]
pub struct Parts {
    /// By global name.
    pub definitions: BTreeMap<String, Definition>,
    /// The sections that the user has named.
    pub sections: BTreeMap<String, Home>,
}

impl Parts {
    pub fn of(native: &NativeParts) -> Result<Self> {
        let mut parts = Self::default();
        objects::for_each(&files(native), |object| parts.add(object))?;
        Ok(parts)
    }

    pub fn define(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    fn add(&mut self, object: &LinkedObject) -> Result<()> {
        for (name, symbol) in object.definitions() {
            let is_firm_function = symbol.kind() == SymbolKind::Text && !symbol.is_weak() && !object.is_member;
            if is_firm_function || !self.define(&name) {
                let file = object.file.file_name().unwrap_or_default().into();
                self.definitions.insert(name, Definition { file, is_firm_function });
            }
        }
        for section in object.elf.sections().filter(is_loaded) {
            let (name, header) = (section.name()?, section.elf_section_header());
            let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
            let home = match header.sh_flags(LittleEndian).contains(elf::SHF_WRITE) {
                _ if is_among(&USUAL_SECTIONS) => continue,
                _ if is_among(&KEPT_DATA) => Home::Kept,
                true if section.kind().is_bss() => Home::Zeroed,
                false if !is_among(&RAM_CODE) => Home::Flash,
                _ => Home::Copied,
            };
            // Where two files disagree, this home suits both.
            let known = self.sections.entry(name.to_owned()).or_insert(home);
            *known = if *known == home { home } else { Home::Copied };
        }
        Ok(())
    }
}

/// With the archives that `-l` finds in the user's folders.
fn files(native: &NativeParts) -> Vec<PathBuf> {
    let folders = native.library_folders();
    let find = |option: &str| {
        let name = format!("lib{}.a", option.strip_prefix("-l")?);
        folders.iter().map(|folder| folder.join(&name)).find(|archive| archive.is_file())
    };
    let options =
        native.libraries.iter().map(String::as_str).chain(native.options.iter().filter_map(|word| word.to_str()));
    native.files.iter().cloned().chain(options.filter_map(find)).collect()
}
