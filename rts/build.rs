//! Cross-compiles the default runtime into an archive, whatever the host, and lists the sources for embedding.

#[path = "build/header.rs"]
mod header;
#[expect(dead_code, reason = "only the default variant is built here")]
#[path = "src/variant.rs"]
mod variant;

use std::path::{Path, PathBuf};
use std::{env, fs, io};
use variant::Variant;
use walkdir::WalkDir;

const SOURCES: &str = "runtime";
const HEADER: &str = "abi.h";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={SOURCES}");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join(HEADER), header::generate())?;
    let sources = sources()?;
    fs::write(out.join("sources.rs"), embedding(&sources, &out)?)?;

    let variant = Variant::default();
    let mut gcc = cc::Build::new();
    gcc.target("armv7-unknown-linux-gnueabihf").cargo_metadata(false).no_default_flags(true).inherit_rustflags(false);
    gcc.debug(false).include(SOURCES).include(&out).flags(variant.machine_flags());
    let compile = |source: &String| {
        gcc.clone().flags(variant.source_flags(source)).file(Path::new(SOURCES).join(source)).compile_intermediates()
    };
    let objects: Vec<_> = sources.iter().filter(|source| variant.compiles(source)).flat_map(compile).collect();
    gcc.objects(objects).compile("linux");
    Ok(())
}

/// The paths of all files within [`SOURCES`], in a fixed order.
fn sources() -> io::Result<Vec<String>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(SOURCES).sort_by_file_name() {
        let entry = entry?;
        let path = entry.path().strip_prefix(SOURCES).expect("the walk stays inside");
        files.extend(entry.file_type().is_file().then(|| path.display().to_string()));
    }
    Ok(files)
}

/// An expression with the path and text of each source, and of the header.
fn embedding(sources: &[String], out: &Path) -> io::Result<String> {
    let folder = std::path::absolute(SOURCES)?;
    let files = sources.iter().map(|source| (source.as_str(), folder.join(source))).chain([(HEADER, out.join(HEADER))]);
    let entries: String = files.map(|(name, path)| format!("({name:?}, include_bytes!({path:?})),\n")).collect();
    Ok(format!("&[{entries}]"))
}
