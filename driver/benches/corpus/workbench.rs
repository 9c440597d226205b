//! A scratch folder in which benchmarks are built and run. Its files go by relative names, which hold no comma that
//! qemu would take for the end of an option.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::programs::{Program, project, read_text};

const PLUGIN: &str = "./count.so";
const HOW_TO_COUNT: &str =
    "help: set CLEAN_THUMB_QEMU to the qemu-arm 7.2 of Debian 12's qemu-user; `--times` works without plugins";
/// Those that upstream's figures were measured with.
const RUNTIME_FLAGS: [&str; 4] = ["-h", "32m", "-s", "8m"];
const DEBIAN_ARM_LIBRARIES: &str = "/usr/arm-linux-gnueabihf";

pub struct Workbench {
    folder: TempDir,
    flags: String,
    times_natively: bool,
}

impl Workbench {
    pub fn new(flags: &str, emulate: bool) -> Result<Self> {
        let times_natively = cfg!(any(target_arch = "arm", target_arch = "aarch64")) && !emulate;
        Ok(Self { folder: TempDir::new()?, flags: flags.into(), times_natively })
    }

    pub fn build_plugin(&self) -> Result<()> {
        let source = project("driver/benches/corpus/count.c");
        let flags = ["-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-o", PLUGIN];
        let help = output(self.qemu().arg("-h"))?;
        ensure!(
            help.contains("-plugin"),
            "this qemu-arm is built without plugins, which counting needs\n{HOW_TO_COUNT}"
        );
        output(self.command("cc").args(flags).arg(source))?;
        // Once the plugin is loaded, qemu goes on to miss the program.
        let trial = format!("{PLUGIN},report=trial,collector=0:0:0");
        let said = self.qemu().args(["-plugin", &trial, "absent"]).output()?.stderr;
        let said = String::from_utf8_lossy(&said);
        ensure!(!said.contains("plugin"), "this qemu-arm cannot load the counting plugin\n{said}{HOW_TO_COUNT}");
        Ok(())
    }

    /// The executable, built with these options.
    pub fn build(&self, program: &Program, options: &str) -> Result<PathBuf> {
        let mut build = self.tool("build");
        build.arg("-I").arg(project("examples/base"));
        self.produce(build, program, options, "")
    }

    /// The object of the main module alone.
    pub fn compile(&self, program: &Program, options: &str) -> Result<PathBuf> {
        self.produce(self.tool("compile"), program, options, ".o")
    }

    /// The whole runtime as one object.
    pub fn runtime(&self) -> Result<PathBuf> {
        output(self.tool("toolchain").arg("toolchain"))?;
        Ok(self.folder.path().join("toolchain/_startup.o"))
    }

    pub fn time(&self, program: &Program, executable: &Path) -> Result<Duration> {
        let mut command = if self.times_natively { self.command(executable) } else { self.qemu() };
        command.args((!self.times_natively).then_some(executable));
        let start = Instant::now();
        run(program, &mut command)?;
        Ok(start.elapsed())
    }

    /// What the wall times are those of.
    pub fn timed_on(&self) -> Result<String> {
        let processors = fs::read_to_string("/proc/cpuinfo").context("cannot read /proc/cpuinfo")?;
        let mut fields = processors.lines().filter_map(|line| line.split_once(':'));
        let model = fields.rfind(|(key, _)| ["Model", "model name"].contains(&key.trim()));
        let host = model.map_or(std::env::consts::ARCH, |(_, name)| name.trim());
        Ok(format!("{} on {host}", if self.times_natively { "natively" } else { "under qemu-arm" }))
    }

    /// The report of `count.c`, given its `collector` argument.
    pub fn count(&self, program: &Program, executable: &Path, collector: &str) -> Result<String> {
        let report = format!("{}.counts", executable.file_name().unwrap_or_default().display());
        let plugin = format!("{PLUGIN},report={report},collector={collector}");
        run(program, self.qemu().arg("-plugin").arg(plugin).arg(executable))?;
        read_text(&self.folder.path().join(report))
    }

    fn produce(&self, mut tool: Command, program: &Program, options: &str, extension: &str) -> Result<PathBuf> {
        let path = self.folder.path().join(format!("{}{options}{extension}", program.name));
        tool.arg(&program.abc).args(self.flags.split_whitespace()).args(options.split_whitespace());
        output(tool.arg("-o").arg(&path))?;
        Ok(path)
    }

    fn tool(&self, subcommand: &str) -> Command {
        let mut tool = self.command(env!("CARGO_BIN_EXE_clean-thumb"));
        tool.env("CLEAN_THUMB_CACHE", self.folder.path().join("cache")).arg(subcommand);
        tool
    }

    fn qemu(&self) -> Command {
        let mut qemu = self.command(std::env::var_os("CLEAN_THUMB_QEMU").unwrap_or("qemu-arm".into()));
        qemu.args(["-cpu", "cortex-a7", "-L"]);
        qemu.arg(std::env::var_os("QEMU_LD_PREFIX").unwrap_or(DEBIAN_ARM_LIBRARIES.into()));
        qemu
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.folder);
        command
    }
}

fn run(program: &Program, command: &mut Command) -> Result<()> {
    let input = File::open(&program.input).with_context(|| format!("cannot read {}", program.input.display()))?;
    let printed = output(command.args(RUNTIME_FLAGS).stdin(input))?;
    ensure!(printed == program.expected, "wrong output from {command:?}");
    Ok(())
}

/// The standard output of a command that must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let done = command.output().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    ensure!(done.status.success(), "{command:?} failed ({})\n{}", done.status, String::from_utf8_lossy(&done.stderr));
    Ok(String::from_utf8_lossy(&done.stdout).into_owned())
}
