//! Whether a write may change what a read finds. Every pass that keeps, moves or drops a memory access asks here.
//!
//! ABC does not say which nodes are unique, so two values are taken for the same node unless where they come from
//! rules that out. Even distinct nodes may share an argument block.

use super::block::Inst;
use super::effects::{Reach, Role};
use super::function::Function;
use super::op::{Access, Field, Op};
use super::value::{Type, Value, ValueMap};
use super::view::View;
use crate::abi::{WORD, node};
use crate::isa::Width;
use smallvec::SmallVec;

/// Memory that an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Bytes of a node, and of its argument block.
    Node {
        node: Value,
        inline: Bytes,
        block: Bytes,
    },
    /// In an array, the bytes that the element would have if its index were 0.
    Element {
        array: Value,
        index: Value,
        stride: u16,
        bytes: Bytes,
        is_pointer: bool,
    },
    Anywhere,
}

/// From one offset up to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes(i32, i32);

impl Bytes {
    const NONE: Bytes = Bytes(0, 0);

    fn is_empty(self) -> bool {
        self.0 >= self.1
    }

    fn overlap(self, other: Bytes) -> bool {
        self.0.max(other.0) < self.1.min(other.1)
    }
}

impl Place {
    /// What a write of this type to a field changes.
    fn written_field(node: Value, field: Field, ty: Type) -> Place {
        let start = WORD * i32::from(field.word);
        let end = start + WORD * ty.words() as i32;
        let inline_end = if field.split { node::ARGUMENT_BLOCK } else { end };
        let block = Bytes(start.max(inline_end) - inline_end, end - inline_end);
        Place::Node { node, inline: Bytes(start, end.min(inline_end)), block }
    }

    /// What a read of this type from a field depends on, which includes the pointer to the argument block.
    pub fn field(node: Value, field: Field, ty: Type) -> Place {
        match Place::written_field(node, field, ty) {
            Place::Node { inline, block, .. } if !block.is_empty() => {
                let inline = Bytes(inline.0.min(node::ARGUMENT_BLOCK), node::ARGUMENT_BLOCK + WORD);
                Place::Node { node, inline, block }
            }
            place => place,
        }
    }

    pub fn element(array: Value, index: Value, access: Access, ty: Type) -> Place {
        let size = if access.width == Width::Byte { 1 } else { WORD * ty.words() as i32 };
        let bytes = Bytes(access.offset, access.offset + size);
        Place::Element { array, index, stride: access.stride, bytes, is_pointer: ty == Type::Node }
    }

    /// A new header ends all that a node held, however far in, since the collector keeps only what that describes.
    fn whole(node: Value) -> Place {
        Place::Node { node, inline: Bytes(0, i32::MAX), block: Bytes::NONE }
    }

    fn base(self) -> Option<Value> {
        match self {
            Place::Node { node: base, .. } | Place::Element { array: base, .. } => Some(base),
            Place::Anywhere => None,
        }
    }
}

impl Inst {
    pub fn place_read(&self, function: &Function) -> Option<Place> {
        let subject = || self.operand(Role::Inspected).expect("it reads from a node");
        Some(match (self.op.effects().reads, self.view()) {
            (Reach::Nothing, _) => return None,
            (Reach::Field(field), _) => Place::field(subject(), field, function.ty(self.result())),
            (Reach::Node, _) => Place::whole(subject()),
            (Reach::Element(access), View::Select { array, index, .. }) => {
                Place::element(array, index, access, function.ty(self.result()))
            }
            (Reach::Element(_) | Reach::Patched | Reach::Anything, _) => Place::Anywhere,
        })
    }

    pub fn places_written(&self, function: &Function) -> SmallVec<[Place; 2]> {
        let place = match (self.op.effects().writes, self.view()) {
            (Reach::Nothing, _) => return SmallVec::new(),
            (Reach::Patched, View::Patch { node, patches }) => {
                let place = |(field, value)| match field {
                    Field::HEADER => Place::whole(node),
                    _ => Place::written_field(node, field, function.ty(value)),
                };
                return patches.iter(function).map(place).collect();
            }
            (Reach::Node, _) => Place::whole(self.operand(Role::Overwritten).expect("it writes to a node")),
            (Reach::Element(access), View::Update { array, index, value, .. }) => {
                Place::element(array, index, access, function.ty(value))
            }
            (Reach::Field(_) | Reach::Element(_) | Reach::Patched | Reach::Anything, _) => Place::Anywhere,
        };
        SmallVec::from_slice(&[place])
    }
}

/// Where a node comes from.
#[derive(Clone, Copy, PartialEq)]
enum Provenance {
    /// It was there before the function started.
    Parameter,
    /// The instruction that defines the value made it.
    Fresh,
    /// It is any memory, the inside of other nodes included.
    Forged,
    Unknown,
}

/// The provenance of a function's nodes.
pub struct Aliases(ValueMap<Provenance>);

impl Aliases {
    pub fn new(function: &Function) -> Aliases {
        let mut aliases = Aliases(function.value_map(Provenance::Unknown));
        function.params().iter().for_each(|&param| aliases.0[param] = Provenance::Parameter);
        function.insts().for_each(|inst| aliases.note(inst));
        if function.insts().any(|inst| inst.op == Op::Forge) {
            let joined = function.blocks.values().skip(1).flat_map(|block| &block.params);
            joined.for_each(|&param| aliases.0[param] = Provenance::Forged);
        }
        aliases
    }

    /// Takes in an instruction that was added since.
    pub fn note(&mut self, inst: &Inst) {
        match inst.op {
            Op::Allocate(_) | Op::NewArray(_) => self.0[inst.result()] = Provenance::Fresh,
            Op::Forge => self.0[inst.result()] = Provenance::Forged,
            _ => {}
        }
    }

    pub fn may_be_same(&self, a: Value, b: Value) -> bool {
        use Provenance::{Fresh, Parameter};
        a == b || !matches!((self.0[a], self.0[b]), (Fresh, Fresh | Parameter) | (Parameter, Fresh))
    }

    pub fn may_alias(&self, function: &Function, written: Place, read: Place) -> bool {
        let (Some(target), Some(source)) = (written.base(), read.base()) else { return true };
        if [target, source].iter().any(|&node| self.0[node] == Provenance::Forged) {
            return true;
        }
        // A constant node is in read-only memory.
        let may_be_same = self.may_be_same(target, source) && function.constant(source).is_none();
        match (written, read) {
            (Place::Node { inline, block, .. }, Place::Node { inline: other_inline, block: other_block, .. }) => {
                may_be_same && inline.overlap(other_inline) || block.overlap(other_block)
            }
            // The collector would not survive an array that has a pointer and a number in the same place.
            (Place::Element { is_pointer, .. }, Place::Element { is_pointer: other, .. }) if is_pointer != other => {
                false
            }
            (
                Place::Element { index, stride, bytes, .. },
                Place::Element { index: other_index, stride: other_stride, bytes: other_bytes, .. },
            ) => {
                let indices = function.as_int(index).zip(function.as_int(other_index));
                let are_apart = !bytes.overlap(other_bytes) || indices.is_some_and(|(one, other)| one != other);
                may_be_same && !(stride == other_stride && are_apart)
            }
            // Libraries shrink an array by overwriting its size.
            (Place::Node { inline, .. }, Place::Element { .. }) => may_be_same && !inline.is_empty(),
            (Place::Element { bytes, .. }, Place::Node { inline, .. }) => {
                may_be_same && inline.overlap(Bytes(bytes.0, i32::MAX))
            }
            (Place::Anywhere, _) | (_, Place::Anywhere) => true,
        }
    }

    /// Whether an instruction may change what is in a place.
    pub fn may_change(&self, function: &Function, inst: &Inst, place: Place) -> bool {
        inst.places_written(function).into_iter().any(|written| self.may_alias(function, written, place))
    }
}
