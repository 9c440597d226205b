//! Passes a block the fields of a node instead of the node, where every way in builds such a node just for that.
//!
//! The node is then built in the block, for [`super::escape`] to remove. Nothing else saw it before the jump, unless it
//! is a box, which never changes, so that a second one is as good. It is built later only as far as [`Scale::may_delay`]
//! allows: not past the taking of an address, nor past other code if its fields are heavy.
//!
//! A second box takes room if it is kept. So a shared one, which a static one is, is only taken apart for a block that
//! just opens it, and is rebuilt right before each use. In between, its field waits in its place.

use crate::analysis::space::Scale;
use crate::analysis::{contents, uses};
use crate::ir::*;
use rustc_hash::FxHashMap;

/// The most fields that replace one parameter.
const MOST_FIELDS: usize = 8;

/// A node that a jump passes.
struct Built {
    form: Form,
    header: Value,
    fields: Values,
    is_shared: bool,
}

/// Returns whether it changed anything.
pub fn unbox_parameters(symbols: &Symbols, scale: Scale, function: &mut Function) -> bool {
    if function.blocks.values().skip(1).all(|block| block.params.is_empty()) {
        return false;
    }
    let (mut opened, mut escapes) = (function.value_map(false), function.value_map(false));
    let opens = |role| matches!(role, Role::Inspected | Role::Evaluated);
    for (node, role) in function.insts().flat_map(Inst::operands) {
        opened[node] |= opens(role);
        escapes[node] |= !opens(role);
    }
    // An exit that evaluates a node returns it too.
    for (node, role) in function.blocks.values().flat_map(|block| block.exit.operands()) {
        opened[node] |= opens(role);
        escapes[node] = true;
    }
    if !function.blocks.values().skip(1).flat_map(|block| &block.params).any(|&param| opened[param]) {
        return false;
    }
    let finder = Finder { symbols, scale, uses: function.use_counts(), overwritten: uses::overwritten(function) };
    let (predecessors, mut changed) = (function.predecessors(), false);
    let mut shared_boxes = FxHashMap::default();
    for block in function.blocks.keys().skip(1) {
        for index in (0..function[block].params.len()).rev() {
            let param = function[block].params[index];
            if !opened[param] {
                continue;
            }
            let built =
                predecessors[block].iter().map(|&from| finder.built_for_jump(function, from, index, escapes[param]));
            if let Some(built) = built.collect::<Option<Vec<_>>>().filter(|built| are_alike(function, built)) {
                let allocation = replace(function, block, &predecessors[block], index, &built);
                match built.iter().any(|built| built.is_shared) {
                    true => _ = shared_boxes.insert(param, allocation),
                    false => function[block].insts.insert(0, allocation),
                }
                changed = true;
            }
        }
    }
    if !shared_boxes.is_empty() {
        rebuild_at_uses(function, &shared_boxes);
    }
    changed
}

/// `boxes` has the instruction that builds each. Only instructions use them.
fn rebuild_at_uses(function: &mut Function, boxes: &FxHashMap<Value, Inst>) {
    for block in function.blocks.keys() {
        let insts = std::mem::take(&mut function[block].insts);
        let mut code = Builder::new(function, block);
        for mut inst in insts {
            code.origin = inst.origin;
            for arg in &mut inst.args {
                if let Some(allocation) = boxes.get(arg) {
                    *arg = code.value(allocation.op, &allocation.args, Type::Node);
                }
            }
            code.push(inst);
        }
    }
}

struct Finder<'a> {
    symbols: &'a Symbols,
    scale: Scale,
    uses: ValueMap<u32>,
    overwritten: ValueMap<bool>,
}

impl Finder<'_> {
    /// A jump's argument, if it may as well be built after the jump. `escapes` is whether the block may keep it.
    fn built_for_jump(&self, function: &mut Function, from: Block, index: usize, escapes: bool) -> Option<Built> {
        let arg = function[from].exit.args[index];
        if let Some(constant @ Constant::Boxed(..)) =
            function.constant(arg).filter(|_| !function[from].exposes_address() && !escapes)
        {
            let contents = contents::of_constant(self.symbols, constant, function)?;
            let (&header, fields) = contents.split_first()?;
            let built = Built { form: Form::Inline, header, fields: Values::from_slice(fields), is_shared: true };
            return self.scale.are_light_to_pass(function, fields).then_some(built);
        }
        let insts = &function[from].insts;
        let position = insts.iter().rposition(|inst| inst.results.contains(&arg))?;
        let View::Allocate { form, header, fields, .. } = insts[position].view() else { return None };
        let passed = &insts[position..];
        // A frame that waits in between would hold the field as well as the box.
        let is_lasting_box = contents::box_of(self.symbols, function, header).is_some()
            && !self.overwritten[arg]
            && !escapes
            && self.scale.are_light_to_pass(function, fields)
            && !passed.iter().any(|inst| inst.op.runs_code());
        let is_shared = self.uses[arg] > 1;
        let may_move = (!is_shared || is_lasting_box) && self.scale.may_delay(function, form, fields, passed);
        (fields.len() <= MOST_FIELDS && may_move).then(|| Built {
            form,
            header,
            fields: Values::from_slice(fields),
            is_shared,
        })
    }
}

fn are_alike(function: &Function, built: &[Built]) -> bool {
    let is_like =
        |a: &Built, b: &Built| a.header == b.header && function.types(&a.fields).eq(function.types(&b.fields));
    built.iter().all(|other| is_like(&built[0], other))
}

/// Returns the instruction that builds the node from the block's new parameters.
fn replace(function: &mut Function, block: Block, predecessors: &[Block], index: usize, built: &[Built]) -> Inst {
    for (&from, node) in predecessors.iter().zip(built) {
        function[from].exit.args.remove(index);
        function[from].exit.args.extend_from_slice(&node.fields);
    }
    let model = &built[0];
    let fields: Values = model.fields.iter().map(|&field| function.new_value(function.ty(field))).collect();
    let data = &mut function[block];
    let node = data.params.remove(index);
    data.params.extend_from_slice(&fields);
    Inst::new(Op::Allocate(model.form), &[&[model.header], &fields[..]].concat(), &[node])
}
