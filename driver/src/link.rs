//! Links a program with the runtime, using the target's gcc.

use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clean_thumb_rts::{self as rts, Addon};
use codegen_thumb2::abi::frame_map::{INDEX_BOUNDS, INDEX_SECTION};

use crate::addons::Addons;
use crate::cache::{Cache, Job};
use crate::defaults::{self, RuntimeDefaults};
use crate::native::NativeParts;
use crate::output::{self, Mode};
use crate::target::{self, Target};
use crate::{link_failure, report, runtime};

const WHOLE_RUNTIME: [&str; 3] = [rts::STRESS_LINK_FLAG, rts::COPYING_LINK_FLAG, rts::SPEED_LINK_FLAG];

pub struct Link<'a> {
    pub name: &'a str,
    /// All the Clean code.
    pub object: PathBuf,
    pub native: NativeParts,
    pub is_static: bool,
    /// Whether size matters so little that the runtime brings its checks and its quicker ways.
    pub checks_collector: bool,
    pub addons: Vec<Addon>,
    pub defaults: &'a RuntimeDefaults,
    /// For a board.
    pub script: Option<String>,
}

impl Link<'_> {
    /// The executable, in the cache.
    pub fn execute(self, target: &Target, cache: &Cache) -> Result<PathBuf> {
        let mut gcc = target.linker();
        gcc.args(self.is_static.then_some("-static"));
        gcc.args(if self.checks_collector { &WHOLE_RUNTIME[..] } else { &[] });
        // Its messages are read below.
        gcc.env("LC_ALL", "C");
        let NativeParts { files, libraries, options, left_out } = self.native;
        let inputs = (&self.object, &files, &libraries, &options);
        let defaults = self.defaults.assembly();
        let runtime = runtime::archive(target, cache)?;
        let with_archive = |&addon: &Addon| Ok((addon, runtime::addon(addon, target, cache)?));
        let addons: Vec<_> = self.addons.iter().map(with_archive).collect::<Result<_>>()?;
        let recipe = (&target.gcc, target::arguments(&gcc), inputs, &defaults, &runtime, &addons, &self.script);
        // The runtime is part of this executable, so that is the tool whose version counts.
        let job = Job { file_name: self.name.as_ref(), tool: &env::current_exe()?, recipe };
        // The linker does not say where it sought a library in vain, or all that an option or an archive made it read.
        if !libraries.is_empty()
            || !options.is_empty()
            || files.iter().any(|file| file.extension() != Some("o".as_ref()))
        {
            cache.forget(&job)?;
        }
        cache.get(job, |executable| {
            report::status(format!("linking {}", self.name));
            add_input(&mut gcc, &executable.with_added_extension("bounds.ld"), index_bounds_script().as_bytes())?;
            // In a group, archives serve each other in any order.
            gcc.arg(&self.object).arg("-Wl,--start-group").args(&files).args(&libraries).arg("-Wl,--end-group");
            gcc.args(&options);
            if let Some(defaults) = &defaults {
                add_input(&mut gcc, &executable.with_added_extension("s"), defaults.as_bytes())?;
            }
            if let Some(script) = &self.script {
                add_input(gcc.arg("-T"), &executable.with_added_extension("ld"), script.as_bytes())?;
            }
            // `--trace` lists the files that the linker reads, the system's libraries among them.
            gcc.arg(&runtime).args(rts::LINK_FLAGS).args(["-Wl,--trace", "-o"]).arg(executable);
            match (Addons { archives: &addons, runtime: &runtime, executable }).link(gcc) {
                Ok(trace) => {
                    left_out.iter().for_each(|reason| report::warn(format!("{reason:#}")));
                    let traced = trace.split(|&byte| byte == b'\n').map(|line| PathBuf::from(OsStr::from_bytes(line)));
                    let known = files.iter().chain([&self.object, &target.gcc]).cloned();
                    Ok(traced.filter(|path| path.is_file()).chain(known).collect())
                }
                Err(failure) => Err(link_failure::explain(self.name, &failure, left_out)),
            }
        })
    }
}

/// GNU ld would define these itself, but then keeps the whole frame index, and so all the code that it describes.
/// The script must precede the objects.
fn index_bounds_script() -> String {
    let [start, end] = INDEX_BOUNDS;
    format!("{start} = ADDR({INDEX_SECTION});\n{end} = ADDR({INDEX_SECTION}) + SIZEOF({INDEX_SECTION});\n")
}

/// The whole runtime as one relocatable object, which is how clm expects it.
pub fn startup_object(target: &Target) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir()?;
    let object = scratch.path().join("runtime.o");
    let mut gcc = target.linker();
    // Each part of the frame index stays with its own code, so that the final link can order or drop it.
    gcc.args(["-r", "-nostdlib", "-fuse-ld=bfd", &format!("-Wl,--unique={INDEX_SECTION}"), "-Wl,--whole-archive"]);
    add_input(&mut gcc, &object.with_extension("a"), rts::LINUX_ARCHIVE)?;
    target::execute(gcc.arg("-o").arg(&object))?;
    let clm_names = defaults::WORDS.map(|name| format!("--redefine-sym={}{name}={name}", defaults::PREFIX));
    target::execute(target.binary_tool("objcopy")?.args(clm_names).arg(&object))?;
    output::read(&object)
}

fn add_input(gcc: &mut Command, path: &Path, bytes: &[u8]) -> Result<()> {
    gcc.arg(path);
    output::write(path, bytes, Mode::Data)
}
