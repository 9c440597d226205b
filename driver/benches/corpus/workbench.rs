//! A scratch folder in which benchmarks are built and run. Its files go by relative names, which hold no comma that
//! qemu would take for the end of an option.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::programs::{Program, project, read_text};

const PLUGINS: [&str; 2] = ["count", "cycles"];
const PLUGIN_HELP: &str =
    "help: Debian 12's qemu-arm 7.2 will do, and CLEAN_THUMB_QEMU can name it; `--times` needs no plugin";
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

    /// Builds the plugins, and makes sure that qemu takes them.
    pub fn prepare_plugins(&self) -> Result<()> {
        let qemu = self.qemu()?.get_program().display().to_string();
        let takes_plugins = output(self.qemu()?.arg("-h"))?.contains("-plugin");
        ensure!(takes_plugins, "{qemu} was built without plugins, which count cycles and instructions\n{PLUGIN_HELP}");
        for name in PLUGINS {
            let mut cc = self.command("cc");
            cc.args(["-O2", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-o"]).arg(format!("{name}.so"));
            output(cc.arg(project(format!("driver/benches/corpus/plugins/{name}.c"))))?;
        }
        // qemu loads a plugin before it finds that the program is none, and this one then makes its report.
        let probe = self.qemu()?.args(["-plugin", "./cycles.so,report=loaded", "cycles.so"]).output()?;
        ensure!(
            self.folder.path().join("loaded").exists(),
            "{qemu} refuses plugins that are written for version 7.2\n{}\n{PLUGIN_HELP}",
            String::from_utf8_lossy(&probe.stderr).trim_end()
        );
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
        let mut command = if self.times_natively { self.command(executable) } else { self.qemu()? };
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

    /// Runs an executable under one of the plugins, and gives its report. The environment, the path and the random
    /// bytes would move the guest's stack, and so change the figures, if they were not fixed.
    pub fn observe(&self, program: &Program, executable: &Path, plugin: &str, arguments: &str) -> Result<String> {
        let name = executable.file_name().unwrap_or_default();
        let (report, mut qemu) = (format!("{}.{plugin}", name.display()), self.qemu()?);
        qemu.env_clear().args(["-seed", "1", "-plugin"]).arg(format!("./{plugin}.so,report={report}{arguments}"));
        run(program, qemu.arg(name))?;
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

    fn qemu(&self) -> Result<Command> {
        let name = std::env::var_os("CLEAN_THUMB_QEMU").unwrap_or("qemu-arm".into());
        let mut qemu = self.command(which::which(&name).with_context(|| format!("cannot find {}", name.display()))?);
        qemu.args(["-cpu", "cortex-a7", "-L"]);
        qemu.arg(std::env::var_os("QEMU_LD_PREFIX").unwrap_or(DEBIAN_ARM_LIBRARIES.into()));
        Ok(qemu)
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
