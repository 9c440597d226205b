//! Verifies, dumps and times each pass, as far as the options ask for that.

use crate::ir::{Function, Program, Symbol, Symbols, verify};
use crate::options::Options;
use std::fmt::Write;
use std::sync::Mutex;
use std::time::{Duration, Instant};

pub struct Watch<'a> {
    options: &'a Options,
    /// The dumps of the current step, in whatever order the threads made them.
    functions: Mutex<Vec<(&'static str, Symbol, String)>>,
    /// In the order in which they first ran.
    times: Mutex<Vec<(&'static str, Duration)>>,
    report: String,
}

impl<'a> Watch<'a> {
    pub fn new(options: &'a Options) -> Self {
        Watch { options, functions: Mutex::default(), times: Mutex::default(), report: String::new() }
    }

    /// Adds the time that some work takes to that of a pass.
    pub fn time<T>(&self, pass: &'static str, work: impl FnOnce() -> T) -> T {
        if !self.options.time_passes {
            return work();
        }
        let start = Instant::now();
        let outcome = work();
        let (elapsed, mut times) = (start.elapsed(), self.times.lock().expect("no thread has panicked"));
        match times.iter_mut().find(|(name, _)| *name == pass) {
            Some((_, total)) => *total += elapsed,
            None => times.push((pass, elapsed)),
        }
        outcome
    }

    fn is_dumped(&self, pass: &str) -> bool {
        self.options.dump_after.iter().any(|wanted| wanted == pass)
    }

    pub fn after_function_pass(&self, pass: &'static str, symbols: &Symbols, symbol: Symbol, function: &Function) {
        if self.options.verify {
            expect(verify::function(function), pass, symbols, symbol, function);
        }
        if self.is_dumped(pass) {
            let text = function.display(symbols, symbol).to_string();
            self.functions.lock().expect("no thread has panicked").push((pass, symbol, text));
        }
    }

    pub fn after_program_pass(&mut self, pass: &str, program: &Program) {
        for (symbol, function) in program.functions().filter(|_| self.options.verify) {
            expect(verify::function(function), pass, &program.symbols, symbol, function);
        }
        if self.is_dumped(pass) {
            write!(self.report, "; after {pass}\n\n{program}").expect("a string takes any text");
        }
    }

    /// Only now do all functions agree with each other again.
    pub fn after_step(&mut self, passes: &[&'static str], program: &Program) {
        let mut functions = std::mem::take(self.functions.get_mut().expect("no thread has panicked"));
        functions.sort_by_key(|&(pass, symbol, _)| (passes.iter().position(|&name| name == pass), symbol));
        for dumps in functions.chunk_by(|a, b| a.0 == b.0) {
            writeln!(self.report, "; after {}\n", dumps[0].0).expect("a string takes any text");
            self.report.extend(dumps.iter().flat_map(|(_, _, text)| [text, "\n"]));
        }
        for (symbol, function) in program.functions().filter(|_| self.options.verify) {
            expect(verify::calls(program, function), &passes.join("`, `"), &program.symbols, symbol, function);
        }
    }

    /// The dumps, and then the times.
    pub fn report(mut self) -> String {
        for (pass, time) in self.times.into_inner().expect("no thread has panicked") {
            writeln!(self.report, "{pass:<16}{:>10.1} ms", time.as_secs_f64() * 1e3).expect("a string takes any text");
        }
        self.report
    }
}

fn expect(verdict: verify::Verdict, pass: &str, symbols: &Symbols, symbol: Symbol, function: &Function) {
    if let Err(fault) = verdict {
        panic!("`{pass}` left faulty IR: {fault}\n{}", function.display(symbols, symbol));
    }
}
