//! Gives every branch, constant and label of an [`Object`] its size and address.
//!
//! 1. `flatten` encodes what does not depend on addresses, and lists the rest as nodes of one section.
//! 2. `pools` places the literals, such that every load reaches its own however much the code around it grows.
//! 3. `relax` starts each node at its shortest form, and grows those that do not reach. Nothing ever shrinks.
//! 4. `image` reads the result out as elements, which is all that the ELF and assembly writers see.
//!
//! Control never runs into a pool, a table or padding, and nothing comes between a call and its return address.

mod element;
mod flatten;
mod image;
mod node;
mod pools;
mod reference;
mod relax;
mod straight;

pub(crate) use element::{Element, Linkage, Literal, Place, SectionKind};
pub use image::Image;
pub(crate) use reference::THUMB_BIT;

use crate::abi::VERSION_SYMBOL;
use crate::abi::frame_map::FrameMap;
use crate::object::{Object, Symbol, SymbolInfo};

/// Lays `object` out, in time linear in its size.
///
/// # Panics
/// If an instruction has no encoding, or a label is used but not defined.
pub fn lay_out(mut object: Object) -> Image {
    let version = version_symbol(&mut object);
    let mut text = flatten::flatten(&object);
    pools::place(&mut text, object.favour_size);
    let addresses = relax::relax(&mut text);
    let frame_map = FrameMap::encode(image::safepoints(&object, &text));
    Image { object, version, text, addresses, frame_map }
}

fn version_symbol(object: &mut Object) -> Symbol {
    let known = object.symbols.iter().find(|(_, info)| info.name == VERSION_SYMBOL).map(|(symbol, _)| symbol);
    known.unwrap_or_else(|| {
        object.symbols.push(SymbolInfo { name: VERSION_SYMBOL.into(), global: true, ..SymbolInfo::default() })
    })
}
