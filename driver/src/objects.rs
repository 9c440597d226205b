//! Reads the objects that a user links, be they files or members of archives.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use object::read::archive::ArchiveFile;
use object::read::elf::{ElfFile32, ElfSymbol32, SectionHeader};
use object::{LittleEndian, Object, ObjectSymbol};

use crate::output;

pub struct LinkedObject<'a> {
    pub file: &'a Path,
    pub elf: ElfFile32<'a, LittleEndian>,
    /// Whether the file is an archive, from which the linker takes it only if it is needed.
    pub is_member: bool,
}

impl<'a> LinkedObject<'a> {
    /// Whether it passes floating-point numbers in VFP registers. None if it goes with either float ABI.
    pub fn has_hard_float_abi(&self) -> Result<Option<bool>> {
        // From the "Addenda to the ABI for the Arm Architecture".
        const NUMBER_MODEL: u64 = 23;
        const VFP_ARGUMENTS: u64 = 28;
        const COMPATIBILITY: u64 = 32;
        const NAMES: [u64; 2] = [4, 5];
        let Some(section) = self.elf.section_by_name(".ARM.attributes") else { return Ok(None) };
        let mut numbers = HashMap::new();
        for vendor in section.elf_section_header().attributes(LittleEndian, self.elf.data())?.subsections()? {
            let vendor = vendor?;
            let Some(for_file) = vendor.subsubsections().next()?.filter(|_| vendor.vendor() == b"aeabi") else {
                continue;
            };
            let mut reader = for_file.attributes();
            while let Some(tag) = reader.read_tag()? {
                let is_text = NAMES.contains(&tag) || tag > COMPATIBILITY && tag % 2 == 1;
                if !is_text {
                    numbers.insert(tag, reader.read_integer()?);
                }
                if is_text || tag == COMPATIBILITY {
                    reader.read_string()?;
                }
            }
        }
        Ok(match (numbers.get(&NUMBER_MODEL), numbers.get(&VFP_ARGUMENTS)) {
            (None | Some(0), _) | (_, Some(2..)) => None,
            (_, convention) => Some(convention == Some(&1)),
        })
    }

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
        visited.with_context(|| format!("cannot link {}", file.display()))?;
    }
    Ok(())
}
