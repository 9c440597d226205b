//! Reads the objects that a user links, be they files or members of archives.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use object::read::archive::ArchiveFile;
use object::read::elf::{ElfFile32, ElfSymbol32};
use object::{LittleEndian, Object, ObjectSymbol};

use crate::output;

pub struct LinkedObject<'a> {
    pub file: &'a Path,
    pub elf: ElfFile32<'a, LittleEndian>,
    /// Whether the file is an archive, from which the linker takes it only if it is needed.
    pub is_member: bool,
}

impl<'a> LinkedObject<'a> {
    /// The global symbols that it defines, with their names.
    pub fn definitions(&self) -> impl Iterator<Item = (String, ElfSymbol32<'a, '_, LittleEndian>)> {
        let defined = self.elf.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
        defined.filter_map(|symbol| Some((symbol.name().ok()?.to_owned(), symbol)))
    }
}

pub fn define(files: &[PathBuf], name: &str) -> Result<bool> {
    let mut is_defined = false;
    for_each(files, |object| {
        is_defined |= object.definitions().any(|definition| definition.0 == name);
        Ok(())
    })?;
    Ok(is_defined)
}

/// What is no 32-bit ELF is left to the linker.
pub fn for_each(files: &[PathBuf], mut visit: impl FnMut(&LinkedObject) -> Result<()>) -> Result<()> {
    for file in files {
        let bytes = output::read(file)?;
        let mut visit_bytes = |bytes, is_member| {
            ElfFile32::parse(bytes).map_or(Ok(()), |elf| visit(&LinkedObject { file, elf, is_member }))
        };
        let visited = match ArchiveFile::parse(&*bytes) {
            Ok(archive) => archive.members().try_for_each(|member| visit_bytes(member?.data(&*bytes)?, true)),
            Err(_) => visit_bytes(&bytes, false),
        };
        visited.with_context(|| format!("cannot read {}", file.display()))?;
    }
    Ok(())
}
