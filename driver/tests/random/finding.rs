//! Makes a random program that goes wrong as small as it can, and finds the passes that have a part in it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::generator::Recipe;
use crate::judge::{Case, Fault, Judge, Kind};
use crate::mode::Mode;

/// A random program that takes the oracle more steps is left out.
const MOST_STEPS: u64 = 150_000;
/// How many smaller programs go in one executable.
const SHRINKING_BATCH: usize = 40;

pub struct Finding {
    pub recipe: Recipe,
    pub mode: Mode,
    pub fault: Fault,
}

impl Judge {
    pub fn random_case(&self, recipe: &Recipe) -> Option<Case> {
        self.case(recipe.generate().text, MOST_STEPS)
    }
}

impl Finding {
    pub fn save(&self) -> PathBuf {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("seed{}.abc", self.recipe.seed));
        fs::write(&path, self.recipe.generate().text).unwrap();
        path
    }

    /// Those of the recipes whose programs go wrong in the same way, by index.
    fn alike(&self, judge: &Judge, recipes: &[Recipe], mode: &Mode) -> Vec<(usize, Fault)> {
        let (indices, cases): (Vec<_>, Vec<_>) =
            recipes.iter().enumerate().filter_map(|(index, recipe)| Some((index, judge.random_case(recipe)?))).unzip();
        let faults = indices.into_iter().zip(judge.faults(&cases, mode));
        faults
            .filter_map(|(index, fault)| Some((index, fault.filter(|fault| fault.kind == self.fault.kind)?)))
            .collect()
    }

    fn without(&self, sites: &[u64]) -> Recipe {
        Recipe { pruned: &self.recipe.pruned | &sites.iter().copied().collect(), ..self.recipe }
    }

    /// Prunes sites for as long as the program still goes wrong.
    pub fn shrink(&mut self, judge: &Judge) {
        while self.prune(judge) {}
    }

    /// Tries each site once, and tells whether any could go.
    fn prune(&mut self, judge: &Judge) -> bool {
        let (mut needed, mut has_shrunk) = (Vec::new(), false);
        loop {
            let untried = self.recipe.generate().sites.into_iter().filter(|site| !needed.contains(site));
            let sites: Vec<_> = untried.take(SHRINKING_BATCH).collect();
            if sites.is_empty() {
                return has_shrunk;
            }
            let singly: Vec<_> = sites.iter().map(|&site| self.without(&[site])).collect();
            let spare: Vec<_> = self.alike(judge, &singly, &self.mode).into_iter().map(|it| sites[it.0]).collect();
            needed.extend(sites.iter().filter(|site| !spare.contains(site)));
            let jointly: Vec<_> = (1..=spare.len()).map(|count| self.without(&spare[..count])).collect();
            match self.alike(judge, &jointly, &self.mode).pop() {
                Some((index, fault)) => (self.recipe, self.fault, has_shrunk) = (jointly[index].clone(), fault, true),
                None => needed.extend(spare),
            }
        }
    }

    /// The passes without which the program is right.
    pub fn suspects(&self, judge: &Judge) -> Vec<&'static str> {
        let case = [judge.random_case(&self.recipe).unwrap()];
        let cures = |pass: &&str| judge.faults(&case, &self.mode.with(&format!("--disable {pass}")))[0].is_none();
        codegen_thumb2::optional_pass_names().into_iter().filter(cures).collect()
    }

    /// A panic may go on to print a whole function.
    pub fn summary(&self) -> String {
        let Fault { kind, description } = &self.fault;
        let lines: Vec<_> = description.lines().take(if *kind == Kind::Build { 4 } else { 3 }).collect();
        format!("seed {} with {}: {kind:?}\n    {}", self.recipe.seed, self.mode, lines.join("\n    "))
    }
}
