//! The options that decide what code is generated, as every subcommand takes them.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use codegen_thumb2::cpu::Cpu;
use codegen_thumb2::{Calls, Level, Options, ir_pass_names, optional_pass_names};

#[derive(Args, Hash)]
#[command(next_help_heading = "Code")]
pub struct CodeOptions {
    /// How much to optimise
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2")]
    level: LevelName,
    /// The processor
    #[arg(long, value_name = "NAME", default_value = Cpu::default().label, value_parser = processors())]
    cpu: Cpu,
    /// Leave r9 alone, for a platform that owns it
    #[arg(long)]
    reserve_r9: bool,
    /// How a call passes its return address
    #[arg(long, value_name = "HOW", default_value = "link")]
    calls: CallsName,
    /// Do not check array indices [also spelled -nci]
    #[arg(long, alias = "nci")]
    no_index_checks: bool,
    /// clm's flag for index checks, which undoes an earlier -nci
    #[arg(long, hide = true, overrides_with = "no_index_checks")]
    ci: bool,
    /// Add debug information
    #[arg(short = 'g', default_value_if("gdb", "true", "true"))]
    debug_information: bool,
    /// Turn a pass off
    #[arg(long = "disable", value_name = "PASS", value_parser = optional_pass_names(), hide_short_help = true)]
    disabled_passes: Vec<String>,
    /// Print the intermediate code after a pass, on standard error
    #[arg(long, value_name = "PASS", value_parser = ir_pass_names(), hide_short_help = true)]
    dump_after: Vec<String>,
    /// Print the time that each pass takes, on standard error
    #[arg(long, hide_short_help = true)]
    time_passes: bool,
    /// Check the heap before every allocation, for runs with -gcalways
    #[arg(long, hide = true)]
    stress: bool,
    /// Run the generator's checks on its own work
    #[arg(long, hide = true)]
    verify: bool,
}

#[derive(Clone, Copy, Hash, PartialEq, ValueEnum)]
enum LevelName {
    /// Not at all
    #[value(name = "0")]
    None,
    /// What can be done quickly
    #[value(name = "1")]
    Quick,
    /// For speed
    #[value(name = "2")]
    Speed,
    /// For size
    #[value(name = "s")]
    Size,
}

#[derive(Clone, Copy, Hash, ValueEnum)]
enum CallsName {
    /// With `bl`
    Link,
    /// Computed from the program counter
    Capture,
}

fn processors() -> impl TypedValueParser<Value = Cpu> {
    PossibleValuesParser::new(Cpu::ALL.map(|cpu| cpu.label)).map(|name| Cpu::named(&name).expect("it is among them"))
}

impl CodeOptions {
    pub fn generator(&self) -> Options {
        Options {
            level: match self.level {
                LevelName::None => Level::O0,
                LevelName::Quick => Level::O1,
                LevelName::Speed => Level::O2,
                LevelName::Size => Level::Os,
            },
            calls: match self.calls {
                CallsName::Link => Calls::Link,
                CallsName::Capture => Calls::Capture,
            },
            cpu: self.cpu,
            reserve_r9: self.reserve_r9,
            omit_index_checks: self.no_index_checks,
            for_library: false,
            annotate: self.debug_information,
            verify: self.verify,
            stress: self.stress,
            time_passes: self.time_passes,
            disabled_passes: self.disabled_passes.clone(),
            dump_after: self.dump_after.clone(),
        }
    }

    pub fn asks_for_dumps(&self) -> bool {
        !self.dump_after.is_empty() || self.time_passes
    }

    /// Whether the executable has the code behind `-gcstress`.
    pub fn keeps_collector_checks(&self) -> bool {
        self.level != LevelName::Size
    }
}
