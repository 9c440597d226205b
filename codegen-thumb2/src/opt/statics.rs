//! Builds the nodes whose fields are all constant once, in read-only memory, if nothing writes to them.
//!
//! That is always so for partial applications and dictionaries. For lists, records and other constructors it takes a
//! whole program in which [`writes`] finds every node that is overwritten, and no address is looked at. Such a node
//! holds nothing that the collector could free.

use crate::abi::descriptor::Core;
use crate::analysis::{contents, uses, writes};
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
        let overwritten = uses::overwritten(function);
        statics.replace_in(&mut program.symbols, function, &overwritten, contents::never_changes);
    }
}

pub fn make_constants_static(program: &mut Program) {
    program.prune();
    let Some(written) = writes::written_nodes(program) else { return };
    let mut statics = Statics::of(&program.symbols);
    for (symbol, function) in program.functions.iter_mut().filter_map(|(symbol, slot)| Some((symbol, slot.as_mut()?))) {
        statics.replace_in(&mut program.symbols, function, &written[symbol], is_no_array);
    }
}

/// A `code` block may build a string as if it were a record, and [`writes`] does not follow the updates of arrays.
fn is_no_array(symbols: &Symbols, header: Constant) -> bool {
    header.as_header().is_some_and(|(symbol, _)| !matches!(symbols.as_core(symbol), Some(Core::Array | Core::String)))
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

    /// Replaces each allocation of constants that is not `overwritten`, and has a header that is `wanted`.
    fn replace_in(
        &mut self,
        symbols: &mut Symbols,
        function: &mut Function,
        overwritten: &ValueMap<bool>,
        wanted: impl Fn(&Symbols, Constant) -> bool,
    ) {
        let mut replacements = Replacements::default();
        for block in function.blocks.keys() {
            for position in 0..function[block].insts.len() {
                let inst = &function[block].insts[position];
                let View::Allocate { form, contents, .. } = inst.view() else { continue };
                let constants = contents.iter().map(|&part| function.constant(replacements.resolve(part)));
                let node = inst.result();
                if let Some(constants) = constants.collect::<Option<Box<[_]>>>().filter(|_| !overwritten[node])
                    && form.is_evaluated()
                    && wanted(symbols, constants[0])
                {
                    replacements.insert(node, function.intern(self.node(symbols, form, constants)));
                }
            }
        }
        function.substitute(&replacements);
    }

    fn node(&mut self, symbols: &mut Symbols, form: Form, contents: Box<[Constant]>) -> Constant {
        let name = format!("node.{}", self.0.len());
        let define = || symbols.add(name, Definition::Node(form, contents.clone()), None);
        Constant::Node(*self.0.entry(contents.clone()).or_insert_with(define), 0)
    }
}
