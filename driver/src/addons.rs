//! Links a program with a backtrace or a profiler. Some need facts about the executable, so it is linked repeatedly.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use clean_thumb_rts::{self as rts, Addon};
use codegen_thumb2::abi::runtime::START;
use object::{Object, ObjectSymbol};

use crate::backtrace::Tables;
use crate::executable::Executable;
use crate::output::{self, Mode};
use crate::target;

/// One link finds the tables and one confirms them. lld puts them before the code, which so moves once more.
const MOST_LINKS_FOR_TABLES: usize = 3;
const PAGE_BYTES: u64 = 4096;

pub struct Addons<'a> {
    /// Each with its archive.
    pub archives: &'a [(Addon, PathBuf)],
    pub runtime: &'a Path,
    pub executable: &'a Path,
}

impl Addons<'_> {
    /// `gcc` is the whole command for the program without them. Gives what its last run printed.
    pub fn link(&self, mut gcc: Command) -> Result<Vec<u8>> {
        let is_timed = self.archives.iter().any(|&(addon, _)| addon == Addon::TimeProfiler);
        let plain_start = is_timed.then(|| target::execute(&mut gcc).and_then(|_| self.start())).transpose()?;
        for (addon, archive) in self.archives {
            gcc.arg("-Wl,--whole-archive").arg(archive).arg("-Wl,--no-whole-archive").args(addon.link_flags());
            gcc.arg(self.runtime).args(rts::LINK_FLAGS);
        }
        if !self.archives.iter().any(|(addon, _)| addon.unwinds()) {
            return target::execute(&mut gcc);
        }

        let assembly = self.executable.with_added_extension("tables.s");
        gcc.arg(&assembly);
        let mut link = |tables: &Tables, padding_bytes| {
            output::write(&assembly, (tables.assembly() + &padding(padding_bytes)).as_bytes(), Mode::Data)?;
            target::execute(&mut gcc)
        };
        let (mut tables, mut padding_bytes) = (Tables::default(), 0);
        if let Some(plain_start) = plain_start {
            link(&tables, 0)?;
            padding_bytes = plain_start.wrapping_sub(self.start()?) % PAGE_BYTES;
        }
        for _ in 0..MOST_LINKS_FOR_TABLES {
            let printed = link(&tables, padding_bytes)?;
            let found = Tables::of(&Executable::parse(&output::read(self.executable)?)?)?;
            if found == tables {
                return Ok(printed);
            }
            tables = found;
        }
        bail!("the tables for unwinding keep moving the code that they describe")
    }

    /// The address of the program's entry, or 0 in an executable that is stripped.
    fn start(&self) -> Result<u64> {
        let bytes = output::read(self.executable)?;
        let executable = Executable::parse(&bytes).context("cannot read what the linker made")?;
        Ok(executable.elf.symbol_by_name(START).map_or(0, |symbol| symbol.address()))
    }
}

/// Assembly that follows the tables, and is kept with them. GNU ld puts these bytes before the program's code.
///
/// They give that code the place in its page that it has without a profiler. Its speed depends on that: under qemu, a
/// loop that comes to straddle two pages may take a third longer.
fn padding(bytes: u64) -> String {
    match bytes {
        0 => String::new(),
        _ => format!(".word .Lpadding\n.section .text.unlikely.padding, \"ax\"\n.Lpadding: .space {bytes}\n"),
    }
}
