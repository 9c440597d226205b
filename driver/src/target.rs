//! The target, 32-bit ARM Linux or a board: the tools that compile C for it, link for it and run its programs.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use clean_thumb_rts::{Console, Variant};
use codegen_thumb2::Options;
use codegen_thumb2::cpu::Architecture;

use crate::board::Board;
use crate::report;

/// A program that the user has to install.
struct Tool {
    name: &'static str,
    /// Names a program to use instead.
    variable: &'static str,
    debian_packages: &'static str,
}

const GCC: Tool = Tool {
    name: "arm-linux-gnueabihf-gcc",
    variable: "CLEAN_THUMB_CC",
    debian_packages: "gcc-arm-linux-gnueabihf libc6-dev-armhf-cross",
};
const QEMU: Tool = Tool { name: "qemu-arm", variable: "CLEAN_THUMB_QEMU", debian_packages: "qemu-user" };
const BOARD_GCC: Tool = Tool {
    name: "arm-none-eabi-gcc",
    variable: "CLEAN_THUMB_BOARD_CC",
    debian_packages: "gcc-arm-none-eabi picolibc-arm-none-eabi",
};
const BOARD_QEMU: Tool =
    Tool { name: "qemu-system-arm", variable: "CLEAN_THUMB_BOARD_QEMU", debian_packages: "qemu-system-arm" };

const DYNAMIC_LOADER: &str = "ld-linux-armhf.so.3";

const C_FLAGS: [&str; 6] = [
    "-O2",
    "-fno-pie",
    "-ffunction-sections",
    "-fdata-sections",
    // C reaches into Clean's strings and arrays through casts.
    "-fno-strict-aliasing",
    // Without it, `stat` and `readdir` fail on large files and inode numbers.
    "-D_FILE_OFFSET_BITS=64",
];

const LINK_FLAG: &str = "-Wl,-z,noexecstack";
/// The runtime always comes with debug information.
const STRIP_DEBUG_FLAG: &str = "-Wl,--strip-debug";
/// A 64-bit kernel may have pages of up to 64 KiB.
const LINUX_LINK_FLAG: &str = "-Wl,-z,max-page-size=0x10000";
/// Files go through semihosting. The runtime has the start-up code, the standard streams and `_exit`.
/// Without pages, the ELF header is in no segment, where a debugger would flash it over a boot loader.
const BOARD_LINK_FLAGS: [&str; 3] = ["--oslib=semihost", "-nostartfiles", "-Wl,--nmagic"];

/// No window, monitor or network.
const BOARD_QEMU_FLAGS: [&str; 3] = ["-nodefaults", "-display", "none"];
const SEMIHOSTING_FLAGS: [&str; 2] = ["-semihosting-config", "enable=on,target=native"];
const SERIAL_FLAGS: [&str; 2] = ["-serial", "stdio"];

impl Tool {
    fn find(&self) -> Result<PathBuf> {
        let name = env::var_os(self.variable).filter(|name| !name.is_empty()).unwrap_or(self.name.into());
        which::which(&name).ok().with_context(|| {
            format!(
                "cannot find {} on the PATH\nhelp: on Debian and Ubuntu, run `sudo apt-get install {}`; {} names another",
                name.display(),
                self.debian_packages,
                self.variable
            )
        })
    }
}

pub struct Target {
    pub variant: Variant,
    pub board: Option<Board>,
    pub gcc: PathBuf,
    /// Whether what is built has debug information.
    pub debuggable: bool,
}

impl Target {
    /// A board decides the processor. That is all that a library takes from it.
    pub fn find(options: &Options, board: Option<Board>) -> Result<Self> {
        let cpu = board.as_ref().map_or(options.cpu, |board| board.cpu);
        let board = board.filter(|_| !options.for_library);
        ensure!(
            board.is_some() || options.for_library || !cpu.is_microcontroller(),
            "a {} does not run Linux\nhelp: name or describe its board with `--board`, or make a library with `-o libNAME.a`",
            cpu.name
        );
        let variant = Variant {
            cpu,
            reserve_r9: options.reserve_r9,
            is_library: options.for_library,
            board: board.as_ref().map(Board::console),
            fixed_flags: None,
        };
        let target = Self {
            variant,
            gcc: if cpu.is_microcontroller() { BOARD_GCC } else { GCC }.find()?,
            board,
            debuggable: options.annotate,
        };
        if cpu.is_microcontroller() {
            let specs = printed_path(Command::new(&target.gcc).arg("-print-file-name=picolibc.specs"))?;
            ensure!(
                specs.is_absolute(),
                "{} has no picolibc\nhelp: on Debian and Ubuntu, run `sudo apt-get install {}`",
                target.gcc.display(),
                BOARD_GCC.debian_packages
            );
        }
        Ok(target)
    }

    pub fn gcc(&self) -> Command {
        let mut gcc = Command::new(&self.gcc);
        gcc.args(self.variant.machine_flags()).stdin(Stdio::null());
        gcc
    }

    /// One of the binutils that go with gcc, such as `ar`.
    pub fn binary_tool(&self, name: &str) -> Result<Command> {
        printed_path(self.gcc().arg(format!("-print-prog-name={name}"))).map(Command::new)
    }

    /// A command that joins objects into one.
    pub fn partial_linker(&self) -> Command {
        let mut gcc = self.gcc();
        gcc.args(["-r", "-nostdlib", "-fuse-ld=bfd", LINK_FLAG]).args((!self.debuggable).then_some(STRIP_DEBUG_FLAG));
        gcc
    }

    /// A command that makes an object of C or assembly.
    pub fn compiler(&self) -> Command {
        let mut gcc = self.gcc();
        gcc.args(C_FLAGS).args(self.debuggable.then_some("-g")).arg("-c");
        gcc
    }

    pub fn linker(&self) -> Command {
        let mut gcc = self.gcc();
        gcc.arg(if self.debuggable { "-g" } else { STRIP_DEBUG_FLAG });
        gcc.arg(LINK_FLAG).args(if self.board.is_some() { &BOARD_LINK_FLAGS[..] } else { &[LINUX_LINK_FLAG] });
        gcc
    }

    /// A command that runs the executable, which sees `name` as its own.
    pub fn runner(&self, executable: &Path, name: &OsStr) -> Result<Command> {
        if self.board.is_none() && host_runs_arm() {
            let mut native = Command::new(executable);
            native.arg0(name);
            return Ok(native);
        }
        self.emulator(&[], executable, name)
    }

    /// As [`Self::runner`], but always qemu, with these options.
    pub fn emulator(&self, options: &[&str], executable: &Path, name: &OsStr) -> Result<Command> {
        if let (Some(board), Some(console)) = (&self.board, &self.variant.board) {
            return board_emulator(board, console, options, executable);
        }
        let mut qemu = Command::new(QEMU.find()?);
        // qemu-arm has no model of an ARMv8-A core by name.
        let cpu = self.variant.cpu;
        qemu.args(["-cpu", if cpu.architecture == Architecture::V8A { "max" } else { cpu.name }]);
        if env::var_os("QEMU_LD_PREFIX").is_none() {
            qemu.arg("-L").arg(self.library_root()?);
        }
        qemu.args(options).arg("-0").arg(name).arg(executable);
        Ok(qemu)
    }

    /// The folder whose `lib` holds the C library that programs are linked with.
    pub fn library_root(&self) -> Result<PathBuf> {
        let loader = printed_path(self.gcc().arg(format!("-print-file-name={DYNAMIC_LOADER}")))?;
        Ok(loader.with_file_name(".."))
    }
}

fn printed_path(gcc: &mut Command) -> Result<PathBuf> {
    Ok(OsStr::from_bytes(execute(gcc)?.trim_ascii_end()).into())
}

fn board_emulator(board: &Board, console: &Console, options: &[&str], executable: &Path) -> Result<Command> {
    let machine = board.qemu.as_ref().context("the board's description names no `qemu` machine to run on")?;
    let streams = match console {
        Console::Semihosting => SEMIHOSTING_FLAGS.to_vec(),
        Console::Uart(_) => SERIAL_FLAGS.to_vec(),
        Console::Own => [SERIAL_FLAGS, SEMIHOSTING_FLAGS].concat(),
    };
    let mut qemu = Command::new(BOARD_QEMU.find()?);
    // A doubled comma is part of the name, where a single one would start another option.
    qemu.arg("-machine").arg(machine.replace(',', ",,"));
    qemu.args(BOARD_QEMU_FLAGS).args(streams).args(options).arg("-kernel").arg(executable);
    Ok(qemu)
}

/// A 64-bit ARM host may lack the 32-bit C library, or the 32-bit instruction set.
fn host_runs_arm() -> bool {
    let loader = || Command::new(Path::new("/lib").join(DYNAMIC_LOADER)).arg("--version").output();
    cfg!(target_arch = "arm") || cfg!(target_arch = "aarch64") && loader().is_ok_and(|done| done.status.success())
}

/// Runs a tool to its end, passes on its warnings, and returns its standard output.
pub fn execute(command: &mut Command) -> Result<Vec<u8>> {
    let tool = Path::new(command.get_program()).to_owned();
    let done = command.output().with_context(|| format!("cannot run {}", tool.display()))?;
    let said = String::from_utf8_lossy(&done.stderr);
    if !done.status.success() {
        bail!("{} failed ({})\n{}", tool.display(), done.status, said.trim_end());
    }
    report::say(&said);
    Ok(done.stdout)
}

/// A command's arguments, as part of a recipe.
pub fn arguments(command: &Command) -> Vec<OsString> {
    command.get_args().map(OsStr::to_owned).collect()
}
