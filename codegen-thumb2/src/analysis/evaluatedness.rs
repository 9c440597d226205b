//! Finds the parameters, results and fields of thunks that only ever hold evaluated nodes.
//!
//! Each is taken to, until a node flows into it that may not be. So this is the greatest fixpoint, found in one walk of
//! each function and one of the graph of flows. A node that is evaluated where it is defined is so throughout its
//! function, unless that turns some node into a thunk.

use super::facts::made_a_thunk;
use super::knowledge::Knowledge;
use super::space::Scale;
use super::summary::{Evaluated, Summary};
use super::uses;
use crate::ir::*;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Something that nodes flow through.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    /// Holds nodes of which nothing is known.
    Unknown,
    Value(Symbol, Value),
    Param(Symbol, usize),
    Result(Symbol, usize),
    /// Of the thunks with this code.
    ThunkField(Symbol, usize),
    /// Flows into every field of the thunks with this code, or of all thunks.
    AnyThunkField(Option<Symbol>),
}

/// From one slot to another.
type Flows = Vec<(Slot, Slot)>;

pub fn find_evaluated(program: &Program) -> Evaluated {
    let (functions, escaping): (Vec<_>, _) = (program.functions().collect(), program.escaping());
    let entered_by_runtime = entered_by_runtime(program);
    let walk = |&(symbol, function): &(Symbol, &Function)| {
        let returns_evaluated = entered_by_runtime.contains(&symbol) || matches!(function.entry, Entry::Thunk { .. });
        let mut walker = Walker::new(program, symbol, function, returns_evaluated);
        walker.walk(escaping[symbol]);
        (walker.flows, walker.followed)
    };
    let (flows, followed): (Vec<Flows>, Vec<Vec<Value>>) = functions.par_iter().map(walk).unzip();
    let lazy = reached_from_unknown(flows.into_iter().flatten().collect());

    let mut evaluated = Evaluated::default();
    for (&(symbol, function), followed) in functions.iter().zip(followed) {
        let holds = |slot: fn(Symbol, usize) -> Slot, types: &mut dyn Iterator<Item = Type>| {
            types.enumerate().map(|(index, ty)| ty == Type::Node && !lazy.contains(&slot(symbol, index))).collect()
        };
        let params = holds(Slot::Param, &mut function.types(function.params()));
        let results = holds(Slot::Result, &mut function.results.iter().flatten().copied());
        let mut values = ValueMap::new();
        for value in followed.into_iter().filter(|&value| !lazy.contains(&Slot::Value(symbol, value))) {
            values[value] = true;
        }
        evaluated.0[symbol] = Summary { params, results, values };
    }
    evaluated
}

/// The entries that an application runs, whose result is evaluated by the ABI.
fn entered_by_runtime(program: &Program) -> FxHashSet<Symbol> {
    let mut entries = FxHashSet::default();
    for descriptor in program.symbols.table.keys().filter_map(|symbol| program.symbols.descriptor(symbol)) {
        if let DescriptorKind::Curried { completion: Completion::Call { apply, full, .. }, .. } = descriptor.kind {
            entries.extend(full.map(|full| full.code).into_iter().chain([apply]));
        }
    }
    entries
}

fn reached_from_unknown(flows: Flows) -> FxHashSet<Slot> {
    // Each slot's flows are a list through `flows`, from the last.
    let mut last_from: FxHashMap<Slot, usize> = FxHashMap::default();
    let earlier: Vec<_> = flows.iter().enumerate().map(|(index, &(from, _))| last_from.insert(from, index)).collect();
    let (mut reached, mut pending) = (FxHashSet::default(), vec![Slot::Unknown]);
    while let Some(slot) = pending.pop() {
        let onward = std::iter::successors(last_from.get(&slot).copied(), |&index| earlier[index]);
        pending.extend(onward.map(|index| flows[index].1).filter(|&to| reached.insert(to)));
    }
    reached
}

/// Finds the flows in one function.
struct Walker<'a> {
    program: &'a Program,
    symbol: Symbol,
    function: &'a Function,
    returns_evaluated: bool,
    makes_thunks_of_nodes: bool,
    flows: Flows,
    /// The values that have a slot. All that flows into them is in `flows`.
    followed: Vec<Value>,
    is_followed: ValueMap<bool>,
    /// The code of each thunk that it builds.
    thunks: ValueMap<Option<Symbol>>,
}

impl<'a> Walker<'a> {
    fn new(program: &'a Program, symbol: Symbol, function: &'a Function, returns_evaluated: bool) -> Self {
        Walker {
            program,
            symbol,
            function,
            returns_evaluated,
            makes_thunks_of_nodes: function.insts().any(|inst| made_a_thunk(inst).is_some()),
            flows: Flows::new(),
            followed: Vec::new(),
            is_followed: function.value_map(false),
            thunks: ValueMap::new(),
        }
    }

    fn walk(&mut self, escapes: bool) {
        let (function, nothing) = (self.function, Evaluated::default());
        self.receive(escapes);
        let mut knowledge = Knowledge::new(&self.program.symbols, &nothing, Scale::FOR_SPEED, self.symbol, function);
        for (block, data) in &function.blocks {
            knowledge.enter(function, block);
            if block != Block::ENTRY {
                data.params.iter().for_each(|&param| self.follow(param, None));
            }
            for inst in &data.insts {
                self.inst(&knowledge, inst);
                knowledge.follow(function, inst);
            }
            self.exit(&knowledge, &data.exit);
            knowledge.leave(block);
        }
    }

    fn receive(&mut self, escapes: bool) {
        let symbol = self.symbol;
        for (index, &param) in self.function.params().iter().enumerate() {
            self.flows.extend(escapes.then_some((Slot::Unknown, Slot::Param(symbol, index))));
            self.follow(param, Some(Slot::Param(symbol, index)));
        }
        let fields = uses::thunk_fields(self.function);
        if !fields.is_empty() {
            let others = if self.program.symbols[symbol].exported { Slot::Unknown } else { Slot::AnyThunkField(None) };
            self.flows.push((others, Slot::AnyThunkField(Some(symbol))));
        }
        for (index, loaded) in fields.into_iter().enumerate() {
            self.flows.push((Slot::AnyThunkField(Some(symbol)), Slot::ThunkField(symbol, index)));
            loaded.inspect(|&loaded| self.follow(loaded, Some(Slot::ThunkField(symbol, index))));
        }
    }

    /// Gives a node a slot.
    fn follow(&mut self, value: Value, source: Option<Slot>) {
        if self.function.ty(value) == Type::Node {
            self.is_followed[value] = true;
            self.followed.push(value);
            self.flows.extend(source.map(|source| (source, Slot::Value(self.symbol, value))));
        }
    }

    /// Notes that each of the values flows to the slot with its index.
    fn send(&mut self, knowledge: &Knowledge, values: &[Value], to: impl Fn(usize) -> Slot) {
        for (index, &value) in values.iter().enumerate() {
            if self.function.ty(value) == Type::Node && !knowledge.is_evaluated(self.function, value) {
                let is_as_defined = self.is_followed[value] && !self.makes_thunks_of_nodes;
                self.flows
                    .push((if is_as_defined { Slot::Value(self.symbol, value) } else { Slot::Unknown }, to(index)));
            }
        }
    }

    fn pass(&mut self, knowledge: &Knowledge, callee: Symbol, args: &[Value]) {
        self.send(knowledge, args, |index| Slot::Param(callee, index));
        // The code of a thunk that is called by name may get a thunk that was built with other code.
        if let &[node] = args
            && self.thunks[node] != Some(callee)
        {
            self.flows.push((Slot::Unknown, Slot::AnyThunkField(Some(callee))));
        }
    }

    /// No flows are found into the results of a function that does not say what they are.
    fn result_of(&self, callee: Symbol, index: usize) -> Slot {
        let is_followed = self.program.functions[callee].as_ref().is_some_and(|callee| callee.results.is_some());
        if is_followed { Slot::Result(callee, index) } else { Slot::Unknown }
    }

    fn inst(&mut self, knowledge: &Knowledge, inst: &Inst) {
        let function = self.function;
        match inst.view() {
            View::Call { callee: Callee::Direct(callee), args } => {
                self.pass(knowledge, callee, args);
                for (index, &result) in inst.results.iter().enumerate() {
                    self.follow(result, Some(self.result_of(callee, index)));
                }
            }
            View::Allocate { form, header, fields, .. } | View::Fill { form, header, fields, .. }
                if !form.is_evaluated() =>
            {
                inst.results.iter().for_each(|&thunk| self.thunks[thunk] = function.symbol(header));
                match function.symbol(header) {
                    Some(code) => self.send(knowledge, fields, |index| Slot::ThunkField(code, index)),
                    None => self.flows.push((Slot::Unknown, Slot::AnyThunkField(None))),
                }
            }
            View::Patch { patches, .. } if !patches.form.is_evaluated() => {
                let code = patches.header(function).and_then(|header| function.symbol(header));
                self.flows.push((Slot::Unknown, Slot::AnyThunkField(code)));
            }
            View::BlackHole { header, .. } if function.constant(header) != Some(self.program.symbols.black_hole()) => {
                self.flows.push((Slot::Unknown, Slot::AnyThunkField(function.symbol(header))));
            }
            _ => {}
        }
    }

    fn exit(&mut self, knowledge: &Knowledge, exit: &Exit) {
        let (symbol, function) = (self.symbol, self.function);
        let results = if self.returns_evaluated { 0 } else { function.results.as_ref().map_or(0, Types::len) };
        match exit.view() {
            ExitView::Jump { target, args } => {
                self.send(knowledge, args, |index| Slot::Value(symbol, function[target].params[index]));
            }
            ExitView::Return { results: values } => {
                self.send(knowledge, &values[..results], |index| Slot::Result(symbol, index));
            }
            ExitView::TailCall { callee: Callee::Direct(callee), args } => {
                self.pass(knowledge, callee, args);
                for index in 0..results {
                    self.flows.push((self.result_of(callee, index), Slot::Result(symbol, index)));
                }
            }
            ExitView::TailCall { callee: Callee::Instance(_) | Callee::C(_), .. } => {
                self.flows.extend((0..results).map(|index| (Slot::Unknown, Slot::Result(symbol, index))));
            }
            // These return evaluated nodes. What an updating call names has escaped.
            ExitView::TailCall { callee: Callee::Apply | Callee::ApplyThroughHeader | Callee::Routine(_), .. }
            | ExitView::TailEvaluate { .. }
            | ExitView::TailUpdate { .. }
            | ExitView::TailCallUpdate { .. } => {}
            ExitView::Branch { .. } | ExitView::Switch { .. } | ExitView::Stop => {}
        }
    }
}
