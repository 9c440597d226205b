//! The parts of the runtime that no variant has. They are compiled for, and linked whole into, a program that asks.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Addon {
    /// Prints the running functions when the program fails.
    Backtrace,
    TimeProfiler,
    HeapProfiler,
}

/// Names the file to which a profiled program saves. `runtime/profile/recorder.h` has its format.
pub const PROFILE_VARIABLE: &str = "CLEAN_THUMB_PROFILE";

impl Addon {
    /// Its files among [`crate::SOURCES`].
    pub fn sources(self) -> &'static [&'static str] {
        match self {
            Self::Backtrace => &["debug/backtrace.c"],
            Self::TimeProfiler => &["profile/recorder.c", "profile/time.c"],
            Self::HeapProfiler => &["profile/recorder.c", "profile/heap.c"],
        }
    }

    /// For gcc. Before glibc 2.34, timers are in a library of their own.
    pub fn link_flags(self) -> &'static [&'static str] {
        const RECORDER: &str = "-Wl,--wrap=clean_switch_stack,--build-id=sha1";
        match self {
            Self::Backtrace => &["-Wl,--wrap=exit"],
            Self::TimeProfiler => &[RECORDER, "-lrt"],
            Self::HeapProfiler => &[RECORDER],
        }
    }

    /// Whether it needs the tables that `runtime/debug/unwind.h` describes.
    pub fn unwinds(self) -> bool {
        self != Self::HeapProfiler
    }
}
