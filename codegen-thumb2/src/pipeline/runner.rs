//! Runs steps on a program.

use super::step::{FunctionPass, Label, Rounds, Step};
use super::watch::Watch;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::{Evaluated, find_evaluated};
use crate::ir::{Function, Functions, Program, Symbol};
use crate::opt::{Context, Survey};
use crate::options::{Level, Options};
use rayon::prelude::*;

/// The analysis that tells `simplify` and `speculate` which parameters, results and fields are evaluated.
pub const EVALUATED: Label = Label { name: "evaluated", levels: Some(&[Level::O2, Level::Os]) };

pub struct Runner<'a> {
    pub options: &'a Options,
    /// The passes to run, if that is not for the options to say.
    pub only: Option<&'a [&'a str]>,
    pub watch: Watch<'a>,
}

impl Runner<'_> {
    pub fn is_on(&self, Label { name, levels }: Label) -> bool {
        let is_chosen = self.only.map_or(levels.is_none() || self.options.allows(name), |only| only.contains(&name));
        is_chosen && levels.is_none_or(|levels| levels.contains(&self.options.level))
    }

    pub fn step(&mut self, step: &Step, program: &mut Program) {
        let passes: Vec<_> = step.labels().into_iter().filter(|&pass| self.is_on(pass)).map(|pass| pass.name).collect();
        let options = self.options;
        match step {
            _ if passes.is_empty() => return,
            Step::Program(pass) => {
                self.watch.time(pass.label.name, || (pass.run)(program, options));
                self.watch.after_program_pass(pass.label.name, program);
            }
            Step::Each(passes) => self.each(program, |context, function| self.in_turn(passes, context, function)),
            Step::EachInRounds(rounds) => {
                self.each(program, |context, function| self.rounds(rounds, context, function))
            }
            Step::CalleesFirst(levels, rounds) if levels.contains(&options.level) => {
                self.callees_first(rounds, program)
            }
            Step::Growing(pass, rounds) if self.is_on(pass.label) => {
                let tidy = |program: &Program, survey: &Survey, symbol: Symbol, function: &mut Function| {
                    self.rounds(rounds, self.context(program, survey, symbol), function)
                };
                self.watch.time(pass.label.name, || (pass.run)(program, options, &tidy));
                self.watch.after_program_pass(pass.label.name, program);
            }
            Step::CalleesFirst(..) | Step::Growing(..) => return,
        }
        self.watch.after_step(&passes, program);
    }

    fn context<'b>(&'b self, program: &'b Program, survey: &'b Survey, symbol: Symbol) -> Context<'b> {
        let Program { symbols, functions, .. } = program;
        Context { symbols, functions, survey, options: self.options, symbol, is_first_round: true }
    }

    fn each(&self, program: &mut Program, run: impl Fn(Context, &mut Function) + Sync) {
        let (functions, survey) = (&Functions::new(), &Survey::default());
        program.for_each_function(|symbols, symbol, function| {
            run(Context { symbols, functions, survey, options: self.options, symbol, is_first_round: true }, function)
        });
    }

    fn callees_first(&self, rounds: &Rounds, program: &mut Program) {
        program.prune();
        let evaluated = match self.is_on(EVALUATED) {
            true => self.watch.time(EVALUATED.name, || find_evaluated(program)),
            false => Evaluated::default(),
        };
        let (mut survey, layers) = self
            .watch
            .time("survey", || (Survey::for_all_functions(program, evaluated), CallGraph::new(program).layers()));
        for layer in layers {
            // None of these is a candidate for inlining yet, so none needs to see another.
            let mut functions: Vec<_> = layer.iter().map(|&symbol| (symbol, program.take(symbol))).collect();
            functions.par_iter_mut().for_each(|(symbol, function)| {
                self.rounds(rounds, self.context(program, &survey, *symbol), function);
            });
            for (symbol, function) in functions {
                survey.candidates.finish(symbol, &function);
                program.define(symbol, function);
            }
        }
        program.prune();
    }

    fn rounds(&self, rounds: &Rounds, context: Context, function: &mut Function) {
        for round in 0..rounds.most {
            let context = Context { is_first_round: round == 0, ..context };
            let changes = rounds.opening.iter().filter(|pass| self.pass(pass, context, function)).count();
            if changes == 0 && round >= rounds.fewest {
                break;
            }
            self.in_turn(rounds.following, context, function);
        }
    }

    fn in_turn(&self, passes: &[FunctionPass], context: Context, function: &mut Function) {
        passes.iter().for_each(|pass| self.pass(pass, context, function));
    }

    fn pass<Outcome: Default>(
        &self,
        pass: &FunctionPass<Outcome>,
        context: Context,
        function: &mut Function,
    ) -> Outcome {
        if !self.is_on(pass.label) {
            return Outcome::default();
        }
        let outcome = self.watch.time(pass.label.name, || (pass.run)(context, function));
        self.watch.after_function_pass(pass.label.name, context.symbols, context.symbol, function);
        outcome
    }
}
