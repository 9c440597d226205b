//! Gives partial applications their saturating entries, which take all missing arguments at once.
//!
//! Such an entry calls the function as the last of the single applications would, without the nodes in between.

use crate::abi::runtime;
use crate::ir::*;
use crate::options::{Level, Options};
use cranelift_entity::SecondaryMap;

/// Afterwards, no descriptor needs its function's full entry.
pub fn add_saturating_entries(program: &mut Program, options: &Options) {
    let (built, most_applied, reachable) = (built_arities(program), most_applied(program), program.reachable());
    for symbol in program.symbols.table.keys().filter(|&symbol| reachable[symbol]) {
        let Some(&DescriptorKind::Curried { arity, completion: Completion::Call { full: Some(full), .. }, .. }) =
            program.symbols.descriptor(symbol).map(|descriptor| &descriptor.kind)
        else {
            continue;
        };
        let is_open = program.symbols[symbol].exported && !program.whole;
        let is_wanted = |&held: &u16| {
            let is_built = built[symbol].unbounded_shr(held.into()) & 1 != 0;
            let may_arise = built[symbol].trailing_zeros() < held.into() || is_open && held == 0;
            is_built || may_arise && options.level == Level::O2
        };
        let wanted = (2..=arity.min(most_applied)).map(|missing| arity - missing).filter(is_wanted);
        let entries = wanted.map(|held| add_entry(program, symbol, full, held, arity - held)).collect();
        if let Definition::Descriptor(descriptor) = &mut program.symbols.table[symbol].definition
            && let DescriptorKind::Curried { completion: Completion::Call { full, .. }, saturating, .. } =
                &mut descriptor.kind
        {
            (*full, *saturating) = (None, entries);
        }
    }
}

/// For each descriptor, a bit for each number of arguments that some node of it is built with.
fn built_arities(program: &Program) -> SecondaryMap<Symbol, u64> {
    let in_code = program.functions().flat_map(|(_, function)| {
        function.blocks.values().flat_map(BlockData::uses).filter_map(|value| function.constant(value))
    });
    let in_data = program.symbols.table.values().flat_map(|data| match &data.definition {
        Definition::Node(_, contents) => &contents[..],
        _ => &[],
    });
    let mut built = SecondaryMap::new();
    for constant in in_code.chain(in_data.copied()) {
        let header = if let Constant::Node(symbol, _) = constant { Some((symbol, 0)) } else { constant.as_header() };
        if let Some((symbol, held)) = header {
            built[symbol] |= 1_u64.unbounded_shl(held);
        }
    }
    built
}

/// The most arguments that anything may be applied to at once.
fn most_applied(program: &Program) -> u16 {
    let blocks = program.functions().flat_map(|(_, function)| function.blocks.values());
    let operands = blocks.flat_map(|block| block.insts.iter().flat_map(Inst::operands).chain(block.exit.operands()));
    let argument_numbers = operands.filter_map(|(_, role)| match role {
        Role::Passed(Callee::Apply, index) => Some(index as u32),
        _ => None,
    });
    let most = if program.whole { argument_numbers.max().unwrap_or(0) } else { u32::MAX };
    most.min(runtime::MOST_APPLIED) as u16
}

fn add_entry(program: &mut Program, descriptor: Symbol, full: FullEntry, held: u16, missing: u16) -> SaturatingEntry {
    let apply = program.symbols.derive(descriptor, &format!("holding{held}"), Definition::Function);
    let params = std::iter::repeat_n(Type::Node, 1 + usize::from(missing));
    let mut function = Function::returning(params, Some(Types::from_slice(&[Type::Node])));
    function.entry =
        Entry::Saturating { apply, add_argument: program.symbols.runtime(&runtime::add_argument(held.into())) };
    let params = function.params().clone();
    let (&closure, given) = params.split_first().expect("it takes the closure");
    let mut code = Builder::new(&mut function, Block::ENTRY);
    let load = |word: u16| code.load(closure, Field::of(Form::of_value(held.into()), word.into()), Type::Node);
    let mut args: Values = (1..=held).map(load).chain(given.iter().copied()).collect();
    args.extend(full.takes_root.then(|| code.allocate(Form::Thunk, program.symbols.black_hole(), &[])));
    code.finish(Exit::leave(ExitKind::TailCall(Callee::Direct(full.code)), &args));
    SaturatingEntry { held, apply, code: program.add_function(descriptor, &format!("saturate{held}"), function) }
}
