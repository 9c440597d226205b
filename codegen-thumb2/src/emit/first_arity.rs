//! Leaves out the start of a descriptor, up to the fewest arguments that any of its nodes holds.
//!
//! Only code that mentions a descriptor builds a node of it, and an application only adds arguments. All that is read
//! from a node's descriptor word lies after the half before it. So of a descriptor that no other object sees, nothing
//! looks at the entries before the first that is mentioned, nor at the static node. Its label then stands at that entry.

use crate::abi::descriptor::ARITY_STRIDE;
use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// For each descriptor, the arguments of the entry at its label.
pub type FirstArities = SecondaryMap<Symbol, u16>;

/// Finds those, and makes the program's constants count from the new labels.
pub fn shorten_descriptors(program: &mut Program, reachable: &SecondaryMap<Symbol, bool>) -> FirstArities {
    let first = fewest_arguments(program, reachable);
    let dropped = |symbol| ARITY_STRIDE * i32::from(first[symbol]);
    program.replace_constants(|constant| match constant {
        Constant::Address(symbol, offset) => Constant::Address(symbol, offset - dropped(symbol)),
        Constant::Distance { from, to, offset } => {
            Constant::Distance { from, to, offset: offset + dropped(from) - dropped(to) }
        }
        _ => constant,
    });
    first
}

fn fewest_arguments(program: &Program, reachable: &SecondaryMap<Symbol, bool>) -> FirstArities {
    let mut fewest = FirstArities::new();
    for (symbol, data) in program.symbols.table.iter().filter(|(_, data)| !data.exported) {
        if let Definition::Descriptor(descriptor) = &data.definition
            && let DescriptorKind::Curried { arity, .. } = descriptor.kind
        {
            fewest[symbol] = arity;
        }
    }
    let mut mention = |constant: Constant| {
        // That is to the last entry, which always stays.
        if let Constant::Distance { .. } = constant {
            return;
        }
        let held = constant.as_header().map_or(0, |(_, held)| u16::try_from(held).unwrap_or(0));
        constant.symbol().inspect(|&symbol| fewest[symbol] = fewest[symbol].min(held));
    };
    let label = |symbol| Constant::Address(symbol, 0);
    for (symbol, data) in program.symbols.table.iter().filter(|entry| reachable[entry.0]) {
        match (&program.functions[symbol], &data.definition) {
            (Some(function), _) => {
                let uses = function.blocks.values().flat_map(BlockData::uses);
                uses.filter_map(|value| function.constant(value)).for_each(&mut mention);
                if let Entry::Thunk { descriptor: Some(descriptor), .. } = function.entry {
                    mention(label(descriptor));
                }
            }
            (_, Definition::Node(_, contents)) => contents.iter().copied().for_each(&mut mention),
            (_, definition) => definition.references().into_iter().map(label).for_each(&mut mention),
        }
    }
    fewest
}
