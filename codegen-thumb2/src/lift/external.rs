//! The labels that ABC may use and no module defines, since the runtime has them in assembly.

use super::problems::Problems;
use super::unit::Unit;
use crate::abi::descriptor::Core;
use crate::abi::{self, node, runtime};
use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// The module that defines the labels which the generator and the runtime count on.
const SYSTEM_MODULE: &str = "_system";

/// The routines that ABC may call by name.
const NAMED_ROUTINES: [Routine; 6] = [
    Routine::IntToString,
    Routine::Concatenate,
    Routine::CompareStrings,
    Routine::EqualStrings,
    Routine::Slice,
    Routine::UpdateString,
];

pub fn routine(symbols: &Symbols, symbol: Symbol) -> Option<Routine> {
    symbols.as_routine(symbol).filter(|routine| NAMED_ROUTINES.contains(routine))
}

/// How code is called.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    pub entry: Entry,
    pub params: &'a [Type],
    pub results: Option<&'a [Type]>,
}

/// Of code that the runtime has in assembly.
pub fn signature(symbols: &Symbols, symbol: Symbol) -> Option<Signature<'static>> {
    if let Some(contract) = routine(symbols, symbol).map(Routine::contract) {
        return Some(Signature { entry: Entry::Plain, params: contract.params, results: Some(contract.results) });
    }
    let entry = Entry::Thunk { arity: node::INDIRECTION, descriptor: None };
    (symbols[symbol].name == runtime::INDIRECTION).then_some(Signature {
        entry,
        params: &[Type::Node],
        results: Some(&[Type::Node]),
    })
}

/// Refuses a module that exports a label of the runtime, and a `_system` whose core descriptors are not the runtime's.
pub fn check_exports(units: &[Unit], symbols: &Symbols, problems: &mut Problems) {
    let of_system = [runtime::BLACK_HOLE, runtime::FILE, runtime::NAMELESS];
    let routines = NAMED_ROUTINES.map(|routine| routine.contract().symbol).map(String::from);
    for name in runtime::symbols().chain(routines).chain(Core::ALL.map(|core| abi::symbol_name(core.label()))) {
        let Some(symbol) = symbols.find(&name) else { continue };
        let (data, core) = (&symbols[symbol], symbols.as_core(symbol));
        let Some(origin) = data.origin.filter(|_| !matches!(data.definition, Definition::External)) else { continue };
        let in_system = units[origin.module as usize].module.header().name.as_deref() == Some(SYSTEM_MODULE);
        if !(in_system && core.map_or(of_system.contains(&&*name), |core| is_declared_as(core, symbols))) {
            problems.error(origin, "the runtime defines this label, so a module cannot export it");
        }
    }
}

/// Refuses a module that imports the label by which the runtime enters the program.
pub fn check_imports(units: &[Unit], symbols: &Symbols, problems: &mut Problems) {
    for unit in units {
        if let Some(label) = unit.module.find(runtime::START)
            && unit.symbol(label) == Ok(symbols.runtime(runtime::START))
            && let Some(line) = unit.labels[label].first_use
        {
            problems.error(Origin::new(unit.index, line), "only the runtime may use this label");
        }
    }
}

fn is_declared_as(core: Core, symbols: &Symbols) -> bool {
    let (_, core_arity, name) = core.declaration();
    symbols.descriptor(symbols.core(core)).is_some_and(|descriptor| {
        *descriptor.name == *name.as_bytes()
            && matches!(descriptor.kind, DescriptorKind::Curried { arity, .. } if i32::from(arity) == core_arity)
    })
}

/// Reports the labels that a whole program can reach and nothing defines, each at its first use.
pub fn report_undefined(
    units: &[Unit],
    symbols: &Symbols,
    reachable: &SecondaryMap<Symbol, bool>,
    problems: &mut Problems,
) {
    for unit in units {
        for (label, info) in unit.labels.iter() {
            let (Ok(symbol), Some(line), name) = (unit.symbol(label), info.first_use, unit.module.name(label)) else {
                continue;
            };
            if reachable[symbol]
                && matches!(symbols[symbol].definition, Definition::External)
                && signature(symbols, symbol).is_none()
            {
                let message = format!("no module of the program exports `{name}`");
                problems.error(Origin::new(unit.index, line), message);
            }
        }
    }
}
