//! A plain interpreter of ABC, which says what a program should do. It shares nothing with the code generator.
//!
//! Nodes are never freed or moved, and the stacks have no limit. A Real is two words, the low one on top. A mistake in
//! the program that is not a run-time error of Clean makes the oracle panic.

mod arithmetic;
mod arrays;
mod control;
mod files;
mod foreign;
mod library;
mod link;
mod nodes;
mod print;

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display, Formatter};

use abc_parser::Module;
use control::Continuation;
use files::Files;
use link::{Address, Code};
use nodes::{Node, Pointer};

pub use foreign::Absorbed;

/// What a program did.
pub struct Outcome {
    pub output: Vec<u8>,
    /// The cause, if it failed.
    pub failure: Option<String>,
}

impl Display for Outcome {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "\"{}\" and {}", self.output.escape_ascii(), self.failure.as_deref().unwrap_or("success"))
    }
}

#[derive(Default)]
pub struct Setting {
    pub most_steps: u64,
    pub input: Vec<u8>,
    /// Of the runtime's flags, only `-b` and `-nr` have an effect.
    pub flags: String,
}

impl Setting {
    fn has_flag(&self, flag: &str) -> bool {
        self.flags.split_whitespace().any(|given| given == flag)
    }
}

enum Stop {
    Failure(String),
    OutOfSteps,
}

type Step<T = ()> = Result<T, Stop>;

fn fail<T>(cause: &str) -> Step<T> {
    Err(Stop::Failure(cause.into()))
}

/// Offsets count from the top.
#[derive(Default)]
struct Stack<T>(Vec<T>);

impl<T: Copy> Stack<T> {
    fn at(&self, offset: u32) -> T {
        self.0[self.0.len() - 1 - offset as usize]
    }

    fn push(&mut self, value: T) {
        self.0.push(value);
    }

    fn pop(&mut self) -> T {
        self.0.pop().expect("the stack is empty")
    }

    /// The first goes on top.
    fn push_all(&mut self, values: &[T]) {
        self.0.extend(values.iter().rev());
    }

    fn pop_all(&mut self, count: u32) -> Vec<T> {
        (0..count).map(|_| self.pop()).collect()
    }

    fn peek_all(&self, offset: u32, count: u32) -> Vec<T> {
        (offset..offset + count).map(|offset| self.at(offset)).collect()
    }

    fn update(&mut self, from: u32, to: u32, then_pop: u32) {
        let place = self.0.len() - 1 - to as usize;
        self.0[place] = self.at(from);
        self.0.truncate(self.0.len() - then_pop as usize);
    }
}

struct Machine<'m> {
    code: &'m Code<'m>,
    setting: &'m Setting,
    /// The line being run.
    here: Address,
    next: Address,
    a: Stack<Pointer>,
    b: Stack<i32>,
    continuations: Vec<Continuation>,
    heap: Vec<Node>,
    /// The inner roots of a chain of updating jumps. On the target they lead to the outermost, until they are evaluated.
    indirections: HashSet<Pointer>,
    cafs: HashMap<Address, (Vec<Pointer>, Vec<i32>)>,
    steps_left: u64,
    output: Vec<u8>,
    files: Files,
}

/// A run of the oracle to the program's end.
pub struct Run {
    pub outcome: Outcome,
    /// How many nodes it made.
    pub nodes: usize,
}

/// Runs the first module, of which `_system` must be among the others. Gives nothing if that takes too many steps.
pub fn run(modules: &[&Module], setting: &Setting) -> Option<Run> {
    let code = Code::link(modules);
    let mut machine = Machine {
        code: &code,
        setting,
        files: Files::new(&setting.input),
        here: 0,
        next: 0,
        a: Stack::default(),
        b: Stack::default(),
        continuations: Vec::new(),
        heap: Vec::new(),
        indirections: HashSet::new(),
        cafs: HashMap::new(),
        steps_left: setting.most_steps,
        output: Vec::new(),
    };
    let failure = match machine.run(|machine| machine.next = code.start) {
        Ok(()) => None,
        Err(Stop::Failure(cause)) => Some(cause),
        Err(Stop::OutOfSteps) => return None,
    };
    Some(Run { nodes: machine.heap.len(), outcome: Outcome { output: machine.output, failure } })
}
