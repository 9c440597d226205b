//! A run of random programs: batches of consecutive seeds, each in the next mode, on all cores.

use std::str::FromStr;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, thread};

use crate::batch::MOST_PROGRAMS;
use crate::finding::Finding;
use crate::generator::Recipe;
use crate::judge::{Case, Judge};
use crate::mode::{Mode, TARGETS};

const USUAL_PROGRAMS: usize = 360;
const USUAL_SHRUNK: usize = 3;
/// Even a short run has so many batches, so that it reaches every target at two levels.
const FEWEST_BATCHES: usize = 2 * TARGETS.len();
const MOST_WRONG_IN_A_BATCH: usize = 15;
/// A program that ends in a run-time error tests less and costs more, so only one of so many is kept.
const FAILURES_PER_KEPT: u64 = 4;

pub struct Settings {
    first_seed: u64,
    programs: usize,
    time: Duration,
    /// In place of each mode in turn.
    mode: Option<Mode>,
    /// How many of the programs that go wrong.
    shrunk: usize,
    threads: usize,
}

fn variable<T: FromStr>(name: &str) -> Option<T> {
    env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

impl Settings {
    pub fn from_environment() -> Self {
        let time = variable("RANDOM_SECONDS").map(Duration::from_secs);
        Settings {
            first_seed: variable("RANDOM_SEED").unwrap_or(0),
            programs: variable("RANDOM_PROGRAMS").unwrap_or(if time.is_some() { usize::MAX } else { USUAL_PROGRAMS }),
            time: time.unwrap_or(Duration::MAX),
            mode: env::var("RANDOM_OPTIONS").ok().map(|options| Mode::new(&options)),
            shrunk: variable("RANDOM_SHRUNK").unwrap_or(USUAL_SHRUNK),
            threads: variable("RANDOM_THREADS").unwrap_or_else(|| thread::available_parallelism().unwrap().get()),
        }
    }

    fn batch_size(&self) -> usize {
        let batches = if self.mode.is_some() { 1 } else { FEWEST_BATCHES };
        (self.programs / batches).clamp(1, MOST_PROGRAMS)
    }
}

#[derive(Default)]
pub struct Tally {
    batches: usize,
    /// Those that run, whatever comes of it.
    programs: usize,
    pub left_out: usize,
    pub agreed: usize,
    /// Of those that agree, how many end in a run-time error.
    failing: usize,
    pub wrong: Vec<u64>,
}

pub struct Search {
    settings: Settings,
    began: Instant,
    tally: Mutex<Tally>,
}

impl Search {
    pub fn new(settings: Settings) -> Self {
        Search { settings, began: Instant::now(), tally: Mutex::default() }
    }

    pub fn run(self) -> Tally {
        thread::scope(|scope| {
            for _ in 0..self.settings.threads {
                scope.spawn(|| {
                    let judge = Judge::new();
                    while let Some(number) = self.next_batch() {
                        self.run_batch(&judge, number);
                    }
                });
            }
        });
        self.tally.into_inner().unwrap()
    }

    fn next_batch(&self) -> Option<usize> {
        let mut tally = self.tally.lock().unwrap();
        let goes_on = tally.programs < self.settings.programs && self.began.elapsed() < self.settings.time;
        goes_on.then(|| {
            tally.batches += 1;
            tally.programs += self.settings.batch_size();
            tally.batches - 1
        })
    }

    fn cases(&self, judge: &Judge, seeds: impl Iterator<Item = u64>) -> (Vec<Recipe>, Vec<Case>) {
        let case = |seed| {
            let recipe = Recipe { seed, ..Recipe::default() };
            let case = judge.random_case(&recipe)?;
            (case.expected.failure.is_none() || seed % FAILURES_PER_KEPT == 0).then_some((recipe, case))
        };
        seeds.filter_map(case).unzip()
    }

    fn run_batch(&self, judge: &Judge, number: usize) {
        let size = self.settings.batch_size();
        let first = self.settings.first_seed + (number * size) as u64;
        let (seeds, mode) = (first..first + size as u64, self.settings.mode.clone().unwrap_or(Mode::in_turn(number)));
        let (recipes, cases) = self.cases(judge, seeds.clone());
        let faults = judge.faults(&cases, &mode);
        if let Some(fault) = faults.iter().flatten().nth(MOST_WRONG_IN_A_BATCH) {
            panic!(
                "much of {seeds:?} goes wrong with {mode}, so the fault lies in no one program:\n{}",
                fault.description
            );
        }
        {
            let mut tally = self.tally.lock().unwrap();
            tally.programs -= size - cases.len();
            tally.left_out += size - cases.len();
            for (case, _) in cases.iter().zip(&faults).filter(|pair| pair.1.is_none()) {
                tally.agreed += 1;
                tally.failing += usize::from(case.expected.failure.is_some());
            }
            let (Tally { agreed, failing, left_out, .. }, time) = (&*tally, self.began.elapsed());
            println!(
                "{seeds:?} with {mode}: {agreed} agree ({failing} on a failure), {left_out} left out, in {time:.0?}"
            );
        }
        for (recipe, fault) in recipes.into_iter().zip(faults) {
            if let Some(fault) = fault {
                self.report(judge, Finding { recipe, mode: mode.clone(), fault });
            }
        }
    }

    fn report(&self, judge: &Judge, mut finding: Finding) {
        let earlier = {
            let wrong = &mut self.tally.lock().unwrap().wrong;
            wrong.push(finding.recipe.seed);
            wrong.len() - 1
        };
        println!("{}\n    saved as {}", finding.summary(), finding.save().display());
        if earlier < self.settings.shrunk {
            finding.shrink(judge);
            let (path, suspects) = (finding.save(), finding.suspects(judge));
            println!(
                "shrunk {}\n    saved as {}, and right without any of {suspects:?}",
                finding.summary(),
                path.display()
            );
        }
    }
}
