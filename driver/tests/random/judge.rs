//! Holds programs to what the oracle says, and to the memory that they take at `-O0`.

use abc_parser::Module;

use crate::generator::{EVALUATED, PERHAPS_EVALUATED};
use crate::mode::Mode;
use crate::oracle::{self, Outcome, Setting};
use crate::target::{Collections, Job, Peaks, Target};

/// A program that makes more nodes takes too long with a collection at every heap check.
const MOST_NODES_FOR_EVERY_CHECK: usize = 400;
/// How many times the memory of `-O0` a program may take, beyond the allowance.
const MOST_GROWTH: usize = 2;
/// Collections come at other points, and the runtime's C has frames on the stack too.
const ALLOWANCE: Peaks = Peaks { live: 1024, stack: 2048 };

/// A program, and what it should do.
pub struct Case {
    pub text: String,
    pub expected: Outcome,
    collections: Collections,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The code generator panics, hangs, or refuses the program.
    Build,
    Result,
    Heap,
    Stack,
}

pub struct Fault {
    pub kind: Kind,
    pub description: String,
}

pub struct Judge {
    system: Module,
    target: Target,
}

impl Judge {
    pub fn new() -> Self {
        Judge { system: abc_parser::parse(clean_thumb_rts::SYSTEM_ABC.as_bytes()).unwrap(), target: Target::new() }
    }

    /// Nothing, if the program takes more steps.
    pub fn case(&self, text: String, most_steps: u64) -> Option<Case> {
        let module = abc_parser::parse(text.as_bytes()).unwrap_or_else(|errors| panic!("{errors:?} in\n{text}"));
        let run = oracle::run(&[&module, &self.system], &Setting { most_steps, ..Setting::default() })?;
        let collections =
            if run.nodes > MOST_NODES_FOR_EVERY_CHECK { Collections::Often } else { Collections::AtEveryCheck };
        Some(Case { text, expected: run.outcome, collections })
    }

    /// For each case, how it goes wrong.
    pub fn faults(&self, cases: &[Case], mode: &Mode) -> Vec<Option<Fault>> {
        let results = self.run(&cases.iter().collect::<Vec<_>>(), mode);
        // No other program can be past the limit, so no other is built a second time.
        let is_large =
            |result: &Result<Peaks, _>| result.as_ref().is_ok_and(|&it| excess(it, Peaks::default()).is_some());
        let large: Vec<_> = cases.iter().zip(&results).filter(|it| is_large(it.1)).map(|it| it.0).collect();
        let mut plain = self.run(&large, &mode.unoptimised()).into_iter();
        let fault = |result: Result<Peaks, Fault>| match (is_large(&result).then(|| plain.next().unwrap()), result) {
            (_, Err(fault)) => Some(fault),
            (Some(Err(Fault { kind, description })), _) => {
                Some(Fault { kind, description: format!("at -O0, {description}") })
            }
            (Some(Ok(plain)), Ok(peaks)) => excess(peaks, plain),
            (None, _) => None,
        };
        results.into_iter().map(fault).collect()
    }

    /// The peaks of each case that does what it should.
    fn run(&self, cases: &[&Case], mode: &Mode) -> Vec<Result<Peaks, Fault>> {
        let jobs: Vec<_> = cases.iter().map(|case| Job { text: &case.text, collections: case.collections }).collect();
        let results = self.target.run(&jobs.iter().collect::<Vec<_>>(), mode).into_iter().zip(cases);
        let checked = results.map(|(result, Case { expected, .. })| match result {
            Ok(actual) if agree(expected, &actual.outcome) => Ok(actual.peaks),
            Ok(actual) => Err(Fault {
                kind: Kind::Result,
                description: format!("expected {expected}\nbut got  {}", actual.outcome),
            }),
            Err(description) => Err(Fault { kind: Kind::Build, description }),
        });
        checked.collect()
    }
}

/// The runtime says more about a failure than the oracle does.
fn agree(expected: &Outcome, actual: &Outcome) -> bool {
    let fits = |(&expected, &actual)| expected == actual || (expected, actual) == (PERHAPS_EVALUATED, EVALUATED);
    expected.output.len() == actual.output.len()
        && expected.output.iter().zip(&actual.output).all(fits)
        && match (&expected.failure, &actual.failure) {
            (Some(cause), Some(message)) => message.contains(cause),
            (cause, message) => cause == message,
        }
}

fn excess(peaks: Peaks, plain: Peaks) -> Option<Fault> {
    let check = |kind, what, bytes: fn(Peaks) -> usize| {
        let description = format!("{what} reaches {} bytes, but {} at -O0", bytes(peaks), bytes(plain));
        (bytes(peaks) > MOST_GROWTH * bytes(plain) + bytes(ALLOWANCE)).then_some(Fault { kind, description })
    };
    check(Kind::Heap, "the live data", |peaks| peaks.live).or(check(Kind::Stack, "the stack", |peaks| peaks.stack))
}
