//! The symbols of one object, and the data that they name.

use super::op::Form;
use super::routine::{Failure, Routine};
use super::value::{Constant, Types};
use crate::abi::descriptor::{self, Core};
use crate::abi::{self, runtime};
use crate::symbol::{Inlinings, Origin, Symbol};
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

/// The entry that takes all of a function's arguments, evaluated or not.
#[derive(Clone, Copy, Debug)]
pub struct FullEntry {
    pub code: Symbol,
    /// Whether it takes a node to overwrite, after the arguments.
    pub takes_root: bool,
}

/// The entry that `jsr_i` calls, with its signature. Nothing checks the types at such a call, since a path that never
/// runs may have any dictionary.
#[derive(Clone, Debug)]
pub struct InstanceEntry {
    pub code: Symbol,
    pub params: Types,
    /// As in [`super::Function::results`].
    pub results: Option<Types>,
}

/// What a partial application does with its last argument.
#[derive(Clone, Debug)]
pub enum Completion {
    /// Nothing: the descriptor is never applied.
    Never,
    /// Makes a node with all the arguments.
    Construct,
    Call {
        apply: Symbol,
        full: Option<FullEntry>,
        instance: Option<Box<InstanceEntry>>,
    },
}

/// Code for a partial application that gets all its missing arguments at once.
#[derive(Clone, Copy, Debug)]
pub struct SaturatingEntry {
    pub held: u16,
    pub code: Symbol,
    /// The apply entry just before the code.
    pub apply: Symbol,
}

#[derive(Clone, Debug)]
pub enum DescriptorKind {
    /// A constructor or function.
    Curried {
        arity: u16,
        flag: u16,
        /// Its place in an enumeration.
        number: Option<u32>,
        completion: Completion,
        saturating: Vec<SaturatingEntry>,
    },
    /// Names a function that is never applied partially.
    Named {
        arity: u16,
        flag: u16,
    },
    Record {
        pointers: u16,
        unboxed: u16,
        types: Box<[u8]>,
        nested: Vec<Symbol>,
    },
    Selector {
        result: Option<Symbol>,
        offsets: [u16; 2],
    },
}

#[derive(Clone, Debug)]
pub struct Descriptor {
    pub kind: DescriptorKind,
    pub name: Box<[u8]>,
    pub module: Option<Symbol>,
}

impl Descriptor {
    /// How the compiler ends the name of a class's record.
    pub const DICTIONARY_SUFFIX: &str = ";";

    pub fn is_dictionary(&self) -> bool {
        matches!(self.kind, DescriptorKind::Record { .. }) && self.name.ends_with(Self::DICTIONARY_SUFFIX.as_bytes())
    }
}

#[derive(Clone, Debug)]
pub enum Definition {
    /// In another object.
    External,
    /// In [`super::Program::functions`], unless nothing can reach it.
    Function,
    Descriptor(Box<Descriptor>),
    /// A length and bytes.
    Text(Box<[u8]>),
    /// A string node.
    String(Box<[u8]>),
    /// A static head normal form: its header, then its fields.
    Node(Form, Box<[Constant]>),
    Caf {
        words: u32,
    },
}

#[derive(Clone, Debug)]
pub struct SymbolData {
    pub name: String,
    /// Whether code outside the object may use it, so that it stays, with its convention.
    pub exported: bool,
    pub definition: Definition,
    /// The definition, or else the first mention.
    pub origin: Option<Origin>,
}

/// The symbols, of which descriptors are numbered in declaration order.
#[derive(Debug, Default)]
pub struct Symbols {
    pub table: PrimaryMap<Symbol, SymbolData>,
    pub inlinings: Inlinings,
    by_name: FxHashMap<String, Symbol>,
    suffixes: FxHashMap<String, u32>,
    core: Vec<Symbol>,
    routines: Vec<Symbol>,
    black_hole: Option<Symbol>,
}

impl Symbols {
    /// The symbol of this ELF name, which is external if it is new.
    pub fn global(&mut self, name: &str) -> Symbol {
        self.by_name.get(name).copied().unwrap_or_else(|| self.add(name.to_owned(), Definition::External, None))
    }

    /// A new symbol. Its name gets a number if it is taken.
    pub fn add(&mut self, mut name: String, definition: Definition, origin: Option<Origin>) -> Symbol {
        while self.by_name.contains_key(&name) {
            let suffix = self.suffixes.entry(name.clone()).or_default();
            *suffix += 1;
            name = format!("{name}.{suffix}");
        }
        let symbol = self.table.push(SymbolData { name: name.clone(), exported: false, definition, origin });
        self.by_name.insert(name, symbol);
        symbol
    }

    /// A new symbol that is named after another.
    pub fn derive(&mut self, from: Symbol, role: &str, definition: Definition) -> Symbol {
        self.add(format!("{}.{role}", self[from].name), definition, self[from].origin)
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.by_name.get(name).copied()
    }

    /// Declares what generated code may use of the runtime, once the modules have declared their own labels.
    pub fn declare_runtime(&mut self) {
        self.core = Core::ALL.iter().map(|core| self.global(&abi::symbol_name(core.label()))).collect();
        self.black_hole = Some(self.global(runtime::BLACK_HOLE));
        for name in runtime::symbols() {
            self.global(&name);
        }
        self.routines = Routine::ALL.iter().map(|routine| self.global(routine.contract().symbol)).collect();
        for name in abi::library::SYMBOLS {
            self.global(name);
        }
    }

    /// One of [`runtime::symbols`].
    pub fn runtime(&self, name: &str) -> Symbol {
        self.by_name[name]
    }

    pub fn routine(&self, routine: Routine) -> Symbol {
        self.routines[routine as usize]
    }

    pub fn as_routine(&self, symbol: Symbol) -> Option<Routine> {
        self.routines.iter().position(|&routine| routine == symbol).map(|index| Routine::ALL[index])
    }

    pub fn failure(&self, failure: Failure) -> Symbol {
        self.runtime(failure.symbol())
    }

    pub fn core(&self, core: Core) -> Symbol {
        self.core[core as usize]
    }

    pub fn as_core(&self, symbol: Symbol) -> Option<Core> {
        self.core.iter().position(|&core| core == symbol).map(|index| Core::ALL[index])
    }

    /// The header of a core descriptor's node without arguments.
    pub fn core_header(&self, core: Core) -> Constant {
        header(self.core(core), 0)
    }

    /// The header of a black hole.
    pub fn black_hole(&self) -> Constant {
        Constant::Address(self.black_hole.expect("the runtime is declared"), 0)
    }

    pub fn descriptor(&self, symbol: Symbol) -> Option<&Descriptor> {
        match &self[symbol].definition {
            Definition::Descriptor(descriptor) => Some(descriptor),
            _ => None,
        }
    }
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = SymbolData;

    fn index(&self, symbol: Symbol) -> &SymbolData {
        &self.table[symbol]
    }
}

/// The header of a node of this descriptor that holds so many arguments; 0 for a record.
pub fn header(descriptor: Symbol, arguments: u32) -> Constant {
    Constant::Address(descriptor, descriptor::word_offset(arguments))
}

/// The static node of this descriptor without arguments.
pub fn nullary(descriptor: Symbol) -> Constant {
    Constant::Node(descriptor, descriptor::STATIC_NODE)
}

impl Definition {
    /// The symbols that the data refers to.
    pub fn references(&self) -> Vec<Symbol> {
        match self {
            Definition::Node(_, words) => words.iter().filter_map(|word| word.symbol()).collect(),
            Definition::Descriptor(descriptor) => {
                let mut references = Vec::from_iter(descriptor.module);
                match &descriptor.kind {
                    DescriptorKind::Curried { completion, saturating, .. } => {
                        references.extend(saturating.iter().map(|entry| entry.code));
                        if let Completion::Call { apply, full, .. } = completion {
                            references.push(*apply);
                            references.extend(full.map(|full| full.code));
                        }
                    }
                    DescriptorKind::Record { nested, .. } => references.extend(nested),
                    DescriptorKind::Selector { result, .. } => references.extend(result),
                    DescriptorKind::Named { .. } => {}
                }
                references
            }
            _ => Vec::new(),
        }
    }
}
