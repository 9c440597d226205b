//! How each variant of the runtime is compiled. The build script makes the default one, and the driver any other.

use codegen_thumb2::cpu::Cpu;

/// The C files that are built for speed on Linux. All else is built for size.
const HOT_FILES: [&str; 9] = [
    "heap/roots.c",
    "heap/walk.c",
    "io/read.c",
    "io/write.c",
    "profile/heap.c",
    "profile/time.c",
    "text/real_format.c",
    "text/real_parse.c",
    "text/wide.c",
];

const FLAGS: [&str; 15] = [
    "-std=gnu11",
    "-Wall",
    "-Wextra",
    // Names, lines and unwind tables. A link without debug information strips them.
    "-g1",
    "-ffunction-sections",
    "-fdata-sections",
    "-fno-pie",
    "-fno-stack-protector",
    "-fno-unwind-tables",
    "-fno-asynchronous-unwind-tables",
    // The same word is read as a number, a node and a pending list's entry.
    "-fno-strict-aliasing",
    // Each C library function that gcc would put in its place costs some 60 bytes to import.
    "-fno-builtin-fprintf",
    "-U_FORTIFY_SOURCE",
    "-D_FILE_OFFSET_BITS=64",
    "-Wa,--fatal-warnings",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub cpu: Cpu,
    /// Whether it has the conservative register assignment.
    pub reserve_r9: bool,
    /// Whether C has `main`, and calls Clean as a library.
    pub is_library: bool,
    /// None for Linux, and for a library.
    pub board: Option<Console>,
    /// The word `clean_flags`, where no command line can change it. The code for the other flags is then left out.
    pub fixed_flags: Option<u32>,
}

/// Where a board's standard streams go.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Console {
    Semihosting,
    /// With the macros that `platform/board/uart.c` needs.
    Uart(Vec<(&'static str, String)>),
    /// The program defines them.
    Own,
}

impl Variant {
    /// For gcc, whenever it compiles or links anything that goes with this runtime.
    pub fn machine_flags(&self) -> Vec<String> {
        let mut flags = vec!["-mthumb".into(), format!("-mcpu={}", self.cpu.name)];
        flags.extend(self.cpu.any_fpu().map(|fpu| format!("-mfpu={fpu}")));
        flags.push(format!("-mfloat-abi={}", if self.cpu.has_hard_float_abi() { "hard" } else { "soft" }));
        flags.extend(self.reserve_r9.then(|| "-ffixed-r9".into()));
        flags.extend(self.cpu.is_microcontroller().then(|| "--specs=picolibc.specs".into()));
        flags
    }

    /// Whether the file, by its path within `runtime`, is compiled into this variant.
    pub fn compiles(&self, source: &str) -> bool {
        let (is_linux, console) = (!self.cpu.is_microcontroller(), self.board.as_ref());
        let is_wanted = match source {
            // These are the addons.
            _ if source.starts_with("debug/") || source.starts_with("profile/") => false,
            "main.c" | "exit.c" => !self.is_library,
            "heap/copy.c" | "heap/stress.c" | "heap/zones.c" => is_linux,
            "library/linux.c" => self.is_library && is_linux,
            "platform/board/board.c" => !is_linux,
            _ if source.starts_with("platform/board/real_") => !is_linux,
            "platform/board/uart.c" => matches!(console, Some(Console::Uart(_))),
            "platform/board/semihosting.c" | "platform/board/host.S" => console == Some(&Console::Semihosting),
            "platform/board/own_streams.c" => console == Some(&Console::Own),
            "platform/board/hostless.c" => matches!(console, Some(Console::Uart(_) | Console::Own)),
            _ if source.starts_with("platform/board/") => console.is_some(),
            _ if source.starts_with("platform/linux") => is_linux,
            _ if source.starts_with("library/cortex_m") => self.is_library && !is_linux,
            _ if source.starts_with("library/") => self.is_library,
            _ => true,
        };
        is_wanted && (source.ends_with(".c") || source.ends_with(".S"))
    }

    /// For gcc, beside [`Self::machine_flags`] and the folders with `runtime`'s files and `abi.h`.
    pub fn source_flags(&self, source: &str) -> Vec<String> {
        let mut flags = Vec::from(FLAGS.map(String::from));
        flags.push(if !self.cpu.is_microcontroller() && HOT_FILES.contains(&source) { "-O2" } else { "-Os" }.into());
        flags.extend(self.reserve_r9.then(|| "-DRESERVE_R9".into()));
        // With addresses in whole words, a library also links into a position-independent executable.
        flags.extend(["-DLIBRARY", "-mword-relocations"].into_iter().filter(|_| self.is_library).map(String::from));
        flags.extend(self.fixed_flags.map(|word| format!("-DFIXED_FLAGS={word}")));
        if let Some(Console::Uart(macros)) = &self.board {
            flags.extend(macros.iter().map(|(name, value)| format!("-D{name}={value}")));
        }
        flags
    }
}
