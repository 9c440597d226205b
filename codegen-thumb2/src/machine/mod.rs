//! Machine code after register allocation: the steps that improve it, and the check of each.
//!
//! A [`Routine`] is a graph of blocks. Each operation states what it reads and writes, so a step needs no knowledge of
//! the IR or of the allocator. With [`Options::verify`], `equivalence` shows after each step that the routine does
//! what it did before. The allocator's checker has shown that the first of these versions does what the IR does.

mod code;
mod equivalence;
mod items;
mod liveness;
mod steps;
mod stretch;
mod timing;

pub use code::{Action, Block, Buffer, Call, Callee, Detour, Exit, FIXED, Op, Purpose, Routine, Test, Way};
pub use items::items;

use crate::options::{Level, Options};

struct Step {
    name: &'static str,
    /// None for a step that always runs, and cannot be turned off.
    levels: Option<&'static [Level]>,
    run: fn(&mut Routine, &Options),
}

const OPTIMISING: &[Level] = &[Level::O1, Level::O2, Level::Os];
const FOR_SPEED: &[Level] = &[Level::O1, Level::O2];

const fn always(name: &'static str, run: fn(&mut Routine, &Options)) -> Step {
    Step { name, levels: None, run }
}

const fn optional(name: &'static str, levels: &'static [Level], run: fn(&mut Routine, &Options)) -> Step {
    Step { name, levels: Some(levels), run }
}

const STEPS: &[Step] = &[
    optional("returns", OPTIMISING, steps::returns::merge_pops),
    always("jumps", steps::jumps::skip_empty_blocks),
    optional("predicate", &[Level::O2], steps::predicate::predicate),
    optional("evaluations", &[Level::O2], steps::evaluations::move_out_of_line),
    optional("preload", &[Level::O2], steps::preload::preload_heap),
    always("order", steps::order::order_blocks),
    optional("tails", FOR_SPEED, steps::tails::copy_tails),
    always("orient", steps::order::orient_branches),
    optional("result-flags", OPTIMISING, steps::result_flags::test_results_directly),
    optional("reuse-flags", OPTIMISING, steps::reuse_flags::drop_repeated_compares),
    optional("schedule", &[Level::O2], steps::schedule::schedule),
    optional("narrow", &[Level::Os], steps::narrow::lend_low_registers),
    optional("writeback", &[Level::O2, Level::Os], steps::writeback::move_dead_bases),
    optional("free-link", &[Level::Os], steps::free_link::free_link_register),
    always("erratum", steps::erratum::avoid_pair_over_base),
];

/// The steps on machine code that can be turned off, in order.
pub fn machine_step_names() -> impl Iterator<Item = &'static str> {
    STEPS.iter().filter(|step| step.levels.is_some()).map(|step| step.name)
}

/// Runs the steps. With [`Options::verify`], an error says which of them changed what the routine does, and how.
pub fn improve(routine: &mut Routine, options: &Options) -> Result<(), String> {
    let is_on =
        |step: &&Step| step.levels.is_none_or(|levels| levels.contains(&options.level) && options.allows(step.name));
    for step in STEPS.iter().filter(is_on) {
        let before = options.verify.then(|| routine.clone());
        (step.run)(routine, options);
        if let Some(before) = before {
            equivalence::check(&before, routine)
                .map_err(|fault| format!("the step `{}` is faulty {fault}", step.name))?;
        }
    }
    Ok(())
}
