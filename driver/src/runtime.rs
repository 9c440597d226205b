//! The runtime's archive for a target. The usual one is embedded; any other is compiled when it is first needed.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use clean_thumb_rts::{self as rts, Addon, Variant};
use rayon::prelude::*;

use crate::cache::{Cache, Job};
use crate::output::{self, Mode};
use crate::report;
use crate::target::{self, Target};

/// The archive, in the cache.
pub fn archive(target: &Target, cache: &Cache) -> Result<PathBuf> {
    let recipe = (&target.gcc, &target.variant);
    cache.get(Job { file_name: "runtime.a".as_ref(), tool: &env::current_exe()?, recipe }, |archive| {
        if target.variant == Variant::default() {
            return output::write(archive, rts::LINUX_ARCHIVE, Mode::Data).map(|()| Vec::new());
        }
        report::status(format!("compiling the runtime for {}", target.variant.cpu.name));
        compile(target, archive, |source| target.variant.compiles(source))
    })
}

/// An archive with the addon, in the cache.
pub fn addon(addon: Addon, target: &Target, cache: &Cache) -> Result<PathBuf> {
    let recipe = (&target.gcc, &target.variant, addon);
    cache.get(Job { file_name: "addon.a".as_ref(), tool: &env::current_exe()?, recipe }, |archive| {
        compile(target, archive, |source| addon.sources().contains(&source))
    })
}

/// Gives gcc, and the system's headers that it read.
fn compile(target: &Target, archive: &Path, is_wanted: impl Fn(&str) -> bool + Sync) -> Result<Vec<PathBuf>> {
    let folder = archive.with_file_name("runtime");
    for (name, text) in rts::SOURCES {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&folder))?;
        output::write(&path, text, Mode::Data)?;
    }
    let compile = |&(source, _): &(&str, _)| {
        let object = format!("{source}.o");
        let mut gcc = target.gcc();
        gcc.current_dir(&folder).args(target.variant.source_flags(source)).args(["-I.", "-c", source, "-o", &object]);
        let rule = folder.join(format!("{source}.d"));
        target::execute(gcc.args(["-MD", "-MT", "", "-MF"]).arg(&rule))?;
        Ok((object, prerequisites(&output::read(&rule)?)))
    };
    let sources = rts::SOURCES.par_iter().filter(|source| is_wanted(source.0));
    let (objects, headers): (Vec<_>, Vec<_>) = sources.map(compile).collect::<Result<_>>()?;
    target::execute(target.binary_tool("ar")?.current_dir(&folder).arg("qcs").arg(archive).args(objects))?;
    let headers: BTreeSet<_> = headers.into_iter().flatten().filter(|path| path.is_absolute()).collect();
    Ok(headers.into_iter().chain([target.gcc.clone()]).collect())
}

/// The files after the colon of the make rule that gcc writes for a nameless target.
fn prerequisites(rule: &[u8]) -> Vec<PathBuf> {
    let mut words = vec![Vec::new()];
    let mut bytes = rule.iter().copied().skip_while(|&byte| byte != b':').skip(1).peekable();
    while let Some(byte) = bytes.next() {
        let escaped =
            bytes.next_if(|&next| matches!((byte, next), (b'\\', b' ' | b'\t' | b'#' | b'\n') | (b'$', b'$')));
        match (escaped, byte) {
            (Some(b'\n'), _) | (None, b' ' | b'\n') => words.push(Vec::new()),
            _ => words.last_mut().expect("there is always a word").push(escaped.unwrap_or(byte)),
        }
    }
    words.into_iter().filter(|word| !word.is_empty()).map(|word| OsString::from_vec(word).into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_make_rule_gives_its_files() {
        let files = prerequisites(b": /a\\ b/c.c \\\n /d/$$e\\#.h /f:g.h\n");
        assert_eq!(files, ["/a b/c.c", "/d/$e#.h", "/f:g.h"].map(PathBuf::from));
    }
}
