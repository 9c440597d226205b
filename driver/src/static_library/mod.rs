//! A static library of a program's `foreign export`s, with the runtime, for C that has its own `main`.
//!
//! The archive holds one object, whose only global symbols are the header's and those of the user's own C parts. So
//! none of the runtime's names, such as `return_code`, can meet one of the host's.

mod header;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use abc_parser::{CSignature, Instruction, Item};
use anyhow::{Context, Result, ensure};
use object::elf::{FileHeader32, SHF_LINK_ORDER, SHT_PROGBITS, SectionFlags, SectionHeader32};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian, Object, ObjectSymbol, pod};
use rayon::prelude::*;

use crate::cache::Cache;
use crate::defaults::RuntimeDefaults;
use crate::native::NativeParts;
use crate::output::{self, Mode};
use crate::program::{Module, Program};
use crate::target::{self, Target};
use crate::{objects, report};

/// The functions of `library/interface.h` that the runtime defines.
const INTERFACE: [&str; 2] = ["clean_init", "clean_collect_now"];
const SCRIPT: &str = include_str!("library.ld");

const MAIN_ABC: &str =
    ".comp 920 000000000000000\n.start start\n.endinfo\n.module m_library \"_library\"\n.o 0 0\nstart\n.d 0 0\n\trtn\n";

/// The ABC file of a main module that reaches nothing, so that only the exports count.
pub fn main_module(cache: &Cache) -> Result<PathBuf> {
    cache.file("_library.abc", MAIN_ABC.as_bytes())
}

pub fn is_asked_for(output: &Path) -> bool {
    output.extension() == Some("a".as_ref())
}

pub fn header_beside(archive: &Path) -> PathBuf {
    archive.with_extension("h")
}

struct Export {
    name: String,
    signature: CSignature,
}

pub struct Library<'a> {
    pub program: &'a Program,
    /// All the Clean code.
    pub object: &'a Path,
    pub runtime: &'a Path,
    pub native: &'a NativeParts,
    pub defaults: &'a RuntimeDefaults,
}

impl Library<'_> {
    pub fn save(&self, target: &Target, path: &Path) -> Result<()> {
        let exports = exports(self.program)?;
        ensure!(!exports.is_empty(), "no module has a `foreign export`, so {} would be empty", path.display());
        report::status(format!("linking {}", path.display()));
        let archive = self.archive(target, &exports)?;
        self.native.left_out.iter().for_each(|reason| report::warn(format!("{reason:#}")));
        if !self.native.libraries.is_empty() {
            report::warn(format!("link {} with {}", path.display(), self.native.libraries.join(" ")));
        }
        output::write(&header_beside(path), header::text(&exports).as_bytes(), Mode::Data)?;
        output::write(path, &archive, Mode::Data)
    }

    fn archive(&self, target: &Target, exports: &[Export]) -> Result<Vec<u8>> {
        let scratch = tempfile::tempdir()?;
        let file = |name: &str, text: &str| {
            let path = scratch.path().join(name);
            output::write(&path, text.as_bytes(), Mode::Data).map(|()| path)
        };
        let (object, archive) = (scratch.path().join("clean.o"), scratch.path().join("library.a"));
        let public = self.public_names(exports)?;

        let mut gcc = target.partial_linker();
        gcc.arg("-Wl,--gc-sections").arg("-T").arg(file("library.ld", SCRIPT)?);
        gcc.args(public.iter().flat_map(|name| ["-u", name]));
        if !target.variant.cpu.is_microcontroller() {
            gcc.args([clean_thumb_rts::COPYING_LINK_FLAG, clean_thumb_rts::SPEED_LINK_FLAG]);
        }
        gcc.args(self.defaults.assembly().map(|text| file("defaults.s", &text)).transpose()?);
        gcc.arg(self.object).arg("-Wl,--start-group").args(&self.native.files).arg(self.runtime).arg("-Wl,--end-group");
        target::execute(gcc.args(&self.native.options).arg("-o").arg(&object))?;

        let mut objcopy = target.binary_tool("objcopy")?;
        // What only dropped code used would still bring in parts of the host's C library.
        objects::for_each(std::slice::from_ref(&object), |joined| {
            let undefined =
                joined.elf.symbols().filter(ObjectSymbol::is_undefined).filter_map(|symbol| symbol.name().ok());
            objcopy.args(undefined.flat_map(|name| ["--strip-unneeded-symbol", name]));
            Ok(())
        })?;
        // Where only some objects have this note, the linker warns, and a Cortex-M's have none.
        objcopy.args(target.variant.cpu.is_microcontroller().then_some("--remove-section=.note.GNU-stack"));
        target::execute(objcopy.args(public.iter().flat_map(|name| ["--keep-global-symbol", name])).arg(&object))?;
        output::write(&object, &without_link_order(output::read(&object)?)?, Mode::Data)?;
        target::execute(target.binary_tool("ar")?.arg("qcsD").arg(&archive).arg(&object))?;
        output::read(&archive)
    }

    /// Of an archive among the C parts, only what is used goes in.
    fn public_names(&self, exports: &[Export]) -> Result<BTreeSet<String>> {
        let mut names: BTreeSet<_> = exports.iter().map(|export| export.name.clone()).collect();
        names.extend(INTERFACE.map(String::from));
        objects::for_each(&self.native.files, |part| {
            names.extend(part.definitions().filter(|_| !part.is_member).map(|(name, _)| name));
            Ok(())
        })?;
        Ok(names)
    }
}

/// The frame index is in order by now. Before version 2.36, GNU ld refuses to put a section that asks for an order
/// among others, as the host's script will.
fn without_link_order(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    let header = FileHeader32::<LittleEndian>::parse(&*bytes)?;
    let (start, count) = (header.e_shoff(LittleEndian) as usize, header.e_shnum(LittleEndian));
    let table = bytes.get_mut(start..).and_then(|rest| pod::slice_from_bytes_mut(rest, count.into()).ok());
    let (sections, _): (&mut [SectionHeader32<LittleEndian>], _) =
        table.context("the library's object is cut short")?;
    for section in sections.iter_mut().filter(|section| section.sh_type(LittleEndian) == SHT_PROGBITS) {
        section.sh_flags.set_u64(LittleEndian, SectionFlags(section.sh_flags(LittleEndian).0 & !SHF_LINK_ORDER.0))?;
        section.sh_link.set(LittleEndian, 0);
    }
    Ok(bytes)
}

fn exports(program: &Program) -> Result<Vec<Export>> {
    let export = |item: &Item| match item {
        Item::Instruction(Instruction::CEntry { function, signature, .. }) => {
            Some(Export { name: function.to_string(), signature: (**signature).clone() })
        }
        _ => None,
    };
    let of_module = |module: &Module| Ok(module.read()?.parse()?.items().iter().filter_map(export).collect::<Vec<_>>());
    let found = report::all(program.modules.par_iter().map(of_module).collect())?;
    Ok(found.into_iter().flatten().collect())
}
