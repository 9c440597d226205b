//! Finds the thunks that are cheaper to run than to build, for `simplify` and [`super::eager`] to run on the spot.
//!
//! Such a thunk's code is short, and cannot fail or loop: no call, no indexing, and no division by a variable. It looks
//! only into its own fields, and each of those must be *seen* to be evaluated where the thunk is built. That the code
//! does not evaluate a field proves nothing, since in a cyclic `where` the field is filled later. What it loads from a
//! field is not looked into, for the same reason. And since a node may have been cast, it follows no pointer in one,
//! unless it is a selector, for which the collector would do the same.
//!
//! Its result holds no pointer that the thunk did not lead to, and takes at most twice the thunk's words. Once
//! `specialise` may have doubled those, it takes no more than the thunk.

use crate::abi::node;
use crate::analysis::{space, uses};
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use std::sync::Arc;

/// The most that a path through a thunk may cost, in instructions and words allocated.
const DEAREST: u32 = 10;
/// The most instructions in code that may be so cheap. Loading and evaluating the fields is free.
const LONGEST: usize = 2 * DEAREST as usize;
const MOST_BLOCKS: usize = 8;

pub struct Template {
    /// Takes the thunk's fields, and returns a node that serves in its place.
    pub function: Function,
    /// The indices of the fields that it looks into.
    pub inspected: Vec<usize>,
}

impl Template {
    pub fn is_straight(&self) -> bool {
        self.function.blocks.len() == 1
    }

    /// Whether it takes fields of these types.
    pub fn fits(&self, function: &Function, fields: &[Value]) -> bool {
        function.types(fields).eq(self.function.types(self.function.params()))
    }
}

pub type Templates = SecondaryMap<Symbol, Option<Arc<Template>>>;

pub fn find_templates(program: &Program) -> Templates {
    let (mut templates, growth) = (Templates::new(), if program.has_grown_thunks { 1 } else { space::MOST_GROWTH });
    for (symbol, function) in program.functions() {
        templates[symbol] = template(&program.symbols, function, growth).map(Arc::new);
    }
    templates
}

fn template(symbols: &Symbols, thunk: &Function, growth: u32) -> Option<Template> {
    let Entry::Thunk { arity, .. } = thunk.entry else { return None };
    let is_short = thunk.blocks.len() <= MOST_BLOCKS && thunk.insts().count() <= LONGEST && !thunk.has_loops();
    if !is_short || !uses::lets_go_of_thunk(symbols, thunk) {
        return None;
    }
    let (pointers, unboxed) = node::thunk_shape(arity);
    let mut extraction = Extraction::new(thunk);
    thunk.blocks.iter().try_for_each(|(block, data)| extraction.take_block(block, data))?;
    let params = extraction.parameters(pointers, unboxed)?;
    let mut function = extraction.function;

    let looks_into = |&(_, role): &(Value, Role)| matches!(role, Role::Inspected | Role::Evaluated);
    let field_index = |(node, _)| params.iter().position(|&param| param == node);
    let inspected = function.insts().flat_map(Inst::operands).filter(looks_into).map(field_index);
    let mut inspected: Vec<_> = inspected.collect::<Option<_>>()?;
    inspected.sort_unstable();
    inspected.dedup();

    let words = |inst: &Inst| inst.allocated_words(&function);
    let cost = |inst: &Inst| words(inst) + u32::from(!matches!(inst.op, Op::Evaluate | Op::Allocate(_)));
    let most_words = growth * Form::Thunk.words(pointers + unboxed);
    if most_on_a_path(&function, cost) > DEAREST || most_on_a_path(&function, words) > most_words {
        return None;
    }
    function[Block::ENTRY].params = params;
    Some(Template { function, inspected })
}

/// The greatest sum of a measure along a path through a function without loops.
fn most_on_a_path(function: &Function, measure: impl Fn(&Inst) -> u32) -> u32 {
    let mut from = function.block_map(0);
    for (block, data) in function.blocks.iter().rev() {
        let onward = data.exit.targets.iter().map(|&target| from[target]).max();
        from[block] = data.insts.iter().map(&measure).sum::<u32>() + onward.unwrap_or(0);
    }
    from[Block::ENTRY]
}

/// Turns a thunk's code into code that has no thunk. Each step gives None if that cannot be done.
struct Extraction {
    function: Function,
    root: Value,
    /// The words of the thunk that the code loads, with what it loads them into.
    loaded: Vec<(u16, Value)>,
    /// Of the block in hand.
    body: Vec<Inst>,
    /// What that block has overwritten the root with.
    value: Option<Value>,
}

impl Extraction {
    fn new(thunk: &Function) -> Extraction {
        Extraction {
            function: thunk.clone(),
            root: thunk.params()[0],
            loaded: Vec::new(),
            body: Vec::new(),
            value: None,
        }
    }

    fn take_block(&mut self, block: Block, data: &BlockData) -> Option<()> {
        let fields_loaded = self.loaded.len();
        data.insts.iter().try_for_each(|inst| self.take(inst))?;
        if block != Block::ENTRY && self.loaded.len() > fields_loaded {
            return None;
        }
        self.function[block].exit = self.exit(&data.exit)?;
        self.function[block].insts = std::mem::take(&mut self.body);
        Some(())
    }

    fn take(&mut self, inst: &Inst) -> Option<()> {
        if self.value.is_some() {
            return None;
        }
        match inst.args.iter().filter(|&&arg| arg == self.root).count() {
            0 => self.is_harmless(inst).then(|| self.body.push(inst.clone())),
            1 => self.take_use_of_root(inst),
            _ => None,
        }
    }

    fn is_harmless(&self, inst: &Inst) -> bool {
        match inst.op {
            Op::Evaluate | Op::Unbox | Op::Size => true,
            Op::Load(field) => {
                let ty = self.function.ty(inst.result());
                let is_inline_number = ty != Type::Node && !field.split;
                is_inline_number || matches!(self.function.entry, Entry::Thunk { arity: ..0, .. })
            }
            Op::Allocate(form) => form.is_evaluated(),
            // These take longer than building a thunk.
            Op::Real(RealOp::Div | RealOp::Sqrt) => false,
            _ => inst.is_speculable(&self.function),
        }
    }

    fn take_use_of_root(&mut self, inst: &Inst) -> Option<()> {
        match inst.view() {
            View::Load { field, .. } if field != Field::HEADER => self.loaded.push((field.word, inst.result())),
            View::BlackHole { .. } => {}
            View::Fill { form, node, contents, .. } if node == self.root && form.is_evaluated() => {
                let value = self.function.new_value(Type::Node);
                self.body.push(Inst::new(Op::Allocate(form), contents, &[value]));
                self.value = Some(value);
            }
            View::Copy { node, source } if node == self.root => {
                // The node that it evaluates last, only to become it, may as well stay lazy.
                self.body.pop_if(|last| matches!(last.view(), View::Evaluate { node } if node == source));
                self.value = Some(source);
            }
            _ => return None,
        }
        Some(())
    }

    fn exit(&mut self, exit: &Exit) -> Option<Exit> {
        let result = match (exit.view(), self.value.take()) {
            (ExitView::Return { results: &[returned] }, Some(value)) if returned == self.root => value,
            (ExitView::TailUpdate { node, root }, None) if root == self.root && node != root => node,
            (ExitView::Jump { .. } | ExitView::Branch { .. }, None) if !exit.args.contains(&self.root) => {
                return Some(exit.clone());
            }
            _ => return None,
        };
        Some(Exit::leave(ExitKind::Return, &[result]))
    }

    /// A value for each field: the one that the code loads it into, if it does.
    fn parameters(&mut self, pointers: u32, unboxed: u32) -> Option<Values> {
        let (mut params, mut word) = (Values::new(), 1);
        while word <= pointers + unboxed {
            let param = match self.loaded.iter().find(|&&(loaded, _)| u32::from(loaded) == word) {
                Some(&(_, value)) => value,
                None => self.function.new_value(if word <= pointers { Type::Node } else { Type::Word }),
            };
            params.push(param);
            word += self.function.ty(param).words();
        }
        self.loaded.iter().all(|(_, value)| params.contains(value)).then_some(params)
    }
}
