//! The operands that count slots or fields. Between them, these tables have every such operand of every instruction.

use super::slots::Value;
use crate::{FillMask, Instruction, Kind, Label};

/// What says which of a node's unboxed fields are Reals.
#[derive(Clone, Copy)]
pub enum Owner {
    /// A record or a basic type. Without one there are only words.
    Descriptor(Option<Label>),
    /// The same, for the elements of an array. Their size counts only if they are records.
    Element(Option<Label>),
    /// The entry of a thunk, or a CAF.
    Code(Option<Label>),
    /// The entry of the thunk that is being evaluated.
    CurrentThunk,
}

/// The unboxed fields of something that an instruction writes, or reads with their owner at hand.
pub struct Fields<'i> {
    pub owner: Owner,
    pub b_size: &'i mut u32,
    /// For a partial fill: its mask, and the bit of the first unboxed field.
    pub mask: Option<(&'i mut FillMask, usize)>,
}

pub fn fields(instruction: &mut Instruction) -> Option<Fields<'_>> {
    use Instruction::*;
    let (owner, b_size, mask) = match instruction {
        BuildHR { descriptor, b_size, .. } | BuildR { descriptor, b_size, .. } | FillR { descriptor, b_size, .. } => {
            (Owner::Descriptor(Some(*descriptor)), b_size, None)
        }
        Fill1R { descriptor, a_size, b_size, mask, .. } | Fill2R { descriptor, a_size, b_size, mask, .. } => {
            (Owner::Descriptor(*descriptor), b_size, Some((mask, 1 + *a_size as usize)))
        }
        Fill3R { descriptor, a_size, b_size, mask, .. } => {
            (Owner::Descriptor(Some(*descriptor)), b_size, Some((mask, *a_size as usize)))
        }
        BuildU { entry, b_size, .. } | FillU { entry, b_size, .. } => (Owner::Code(Some(*entry)), b_size, None),
        FillCpU { entry, a_size, b_size, mask, .. } => {
            (Owner::Code(*entry), b_size, Some((mask, 1 + *a_size as usize)))
        }
        PushCaf { caf, b_size, .. } | FillCaf { caf, b_size, .. } => (Owner::Code(Some(*caf)), b_size, None),
        PushNodeU { b_size, .. } => (Owner::CurrentThunk, b_size, None),
        CreateArray { element, b_size, .. }
        | CreateArrayUninit { element, b_size, .. }
        | CreateArrayP2 { element, b_size, .. }
        | CreateArrayP2Uninit { element, b_size, .. }
        | PushArraySize { element, b_size, .. }
        | Select { element, b_size, .. }
        | SelectNc { element, b_size, .. }
        | Update { element, b_size, .. }
        | UpdateNc { element, b_size, .. }
        | Replace { element, b_size, .. } => (Owner::Element(*element), b_size, None),
        _ => return None,
    };
    Some(Fields { owner, b_size, mask })
}

/// The offset of the slots that an instruction uses without popping them, and their values unless they are its
/// [`fields`].
pub fn peeked(instruction: &mut Instruction) -> Option<(&mut u32, Option<&'static [Value]>)> {
    use Instruction::*;
    let (offset, kind) = match instruction {
        BuildBoolB { offset } | FillBoolB { offset, .. } | EqBoolB { offset, .. } => (offset, Some(Kind::Bool)),
        BuildCharB { offset } | FillCharB { offset, .. } | EqCharB { offset, .. } => (offset, Some(Kind::Char)),
        BuildIntB { offset } | FillIntB { offset, .. } | EqIntB { offset, .. } => (offset, Some(Kind::Int)),
        BuildRealB { offset } | FillRealB { offset, .. } | EqRealB { offset, .. } => (offset, Some(Kind::Real)),
        BuildFileB { offset } | FillFileB { offset, .. } => (offset, Some(Kind::File)),
        PushBA { offset } => (offset, Some(Kind::Int)),
        BuildR { b_offset, .. } | FillR { b_offset, .. } => (b_offset, None),
        _ => return None,
    };
    Some((offset, kind.map(Value::of)))
}

/// Some of a record's pointers or unboxed fields: the number of the first, from 1, and how many.
#[derive(Clone, Copy)]
pub struct Part {
    pub first: u32,
    pub count: u32,
}

/// An instruction that reads a record, and does not say which.
#[derive(Clone, Copy)]
pub struct Read {
    pub node: u32,
    /// Whether it pops the record.
    pub replaces: bool,
    pub a_size: u32,
    pub b_size: u32,
    pub pointers: Part,
    pub unboxed: Part,
}

pub fn read(instruction: &Instruction) -> Option<Read> {
    use Instruction::*;
    let (node, (a_size, b_size), pointers, unboxed) = match *instruction {
        PushRArgs { node, a_size, b_size } | PushRArgsU { node, a_size, b_size } => {
            (Some(node), (a_size, b_size), (1, a_size), (1, b_size))
        }
        PushRArgsA { node, a_size, b_size, first, count } => (Some(node), (a_size, b_size), (first, count), (1, 0)),
        PushRArgsB { node, a_size, b_size, first, count } => (Some(node), (a_size, b_size), (1, 0), (first, count)),
        PushRArgU { node, a_size, b_size, a_first, a_count, b_first, b_count } => {
            (Some(node), (a_size, b_size), (a_first, a_count), (b_first, b_count))
        }
        ReplRArgs { a_size, b_size } => (None, (a_size, b_size), (1, a_size), (1, b_size)),
        ReplRArgsA { a_size, b_size, first, count } => (None, (a_size, b_size), (first, count), (1, 0)),
        _ => return None,
    };
    // The compiler gives any number to the first of no fields.
    let part = |(first, count)| Part { first: if count == 0 { 1 } else { first }, count };
    Some(Read {
        node: node.unwrap_or(0),
        replaces: node.is_none(),
        a_size,
        b_size,
        pointers: part(pointers),
        unboxed: part(unboxed),
    })
}

/// Whether it leaves a number of slots that is only known at run time. No such instruction can run on this target.
pub fn is_variable(instruction: &Instruction) -> bool {
    use Instruction::*;
    matches!(instruction, PushTRArgs | PushARArgs | PrintRArg { .. } | In { .. } | Out { .. })
}
