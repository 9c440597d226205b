//! Follows what is known through a function, block by block in their order, and instruction by instruction.
//!
//! Its user may rewrite the function on the way, as long as it reports each instruction that it keeps or makes. At a
//! join, what holds on every way in is known. At the head of a loop, what nothing in the loop can end is.

use super::facts::{Content, Era, Facts, Relation, Source, made_a_thunk};
use super::space::Scale;
use super::summary::Evaluated;
use super::{contents, uses};
use crate::ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// An operation that yields a value, with its first and its last operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Definition {
    pub op: Op,
    pub left: Value,
    pub right: Value,
}

impl Definition {
    pub fn of(inst: &Inst) -> Option<Definition> {
        Some(Definition { op: inst.op, left: *inst.args.first()?, right: *inst.args.last()? })
    }
}

/// A new node that never changes.
#[derive(Clone)]
struct Immutable {
    contents: Values,
    /// When it was built. None for one that was loaded from another such node.
    era: Option<Era>,
}

pub struct Knowledge<'a> {
    symbols: &'a Symbols,
    evaluated: &'a Evaluated,
    scale: Scale,
    symbol: Symbol,
    pub flow: Flow,
    /// Those yet to be entered, the next last.
    loops: Vec<Loop>,
    aliases: Aliases,
    /// See [`uses::overwritten`].
    pub overwritten: ValueMap<bool>,
    definitions: ValueMap<Option<(Definition, Era)>>,
    immutables: FxHashMap<Value, Immutable>,
    pub(super) facts: Facts,
    /// None for a block that cannot be reached.
    at_end: BlockMap<Option<Facts>>,
    eras: u32,
}

impl<'a> Knowledge<'a> {
    pub fn new(
        symbols: &'a Symbols,
        evaluated: &'a Evaluated,
        scale: Scale,
        symbol: Symbol,
        function: &Function,
    ) -> Self {
        let flow = Flow::new(function);
        let mut loops = flow.loops(function);
        loops.reverse();
        Knowledge {
            symbols,
            evaluated,
            scale,
            symbol,
            flow,
            loops,
            aliases: Aliases::new(function),
            overwritten: uses::overwritten(function),
            definitions: function.value_map(None),
            immutables: FxHashMap::default(),
            facts: Facts::default(),
            at_end: function.block_map(None),
            eras: 0,
        }
    }

    /// The earlier blocks that can be reached and still lead to this one.
    pub fn arrivals(&self, function: &Function, block: Block) -> SmallVec<[Block; 2]> {
        let arrives =
            |&from: &Block| from < block && self.at_end[from].is_some() && function[from].exit.targets.contains(&block);
        self.flow.predecessors[block].iter().copied().filter(arrives).collect()
    }

    /// Goes to the start of a block. Returns whether that can be reached.
    pub fn enter(&mut self, function: &Function, block: Block) -> bool {
        let (arrivals, the_loop) = (self.arrivals(function, block), self.loops.pop_if(|next| next.header == block));
        if !self.flow.is_only_way_in(block) {
            // A loop with several ways in may yet be reached through a later one.
            self.facts = Facts { era: self.new_era(), ..Facts::default() };
            return self.at_end[self.flow.dominator[block]].is_some();
        }
        if block != Block::ENTRY && !self.join(&arrivals) {
            return false;
        }
        if let Some(the_loop) = &the_loop {
            self.forget_changed_in(function, the_loop);
        }
        for (index, &param) in function[block].params.iter().enumerate() {
            let arrives_evaluated = |&from: &Block| {
                let arg = function[from].exit.args[index];
                self.at_end[from].as_ref().is_some_and(|facts| is_evaluated_by(facts, function, arg))
            };
            let is_evaluated = match block {
                Block::ENTRY => self.evaluated.param(self.symbol, index),
                _ => the_loop.is_none() && arrivals.iter().all(arrives_evaluated),
            };
            if is_evaluated || self.evaluated.at_definition(self.symbol, param) {
                self.note_evaluated(param);
            }
        }
        if let &[from] = &arrivals[..]
            && let ExitView::Branch { test, left, right, holds, .. } = function[from].exit.view()
        {
            self.assume(function, if block == holds { test } else { test.inverse() }, left, right);
        }
        true
    }

    /// Goes past the end of the block that was entered.
    pub fn leave(&mut self, block: Block) {
        self.at_end[block] = Some(std::mem::take(&mut self.facts));
    }

    /// Returns whether there is any way in.
    fn join(&mut self, arrivals: &[Block]) -> bool {
        let mut incoming = arrivals.iter().filter_map(|&from| self.at_end[from].as_ref());
        let Some(first) = incoming.next() else { return false };
        self.facts = first.clone();
        let mut is_same_era = true;
        for other in incoming {
            self.facts.meet(other);
            is_same_era &= other.era == first.era;
        }
        if !is_same_era {
            self.facts.era = self.new_era();
        }
        true
    }

    fn forget_changed_in(&mut self, function: &Function, the_loop: &Loop) {
        // A field that is known from before the loop would take a register throughout.
        self.facts.forget_for_evaluation();
        for inst in the_loop.blocks.iter().flat_map(|&block| &function[block].insts) {
            self.forget_changed_by(function, inst);
        }
    }

    fn forget_changed_by(&mut self, function: &Function, inst: &Inst) {
        self.facts.forget_changed_by(function, &self.aliases, inst);
        if inst.op.runs_code() && !self.scale.has_room_beside_pointer() {
            self.facts.contents.forget(|content| function.constant(content.value).is_none());
        }
        if inst.op.is_call() || inst.op.runs_code() {
            self.facts.era = self.new_era();
        }
    }

    fn new_era(&mut self) -> Era {
        self.eras += 1;
        Era(self.eras)
    }

    /// Goes past an instruction.
    pub fn learn(&mut self, function: &mut Function, inst: &Inst) {
        self.follow(function, inst);
        // An index that passed its check is not negative, since no size is.
        if let View::Guard { test, failure: Failure::Index, left, right } = inst.view() {
            let (index, size) = if test == Test::Int(Cond::Lo) { (left, right) } else { (right, left) };
            let relation = match function.constant(index) {
                Some(_) => Relation { cond: Cond::Gt, left: size, right: index },
                None => Relation { cond: Cond::Ge, left: index, right: function.int(0) },
            };
            self.facts.relations.add(relation);
        }
    }

    /// As [`Knowledge::learn`], without the facts that need a new constant.
    pub fn follow(&mut self, function: &Function, inst: &Inst) {
        if inst.op.is_pure() {
            self.define(inst);
            return;
        }
        self.aliases.note(inst);
        self.forget_changed_by(function, inst);
        if let Some(source) = Source::of(function, inst) {
            self.note_load(function, source, inst);
        }
        match inst.view() {
            View::Guard { test, left, right, .. } => self.assume(function, test, left, right),
            View::Evaluate { node } => self.note_header(node, inst.result()),
            View::Allocate { form, contents, .. } if form.is_evaluated() => {
                self.note_new(function, inst.result(), contents);
            }
            View::Fill { form, node, header, fields, .. } if form.is_evaluated() => {
                self.note_header(node, header);
                if let (Some(_), &[value]) = (contents::box_of(self.symbols, function, header), fields) {
                    self.note_content(Source::Boxed(node, function.ty(value)), value);
                }
            }
            View::Patch { node, patches } if made_a_thunk(inst).is_none() => {
                patches.header(function).inspect(|_| self.note_evaluated(node));
                for (field, value) in patches.iter(function) {
                    self.note_content(Source::field(node, field, function.ty(value)), value);
                }
            }
            View::Copy { node, .. } | View::Unbox { node } => self.note_evaluated(node),
            View::BlackHole { node, header } => self.note_content(Source::Header(node), header),
            View::NewArray { size, .. } => {
                self.note_evaluated(inst.result());
                self.note_content(Source::Size(inst.result()), size);
            }
            // A byte is not read back as the word that was stored.
            View::Update { access, array, index, value } if access.width == Width::Word => {
                self.note_content(Source::Element { array, index, access, ty: function.ty(value) }, value);
            }
            _ => {}
        }
        for (index, &result) in inst.results.iter().enumerate() {
            if function.ty(result) == Type::Node && self.yields_evaluated(inst, index) {
                self.note_evaluated(result);
            }
        }
    }

    fn define(&mut self, inst: &Inst) {
        self.definitions[inst.result()] = Definition::of(inst).map(|definition| (definition, self.facts.era));
    }

    fn yields_evaluated(&self, inst: &Inst, index: usize) -> bool {
        self.evaluated.at_definition(self.symbol, inst.results[index])
            || match inst.op {
                Op::Call(Callee::Direct(callee)) => self.evaluated.result(callee, index),
                Op::Call(Callee::Apply | Callee::ApplyThroughHeader | Callee::Routine(_)) => true,
                _ => false,
            }
    }

    fn note_load(&mut self, function: &Function, source: Source, load: &Inst) {
        let loaded = load.result();
        self.define(load);
        self.note_content(source, loaded);
        // What a node that never changes holds, is known even where it is loaded again.
        if let Source::Field(node, field, Type::Node) = source
            && let Some(contents::Part::Whole(held)) = self.part_of(function, node, field, Type::Node)
            && let Some(inner) = self.immutables.get(&held)
        {
            self.immutables.insert(loaded, Immutable { era: None, ..inner.clone() });
            self.note_evaluated(loaded);
        }
    }

    fn note_new(&mut self, function: &Function, node: Value, contents: &[Value]) {
        self.note_evaluated(node);
        let never_changes = |header| contents::never_changes(self.symbols, header);
        if function.constant(contents[0]).is_some_and(never_changes) && !self.overwritten[node] {
            let immutable = Immutable { contents: Values::from_slice(contents), era: Some(self.facts.era) };
            self.immutables.insert(node, immutable);
        } else {
            self.note_content(Source::Header(node), contents[0]);
        }
    }

    fn note_header(&mut self, node: Value, header: Value) {
        self.note_evaluated(node);
        self.note_content(Source::Header(node), header);
    }

    fn note_content(&mut self, source: Source, value: Value) {
        self.facts.contents.add(Content { source, value });
    }

    pub fn note_evaluated(&mut self, node: Value) {
        self.facts.evaluated.add(node);
    }

    fn assume(&mut self, function: &Function, test: Test, left: Value, right: Value) {
        let Test::Int(cond) = test else { return };
        self.facts.relations.add(Relation { cond, left, right });
        let is_descriptor = function.constant(right).and_then(Constant::as_header).is_some();
        let matched = self.facts.contents.iter().find_map(|content| match content.source {
            Source::Header(node) if content.value == left && cond == Cond::Eq && is_descriptor => Some(node),
            _ => None,
        });
        matched.inspect(|&node| self.note_evaluated(node));
    }

    /// Whether a node is filled, and in head normal form.
    pub fn is_evaluated(&self, function: &Function, node: Value) -> bool {
        is_evaluated_by(&self.facts, function, node) || self.immutables.contains_key(&node)
    }

    /// What a load would yield.
    pub fn content(&self, source: Source) -> Option<Value> {
        self.facts.contents.iter().find(|content| content.source == source).map(|content| content.value)
    }

    /// The header of a new node that never changes.
    pub fn immutable_header(&self, node: Value) -> Option<Value> {
        self.immutables.get(&node).map(|immutable| immutable.contents[0])
    }

    /// What a load from a new node that never changes would yield, unless a frame would have to wait with that.
    pub fn immutable_part(&self, function: &Function, node: Value, field: Field, ty: Type) -> Option<contents::Part> {
        let part = self.part_of(function, node, field, ty)?;
        let is_constant = matches!(part, contents::Part::Whole(value) if function.constant(value).is_some());
        (is_constant || self.immutable_contents(node).is_some()).then_some(part)
    }

    /// The same for all of its contents.
    pub fn immutable_contents(&self, node: Value) -> Option<&Values> {
        let Immutable { contents, era } = self.immutables.get(&node)?;
        (*era == Some(self.facts.era)).then_some(contents)
    }

    fn part_of(&self, function: &Function, node: Value, field: Field, ty: Type) -> Option<contents::Part> {
        let contents = &self.immutables.get(&node)?.contents;
        contents::part(function, contents::form_of_value(function, contents), contents, field, ty)
    }

    /// For arithmetic and loads.
    pub fn definition(&self, value: Value) -> Option<Definition> {
        self.definitions[value].map(|(definition, _)| definition)
    }

    /// The same, if no frame would have to wait with the operands for them to be used here.
    pub fn recent_definition(&self, value: Value) -> Option<Definition> {
        self.definitions[value].filter(|&(_, era)| era == self.facts.era).map(|(definition, _)| definition)
    }

    pub fn era(&self) -> Era {
        self.facts.era
    }
}

fn is_evaluated_by(facts: &Facts, function: &Function, node: Value) -> bool {
    function.constant(node).is_some_and(|constant| constant.ty() == Type::Node) || facts.evaluated.has(node)
}
