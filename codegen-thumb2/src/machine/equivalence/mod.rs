//! Checks that two versions of a routine do the same.
//!
//! Both run from one label, in states that agree on just what the new version has live there. Each outcome of each
//! branch is tried. A path ends where both leave the function, or where both are at one label and agree again; that
//! label is then a start of its own. Up to there, both must have made the same stores, guards and calls, in the same
//! order and with the same operands, and the new version may load only what the old one does.
//!
//! No step is trusted, and nor is liveness: a register that is wrongly taken for dead starts out different in the two.

mod processor;
#[cfg(test)]
mod tests;

use super::code::{Exit, Routine};
use super::liveness::Liveness;
use crate::object::Label;
use cranelift_entity::EntitySet;
use processor::{Answers, Processor, Question, Version};

/// No step carries a fact past more branches than this.
const MOST_BRANCHES: usize = 16;

/// Says from where the versions differ, and how, if they do.
pub fn check(old: &Routine, new: &Routine) -> Result<(), String> {
    let (old, new) = (Subject::new(old), Subject::new(new));
    if new.routine.entry() != old.routine.entry() {
        return Err("at the entry, which has moved".into());
    }
    let (mut started, mut starts) = (EntitySet::new(), vec![new.routine.entry()]);
    while let Some(start) = starts.pop() {
        if !started.insert(start) {
            continue;
        }
        if !new.placed.contains(start) {
            return Err(format!("at {start}, which is reached and has no place in the order"));
        }
        let mut untried = vec![Answers::default()];
        while let Some(answers) = untried.pop() {
            match compare(&old, &new, start, &answers, &mut starts) {
                Ok(()) => {}
                Err(Halt::Asks(question)) if answers.len() < MOST_BRANCHES => {
                    untried.extend(answers.extended(question))
                }
                Err(Halt::Asks(_)) => return Err(format!("from {start}: the paths do not meet again")),
                Err(Halt::Differs(how)) => {
                    let [was, is] = [&old, &new].map(|subject| &subject.routine.blocks[start]);
                    return Err(format!("from {start}: {how}\nwas {was:?}\nis  {is:?}"));
                }
            }
        }
    }
    Ok(())
}

struct Subject<'a> {
    routine: &'a Routine,
    liveness: Liveness,
    placed: EntitySet<Label>,
}

impl Subject<'_> {
    fn new(routine: &Routine) -> Subject<'_> {
        let mut placed = EntitySet::new();
        placed.extend(routine.order.iter().copied());
        Subject { routine, liveness: Liveness::of(routine), placed }
    }
}

/// Why a path was not followed to its end.
enum Halt {
    Asks(Question),
    Differs(String),
}

/// One version, on its way along a path.
struct Walk<'a> {
    subject: &'a Subject<'a>,
    processor: Processor<'a>,
    /// None once it has left the function.
    at: Option<Label>,
    blocks: usize,
    branches: usize,
}

impl Walk<'_> {
    /// Runs one block.
    fn advance(&mut self) -> Result<(), Halt> {
        let routine = self.subject.routine;
        let label = self.at.ok_or_else(|| Halt::Differs("only one version leaves the function".into()))?;
        self.blocks += 1;
        if self.blocks > routine.blocks.len() + MOST_BRANCHES {
            return Err(Halt::Differs("the paths do not meet again".into()));
        }
        let block = &routine.blocks[label];
        block.ops.iter().try_for_each(|op| self.processor.run(&op.action, routine)).map_err(Halt::Differs)?;
        self.branches += usize::from(matches!(block.exit, Exit::Branch { .. } | Exit::Switch { .. }));
        self.at = match block.exit {
            Exit::Leave { way, reads } => self.processor.leave(way, reads).map(|()| None).map_err(Halt::Differs)?,
            _ => Some(self.processor.target(&block.exit).map_err(Halt::Asks)?),
        };
        Ok(())
    }
}

/// Follows the path that the answers choose, and notes the label where it ends.
fn compare(old: &Subject, new: &Subject, start: Label, answers: &Answers, ends: &mut Vec<Label>) -> Result<(), Halt> {
    let shared = new.liveness.at(start) & old.liveness.at(start);
    let [mut was, mut is] = [(old, Version::Old), (new, Version::New)].map(|(subject, version)| Walk {
        subject,
        processor: Processor::new(version, shared, answers),
        at: Some(start),
        blocks: 0,
        branches: 0,
    });
    loop {
        // A step only makes a block do the work of several, so the old version catches up with the new.
        is.advance()?;
        was.advance()?;
        while was.at != is.at || was.branches < is.branches {
            was.advance()?;
        }
        let Some(label) = is.at else { return is.processor.expect_same_work(&was.processor).map_err(Halt::Differs) };
        let live = new.liveness.at(label);
        // Where the new version needs more, it relies on what it knows from before.
        if (live - old.liveness.at(label)).is_empty() {
            ends.push(label);
            let verdict = is.processor.expect_same_work(&was.processor);
            return verdict.and_then(|()| is.processor.expect_same(live, &was.processor)).map_err(Halt::Differs);
        }
    }
}
