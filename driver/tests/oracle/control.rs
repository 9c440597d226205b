//! Runs lines, and the instructions that shuffle the stacks, jump, call, evaluate and apply.

use std::cmp::Ordering;

use abc_parser::{Comparison, Instruction, Item, Label};

use super::link::Address;
use super::nodes::{Head, Pointer};
use super::{Machine, Step, Stop, fail};

/// What is to happen when a function returns.
pub enum Continuation {
    Resume(Address),
    /// Drop the node, which was only to be evaluated.
    Drop,
    /// Copy the node over the one below it, and return that.
    Update,
    /// Apply the node to so many arguments below it.
    Apply(u32),
    /// Return from [`Machine::run`].
    Leave,
}

/// The address at which [`Machine::run`] stops.
const OUTSIDE: Address = Address::MAX;

impl Machine<'_> {
    /// Runs the code that `enter` goes to, and comes back when it returns.
    pub fn run(&mut self, enter: impl FnOnce(&mut Self)) -> Step {
        let caller = (self.here, self.next);
        self.continuations.push(Continuation::Leave);
        enter(self);
        while self.next != OUTSIDE {
            (self.here, self.next) = (self.next, self.next + 1);
            if let Item::Instruction(instruction) = self.code.item(self.here) {
                self.spend(1)?;
                self.step(instruction)?;
            }
        }
        (self.here, self.next) = caller;
        Ok(())
    }

    pub fn spend(&mut self, steps: u64) -> Step {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Stop::OutOfSteps)?;
        Ok(())
    }

    pub fn address(&self, label: Label) -> Address {
        self.code.resolve(self.here, label)
    }

    fn step(&mut self, instruction: &Instruction) -> Step {
        use Instruction::*;
        match *instruction {
            PushA { offset } => self.a.push(self.a.at(offset)),
            PushB { offset } => self.b.push(self.b.at(offset)),
            PopA { count } => self.a.0.truncate(self.a.0.len() - count as usize),
            PopB { count } => self.b.0.truncate(self.b.0.len() - count as usize),
            UpdateA { from, to } => self.a.update(from, to, 0),
            UpdateB { from, to } => self.b.update(from, to, 0),
            UpdatePopA { from, to } => self.a.update(from, to, to),
            UpdatePopB { from, to } => self.b.update(from, to, to),
            NoOp => {}

            Jmp { target } => self.jump(target)?,
            JmpTrue { target } | JmpFalse { target } | ExitFalse { target } => {
                if (self.b.pop() != 0) == matches!(instruction, JmpTrue { .. }) {
                    self.jump(target)?;
                }
            }
            JmpD { conditions, descriptor, arity, first, second } => {
                let comparison = match self.b.at(0).cmp(&self.descriptor_word(descriptor, arity)) {
                    Ordering::Less => Comparison::Below,
                    Ordering::Equal => Comparison::Equal,
                    Ordering::Greater => Comparison::Above,
                };
                if let Some(index) = conditions.iter().position(|&condition| condition == comparison) {
                    self.jump([first, second][index])?;
                }
            }
            Jsr { target } => self.then([Continuation::Resume(self.next)]).jump(target)?,
            JmpUpd { target } => self.then([Continuation::Update]).jump(target)?,
            Rtn => self.give_back(),
            JsrEval { node } => {
                self.a.push(self.a.at(node));
                self.then([Continuation::Resume(self.next), Continuation::Drop]).evaluate_top();
            }
            JmpEval => self.evaluate_top(),
            JmpEvalUpd => self.then([Continuation::Update]).evaluate_top(),
            JsrAp { arguments } => {
                self.then([Continuation::Resume(self.next), Continuation::Apply(arguments)]).give_back()
            }
            JmpAp { arguments } => self.then([Continuation::Apply(arguments)]).give_back(),
            JmpApUpd { arguments } => self.then([Continuation::Update, Continuation::Apply(arguments)]).give_back(),
            JsrI { .. } => self.then([Continuation::Resume(self.next)]).enter_instance(),
            JmpI { .. } => self.enter_instance(),
            Halt => return fail(""),
            _ => return self.node_step(instruction),
        }
        Ok(())
    }

    /// The last continuation comes first.
    fn then(&mut self, continuations: impl IntoIterator<Item = Continuation>) -> &mut Self {
        self.continuations.extend(continuations);
        self
    }

    fn jump(&mut self, target: Label) -> Step {
        match self.code.find(self.here, target) {
            Some(address) => self.next = address,
            None => {
                self.routine(self.code.name(self.here, target))?;
                self.give_back();
            }
        }
        Ok(())
    }

    pub fn evaluate_top(&mut self) {
        self.indirections.remove(&self.a.at(0));
        match self.node(0).head {
            Head::Thunk(entry) => self.next = entry,
            Head::Alias => {
                let source = self.node(0).a[0];
                self.heap[self.a.at(0)] = self.black_hole();
                self.a.push(source);
                self.then([Continuation::Update]).evaluate_top();
            }
            Head::Value(_) => self.give_back(),
        }
    }

    fn enter_instance(&mut self) {
        self.next = self.code.instance_entry(self.node(0).descriptor());
    }

    fn give_back(&mut self) {
        self.next = loop {
            match self.continuations.pop().unwrap() {
                Continuation::Resume(address) => break address,
                Continuation::Leave => break OUTSIDE,
                Continuation::Drop => _ = self.a.pop(),
                Continuation::Update => {
                    let value = self.a.pop();
                    self.heap[self.a.at(0)] = self.heap[value].clone();
                    if matches!(self.continuations.last(), Some(Continuation::Update)) {
                        self.indirections.insert(self.a.at(0));
                    }
                }
                Continuation::Apply(0) => {}
                Continuation::Apply(count) => {
                    if let Some(entry) = self.then([Continuation::Apply(count - 1)]).apply_to_one() {
                        break entry;
                    }
                }
            }
        };
    }

    /// Gives the code to run if the argument is a function's last. Otherwise the result is on top already.
    fn apply_to_one(&mut self) -> Option<Address> {
        let mut function = self.node(0).clone();
        let descriptor = function.descriptor();
        let (arity, entry) = self.code.signature(descriptor);
        if function.a.len() + 1 == arity && self.code.name(descriptor, entry.unwrap()) != "_add_arg" {
            return Some(self.code.resolve(descriptor, entry.unwrap()));
        }
        let argument: Pointer = self.a.pop_all(2)[1];
        function.a.push(argument);
        self.push_new(function);
        None
    }
}
