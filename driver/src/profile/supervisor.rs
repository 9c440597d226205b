//! Runs a program as a child, so that its profile can be reported, and then ends in the way that it did.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{self, Command, ExitStatus};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

/// A terminal sends these to the child too, so they are passed on only if a process sent them.
const FROM_KEYS: [i32; 2] = [SIGINT, SIGQUIT];
const PASSED_ON: [i32; 5] = [SIGALRM, SIGHUP, SIGTERM, SIGUSR1, SIGUSR2];
/// Linux's `si_code` for a signal that the kernel sends, as it does for a terminal.
const SI_KERNEL: i32 = 0x80;
/// What a shell adds to a signal's number, to make it a status.
const SIGNALLED: i32 = 128;

pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
    // The child comes first, so that it inherits the signals that were ignored, as under nohup.
    let mut child = command.spawn()?;
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(FROM_KEYS.iter().chain(&PASSED_ON).chain(&[SIGCHLD]))?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        let arrived = signals.wait().filter(|info| is_passed_on(info.si_signo, info.si_code));
        for signal in arrived.filter_map(|info| Signal::from_named_raw(info.si_signo)) {
            kill_process(Pid::from_child(&child), signal)?;
        }
    }
}

fn is_passed_on(signal: i32, origin: i32) -> bool {
    PASSED_ON.contains(&signal) || FROM_KEYS.contains(&signal) && origin != SI_KERNEL
}

pub fn end_like(status: ExitStatus) -> ! {
    let Some(signal) = status.signal() else { process::exit(status.code().unwrap_or_default()) };
    // It only returns for a signal that it does not know.
    signal_hook::low_level::emulate_default_handler(signal).ok();
    process::exit(SIGNALLED + signal)
}
