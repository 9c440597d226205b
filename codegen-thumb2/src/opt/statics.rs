//! Builds the partial applications and dictionaries whose fields are all constant once, in read-only memory.
//!
//! Such a node never changes, and holds nothing that the collector could free.

use crate::analysis::{contents, uses};
use crate::ir::*;
use rustc_hash::FxHashMap;

pub fn make_static(program: &mut Program) {
    let all: Vec<_> = program.functions().map(|(symbol, _)| symbol).collect();
    make_static_in(program, &all);
}

pub fn make_static_in(program: &mut Program, functions: &[Symbol]) {
    let mut statics = Statics::of(&program.symbols);
    for &symbol in functions {
        let function = program.functions[symbol].as_deref_mut().expect("the function is defined");
        let (overwritten, mut replacements) = (uses::overwritten(function), Replacements::default());
        for block in function.blocks.keys() {
            for position in 0..function[block].insts.len() {
                let inst = &function[block].insts[position];
                let View::Allocate { form, contents, .. } = inst.view() else { continue };
                let constants = contents.iter().map(|&part| function.constant(replacements.resolve(part)));
                let node = inst.result();
                if let Some(constants) = constants.collect::<Option<_>>().filter(|_| !overwritten[node])
                    && let Some(constant) = statics.node(&mut program.symbols, form, constants)
                {
                    replacements.insert(node, function.intern(constant));
                }
            }
        }
        function.substitute(&replacements);
    }
}

/// The static nodes, by their contents.
struct Statics(FxHashMap<Box<[Constant]>, Symbol>);

impl Statics {
    fn of(symbols: &Symbols) -> Statics {
        let nodes = symbols.table.iter().filter_map(|(symbol, data)| match &data.definition {
            Definition::Node(_, contents) => Some((contents.clone(), symbol)),
            _ => None,
        });
        Statics(nodes.collect())
    }

    /// None for a node that may change.
    fn node(&mut self, symbols: &mut Symbols, form: Form, contents: Box<[Constant]>) -> Option<Constant> {
        contents::never_changes(symbols, *contents.first()?).then_some(())?;
        let name = format!("node.{}", self.0.len());
        let define = || symbols.add(name, Definition::Node(form, contents.clone()), None);
        Some(Constant::Node(*self.0.entry(contents.clone()).or_insert_with(define), 0))
    }
}
