//! The files of `clean-thumb toolchain`, used as clm uses them: the conformance programs are compiled one module at a
//! time, and linked by each linker. No Clean installation is needed. A linker that is missing is reported as skipped.

#[path = "support/files.rs"]
mod files;
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use codegen_thumb2::abi::frame_map::{INDEX_SECTION, IndexEntry};
use libtest_mimic::{Arguments, Completion, Trial};
use object::{Object, ObjectSection};
use predicates::str::contains;
use support::{Sandbox, project};
use walkdir::WalkDir;

const GCC: &str = "arm-linux-gnueabihf-gcc";
const CLM_LINK_FLAGS: &str = "-no-pie -Wl,--gc-sections";
const DEFAULT_RUNTIME_FLAGS: &str = "-h 32m -s 8m";
const NO_START: &[u8] = b".start _nostart_";
/// Makes even a short program collect.
const SMALL_AREA: &str = "-gci 4k";
/// It collects with frames of several modules and of the runtime on the stack.
const COLLECTING_PROGRAM: &str = "gc_live_nodes";

/// A way to link, other than clm's.
struct Link {
    name: &'static str,
    /// What follows `-fuse-ld=`.
    linker: &'static str,
    flags: &'static str,
    /// Whether the objects are first joined by `gcc -r`.
    is_partial: bool,
    keeps_order: bool,
}

const fn link(name: &'static str, linker: &'static str, flags: &'static str) -> Link {
    Link { name, linker, flags, is_partial: false, keeps_order: true }
}

const CLM: Link = link("clm", "bfd", "");
const OTHER_LINKS: [Link; 8] = [
    link("bfd-keeping-all", "bfd", "-Wl,--no-gc-sections"),
    link("bfd-static", "bfd", "-static"),
    link("gold", "gold", ""),
    link("lld", "lld", ""),
    Link { keeps_order: false, ..link("gold-out-of-order", "gold", "-Wl,--section-ordering-file=order") },
    Link { is_partial: true, keeps_order: false, ..link("bfd-partial", "bfd", "") },
    Link { is_partial: true, keeps_order: false, ..link("gold-partial", "gold", "") },
    Link { is_partial: true, keeps_order: false, ..link("lld-partial", "lld", "") },
];

/// The three files, and the objects of the modules that the programs import.
struct Toolchain {
    folder: Sandbox,
    library: Vec<PathBuf>,
}

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    let toolchain = Arc::new(Toolchain::new());
    let trial = |source: PathBuf, link: &'static Link| {
        let (name, toolchain) =
            (format!("{}::{}", link.name, source.file_stem().unwrap().display()), toolchain.clone());
        Trial::ignorable_test(name, move || Ok(with_linker(link.linker, |to| toolchain.runs(to, &source, link))))
    };
    let mut trials: Vec<_> = files("corpus/conformance", "icl")
        .filter(|source| source.with_extension("expected").exists())
        .map(|source| trial(source, &CLM))
        .collect();
    assert!(!trials.is_empty(), "there are no programs");
    trials.extend(OTHER_LINKS.iter().map(|link| trial(collecting_program(), link)));
    trials.extend(["gold", "lld"].map(|linker| {
        Trial::ignorable_test(format!("build::{linker}"), move || Ok(with_linker(linker, |to| builds(to, linker))))
    }));
    libtest_mimic::run(&arguments, trials).exit_code()
}

fn files(folder: &str, extension: &str) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(project("examples").join(folder)).sort_by_file_name().into_iter();
    entries.map(|entry| entry.unwrap().into_path()).filter(move |path| path.extension() == Some(extension.as_ref()))
}

fn collecting_program() -> PathBuf {
    project("examples/corpus/conformance").join(COLLECTING_PROGRAM).with_extension("icl")
}

fn abc_of(source: &Path) -> PathBuf {
    source.with_file_name("Clean System Files").join(source.file_name().unwrap()).with_extension("abc")
}

/// Runs the test in a sandbox where `gcc -B.` finds the linker.
fn with_linker(linker: &str, test: impl FnOnce(&Sandbox)) -> Completion {
    let name = format!("ld.{linker}");
    let found = if linker == "lld" { which::which(&name) } else { which::which(format!("arm-linux-gnueabihf-{name}")) };
    let Ok(program) = found else { return Completion::ignored_with(format!("{name} is not installed")) };
    let sandbox = Sandbox::new();
    sandbox.link(&name, program);
    test(&sandbox);
    Completion::Completed
}

impl Toolchain {
    fn new() -> Self {
        let mut toolchain = Self { folder: Sandbox::new(), library: Vec::new() };
        toolchain.folder.tool("toolchain .").assert().success();
        let compile = |abc: PathBuf| toolchain.compile(&toolchain.folder, &abc);
        let is_imported = |abc: &PathBuf| fs::read(abc).unwrap().windows(NO_START.len()).any(|text| text == NO_START);
        let modules = files("base", "abc").chain(files("corpus/conformance", "abc").filter(is_imported));
        toolchain.library = modules.map(compile).collect();
        toolchain
    }

    fn compile(&self, sandbox: &Sandbox, abc: &Path) -> PathBuf {
        let object = sandbox.path(abc.with_extension("o").file_name().unwrap().to_str().unwrap());
        sandbox.command(self.folder.path("cg")).arg(abc.with_extension("")).arg("-o").arg(&object).assert().success();
        object
    }

    fn runs(&self, sandbox: &Sandbox, source: &Path, link: &Link) {
        let mut inputs = vec![self.folder.path("_startup.o"), self.folder.path("_system.o")];
        inputs.push(self.compile(sandbox, &abc_of(source)));
        inputs.extend_from_slice(&self.library);
        inputs.extend(Some(source.with_extension("c")).filter(|part| part.exists()));
        if link.is_partial {
            sandbox.command(GCC).args(["-r", "-o", "all.o"]).args(&inputs).assert().success();
            inputs = vec!["all.o".into()];
        }
        sandbox.write("order", ".text\n.text.*\n");
        let flags = format!("-B. -fuse-ld={} {CLM_LINK_FLAGS} {} -o program", link.linker, link.flags);
        sandbox.command(GCC).args(flags.split_whitespace()).args(inputs).arg("-lm").assert().success();
        if link.keeps_order {
            assert!(index_is_sorted(&sandbox.read("program")), "the collector cannot bisect the frame index");
        } else if !link.is_partial {
            assert!(!index_is_sorted(&sandbox.read("program")), "the link was meant to disturb the frame index");
        }
        prints_what_is_expected(sandbox, source);
    }
}

/// `clean-thumb build`, with a gcc that has another linker.
fn builds(sandbox: &Sandbox, linker: &str) {
    sandbox.write("gcc", format!("#!/bin/sh\nexec {GCC} \"$@\" -B. -fuse-ld={linker}\n"));
    sandbox.command("chmod").args(["+x", "gcc"]).assert().success();
    for debugging in ["", "-g"] {
        let mut build = sandbox.tool(&format!("build {debugging} -o program -I"));
        build
            .arg(project("examples/base"))
            .arg(abc_of(&collecting_program()))
            .env("CLEAN_THUMB_CC", sandbox.path("gcc"));
        build.assert().success();
        assert!(index_is_sorted(&sandbox.read("program")));
        prints_what_is_expected(sandbox, &collecting_program());
    }
}

fn index_is_sorted(executable: &[u8]) -> bool {
    let index = object::File::parse(executable).unwrap().section_by_name(INDEX_SECTION).unwrap().data().unwrap();
    index.chunks(size_of::<IndexEntry>()).map(|entry| u32::from_le_bytes(*entry.first_chunk().unwrap())).is_sorted()
}

fn prints_what_is_expected(sandbox: &Sandbox, source: &Path) {
    let beside = |extension| fs::read(source.with_extension(extension)).ok();
    let text_beside = |extension| beside(extension).map(|bytes| String::from_utf8(bytes).unwrap());
    let flags = format!("{SMALL_AREA} {}", text_beside("args").unwrap_or(DEFAULT_RUNTIME_FLAGS.into()));
    let mut program = sandbox.execute("program");
    let done = program.args(flags.split_whitespace()).write_stdin(beside("stdin").unwrap_or_default()).assert();
    let done = match text_beside("fails") {
        Some(cause) => done.code(1).stderr(contains(cause.trim_end())),
        None => done.success(),
    };
    done.stdout(beside("expected").unwrap());
}
