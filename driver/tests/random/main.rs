//! Random programs, and those that once went wrong, compared with the oracle. `docs/testing.md` describes the settings.

mod batch;
mod corpus;
mod finding;
mod generator;
mod judge;
mod mode;
#[path = "../oracle/mod.rs"]
mod oracle;
mod search;
mod target;

use std::{env, fs};

use judge::Judge;
use mode::{LEVELS, Mode, STRESS, TARGETS};
use search::{Search, Settings};

#[test]
fn random_programs_agree_with_the_oracle() {
    let tally = Search::new(Settings::from_environment()).run();
    assert!(tally.wrong.is_empty(), "the seeds {:?} go wrong", tally.wrong);
    assert!(tally.agreed > tally.left_out, "most programs are left out");
}

#[test]
fn programs_that_once_went_wrong_agree_with_the_oracle() {
    let judge = Judge::new();
    let entries = fs::read_dir("tests/random/regressions").unwrap();
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    let case = |path| judge.case(fs::read_to_string(path).unwrap(), u64::MAX).unwrap();
    let cases: Vec<_> = paths.iter().map(case).collect();
    assert!(!cases.is_empty());
    let modes: Vec<_> = match env::var("RANDOM_OPTIONS") {
        Ok(options) => vec![Mode::new(&options)],
        Err(_) => {
            let variations = TARGETS.iter().chain(&[STRESS]);
            variations.flat_map(|options| LEVELS.map(|level| Mode::new(level).with(options))).collect()
        }
    };
    let mut complaints = Vec::new();
    for mode in &modes {
        let faults = paths.iter().zip(judge.faults(&cases, mode)).filter_map(|(path, fault)| Some((path, fault?)));
        complaints
            .extend(faults.map(|(path, fault)| format!("{} with {mode}:\n{}", path.display(), fault.description)));
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}
