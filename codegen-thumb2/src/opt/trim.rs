//! Cuts a whole program's references to the parts of the runtime that it cannot use, so that the linker drops them.
//!
//! - Only an application runs a descriptor's apply entries. Without any, constructors need none. Those of the list
//!   cell, which every program has, would bring in the collector.
//! - The printer of results meets a Real only in a node whose descriptor says so. A program makes nodes only with the
//!   descriptors that it mentions, unless it forges pointers or lets C allocate.
//!
//! The collector replaces the boxes of Chars by static ones if those are linked. They take 2 KB, so only a program that
//! makes such boxes, and has room to spare, asks for them.

use crate::abi::descriptor::Core;
use crate::abi::runtime::{self, c};
use crate::ir::*;
use crate::options::{Level, Options};

/// The letters of `Real` and of `Real32` in a record's type string.
const REAL_LETTERS: &[u8] = b"rs";

pub fn trim_runtime(program: &mut Program, options: &Options) {
    if !program.whole {
        return;
    }
    program.prune();
    if !callees(program).any(is_application) {
        drop_apply_entries(&mut program.symbols);
    }
    if !mentions(program, &[Core::Real, Core::Real32], REAL_LETTERS) && !has_foreign_nodes(program) {
        finish_without_reals(program);
    }
    let has_room = options.level != Level::Os && !options.cpu.is_microcontroller();
    if has_room && mentions(program, &[Core::Char], &[]) {
        let table = program.symbols.runtime(runtime::STATIC_CHARACTERS);
        program.symbols.table[table].exported = true;
    }
}

fn callees(program: &Program) -> impl Iterator<Item = Callee> {
    program.functions().flat_map(|(_, function)| function.blocks.values()).flat_map(|block| {
        let calls =
            block.insts.iter().filter_map(|inst| if let Op::Call(callee) = inst.op { Some(callee) } else { None });
        calls.chain(match block.exit.kind {
            ExitKind::TailCall(callee) | ExitKind::TailCallUpdate(callee) => Some(callee),
            _ => None,
        })
    })
}

fn is_application(callee: Callee) -> bool {
    match callee {
        Callee::Apply | Callee::ApplyThroughHeader | Callee::Instance(_) => true,
        Callee::Direct(_) | Callee::Routine(_) | Callee::C(_) => false,
    }
}

fn drop_apply_entries(symbols: &mut Symbols) {
    for data in symbols.table.values_mut() {
        if let Definition::Descriptor(descriptor) = &mut data.definition
            && let DescriptorKind::Curried { completion: completion @ Completion::Construct, .. } = &mut descriptor.kind
        {
            *completion = Completion::Never;
        }
    }
}

/// Whether the program has one of these descriptors, or a record with one of these letters in its type.
fn mentions(program: &Program, cores: &[Core], letters: &[u8]) -> bool {
    let (symbols, reachable) = (&program.symbols, program.reachable());
    let is_sought = |core: Option<Core>| core.is_some_and(|core| cores.contains(&core));
    let makes_one = |constant| match constant {
        Constant::Boxed(core, _) => is_sought(Some(core)),
        _ => constant.symbol().is_some_and(|symbol| is_sought(symbols.as_core(symbol))),
    };
    let in_code = |(_, function): (Symbol, &Function)| {
        function.blocks.values().flat_map(BlockData::uses).filter_map(|value| function.constant(value)).any(makes_one)
    };
    let in_data = |symbol| match (&symbols[symbol].definition, symbols.descriptor(symbol).map(|found| &found.kind)) {
        (Definition::Node(_, contents), _) => contents.iter().copied().any(makes_one),
        (_, Some(DescriptorKind::Record { types, .. })) => types.iter().any(|letter| letters.contains(letter)),
        (_, Some(&DescriptorKind::Selector { result: Some(result), .. })) => is_sought(symbols.as_core(result)),
        _ => false,
    };
    program.functions().any(in_code) || symbols.table.keys().filter(|&symbol| reachable[symbol]).any(in_data)
}

fn has_foreign_nodes(program: &Program) -> bool {
    let only_reads = |function: Symbol| c::GRAPH_WALKS.contains(&&*program.symbols[function].name);
    let may_allocate =
        |callee| matches!(callee, Callee::C(call) if call.reenters && !call.function.is_some_and(only_reads));
    let forges = |(_, function): (Symbol, &Function)| function.insts().any(|inst| inst.op == Op::Forge);
    callees(program).any(may_allocate) || program.functions().any(forges)
}

fn finish_without_reals(program: &mut Program) {
    let Some(general) = program.symbols.find(c::FINISH_GRAPH) else { return };
    let without_reals = program.symbols.runtime(c::FINISH_WITHOUT_REALS);
    program.for_each_function(|_, _, function| {
        for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
            if let Op::Call(Callee::C(CCall { function: Some(callee), .. })) = &mut inst.op
                && *callee == general
            {
                *callee = without_reals;
            }
        }
    });
}
