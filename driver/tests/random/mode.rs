//! The ways in which a batch is built.

use std::fmt::{self, Display, Formatter};

/// Stands among the options for compiling each module by itself, as clm does.
const SEPARATE: &str = "--separate";

pub const STRESS: &str = "--stress";
pub const LEVELS: [&str; 4] = ["-O0", "-O1", "-O2", "-Os"];

/// The lengths of these lists have no common factor, so taking each in turn comes upon every combination.
const LEVEL_TURNS: [&str; 7] = ["-O2", "-Os", "-O2", "-O1", "-O2", "-Os", "-O0"];
const CHECKS: [&str; 2] = [STRESS, ""];
pub const TARGETS: [&str; 9] = [
    "",
    "--cpu cortex-a9",
    SEPARATE,
    "--board mps2-an385",
    "--reserve-r9",
    "--calls capture",
    "--cpu cortex-a53",
    "--board mps2-an500",
    "--cpu cortex-a8",
];

/// Options of `clean-thumb build`.
#[derive(Clone)]
pub struct Mode(Vec<String>);

impl Mode {
    pub fn new(options: &str) -> Mode {
        Mode(options.split_whitespace().map(String::from).collect())
    }

    pub fn in_turn(turn: usize) -> Mode {
        Mode::new(&[&LEVEL_TURNS[..], &TARGETS, &CHECKS].map(|list| list[turn % list.len()]).join(" "))
    }

    pub fn with(&self, options: &str) -> Mode {
        Mode::new(&format!("{self} {options}"))
    }

    /// The mode whose use of memory this one must keep to.
    pub fn unoptimised(&self) -> Mode {
        Mode(self.0.iter().filter(|option| !option.starts_with("-O")).cloned().collect()).with(LEVELS[0])
    }

    pub fn is_separate(&self) -> bool {
        self.0.iter().any(|option| option == SEPARATE)
    }

    pub fn value_of(&self, option: &str) -> Option<&str> {
        self.0.iter().skip_while(|word| *word != option).nth(1).map(String::as_str)
    }

    /// Those that the command knows.
    pub fn options(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|option| *option != SEPARATE)
    }
}

impl Display for Mode {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.0.join(" "))
    }
}
