//! Everything that goes in one object: symbols and functions.

use super::function::Function;
use super::symbols::{Definition, Symbols};
use super::value::Constant;
use crate::symbol::Symbol;
use cranelift_entity::SecondaryMap;
use rayon::prelude::*;

pub type Functions = SecondaryMap<Symbol, Option<Box<Function>>>;

#[derive(Debug, Default)]
pub struct Program {
    pub symbols: Symbols,
    pub functions: Functions,
    /// Whether these are all the Clean modules of an executable.
    pub whole: bool,
    /// Whether a pass may have made thunks larger than the ABC has them. See [`crate::analysis::space`].
    pub has_grown_thunks: bool,
}

impl Program {
    pub fn functions(&self) -> impl DoubleEndedIterator<Item = (Symbol, &Function)> {
        self.functions.iter().filter_map(|(symbol, function)| Some((symbol, function.as_deref()?)))
    }

    /// A function that is known to be there.
    pub fn function(&self, symbol: Symbol) -> &Function {
        self.functions[symbol].as_deref().expect("the function is defined")
    }

    /// Takes out a function that is known to be there, to be put back with [`Program::define`].
    pub fn take(&mut self, symbol: Symbol) -> Function {
        *self.functions[symbol].take().expect("the function is defined")
    }

    pub fn define(&mut self, symbol: Symbol, function: Function) {
        self.functions[symbol] = Some(Box::new(function));
    }

    /// Drops the functions that nothing can reach.
    pub fn prune(&mut self) {
        let reachable = self.reachable();
        for (_, function) in self.functions.iter_mut().filter(|&(symbol, _)| !reachable[symbol]) {
            *function = None;
        }
    }

    /// Changes every function, in parallel.
    pub fn for_each_function(&mut self, change: impl Fn(&Symbols, Symbol, &mut Function) + Sync) {
        let functions = self.functions.iter_mut().filter_map(|(symbol, slot)| Some((symbol, slot.as_deref_mut()?)));
        let functions: Vec<_> = functions.collect();
        functions.into_par_iter().for_each(|(symbol, function)| change(&self.symbols, symbol, function));
    }

    /// Changes the constants of all code and static nodes. None may be interned afterwards.
    pub fn replace_constants(&mut self, replace: impl Fn(Constant) -> Constant + Sync) {
        self.for_each_function(|_, _, function| {
            function.values.values_mut().for_each(|value| value.constant = value.constant.map(&replace));
        });
        for data in self.symbols.table.values_mut() {
            if let Definition::Node(_, contents) = &mut data.definition {
                contents.iter_mut().for_each(|constant| *constant = replace(*constant));
            }
        }
    }

    /// Adds a function that is named after another symbol.
    pub fn add_function(&mut self, from: Symbol, role: &str, function: Function) -> Symbol {
        let symbol = self.symbols.derive(from, role, Definition::Function);
        self.define(symbol, function);
        symbol
    }

    /// The functions that are used other than by direct calls, so that their parameters must stay as they are.
    pub fn escaping(&self) -> SecondaryMap<Symbol, bool> {
        let mut escaping = SecondaryMap::new();
        let reachable = self.reachable();
        for (symbol, data) in self.symbols.table.iter().filter(|entry| reachable[entry.0]) {
            escaping[symbol] |= data.exported;
            match &self.functions[symbol] {
                Some(function) => function.addresses().for_each(|used| escaping[used] = true),
                None => data.definition.references().into_iter().for_each(|used| escaping[used] = true),
            }
        }
        escaping
    }

    /// The symbols that an exported one leads to.
    pub fn reachable(&self) -> SecondaryMap<Symbol, bool> {
        let mut reached = SecondaryMap::with_capacity(self.symbols.table.len());
        let mut pending: Vec<_> = self.symbols.table.keys().filter(|&symbol| self.symbols[symbol].exported).collect();
        pending.iter().for_each(|&symbol| reached[symbol] = true);
        while let Some(symbol) = pending.pop() {
            let reach = |used: Symbol| {
                if !std::mem::replace(&mut reached[used], true) {
                    pending.push(used);
                }
            };
            match &self.functions[symbol] {
                Some(function) => function.calls().map(|call| call.callee).chain(function.addresses()).for_each(reach),
                None => self.symbols[symbol].definition.references().into_iter().for_each(reach),
            }
        }
        reached
    }
}
