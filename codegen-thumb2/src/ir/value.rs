//! Values, their types, and constants.

use crate::abi::descriptor::{self, Core};
use crate::symbol::Symbol;
use cranelift_entity::{SecondaryMap, entity_impl};
use smallvec::SmallVec;

/// A constant, a block parameter or an instruction's result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

pub type Values = SmallVec<[Value; 4]>;
pub type ValueMap<T> = SecondaryMap<Value, T>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A pointer that the collector sees, and changes when it moves the node.
    Node,
    /// A pointer into the heap that the collector does not see, so none may be live where it can run.
    Interior,
    Word,
    Real,
}

pub type Types = SmallVec<[Type; 16]>;

impl Type {
    pub fn words(self) -> u32 {
        if self == Type::Real { 2 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Int(i32),
    /// By its bits.
    Real(u64),
    /// A word: a descriptor word, a thunk's code, or other memory outside the heap.
    Address(Symbol, i32),
    /// The address of one descriptor minus that of another, plus an offset. Both are in this object, and the function
    /// has the address of `from` as well. It becomes an [`Constant::Int`] once the data is laid out.
    /// Both are descriptor words of nodes that hold all their arguments.
    Distance {
        from: Symbol,
        to: Symbol,
        offset: i32,
    },
    /// An evaluated node in read-only memory.
    Node(Symbol, i32),
    /// The static box of a basic value with these bits.
    Boxed(Core, u64),
    /// A word that nothing reads.
    Undefined,
}

impl Constant {
    pub fn ty(self) -> Type {
        match self {
            Constant::Int(_) | Constant::Address(..) | Constant::Distance { .. } | Constant::Undefined => Type::Word,
            Constant::Real(_) => Type::Real,
            Constant::Node(..) | Constant::Boxed(..) => Type::Node,
        }
    }

    pub fn symbol(self) -> Option<Symbol> {
        match self {
            Constant::Address(symbol, _) | Constant::Node(symbol, _) | Constant::Distance { to: symbol, .. } => {
                Some(symbol)
            }
            Constant::Int(_) | Constant::Real(_) | Constant::Boxed(..) | Constant::Undefined => None,
        }
    }

    /// The inverse of [`super::header`]. Only a head normal form has such a header.
    pub fn as_header(self) -> Option<(Symbol, u32)> {
        match self {
            Constant::Address(symbol, offset) if offset % descriptor::ARITY_STRIDE == descriptor::TAG => {
                Some((symbol, (offset / descriptor::ARITY_STRIDE) as u32))
            }
            _ => None,
        }
    }
}

/// Values that stand for others. A replacement may itself have one.
#[derive(Default)]
pub struct Replacements(ValueMap<Option<Value>>);

impl Replacements {
    pub fn insert(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old != new {
            self.0[old] = Some(new);
        }
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(replacement) = self.0[value] {
            value = replacement;
        }
        value
    }

    pub fn apply(&self, values: &mut [Value]) {
        values.iter_mut().for_each(|value| *value = self.resolve(*value));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
