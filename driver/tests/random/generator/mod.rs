//! Writes a random, well-typed ABC program that prints checksums of what it computes.
//!
//! A program keeps to what compiled Clean guarantees, and to no more:
//!
//! - Boxes, partial applications, dictionaries and shared strings are never overwritten.
//! - What is updated through aliases (a cell or an array) is never copied by `fill_a`.
//! - Any other node is overwritten only by its one owner: see `unique`.
//! - A node of a strict type is evaluated by the time that it is read. Until then it may be unfilled: see `cycles`.
//!
//! A blank line ends each definition, and control never falls through one.

mod arithmetic;
mod arrays;
mod branches;
mod cells;
mod checksums;
mod cycles;
mod foreign;
mod frame;
mod functions;
mod guards;
mod loops;
mod nodes;
mod shapes;
mod signature;
mod site;
mod statements;
mod streams;
mod strings;
mod style;
mod thunks;
mod types;
mod unique;
mod writer;

use std::collections::BTreeSet;

use site::Site;
use writer::Generator;

pub use statements::{EVALUATED, PERHAPS_EVALUATED};

/// All that decides a program.
#[derive(Clone, Default)]
pub struct Recipe {
    pub seed: u64,
    /// The sites that get nothing, or the least that their type allows.
    pub pruned: BTreeSet<u64>,
}

pub struct Program {
    pub text: String,
    /// The sites that could be pruned, each before its parts.
    pub sites: Vec<u64>,
}

impl Recipe {
    pub fn generate(&self) -> Program {
        let mut site = Site::new(self.seed, 0);
        site.budget = site.pick(&[40, 80, 160, 320]);
        let generator = Generator::write_program(&self.pruned, &mut site);
        Program { text: generator.text, sites: generator.sites }
    }
}
