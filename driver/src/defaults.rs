//! Runtime flags that are built into an executable. They set the words that clm's options object would.
//!
//! Each hidden option undoes the one before it.

use std::num::NonZeroU32;

use clap::Args;

/// The names that clm gives the words. In the runtime, [`PREFIX`] keeps them apart from the names of the user's C.
pub const WORDS: [&str; 5] = ["heap_size", "ab_stack_size", "flags", "heap_size_multiple", "initial_heap_size"];
pub const PREFIX: &str = "clean_";

/// The runtime keeps `-gcf` as a fixed-point number.
const GROWTH_UNIT: u32 = 256;

const BASIC_VALUES_ONLY: u32 = 1;
const REPORT_HEAP: u32 = 2;
const REPORT_STACK: u32 = 4;
const REPORT_TIME: u32 = 8;
const NO_RESULT: u32 = 16;
const ALWAYS_COMPACT: u32 = 64;
const NO_RUNTIME_FLAGS: u32 = 8192;

#[derive(Args)]
#[command(next_help_heading = "Built-in runtime flags (the program's own spelling, with one dash, works too)")]
pub struct RuntimeDefaults {
    /// The most that the heap may grow to, such as 64m [also spelled -h]
    #[arg(long, alias = "h", value_name = "SIZE", value_parser = size)]
    pub heap: Option<u32>,
    /// The size of the stack
    #[arg(short, long, value_name = "SIZE", value_parser = size)]
    pub stack: Option<u32>,
    /// The least that is allocated between collections
    #[arg(long, value_name = "SIZE", value_parser = size)]
    gci: Option<u32>,
    /// Allocate N times the live data between collections
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    gcf: Option<u16>,
    /// Always use the compacting collector
    #[arg(long)]
    gcm: bool,
    #[arg(long, hide = true, overrides_with = "gcm")]
    gcc: bool,
    /// Print only the basic values of the result
    #[arg(short)]
    basic_values: bool,
    #[arg(long, hide = true, overrides_with = "basic_values")]
    sc: bool,
    /// Do not print the result
    #[arg(long)]
    nr: bool,
    /// Report the time taken
    #[arg(short)]
    pub time: bool,
    #[arg(long, hide = true, overrides_with = "time")]
    nt: bool,
    /// Report the live data after each collection
    #[arg(long)]
    gc: bool,
    #[arg(long, hide = true, overrides_with = "gc")]
    ngc: bool,
    /// Report the stack size at each collection
    #[arg(long)]
    st: bool,
    #[arg(long, hide = true, overrides_with = "st")]
    nst: bool,
    /// Take no runtime flags, so that the program gets all its arguments
    #[arg(long)]
    nortsopts: bool,
}

impl RuntimeDefaults {
    /// Assembly that defines each word which differs from the runtime's own default, if any does.
    pub fn assembly(&self) -> Option<String> {
        let flags = NonZeroU32::new(self.flags()).map(u32::from);
        let values = [self.heap, self.stack, flags, self.gcf.map(|factor| u32::from(factor) * GROWTH_UNIT), self.gci];
        let define = |(name, value): (&str, Option<u32>)| {
            Some(format!(".global {PREFIX}{name}\n{PREFIX}{name}: .word {}\n", value?))
        };
        let definitions: String = WORDS.into_iter().zip(values).filter_map(define).collect();
        (!definitions.is_empty()).then(|| format!(".data\n.balign 4\n{definitions}"))
    }

    /// Whether a flag says how to print the result.
    pub fn asks_for_result(&self) -> bool {
        self.basic_values || self.sc
    }

    pub fn flags(&self) -> u32 {
        let flags = [
            (self.basic_values, BASIC_VALUES_ONLY),
            (self.gc, REPORT_HEAP),
            (self.st, REPORT_STACK),
            (self.time, REPORT_TIME),
            (self.nr, NO_RESULT),
            (self.gcm, ALWAYS_COMPACT),
            (self.nortsopts, NO_RUNTIME_FLAGS),
        ];
        flags.into_iter().filter_map(|(given, bit)| given.then_some(bit)).sum()
    }
}

pub fn size(text: &str) -> Result<u32, &'static str> {
    let units = [(['k', 'K'], 1 << 10), (['m', 'M'], 1 << 20), (['g', 'G'], 1 << 30)];
    let scaled = units.into_iter().find_map(|(suffix, unit)| Some((text.strip_suffix(suffix)?, unit)));
    let (digits, unit) = scaled.unwrap_or((text, 1));
    let bytes = digits.parse().ok().and_then(|number: NonZeroU32| number.get().checked_mul(unit));
    bytes.ok_or("a size is above 0 and below 4g, such as 4096, 512k, 64m or 2g")
}
