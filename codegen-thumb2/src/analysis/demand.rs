//! Finds what each function does with the nodes that it is given, by itself or through those it passes them to.

use super::call_graph::CallGraph;
use super::uses;
use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// How a function gets a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Route {
    Arguments,
    ThunkFields,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Demand {
    pub applied: bool,
    pub opened: bool,
    pub filled: bool,
    /// Whether it may need the node itself.
    pub escapes: bool,
}

impl Demand {
    const NONE: Demand = Demand { applied: false, opened: false, filled: false, escapes: false };
    const APPLIED: Demand = Demand { applied: true, ..Demand::NONE };
    const OPENED: Demand = Demand { opened: true, ..Demand::NONE };
    const FILLED: Demand = Demand { filled: true, ..Demand::NONE };
    pub const ESCAPES: Demand = Demand { escapes: true, ..Demand::NONE };

    /// Returns whether that is more than it was.
    fn add(&mut self, other: Demand) -> bool {
        let before = *self;
        self.applied |= other.applied;
        self.opened |= other.opened;
        self.filled |= other.filled;
        self.escapes |= other.escapes;
        *self != before
    }
}

#[derive(Clone, Default, PartialEq)]
struct Summary {
    arguments: Vec<Demand>,
    thunk_fields: Vec<Demand>,
}

type Summaries = SecondaryMap<Symbol, Summary>;

pub struct Demands {
    summaries: Summaries,
    is_seen: SecondaryMap<Symbol, bool>,
}

impl Demands {
    /// A function for which `is_opaque` holds is taken to need all its nodes themselves.
    pub fn find(program: &Program, is_opaque: impl Fn(&Function) -> bool) -> Demands {
        let mut is_seen = SecondaryMap::new();
        program.functions().for_each(|(symbol, function)| is_seen[symbol] = !is_opaque(function));
        let summarise = |symbol, summaries: &Summaries| {
            let function = program.function(symbol);
            Summariser { program, is_seen: &is_seen, summaries, function, on: function.value_map(Demand::NONE) }
                .summarise()
        };
        Demands { summaries: CallGraph::with_thunks(program).solve(summarise), is_seen }
    }

    pub fn on(&self, function: Symbol, route: Route, index: usize) -> Demand {
        if self.is_seen[function] { demand_on(&self.summaries[function], route, index) } else { Demand::ESCAPES }
    }
}

fn demand_on(summary: &Summary, route: Route, index: usize) -> Demand {
    let demands = match route {
        Route::Arguments => &summary.arguments,
        Route::ThunkFields => &summary.thunk_fields,
    };
    demands.get(index).copied().unwrap_or_default()
}

struct Summariser<'a> {
    program: &'a Program,
    is_seen: &'a SecondaryMap<Symbol, bool>,
    summaries: &'a Summaries,
    function: &'a Function,
    on: ValueMap<Demand>,
}

impl Summariser<'_> {
    fn summarise(mut self) -> Summary {
        let has_loops = self.function.has_loops();
        while self.scan_backwards() && has_loops {}
        let on_field = |loaded: Option<Value>| loaded.map_or(Demand::NONE, |loaded| self.on[loaded]);
        let is_plain_thunk = uses::lets_go_of_thunk(&self.program.symbols, self.function);
        let on_field = |loaded| if is_plain_thunk { on_field(loaded) } else { Demand::ESCAPES };
        Summary {
            arguments: self.function.params().iter().map(|&param| self.on[param]).collect(),
            thunk_fields: uses::thunk_fields(self.function).into_iter().map(on_field).collect(),
        }
    }

    /// Returns whether it found more than before.
    fn scan_backwards(&mut self) -> bool {
        let (function, mut changed) = (self.function, false);
        let is_node = |&(operand, _): &(Value, Role)| function.ty(operand) == Type::Node;
        for block in function.blocks.values().rev() {
            for (node, role) in block.exit.operands().filter(is_node) {
                let demand = self.of_exit(&block.exit, role);
                changed |= self.on[node].add(demand);
            }
            for inst in block.insts.iter().rev() {
                for (node, role) in inst.operands().filter(is_node) {
                    let demand = self.of_inst(inst, role);
                    changed |= self.on[node].add(demand);
                }
            }
        }
        changed
    }

    fn of_exit(&self, exit: &Exit, role: Role) -> Demand {
        match (role, exit.view()) {
            (Role::Carried(index), ExitView::Jump { target, .. }) => self.on[self.function[target].params[index]],
            (Role::Passed(callee, index), ExitView::TailCall { .. }) => self.of_call(callee, index),
            (Role::Overwritten, _) => Demand::FILLED,
            _ => Demand::ESCAPES,
        }
    }

    fn of_inst(&self, inst: &Inst, role: Role) -> Demand {
        match (role, inst.view()) {
            (Role::Evaluated, _) => Demand::NONE,
            // To apply a member of a dictionary counts as applying the dictionary.
            (Role::Inspected, View::Load { .. } | View::Unbox { .. }) => {
                Demand { applied: self.on[inst.result()].applied, ..Demand::OPENED }
            }
            (Role::Inspected, View::Copy { .. }) => Demand::OPENED,
            (Role::Overwritten, View::Fill { .. } | View::Copy { .. } | View::BlackHole { .. }) => Demand::FILLED,
            (Role::Passed(callee, index), _) => self.of_call(callee, index),
            (Role::Held(index), View::Allocate { form: Form::Thunk, header, .. }) => {
                let code = self.function.symbol(header);
                code.map_or(Demand::ESCAPES, |code| self.passed_to(code, Route::ThunkFields, index))
            }
            _ => Demand::ESCAPES,
        }
    }

    fn of_call(&self, callee: Callee, index: usize) -> Demand {
        match callee {
            Callee::Direct(symbol) => self.passed_to(symbol, Route::Arguments, index),
            Callee::Apply | Callee::Instance(_) if index == 0 => Demand::APPLIED,
            _ => Demand::ESCAPES,
        }
    }

    fn passed_to(&self, callee: Symbol, route: Route, index: usize) -> Demand {
        if self.is_seen[callee] { demand_on(&self.summaries[callee], route, index) } else { Demand::ESCAPES }
    }
}
