//! What can be said of a node from its contents: its header, then its fields.

use crate::abi::descriptor::{Core, STATIC_NODE};
use crate::ir::*;

/// The basic type whose box has this header.
pub fn box_of(symbols: &Symbols, function: &Function, header: Value) -> Option<Core> {
    boxed_type(symbols, function.constant(header)?)
}

fn boxed_type(symbols: &Symbols, header: Constant) -> Option<Core> {
    let core = symbols.as_core(header.as_header()?.0)?;
    matches!(core, Core::Int | Core::Char | Core::Bool | Core::Real).then_some(core)
}

/// Whether the header is that of a function or constructor which lacks arguments. Tuples always have that look.
fn is_partial(symbols: &Symbols, header: Constant) -> bool {
    let kind = header.as_header().and_then(|(symbol, held)| Some((&symbols.descriptor(symbol)?.kind, held)));
    matches!(kind, Some((DescriptorKind::Curried { arity, completion, .. }, held))
        if held < u32::from(*arity) && !matches!(completion, Completion::Never))
}

/// Whether the compiler never reuses a node with this header: a dictionary, the wrapper of an array, a box or a partial
/// application. It only reuses what a pattern has matched as a constructor, record or tuple.
pub fn never_changes(symbols: &Symbols, header: Constant) -> bool {
    header.as_header().and_then(|(symbol, _)| symbols.descriptor(symbol)).is_some_and(Descriptor::is_dictionary)
        || header.as_header() == Some((symbols.core(Core::BoxedArray), 1))
        || boxed_type(symbols, header).is_some()
        || is_partial(symbols, header)
}

/// The static node for a header without fields.
pub fn static_nullary(symbols: &Symbols, header: Constant) -> Option<Constant> {
    let (symbol, _) = header.as_header()?;
    let is_curried = symbols.descriptor(symbol).is_some_and(|it| matches!(it.kind, DescriptorKind::Curried { .. }));
    (is_curried || symbol == symbols.core(Core::Nil)).then(|| nullary(symbol))
}

/// The contents of a static node other than a string or an array.
pub fn of_constant(symbols: &Symbols, node: Constant, function: &mut Function) -> Option<Values> {
    let mut intern =
        |constants: &[Constant]| Some(constants.iter().map(|&constant| function.intern(constant)).collect());
    match node {
        Constant::Boxed(Core::Real, bits) => intern(&[symbols.core_header(Core::Real), Constant::Real(bits)]),
        Constant::Boxed(core, bits) => intern(&[symbols.core_header(core), Constant::Int(bits as i32)]),
        Constant::Node(symbol, STATIC_NODE) => intern(&[header(symbol, 0)]),
        Constant::Node(symbol, _) => match &symbols[symbol].definition {
            Definition::Node(_, contents) if contents[0] != symbols.core_header(Core::Array) => intern(contents),
            _ => None,
        },
        _ => None,
    }
}

/// What a load finds.
pub enum Part {
    Whole(Value),
    /// Half of a Real, or a Real from two words.
    Computed(RealOp, Values),
}

/// The form of a head normal form with these contents.
pub fn form_of_value(function: &Function, contents: &[Value]) -> Form {
    Form::of_value(function.words(&contents[1..]))
}

/// Which of the contents has a word of a node, and whether that is the last word of it.
pub fn locate(function: &Function, contents: &[Value], word: u16) -> Option<(usize, bool)> {
    let mut end = 0;
    let index = function.types(contents).position(|held| {
        end += held.words();
        u32::from(word) < end
    })?;
    Some((index, u32::from(word) + 1 == end))
}

/// What a load of this type from this field finds, if it looks where and for what the contents have.
pub fn part(function: &Function, form: Form, contents: &[Value], field: Field, ty: Type) -> Option<Part> {
    let is_past_first_word = Field { split: true, ..field }.reaches_block(ty);
    if is_past_first_word && field.split != (form == Form::Split) {
        return None;
    }
    let (index, is_last_word) = locate(function, contents, field.word)?;
    let value = contents[index];
    match (function.ty(value), ty, contents.get(index + 1)) {
        (Type::Real, Type::Word, _) => {
            Some(Part::Computed(if is_last_word { RealOp::High } else { RealOp::Low }, Values::from_slice(&[value])))
        }
        (Type::Word, Type::Real, Some(&high)) if function.ty(high) == Type::Word => {
            Some(Part::Computed(RealOp::Join, Values::from_slice(&[value, high])))
        }
        (Type::Real, Type::Real, _) if is_last_word => None,
        (held, ..) => (held == ty).then_some(Part::Whole(value)),
    }
}
