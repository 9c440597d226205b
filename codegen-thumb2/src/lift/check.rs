//! Checks what functions and data assume of each other: kinds of label, arguments, results and the sizes of thunks.

use super::external::{self, Signature};
use super::notes::{Claim, ClaimKind, Notes};
use super::problems::{Fault, Problems};
use super::unit::Unit;
use crate::abi::node;
use crate::ir::*;
use abc_parser::{Directive, Item, Label};
use smallvec::smallvec;

/// Checks that the labels in directives are code or descriptors, as each place needs.
pub fn directives(unit: &Unit, symbols: &Symbols, problems: &mut Problems) {
    use Directive::*;
    let definition = |label: Label| unit.symbol(label).map(|symbol| &symbols[symbol].definition);
    for (position, line) in unit.module.lines().iter().enumerate() {
        let Item::Directive(directive) = line.item else { continue };
        let (code, descriptors) = match directive {
            N { descriptor, .. } | Nu { descriptor, .. } => ([None, None], descriptor.as_slice()),
            DescS { result_descriptor, .. } => ([None, None], result_descriptor.as_slice()),
            Record { descriptors, .. } => ([None, None], &descriptors[..]),
            Desc { apply_entry, .. } | DescExp { apply_entry, .. } => ([*apply_entry, None], &[][..]),
            A { entry, .. } => ([Some(*entry), None], &[][..]),
            Ai { entry, instance_entry, .. } => ([*entry, Some(*instance_entry)], &[][..]),
            _ => continue,
        };
        let is_code = |label| matches!(definition(label), Ok(Definition::Function | Definition::External));
        let is_descriptor = |label| matches!(definition(label), Ok(Definition::Descriptor(_) | Definition::External));
        let not_code = code.into_iter().flatten().find(|&label| !is_code(label) || unit.code(label).is_err());
        let not_descriptor = descriptors.iter().copied().find(|&label| !is_descriptor(label));
        for (label, kind) in [(not_code, "code with an `.o`"), (not_descriptor, "a descriptor")] {
            if let Some(label) = label {
                problems.error(unit.origin(position), format!("`{}` is not {kind}", unit.module.name(label)));
            }
        }
    }
}

/// The faults of the functions and descriptors that assume something wrong of others.
pub fn claims(program: &Program, notes: &[(Symbol, Notes)]) -> Vec<Fault> {
    let implied: Vec<_> = program.symbols.table.keys().filter_map(|symbol| implied(program, symbol)).collect();
    let mut faults = Vec::new();
    for &(symbol, ref notes) in notes.iter().chain(&implied) {
        for claim in &notes.claims {
            if let Some(fault) = check_claim(program, symbol, claim) {
                let message = format!("`{}` {fault}", program.symbols[claim.about].name);
                faults.push(Fault { symbol, line: claim.line, message });
            }
        }
    }
    faults
}

fn check_claim(program: &Program, caller: Symbol, claim: &Claim) -> Option<String> {
    let caller_returns = program.functions[caller].as_ref().and_then(|caller| caller.results.as_deref());
    match (&program.symbols[claim.about].definition, &program.functions[claim.about]) {
        (Definition::External, _) => {
            fault(external::signature(&program.symbols, claim.about)?, &claim.kind, caller_returns)
        }
        // It has a fault of its own.
        (Definition::Function, None) => None,
        (_, None) => Some("is data, not code".to_owned()),
        (_, Some(function)) => {
            let params: Types = function.types(function.params()).collect();
            let signature = Signature { entry: function.entry, params: &params, results: function.results.as_deref() };
            fault(signature, &claim.kind, caller_returns)
        }
    }
}

/// The calls that evaluating a thunk or applying a descriptor makes. Each takes nodes and returns one.
fn implied(program: &Program, symbol: Symbol) -> Option<(Symbol, Notes)> {
    let line = program.symbols[symbol].origin?.line;
    let call = |about, nodes| {
        let (arguments, results) = (smallvec![Type::Node; nodes], Some(smallvec![Type::Node]));
        Claim { line, about, kind: ClaimKind::Call { arguments, results } }
    };
    let kind = program.symbols.descriptor(symbol).map(|descriptor| &descriptor.kind);
    let claims = match (kind, program.functions[symbol].as_ref().map(|function| function.entry)) {
        (Some(&DescriptorKind::Curried { arity, completion: Completion::Call { apply, full, .. }, .. }), _) => {
            let full = full.map(|full| call(full.code, usize::from(arity) + usize::from(full.takes_root)));
            full.into_iter().chain([call(apply, 2)]).collect()
        }
        (_, Some(Entry::Thunk { .. })) => vec![call(symbol, 1)],
        _ => return None,
    };
    Some((symbol, Notes { claims, ..Notes::default() }))
}

fn fault(callee: Signature, claim: &ClaimKind, caller_returns: Option<&[Type]>) -> Option<String> {
    let Signature { entry, params, results: returned } = callee;
    match claim {
        ClaimKind::Call { arguments, results } => {
            if params != &arguments[..] {
                return Some(format!("takes {}, but gets {}", describe(params), describe(arguments)));
            }
            let (returned, expected) = (returned?, results.as_deref().or(caller_returns)?);
            (returned != expected)
                .then(|| format!("returns {}, but {} is expected", describe(returned), describe(expected)))
        }
        &ClaimKind::Thunk(pointers, unboxed) => {
            let Entry::Thunk { arity, .. } = entry else { return Some("has no `.n` or `.nu` directive".into()) };
            let declared = node::thunk_shape(arity);
            let message = || format!("is the code of a thunk with the sizes {} and {}", declared.0, declared.1);
            (declared != (pointers, unboxed)).then(message)
        }
    }
}

/// As a `.d` or `.o` directive has it.
fn describe(types: &[Type]) -> String {
    let unboxed = || types.iter().filter(|&&ty| ty != Type::Node);
    let letters: String = unboxed().map(|&ty| if ty == Type::Real { " r" } else { " i" }).collect();
    format!("`{} {}{letters}`", types.len() - unboxed().count(), unboxed().map(|ty| ty.words()).sum::<u32>())
}
