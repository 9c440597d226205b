//! Defines the functions that no module has: the program's entry, and the code of large unfilled nodes.

use super::declare::Literals;
use super::problems::Problems;
use super::unit::Unit;
use crate::abi::{self, node, runtime};
use crate::ir::*;
use crate::options::Scope;

/// The collector must keep all of such a node and scan none of it, so its fields count as unboxed.
pub fn define_large_holes(program: &mut Program, literals: &Literals) {
    for (&size, &symbol) in &literals.large_holes {
        let mut function = Function::new([Type::Node]);
        function.entry = Entry::Thunk { arity: node::arity_word(0, size), descriptor: None };
        let black_hole = Callee::Direct(program.symbols.runtime(runtime::BLACK_HOLE));
        function[Block::ENTRY].exit = Exit::leave(ExitKind::TailCall(black_hole), function.params());
        program.functions[symbol] = Some(Box::new(function));
    }
}

/// Marks what the runtime uses, and gives it its way in.
pub fn define_roots(program: &mut Program, units: &[Unit], scope: Scope, problems: &mut Problems) {
    if let Scope::Program { roots } = scope {
        let core = abi::descriptor::Core::ALL.map(|core| core.label());
        for root in roots.iter().chain(&core).chain(&[runtime::BLACK_HOLE]) {
            let symbol = program.symbols.global(&abi::symbol_name(root));
            program.symbols.table[symbol].exported = true;
        }
    }
    let Some(main) = units.first() else { return };
    let Some(label) = main.module.header().start.as_ref().and_then(|name| main.module.find(name)) else {
        if program.whole {
            problems.error(Origin::new(0, 0), "this module has no Start rule, so it is not a program");
        }
        return;
    };
    let origin = Origin::new(0, main.labels[label].first_use.unwrap_or(0));
    let takes_nothing = main.labels[label].layout.is_some_and(|layout| (layout.a, layout.b) == (0, 0));
    let (Ok(target), true) = (main.symbol(label), takes_nothing) else {
        return problems.error(origin, "the start label must be defined in this module, with `.o 0 0`");
    };
    let results = program.functions[target].as_ref().and_then(|target| target.results.clone());
    let mut function = Function::returning([], results);
    function[Block::ENTRY].exit = Exit::leave(ExitKind::TailCall(Callee::Direct(target)), &[]);
    let start = program.symbols.runtime(runtime::START);
    let data = &mut program.symbols.table[start];
    (data.definition, data.exported, data.origin) = (Definition::Function, true, Some(origin));
    program.functions[start] = Some(Box::new(function));
}
