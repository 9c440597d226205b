//! What the IR and the object both name things by.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
use std::sync::{Arc, Mutex};

/// A name in the object's symbol table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

/// Where in the input something stands. Line 0 is no line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    pub module: u32,
    pub line: u32,
    /// For a copy of that line's code: the calls in whose place it stands.
    pub inlining: PackedOption<Inlining>,
}

impl Origin {
    pub fn new(module: u32, line: u32) -> Origin {
        Origin { module, line, inlining: None.into() }
    }
}

/// An entry of [`Inlinings`]. Threads add those in any order, so the number must decide nothing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Inlining(u32);
entity_impl!(Inlining, "inlining");

#[derive(Clone, Copy, Debug)]
struct InlinedCall {
    call: Origin,
    /// What the code had been through within the callee.
    inner: PackedOption<Inlining>,
}

/// The calls that were inlined, for debug information. Clones share them. By default none is recorded.
#[derive(Clone, Debug, Default)]
pub struct Inlinings(Option<Arc<Mutex<PrimaryMap<Inlining, InlinedCall>>>>);

impl Inlinings {
    /// Calls further in than this are not told, which bounds the debug information for an instruction.
    const DEEPEST: usize = 64;

    pub fn recorded_if(is_wanted: bool) -> Inlinings {
        Inlinings(is_wanted.then(Arc::default))
    }

    /// Notes that the code with these origins now stands in place of a call.
    pub fn record<'a>(&self, call: Origin, origins: impl Iterator<Item = &'a mut Origin>) {
        let Some(table) = &self.0 else { return };
        let mut table = table.lock().expect("no thread panics while it records");
        let mut outer = std::collections::BTreeMap::new();
        for origin in origins.filter(|origin| origin.line != 0) {
            let inner = origin.inlining;
            origin.inlining = (*outer.entry(inner).or_insert_with(|| table.push(InlinedCall { call, inner }))).into();
        }
    }

    /// The calls in whose place some code stands, outermost first, and last its own origin.
    pub fn path_to(&self, origin: Origin) -> Vec<Origin> {
        let mut path = Vec::new();
        if let Some(table) = &self.0 {
            add_calls(&table.lock().expect("no thread panics while it records"), origin.inlining, &mut path);
        }
        path.push(origin);
        path
    }
}

fn add_calls(table: &PrimaryMap<Inlining, InlinedCall>, mut next: PackedOption<Inlining>, path: &mut Vec<Origin>) {
    while let Some(inlining) = next.expand().filter(|_| path.len() < Inlinings::DEEPEST) {
        let InlinedCall { call, inner } = table[inlining];
        add_calls(table, call.inlining, path);
        path.extend((call.line != 0).then_some(call));
        next = inner;
    }
}
