//! Which of the nodes that a whole program allocates it may overwrite.
//!
//! The node of each write is followed back, through jumps and direct calls, to where it comes from. That must be an
//! allocation, a new array, or the thunk that the function is the code of. A node from anywhere else, such as a field,
//! may be any node at all. That is how the compiler reuses a unique one, and how a `code` block changes a shared one.
//! So may a selector, which the collector replaces by its value.
//!
//! A node that is only copied into a written one does not count. So the answer holds until a pass lets the source of a
//! copy stand for it, as `escape`, `speculate` and `eager` do.

use crate::abi::runtime::c;
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// For each function, the values that a write may reach.
pub type Written = SecondaryMap<Symbol, ValueMap<bool>>;

type Place = (Symbol, Value);

/// None if any node but an array may be overwritten, or be told from an equal one by its address.
pub fn written_nodes(program: &Program) -> Option<Written> {
    let mut pending = Vec::new();
    for (symbol, function) in program.functions() {
        if !program.whole || function.insts().any(|inst| reaches_any_node(&program.symbols, function, inst)) {
            return None;
        }
        let by_insts = function.insts().filter(|inst| !matches!(inst.op, Op::Update(_))).flat_map(Inst::operands);
        let operands = by_insts.chain(function.blocks.values().flat_map(|block| block.exit.operands()));
        pending.extend(operands.filter(|&(_, role)| role == Role::Overwritten).map(|(node, _)| (symbol, node)));
    }
    let (sources, mut written) = (sources(program), Written::new());
    while let Some(place @ (symbol, value)) = pending.pop() {
        if !std::mem::replace(&mut written[symbol][value], true) && program.function(symbol).constant(value).is_none() {
            pending.extend(sources.get(&place)?);
        }
    }
    Some(written)
}

/// Whether it lets addresses be seen, makes a selector of a node, or writes to an argument block, which a copy of any
/// node may share.
fn reaches_any_node(symbols: &Symbols, function: &Function, inst: &Inst) -> bool {
    match inst.view() {
        View::Expose { .. } | View::Peek { .. } | View::Forge { .. } | View::Store { .. } => true,
        View::Write { base, .. } => function.ty(base) != Type::Word,
        View::Fill { form: Form::Selector, .. } => true,
        View::Patch { patches, .. } if patches.form == Form::Selector => true,
        View::Patch { patches, .. } => {
            patches.iter(function).any(|(field, value)| field.reaches_block(function.ty(value)))
        }
        View::Call { callee: Callee::C(call), .. } => {
            call.reenters && !call.function.is_some_and(|walk| c::GRAPH_WALKS.contains(&&*symbols[walk].name))
        }
        _ => false,
    }
}

/// For each node whose sources are all known, those that pass it on.
fn sources(program: &Program) -> FxHashMap<Place, Vec<Place>> {
    let (mut sources, escaping) = (FxHashMap::<Place, Vec<Place>>::default(), program.escaping());
    for (symbol, function) in program.functions() {
        let is_new =
            |inst: &&Inst| matches!(inst.op, Op::Allocate(Form::Inline | Form::Split | Form::Thunk) | Op::NewArray(_));
        let has_known_callers = !escaping[symbol] || matches!(function.entry, Entry::Thunk { .. });
        let params = function.blocks.values().skip(usize::from(!has_known_callers)).flat_map(|block| &block.params);
        let known = function.insts().filter(is_new).map(Inst::result).chain(params.copied());
        sources
            .extend(known.filter(|&value| function.ty(value) == Type::Node).map(|node| ((symbol, node), Vec::new())));
    }
    for (symbol, function) in program.functions() {
        let mut pass = |args: &[Value], receiver: Symbol, params: &[Value]| {
            for (&arg, &param) in args.iter().zip(params) {
                sources.entry((receiver, param)).and_modify(|sources| sources.push((symbol, arg)));
            }
        };
        for block in function.blocks.values() {
            match block.exit.view() {
                ExitView::Jump { target, args } => pass(args, symbol, &function[target].params),
                ExitView::TailCallUpdate { callee: Callee::Direct(callee), args, .. } => {
                    program.functions[callee].iter().for_each(|called| pass(args, callee, called.params()));
                }
                _ => {}
            }
        }
        for call in function.calls() {
            // What the code of a thunk gets is in the heap, and stays there while it runs.
            let plain =
                program.functions[call.callee].iter().filter(|called| !matches!(called.entry, Entry::Thunk { .. }));
            plain.for_each(|called| pass(call.args, call.callee, called.params()));
        }
    }
    sources
}
