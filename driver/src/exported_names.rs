//! What GraphCopy's variants with names need of a program.
//!
//! They write a node's module and name, and the reader looks that up in the symbol table of its own executable, in
//! upstream's spelling. So exported descriptors and thunks are kept, even if the reader never builds one itself.

use std::collections::{HashMap, HashSet};
use std::mem;

use abc_parser::{Directive, Item, Label, Module, Reach};
use codegen_thumb2::object::{Object, Piece, SymbolInfo};
use codegen_thumb2::{Compiled, Options, Problem, Scope, abi};

/// The module that reads the symbol table. Both the writer and the reader import it.
const SYMBOL_READER: &str = "symbols_in_program";

/// The copies that one makes of a thunk keep the name, though their fields mean something else. The other takes the
/// thunks that this program builds for all that there are.
const UNSUITABLE_PASSES: [&str; 2] = ["specialise", "evaluated"];

/// Upstream writes each of these characters as an underscore and its code.
const CODES: [(char, &str); 25] = [
    ('_', "_"),
    ('!', "NE"),
    ('"', "N"),
    ('#', "H"),
    ('$', "ND"),
    ('%', "NP"),
    ('&', "NA"),
    ('\'', "NS"),
    ('*', "M"),
    ('+', "A"),
    ('-', "S"),
    ('.', "P"),
    ('/', "D"),
    (':', "C"),
    (';', "I"),
    ('<', "L"),
    ('=', "E"),
    ('>', "G"),
    ('?', "Q"),
    ('@', "NT"),
    ('\\', "NB"),
    ('^', "NC"),
    ('`', "B"),
    ('|', "O"),
    ('~', "T"),
];

/// As [`codegen_thumb2::compile`], from which it differs only for a whole program that looks names up.
pub fn compile(modules: &[Module], scope: Scope, options: &Options) -> Result<Compiled, Vec<Problem>> {
    let all: Vec<_> = modules.iter().collect();
    let looks_names_up = modules.iter().any(|module| module.header().name.as_deref() == Some(SYMBOL_READER));
    let (Scope::Program { roots }, true) = (scope, looks_names_up) else {
        return codegen_thumb2::compile(&all, scope, options);
    };
    let mut options = options.clone();
    options.disabled_passes.extend(UNSUITABLE_PASSES.map(String::from));
    let reach = Reach::of(modules);
    // What the program itself cannot reach may be code that cannot run here. Its module then keeps no more than it must,
    // and if that does not help, nor does any other.
    let mut keeps_all = vec![true; modules.len()];
    loop {
        let mut kept = Vec::new();
        for (index, module) in modules.iter().enumerate() {
            let labels = node_labels(module).filter(|&label| keeps_all[index] || reach.includes_label(index, label));
            kept.extend(labels.map(|label| module.name(label)));
        }
        match codegen_thumb2::compile(&all, Scope::Program { roots: &[roots, &kept].concat() }, &options) {
            Ok(mut compiled) => {
                respell(&mut compiled.object, &kept, roots);
                return Ok(compiled);
            }
            Err(problems) if !keeps_all.contains(&true) => return Err(problems),
            Err(problems) if problems.iter().all(|problem| !keeps_all[problem.module]) => keeps_all.fill(false),
            Err(problems) => problems.iter().for_each(|problem| keeps_all[problem.module] = false),
        }
    }
}

/// The exported labels that a node's header may stand for.
fn node_labels(module: &Module) -> impl Iterator<Item = Label> {
    use Directive::{Desc, Desc0, DescExp, N, Nu, Record};
    let (exported, mut awaits_thunk) = (module.exports().collect::<HashSet<_>>(), false);
    module.items().iter().filter_map(move |item| {
        let label = match item {
            Item::Directive(it @ (Desc { .. } | DescExp { .. } | Desc0 { .. } | Record { .. })) => it.data_label(),
            Item::Directive(N { .. } | Nu { .. }) => {
                awaits_thunk = true;
                None
            }
            Item::Label(label) => mem::take(&mut awaits_thunk).then_some(*label),
            _ => None,
        };
        label.filter(|label| exported.contains(label))
    })
}

/// Gives the labels upstream's spelling. The runtime refers to `roots`, which keep ours as well.
fn respell(object: &mut Object, labels: &[&str], roots: &[&str]) {
    let spellings: HashMap<_, _> = labels.iter().map(|label| (abi::symbol_name(label), spelling(label))).collect();
    let mut second_names = HashMap::new();
    for (symbol, info) in object.symbols.iter_mut().filter(|(_, info)| info.global) {
        match spellings.get(&info.name).cloned() {
            Some(name) if roots.contains(&info.name.as_str()) => _ = second_names.insert(symbol, name),
            Some(name) => info.name = name,
            None => {}
        }
    }
    for datum in &mut object.data {
        let named = datum.pieces.iter().enumerate().find_map(|(place, piece)| match piece {
            Piece::Symbol(symbol) => Some((place, second_names.remove(symbol)?)),
            _ => None,
        });
        if let Some((place, name)) = named {
            let second = object.symbols.push(SymbolInfo { name, global: true, ..SymbolInfo::default() });
            datum.pieces.insert(place, Piece::Symbol(second));
        }
    }
}

fn spelling(label: &str) -> String {
    let code = |letter| CODES.iter().find(|(coded, _)| *coded == letter);
    label.chars().map(|letter| code(letter).map_or(letter.to_string(), |(_, code)| format!("_{code}"))).collect()
}
