//! Cross-compiles the default runtime into an archive, whatever the host, and lists the sources for embedding.

#[path = "build/header.rs"]
mod header;
#[expect(dead_code, reason = "only the default variant is built here")]
#[path = "src/variant.rs"]
mod variant;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};
use variant::Variant;
use walkdir::WalkDir;

const SOURCES: &str = "runtime";
const HEADER: &str = "abi.h";
const GCC: &str = "arm-linux-gnueabihf-gcc";
/// Names another, as it does for the command.
const GCC_VARIABLE: &str = "CLEAN_THUMB_CC";
const HOW_TO_INSTALL: &str =
    "on Debian and Ubuntu, run `sudo apt-get install gcc-arm-linux-gnueabihf libc6-dev-armhf-cross`";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={SOURCES}");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join(HEADER), header::generate())?;
    let sources = sources()?;
    fs::write(out.join("sources.rs"), embedding(&sources, &out)?)?;

    compile(&sources, &out)
}

/// The host's `CC`, `CFLAGS` and `AR` are for the host, and play no part.
fn compile(sources: &[String], out: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-env-changed={GCC_VARIABLE}");
    let program = env::var_os(GCC_VARIABLE).filter(|name| !name.is_empty()).unwrap_or(GCC.into());
    let variant = Variant::default();
    let gcc = || {
        let mut gcc = Command::new(&program);
        gcc.args(variant.machine_flags()).env_remove("CPATH").env_remove("C_INCLUDE_PATH");
        gcc
    };
    let mut objects = Vec::new();
    for source in sources.iter().filter(|source| variant.compiles(source)) {
        let object = out.join(source.replace('/', "-")).with_added_extension("o");
        let mut gcc = gcc();
        gcc.args(variant.source_flags(source)).args(["-I", SOURCES, "-I"]).arg(out);
        run(gcc.arg("-c").arg(Path::new(SOURCES).join(source)).arg("-o").arg(&object))?;
        objects.push(object);
    }
    // An empty archive, so that no member of an earlier one stays.
    let archive = out.join("liblinux.a");
    fs::write(&archive, "!<arch>\n")?;
    let archiver = run(gcc().arg("-print-prog-name=ar"))?;
    run(Command::new(archiver.trim_end()).arg("qcsD").arg(archive).args(objects)).map(drop)
}

/// Passes on what the tool says, and gives its standard output.
fn run(tool: &mut Command) -> io::Result<String> {
    let name = tool.get_program().display().to_string();
    let done = tool.output().inspect_err(|_| println!("cargo::error=cannot run {name}; {HOW_TO_INSTALL}"))?;
    String::from_utf8_lossy(&done.stderr).lines().for_each(|line| println!("cargo::warning={line}"));
    match done.status.success() {
        true => Ok(String::from_utf8_lossy(&done.stdout).into_owned()),
        false => Err(io::Error::other(format!("{name} failed ({})", done.status))),
    }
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
