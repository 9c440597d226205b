//! Lifts one function: follows its jumps, joins stacks at labels, and turns calls and returns into IR.
//!
//! Labels are taken in the order of the text, so all forward jumps to a label are known when it is reached, and only
//! the stack entries that differ between them become parameters. A label that is jumped back to gets a parameter for
//! every entry.

use super::declare::Literals;
use super::external;
use super::joins::{Arrival, check_agreement, connect, joined_stacks};
use super::labels::types_of;
use super::limits::{ENTRIES_PER_STEP, check_depth, check_passed};
use super::notes::{Claim, ClaimKind, Notes};
use super::problems::Lifted;
use super::stack::Stacks;
use super::unit::Unit;
use crate::abi::{descriptor, runtime};
use crate::ir::*;
use abc_parser::{Comparison, Directive, Instruction, Item, Label, StackLayout};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// What lifting needs to know of the program.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub symbols: &'a Symbols,
    pub literals: &'a Literals,
    pub index_checks: bool,
    /// Whether C passes Reals in VFP registers.
    pub has_hard_float_abi: bool,
    pub for_library: bool,
}

/// A label that is jumped back to, with the stacks as its parameters give them.
struct LoopHead {
    block: Block,
    stacks: Stacks,
    line: u32,
}

pub struct Lifter<'a> {
    pub context: Context<'a>,
    pub unit: &'a Unit<'a>,
    pub code: Builder<'a>,
    pub stacks: Stacks,
    pub notes: Notes,
    pub line: u32,
    /// What is not yet paid; see [`super::limits::Budget`].
    pub steps: usize,
    /// The nodes of each `create` with a size.
    pub holes_for_thunks: FxHashSet<Value>,
    /// The index of the next line.
    position: usize,
    /// Whether the current block has not ended.
    open: bool,
    demanded: Option<&'a StackLayout>,
    /// By the position of their label.
    arrivals: BTreeMap<usize, (Label, Vec<Arrival>)>,
    loop_heads: FxHashMap<Label, LoopHead>,
}

impl<'a> Lifter<'a> {
    pub fn new(context: Context<'a>, unit: &'a Unit<'a>, function: &'a mut Function) -> Self {
        let (mut stacks, notes) = (Stacks::default(), Notes::default());
        stacks.push_all(function.params(), function);
        let code = Builder::new(function, Block::ENTRY);
        let (arrivals, loop_heads) = Default::default();
        Lifter {
            context,
            unit,
            code,
            stacks,
            notes,
            line: 0,
            steps: 0,
            holes_for_thunks: FxHashSet::default(),
            position: 0,
            open: true,
            demanded: None,
            arrivals,
            loop_heads,
        }
    }

    /// Lifts all that can be reached from the label at `position`.
    pub fn run(&mut self, entry: Label, position: usize) -> Lifted {
        self.straight_line(entry, position)?;
        while let Some((position, (label, arrivals))) = self.arrivals.pop_first() {
            self.join(label, arrivals)?;
            self.straight_line(label, position)?;
        }
        self.code.function.sort_blocks();
        Ok(())
    }

    /// Lifts from a label up to the next one, or to the first instruction that does not continue.
    fn straight_line(&mut self, label: Label, position: usize) -> Lifted {
        let (lines, start) = (self.unit.module.lines(), self.unit.labels[label].replacement.unwrap_or(position));
        (self.position, self.open, self.demanded) = (start + 1, true, None);
        while self.open {
            let line = lines.get(self.position).ok_or(CUT_SHORT)?;
            (self.position, self.line) = (self.position + 1, line.number);
            self.code.origin = Origin::new(self.unit.index, line.number);
            let made = self.code.function.values.len();
            match line.item {
                Item::Instruction(instruction) => self.instruction(instruction)?,
                Item::Label(label) => self.go_to(*label)?,
                Item::Directive(Directive::D { layout }) => self.demanded = Some(layout),
                Item::Directive(Directive::Keep { kept, user }) => {
                    self.stacks.node(*user)?;
                    self.code.effect(Op::Keep, &[self.stacks.node(*kept)?])
                }
                Item::Directive(Directive::Replace { .. }) => return Err(CUT_SHORT.into()),
                Item::Directive(_) => {}
            }
            self.pay_for_line(self.code.function.values.len() - made)?;
        }
        Ok(())
    }

    fn pay_for_line(&mut self, new_values: usize) -> Lifted {
        check_depth(self.stacks.a.len().max(self.stacks.b.len()))?;
        self.steps += 1 + new_values;
        if !self.open || self.steps > STEPS_ON_CREDIT {
            self.unit.budget.spend(std::mem::take(&mut self.steps))?;
        }
        Ok(())
    }

    /// Counts the entries that a jump copies.
    fn count_stacks(&mut self) {
        self.steps += self.stacks.a.len() + self.stacks.b.len();
    }

    /// Counts the frame map of a call.
    pub fn count_frame(&mut self) {
        self.steps += (self.stacks.a.len() + self.stacks.b.len()) / ENTRIES_PER_STEP;
    }

    pub fn finish(&mut self, exit: Exit) {
        self.code.finish(exit);
        self.open = false;
    }

    /// Lifts an instruction that calls, jumps or returns.
    pub fn control(&mut self, instruction: &Instruction) -> Lifted<bool> {
        use Instruction::*;
        match *instruction {
            Jmp { target } => self.jump(target)?,
            JmpTrue { target } => self.jump_on_flag(Test::UNEQUAL, target)?,
            JmpFalse { target } | ExitFalse { target } => self.jump_on_flag(Test::EQUAL, target)?,
            JmpD { conditions, descriptor, arity, first, second } => {
                let operands = (self.stacks.word(0, &mut self.code)?, self.header(descriptor, arity)?);
                for (comparison, target) in conditions.into_iter().zip([first, second]) {
                    let cond = match comparison {
                        Comparison::Below => Cond::Lo,
                        Comparison::Equal => Cond::Eq,
                        Comparison::Above => Cond::Hi,
                    };
                    self.jump_if(Test::Int(cond), operands.0, operands.1, target)?;
                }
            }
            Jsr { target } | Jrsr { target } => {
                let symbol = self.unit.code(target)?;
                let (args, results) = self.call(self.callee(symbol))?;
                self.claim_call(symbol, &args, Some(&results));
            }
            JsrI { arguments } => _ = self.call(instance(arguments)?)?,
            JmpI { arguments } => {
                let args = self.last_arguments(0)?;
                args.first().filter(|&&node| self.code.function.ty(node) == Type::Node).ok_or(NO_FUNCTION_NODE)?;
                self.finish(Exit::leave(ExitKind::TailCall(instance(arguments)?), &args));
                self.notes.jumps_to_instance = true;
            }
            JmpUpd { target } => self.jump_updating(target)?,
            Rtn => {
                let results = self.last_arguments(0)?;
                self.leave(ExitKind::Return, &results, self.code.function.types(&results).collect())?;
            }
            JsrEval { node } => _ = self.code.evaluate(self.stacks.node(node)?),
            JmpEval => self.leave_with_nodes(ExitKind::TailEvaluate, 1)?,
            JmpEvalUpd => self.leave_with_nodes(ExitKind::TailUpdate, 2)?,
            JsrAp { arguments } => {
                let last = self.apply_leading(arguments, runtime::MOST_APPLIED)?;
                self.apply(last)?;
            }
            JmpAp { arguments } => {
                let last = self.apply_leading(arguments, runtime::MOST_APPLIED)?;
                self.leave_with_nodes(ExitKind::TailCall(Callee::Apply), 1 + last)?;
            }
            JmpApUpd { arguments } => {
                let last = self.apply_leading(arguments, runtime::MOST_UPDATING_ARGUMENTS - 1)?;
                self.leave_with_nodes(ExitKind::TailCallUpdate(Callee::Apply), 2 + last)?;
            }
            Halt => self.finish(Exit::leave(ExitKind::Stop(Failure::Halt), &[])),
            _ => return Ok(false),
        }
        self.demanded = None;
        self.count_frame();
        Ok(true)
    }

    pub fn routine(&self, name: &str) -> Symbol {
        self.context.symbols.runtime(name)
    }

    fn demanded(&mut self) -> Lifted<&'a StackLayout> {
        let layout = self.demanded.take().ok_or("this needs a `.d` directive before it")?;
        check_passed(layout.a.max(layout.b) as usize).map(|()| layout)
    }

    /// Pops what the `.d` describes, which must be all there is but for so many nodes.
    fn last_arguments(&mut self, nodes_below: u32) -> Lifted<Values> {
        let layout = self.demanded()?;
        if !self.unit.has_placeholders() {
            self.expect_depths((layout.a + nodes_below, layout.b), "the `.d` describes")?;
        }
        self.stacks.pop_all(types_of(layout), &mut self.code)
    }

    fn expect_depths(&self, expected: (u32, u32), source: &str) -> Lifted {
        let (a, b) = self.stacks.depths();
        match (a, b) == expected {
            true => Ok(()),
            false => Err(format!(
                "the A and B stacks hold {a} and {b} entries, but {source} {} and {}",
                expected.0, expected.1
            )),
        }
    }

    fn leave_with_nodes(&mut self, kind: ExitKind, count: u32) -> Lifted {
        self.expect_depths((count, 0), "this takes")?;
        let nodes = self.stacks.pop_fields(count, 0, &mut self.code)?;
        self.leave(kind, &nodes, Types::from_slice(&[Type::Node]))
    }

    pub fn leave(&mut self, kind: ExitKind, args: &[Value], results: Types) -> Lifted {
        if self.notes.results.as_ref().is_some_and(|earlier| *earlier != results) {
            return Err("this returns other kinds of results than the rest of its function".into());
        }
        self.notes.results = Some(results);
        self.finish(Exit::leave(kind, args));
        Ok(())
    }

    /// What a call of a label runs.
    fn callee(&self, symbol: Symbol) -> Callee {
        external::routine(self.context.symbols, symbol).map_or(Callee::Direct(symbol), Callee::Routine)
    }

    /// Returns the arguments and the results.
    fn call(&mut self, callee: Callee) -> Lifted<(Values, Values)> {
        let layout = self.demanded()?;
        if matches!(callee, Callee::Instance(_)) && layout.a == 0 {
            return Err(NO_FUNCTION_NODE.into());
        }
        let args = self.stacks.pop_all(types_of(layout), &mut self.code)?;
        self.steps += args.len();
        let offered = self.offered()?;
        check_passed(offered.a.max(offered.b) as usize)?;
        let results = self.code.many(Op::Call(callee), &args, types_of(offered));
        self.stacks.push_all(&results, self.code.function);
        Ok((args, results))
    }

    /// The `.o` after a call.
    fn offered(&self) -> Lifted<&'a StackLayout> {
        let lines = self.unit.module.lines();
        for line in (self.position..).map_while(|position| lines.get(position)) {
            match line.item {
                Item::Directive(Directive::O { layout }) => return Ok(layout),
                Item::Directive(_) => {}
                _ => break,
            }
        }
        Err("this needs an `.o` directive after it".into())
    }

    pub fn claim_call(&mut self, callee: Symbol, args: &[Value], results: Option<&[Value]>) {
        let types = |values| self.code.function.types(values).collect();
        let kind = ClaimKind::Call { arguments: types(args), results: results.map(types) };
        self.notes.claims.push(Claim { line: self.line, about: callee, kind });
    }

    /// Applies the function on top to the first of its arguments, until at most `most` are left. Returns how many.
    fn apply_leading(&mut self, mut count: u32, most: u32) -> Lifted<u32> {
        if count == 0 {
            return Err("this needs at least one argument".into());
        }
        while count > most {
            self.apply(most)?;
            count -= most;
        }
        Ok(count)
    }

    fn apply(&mut self, count: u32) -> Lifted {
        let args = self.stacks.pop_fields(1 + count, 0, &mut self.code)?;
        let result = self.code.call(Callee::Apply, &args);
        self.count_frame();
        self.stacks.a.push(result);
        Ok(())
    }

    fn jump_updating(&mut self, target: Label) -> Lifted {
        let callee = self.unit.code(target)?;
        let mut args = self.last_arguments(1)?;
        let (root, node) = (self.stacks.pop_node()?, Types::from_slice(&[Type::Node]));
        self.claim_call(callee, &args, Some(&[root]));
        if args.len() as u32 > runtime::MOST_UPDATING_ARGUMENTS {
            self.code.call_and_update(self.callee(callee), &args, root, self.context.symbols.black_hole());
            return self.leave(ExitKind::Return, &[root], node);
        }
        args.push(root);
        self.leave(ExitKind::TailCallUpdate(self.callee(callee)), &args, node)
    }

    fn jump(&mut self, target: Label) -> Lifted {
        let info = &self.unit.labels[target];
        match (self.demanded, info.layout) {
            (Some(layout), _) if self.failure_words(target).is_some() => {
                let args = self.stacks.pop_all(types_of(layout), &mut self.code)?;
                self.tail_call(target, &args)
            }
            (Some(_), _) if info.position.is_none() => {
                let args = self.last_arguments(0)?;
                self.tail_call(target, &args)
            }
            (Some(demanded), Some(offered)) if (demanded.a, demanded.b) != (offered.a, offered.b) => {
                Err(format!("the `.d` does not agree with the target's `.o {} {}`", offered.a, offered.b))
            }
            _ => self.go_to(target),
        }
    }

    /// The words that a label takes, if it stops the program.
    fn failure_words(&self, label: Label) -> Option<usize> {
        let name = self.unit.module.name(label);
        runtime::FAILURES.into_iter().find_map(|(failure, words)| (failure == name).then_some(words))
    }

    fn tail_call(&mut self, target: Label, args: &[Value]) -> Lifted {
        let callee = self.unit.code(target)?;
        self.claim_call(callee, args, None);
        self.finish(Exit::leave(ExitKind::TailCall(self.callee(callee)), args));
        Ok(())
    }

    fn jump_on_flag(&mut self, test: Test, target: Label) -> Lifted {
        let (flag, zero) = (self.stacks.pop(Type::Word, &mut self.code)?, self.code.int(0));
        self.jump_if(test, flag, zero, target)
    }

    pub fn jump_if(&mut self, test: Test, a: Value, b: Value, target: Label) -> Lifted {
        let [taken, onward] = self.code.branch(test, a, b);
        let stacks = self.stacks.clone();
        self.code.block = taken;
        self.go_to(target)?;
        (self.code.block, self.stacks, self.open) = (onward, stacks, true);
        Ok(())
    }

    /// Ends the current block by going on at a label.
    fn go_to(&mut self, label: Label) -> Lifted {
        let (info, name) = (&self.unit.labels[label], self.unit.module.name(label));
        self.count_stacks();
        if let Some(words) = self.failure_words(label) {
            let args = self.stacks.pop_all(std::iter::repeat_n(Type::Word, words), &mut self.code)?;
            return self.tail_call(label, &args);
        }
        let is_code = |&position: &usize| matches!(self.unit.module.lines()[position], Item::Label(_));
        let position = info.position.filter(is_code).ok_or_else(|| format!("no code is labelled `{name}`"))?;
        if let Some(layout) = info.layout {
            let (a, b) = self.stacks.depths();
            if a < layout.a || b < layout.b {
                self.expect_depths((layout.a, layout.b), &format!("the `.o` of `{name}` describes"))?;
            }
            // An `.o` that leaves part of the stacks out marks no entry, so that code is lifted here.
            if info.is_function() && (a, b) == (layout.a, layout.b) {
                let args = self.stacks.pop_all(types_of(layout), &mut self.code)?;
                return self.tail_call(label, &args);
            }
        }
        let arrival = Arrival { block: self.code.block, stacks: std::mem::take(&mut self.stacks), line: self.line };
        self.open = false;
        match self.loop_heads.get(&label) {
            Some(head) => {
                check_agreement(name, &arrival, &head.stacks, head.line)?;
                connect(self.code.function, &arrival, head.block, &head.stacks);
            }
            None => self.arrivals.entry(position).or_insert((label, Vec::new())).1.push(arrival),
        }
        Ok(())
    }

    /// Starts the block of a label.
    fn join(&mut self, label: Label, mut arrivals: Vec<Arrival>) -> Lifted {
        let loops = self.unit.labels[label].loops;
        if !loops && arrivals.len() == 1 {
            let only = arrivals.remove(0);
            (self.code.block, self.stacks) = (only.block, only.stacks);
            return Ok(());
        }
        for arrival in &arrivals {
            self.line = arrival.line;
            check_passed(arrival.stacks.a.len().max(arrival.stacks.b.len()))?;
            check_agreement(self.unit.module.name(label), arrival, &arrivals[0].stacks, arrivals[0].line)?;
        }
        let function = &mut *self.code.function;
        let block = function.new_block([]);
        let stacks = joined_stacks(function, block, &arrivals, loops);
        arrivals.iter().for_each(|arrival| connect(function, arrival, block, &stacks));
        if loops {
            self.loop_heads.insert(label, LoopHead { block, stacks: stacks.clone(), line: arrivals[0].line });
        }
        (self.code.block, self.stacks) = (block, stacks);
        Ok(())
    }
}

/// All threads share a module's budget, so each pays in batches.
const STEPS_ON_CREDIT: usize = 1 << 12;
const CUT_SHORT: &str = "the code runs off the end of the file; is the file cut short?";
const NO_FUNCTION_NODE: &str = "this needs the function's node on the A stack";

fn instance(arguments: u32) -> Lifted<Callee> {
    let most = i32::from(u8::MAX).min(descriptor::RECORD_FLAG - 1) as u32;
    match (1..=most).contains(&arguments) {
        true => Ok(Callee::Instance(arguments as u8)),
        false => Err(format!("this takes 1 to {most} arguments")),
    }
}
