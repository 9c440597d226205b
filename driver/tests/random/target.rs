//! Builds a batch of programs with the command, and runs them under qemu.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use assert_cmd::Command;

use crate::batch::{self, MODULES};
use crate::mode::Mode;
use crate::oracle::Outcome;

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
const C_PARTS: [(&str, &str); 2] = [("harness.c", include_str!("harness.c")), ("library.c", include_str!("library.c"))];
const EXECUTABLE: &str = "programs";
/// Only a build or a run that hangs takes this long.
const TIME_LIMIT: Duration = Duration::from_secs(300);
const LIMITS: [&str; 4] = ["-h", "4m", "-s", "1m"];
/// A board has no `-gcstress`, but these make it collect about as often.
const BOARD_COLLECTIONS: [&str; 4] = ["-gci", "256", "-gcf", "1"];

/// How often the collector runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Collections {
    AtEveryCheck,
    Often,
}

pub struct Job<'a> {
    pub text: &'a str,
    pub collections: Collections,
}

/// In bytes. They are zero for a program that fails, and on a board.
#[derive(Clone, Copy, Default)]
pub struct Peaks {
    pub live: usize,
    pub stack: usize,
}

pub struct Observation {
    pub outcome: Outcome,
    pub peaks: Peaks,
}

/// A folder in which one thread builds. Its path recurs, so that the cache of the runtime's variants does not fill up.
pub struct Target {
    folder: PathBuf,
    _lock: File,
}

impl Target {
    pub fn new() -> Self {
        let free = (0..).find_map(|number| {
            let folder = Path::new(SCRATCH).join(format!("random{number}"));
            fs::create_dir_all(&folder).unwrap();
            let lock = File::create(folder.join("lock")).unwrap();
            lock.try_lock().is_ok().then_some(Target { folder, _lock: lock })
        });
        let target = free.unwrap();
        C_PARTS.iter().for_each(|(file, text)| fs::write(target.folder.join(file), text).unwrap());
        target
    }

    /// For each program: what it did, or what the command said instead of building it.
    pub fn run(&self, jobs: &[&Job], mode: &Mode) -> Vec<Result<Observation, String>> {
        if jobs.is_empty() {
            return Vec::new();
        }
        match (self.build(jobs, mode), jobs.len()) {
            (Ok(()), _) => self.execute(jobs, mode).into_iter().map(Ok).collect(),
            (Err(message), 1) => vec![Err(message)],
            (Err(message), count) => {
                let mut results: Vec<_> =
                    jobs.chunks(count.div_ceil(2)).flat_map(|half| self.run(half, mode)).collect();
                if results.iter().all(Result::is_ok) {
                    results[0] = Err(format!("only together with the {} programs after it: {message}", count - 1));
                }
                results
            }
        }
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.folder).timeout(TIME_LIMIT);
        command
    }

    fn tool(&self, subcommand: &str) -> Command {
        let mut tool = self.command(env::var_os("RANDOM_TOOL").unwrap_or(env!("CARGO_BIN_EXE_clean-thumb").into()));
        tool.env("CLEAN_THUMB_CACHE", Path::new(SCRATCH).join("cache")).env_remove("CLEAN_HOME").arg(subcommand);
        // The batches run in parallel already.
        tool.env("RAYON_NUM_THREADS", "1");
        tool
    }

    fn build(&self, jobs: &[&Job], mode: &Mode) -> Result<(), String> {
        let (texts, files) =
            (jobs.iter().map(|job| job.text).collect::<Vec<_>>(), MODULES.map(|it| format!("{it}.abc")));
        for (file, text) in files.iter().zip(batch::modules(&texts)) {
            fs::write(self.folder.join(file), text).unwrap();
        }
        if mode.is_separate() {
            complete(self.tool("compile").arg("--verify").args(mode.options()).args(&files))?;
            complete(self.tool("toolchain").arg("."))?;
            let mut gcc = self.command("arm-linux-gnueabihf-gcc");
            gcc.args(["-static", "-O2", "-o", EXECUTABLE, "_startup.o", "_system.o"]);
            return complete(gcc.args(MODULES.map(|it| format!("{it}.o"))).args(C_PARTS.map(|part| part.0)).arg("-lm"));
        }
        let mut build = self.tool("build");
        build.args([&files[0], "--verify", "-o", EXECUTABLE]).args(mode.options());
        build.args(C_PARTS.iter().flat_map(|part| ["--link", part.0]));
        match mode.value_of("--board") {
            Some(_) => complete(build.args(LIMITS).args(BOARD_COLLECTIONS)),
            None => complete(build.arg("--static")),
        }
    }

    fn emulator(&self, mode: &Mode, collections: Collections) -> Command {
        if let Some(board) = mode.value_of("--board") {
            let mut qemu = self.command("qemu-system-arm");
            qemu.args(["-machine", board, "-nodefaults", "-display", "none", "-kernel", EXECUTABLE]);
            qemu.args(["-semihosting-config", "enable=on,target=native"]);
            return qemu;
        }
        // qemu-arm knows the cores without a divider by name, and the others run on its most capable one.
        let cpu = mode.value_of("--cpu").filter(|cpu| ["cortex-a8", "cortex-a9"].contains(cpu)).unwrap_or("max");
        let mut qemu = self.command("sh");
        qemu.args(["-c", "ulimit -c 0 && exec qemu-arm \"$@\"", "sh", "-cpu", cpu, EXECUTABLE]).args(LIMITS);
        qemu.arg(if collections == Collections::AtEveryCheck { "-gcalways" } else { "-gcstress" });
        qemu
    }

    /// A program that fails ends the process, so another takes over from the next program.
    fn execute(&self, jobs: &[&Job], mode: &Mode) -> Vec<Observation> {
        let mut observations = Vec::new();
        for collections in [Collections::AtEveryCheck, Collections::Often] {
            let numbers: Vec<_> = (0..jobs.len()).filter(|&number| jobs[number].collections == collections).collect();
            let mut seen = Vec::new();
            while seen.len() < numbers.len() {
                let input: Vec<_> = numbers[seen.len()..].iter().map(|&number| number as u8).collect();
                seen.extend(observe(self.emulator(mode, collections).write_stdin(&input[..]), input.len()));
            }
            observations.extend(numbers.into_iter().zip(seen));
        }
        observations.sort_by_key(|observation| observation.0);
        observations.into_iter().map(|observation| observation.1).collect()
    }
}

fn complete(command: &mut Command) -> Result<(), String> {
    let done = command.output().unwrap();
    if done.status.success() { Ok(()) } else { Err(complaint(&done)) }
}

fn complaint(Output { status, stderr, .. }: &Output) -> String {
    format!("{} ({status})", String::from_utf8_lossy(stderr).trim())
}

/// What the programs did, up to the first that fails.
fn observe(emulator: &mut Command, count: usize) -> Vec<Observation> {
    let done = emulator.output().unwrap();
    let (mut observations, mut rest) = (Vec::new(), &done.stdout[..]);
    while let Some((observation, after)) = first_finished(rest).filter(|_| observations.len() < count) {
        observations.push(observation);
        rest = after;
    }
    if observations.len() < count {
        let outcome = Outcome { output: rest.to_vec(), failure: Some(complaint(&done)) };
        observations.push(Observation { outcome, peaks: Peaks::default() });
    }
    observations
}

/// Reads a line that `harness.c` has ended, and gives what follows it too.
fn first_finished(output: &[u8]) -> Option<(Observation, &[u8])> {
    let end = output.iter().position(|&byte| byte == b'\n')?;
    let bar = output[..end].iter().rposition(|&byte| byte == b'|')?;
    let (live, stack) = str::from_utf8(&output[bar + 1..end]).ok()?.split_once(' ')?;
    let peaks = Peaks { live: live.parse().ok()?, stack: stack.parse().ok()? };
    Some((
        Observation { outcome: Outcome { output: output[..bar].to_vec(), failure: None }, peaks },
        &output[end + 1..],
    ))
}
