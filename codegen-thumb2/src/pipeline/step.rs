//! What the pipeline is made of.

use crate::ir::{Function, Program};
use crate::object::Object;
use crate::opt::{Context, Tidy};
use crate::options::{Level, Options};

#[derive(Clone, Copy)]
pub struct Label {
    pub name: &'static str,
    /// None for a pass that code generation cannot do without.
    pub levels: Option<&'static [Level]>,
}

pub struct Pass<Run> {
    pub label: Label,
    pub run: Run,
}

pub const fn required<Run>(name: &'static str, run: Run) -> Pass<Run> {
    Pass { label: Label { name, levels: None }, run }
}

pub const fn optional<Run>(name: &'static str, levels: &'static [Level], run: Run) -> Pass<Run> {
    Pass { label: Label { name, levels: Some(levels) }, run }
}

pub type FunctionPass<Outcome = ()> = Pass<fn(Context, &mut Function) -> Outcome>;
pub type ProgramPass = Pass<fn(&mut Program, &Options)>;
/// It makes new functions, and has each optimised before it goes on.
pub type GrowingPass = Pass<fn(&mut Program, &Options, Tidy)>;
pub type ObjectPass = Pass<fn(&mut Object, &Options)>;

/// Passes on one function that feed each other.
pub struct Rounds {
    /// After so many, a round ends the rounds if its opening passes find nothing to do.
    pub fewest: usize,
    pub most: usize,
    /// Each returns whether it has changed anything.
    pub opening: &'static [FunctionPass<bool>],
    pub following: &'static [FunctionPass],
}

pub enum Step {
    Program(ProgramPass),
    /// On all functions in parallel. A function goes through the passes while it is in the cache.
    Each(&'static [FunctionPass]),
    EachInRounds(&'static Rounds),
    /// At these levels, on each function after those that it calls, and with a survey of the whole program.
    CalleesFirst(&'static [Level], &'static Rounds),
    /// The rounds are for the functions that it makes.
    Growing(GrowingPass, &'static Rounds),
}

impl Step {
    /// Of its passes, in the order in which they first run.
    pub fn labels(&self) -> Vec<Label> {
        let of_rounds = |rounds: &Rounds| {
            let opening = rounds.opening.iter().map(|pass| pass.label);
            opening.chain(rounds.following.iter().map(|pass| pass.label)).collect::<Vec<_>>()
        };
        match self {
            Step::Program(pass) => vec![pass.label],
            Step::Each(passes) => passes.iter().map(|pass| pass.label).collect(),
            Step::EachInRounds(rounds) | Step::CalleesFirst(_, rounds) => of_rounds(rounds),
            Step::Growing(pass, rounds) => [of_rounds(rounds), vec![pass.label]].concat(),
        }
    }
}
