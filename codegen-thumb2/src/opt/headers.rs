//! Hands on the header that evaluating a node yields: to an application of it, and to a block that would load it.
//!
//! The header is what a load would find, and no other code has run since, so no frame waits with it.

use super::context::Context;
use crate::analysis::{Era, Knowledge, Source};
use crate::ir::*;
use rustc_hash::FxHashMap;

pub fn carry_headers(context: Context, function: &mut Function) {
    if !function.insts().any(|inst| inst.op == Op::Evaluate) {
        return;
    }
    let mut headers = Headers { known: context.knowledge(function), eras: ValueMap::new() };
    // The headers at hand for the nodes that each block passes on.
    let mut at_jumps = FxHashMap::default();
    for block in function.blocks.keys() {
        headers.known.enter(function, block);
        let mut data = std::mem::take(&mut function[block]);
        for inst in &mut data.insts {
            if let Op::Call(callee) = &mut inst.op {
                headers.carry_to_application(function, callee, &mut inst.args);
            }
            headers.follow(function, inst);
        }
        match &mut data.exit {
            Exit { kind: ExitKind::TailCall(callee), args, .. } => headers.carry_to_application(function, callee, args),
            Exit { kind: ExitKind::Jump, args, .. } => {
                at_jumps
                    .extend(args.iter().filter_map(|&node| Some(((block, node), headers.at_hand(function, node)?))));
            }
            _ => {}
        }
        function[block] = data;
        headers.known.leave(block);
    }
    if !at_jumps.is_empty() {
        carry_to_blocks(function, &at_jumps);
    }
}

struct Headers<'a> {
    known: Knowledge<'a>,
    /// When each evaluation yielded its header.
    eras: ValueMap<Option<Era>>,
}

impl Headers<'_> {
    fn follow(&mut self, function: &Function, inst: &Inst) {
        self.known.follow(function, inst);
        if inst.op == Op::Evaluate {
            self.eras[inst.result()] = Some(self.known.era());
        }
    }

    fn at_hand(&self, function: &Function, node: Value) -> Option<Value> {
        let is_at_hand =
            |&header: &Value| function.constant(header).is_some() || self.eras[header] == Some(self.known.era());
        self.known.content(Source::Header(node)).filter(is_at_hand)
    }

    fn carry_to_application(&self, function: &Function, callee: &mut Callee, args: &mut Values) {
        if let (Callee::Apply, &[applied, _]) = (*callee, &args[..])
            && let Some(header) = self.at_hand(function, applied)
        {
            *callee = Callee::ApplyThroughHeader;
            args.push(header);
        }
    }
}

fn carry_to_blocks(function: &mut Function, at_jumps: &FxHashMap<(Block, Value), Value>) {
    let predecessors = function.predecessors();
    for block in function.blocks.keys().skip(1) {
        let Some((position, param)) = first_header_load(&function[block]) else { continue };
        let passed: Vec<_> = predecessors[block].iter().map(|&from| (from, function.passed_for(param, from))).collect();
        if !passed.iter().any(|jump| at_jumps.contains_key(jump)) {
            continue;
        }
        for (from, node) in passed {
            let load = || Builder::new(function, from).load(node, Field::HEADER, Type::Word);
            let header = at_jumps.get(&(from, node)).copied().unwrap_or_else(load);
            function[from].exit.args.push(header);
        }
        let header = function[block].insts.remove(position).result();
        function[block].params.push(header);
    }
}

/// The load of a parameter's header that a block starts with, but for arithmetic and other loads, and that parameter.
fn first_header_load(block: &BlockData) -> Option<(usize, Value)> {
    let is_quiet = |inst: &&Inst| inst.op.is_removable() && !inst.op.is_call();
    block.insts.iter().take_while(is_quiet).enumerate().find_map(|(position, inst)| match inst.view() {
        View::Load { node, field: Field::HEADER } if block.params.contains(&node) => Some((position, node)),
        _ => None,
    })
}
