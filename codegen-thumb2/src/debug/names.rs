//! Readable names: `Module.function` for a function's strict entry, and `Module.function[role]` for its other symbols.
//!
//! The Clean compiler spells a label `e_Module_sname` if it is exported, and else `s12`, or `sname.12` on request.
//! The letters before the name say which entry it is. A function that the ABC only numbers is called `_12`.
//! In an ELF file, a module's local symbols follow its [`file_symbol`].

use crate::abi::runtime;
use crate::object::{Object, Origin, Piece, Prefix, Symbol};
use abc_parser::{Directive, Instruction, Item, Label, Module};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// Stands for the module of the strings and nodes that all modules of a program share.
pub const SHARED_MODULE: &str = "_shared";
/// A mapping symbol for data that belongs to the symbol after it, such as a thunk's arity.
pub const PREFIX_SYMBOL: &str = "$d.prefix";

const FILE_SUFFIX: &str = ".abc";
const DATA_ROLE: &str = "data";
/// By the first letters of a label.
const ROLES: [(&str, &str); 13] = [
    ("s", ""),
    ("n", "node"),
    ("c", "node"),
    ("ea", "eval"),
    ("eu", "update"),
    ("l", "apply"),
    ("a", "saturated"),
    ("i", "instance"),
    ("d", DATA_ROLE),
    ("k", DATA_ROLE),
    ("r", DATA_ROLE),
    ("t", DATA_ROLE),
    ("x_", DATA_ROLE),
];

/// The name of a module's `STT_FILE` symbol.
pub fn file_symbol(module: &str) -> String {
    format!("{module}{FILE_SUFFIX}")
}

/// The inverse of [`file_symbol`].
pub fn module_of(file_symbol: &str) -> Option<&str> {
    file_symbol.strip_suffix(FILE_SUFFIX)
}

/// The `Module.function` of a symbol's name.
pub fn without_role(name: &str) -> &str {
    name.strip_suffix(']').and_then(|name| name.rsplit_once('[')).map_or(name, |(function, _)| function)
}

/// Gives the `Module.function` whose code has a line of the ABC.
pub fn function_by_line(abc: &Module) -> impl Fn(u32) -> Option<String> + use<> {
    let functions = Outline::of(abc).functions();
    move |line| Some(functions[..functions.partition_point(|&(first, _)| first <= line)].last()?.1.clone())
}

/// What a label says about itself.
#[derive(Clone, Copy)]
struct Meaning<'m> {
    /// A name or a number.
    function: &'m str,
    role: &'static str,
}

impl<'m> Meaning<'m> {
    /// For a symbol that is no label. The Start rule is often inlined into the program's entry.
    fn of_own_name(name: &'m str) -> Meaning<'m> {
        let (function, role) = if name == runtime::START { ("Start", "program") } else { (name, "") };
        Meaning { function, role }
    }

    /// For a local label that is a letter and a name, without a number. That of a CAF declares no name.
    fn of_data(label: &'m str, declared_name: &str) -> Option<Meaning<'m>> {
        let function = match declared_name {
            "" => label.strip_prefix('v'),
            _ => label.strip_prefix(['d', 'k', 'r']).filter(|&rest| rest == declared_name),
        };
        function.filter(|name| !name.is_empty()).map(|function| Meaning { function, role: DATA_ROLE })
    }

    fn of(label: &'m str, module: &str) -> Meaning<'m> {
        let after_module = |start| label.strip_prefix(start)?.strip_prefix(module)?.strip_prefix('_');
        let with_role = |text: &'m str| {
            let (rest, role) = ROLES.iter().find_map(|&(letters, role)| Some((text.strip_prefix(letters)?, role)))?;
            Some(Meaning { function: without_numbers(rest), role }).filter(|meaning| !meaning.function.is_empty())
        };
        let is_generated = |meaning: &Meaning| is_number(meaning.function) || without_numbers(label) != label;
        (after_module("e_").and_then(with_role))
            .or_else(|| after_module("__").map(|function| Meaning { function, role: "" }))
            .or_else(|| with_role(label).filter(is_generated))
            .unwrap_or(Meaning { function: label, role: "" })
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn without_numbers(name: &str) -> &str {
    name.rsplit_once('.').filter(|(_, last)| is_number(last)).map_or(name, |(rest, _)| without_numbers(rest))
}

/// A line that defines an entry or data.
struct Definition<'m> {
    line: u32,
    meaning: Meaning<'m>,
    is_entry: bool,
}

/// The definitions of a module, in order.
pub(super) struct Outline<'m> {
    pub module: &'m str,
    definitions: Vec<Definition<'m>>,
    /// The names that descriptors, messages and exported entries give to numbered functions.
    numbered: FxHashMap<&'m str, &'m str>,
}

impl<'m> Outline<'m> {
    pub fn of(abc: &'m Module) -> Outline<'m> {
        let module = abc.header().name.as_deref().unwrap_or("abc");
        let mut outline = Outline { module, definitions: Vec::new(), numbered: FxHashMap::default() };
        // An `.o` starts an entry, unless it gives the results of a call.
        let (mut after_call, mut at_entry, mut label_before) = (false, false, None);
        for line in abc.lines().iter() {
            let mut define = |label: Label, name: Option<&'m str>, is_entry: bool| {
                let data = name.filter(|_| !is_entry).and_then(|name| Meaning::of_data(abc.name(label), name));
                let meaning = data.unwrap_or_else(|| Meaning::of(abc.name(label), module));
                let name = name.filter(|name| is_number(meaning.function) && is_printable(name) && !is_number(name));
                outline.numbered.extend(name.map(|name| (meaning.function, name)));
                outline.definitions.push(Definition { line: line.number, meaning, is_entry });
                meaning.function
            };
            match line.item {
                Item::Instruction(instruction) => {
                    use Instruction::{Jrsr, Jsr, JsrI};
                    after_call = matches!(instruction, Jsr { .. } | Jrsr { .. } | JsrI { .. });
                    (at_entry, label_before) = (false, None);
                }
                Item::Label(label) if at_entry => label_before = Some(define(*label, label_before, true)),
                Item::Label(_) => {}
                Item::Directive(Directive::O { .. }) => at_entry |= !std::mem::take(&mut after_call),
                Item::Directive(directive) => {
                    if let Some((label, name)) = named_data(directive) {
                        define(label, str::from_utf8(name).ok(), false);
                    }
                }
            }
        }
        outline
    }

    fn title(&self, function: &str) -> String {
        let function = self.numbered.get(function).unwrap_or(&function);
        [self.module, if is_number(function) { "._" } else { "." }, function].concat()
    }

    /// See [`crate::object::Source::functions`].
    pub fn functions(&self) -> Vec<(u32, String)> {
        let entries = self.definitions.iter().filter(|definition| definition.is_entry);
        entries.map(|entry| (entry.line, self.title(entry.meaning.function))).collect()
    }

    fn meaning_at(&self, line: u32) -> Option<Meaning<'m>> {
        let index = self.definitions.binary_search_by_key(&line, |definition| definition.line).ok()?;
        let Definition { meaning, is_entry, .. } = self.definitions[index];
        Some(if is_entry { meaning } else { Meaning { role: DATA_ROLE, ..meaning } })
    }
}

fn is_printable(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic())
}

fn named_data(directive: &Directive) -> Option<(Label, &[u8])> {
    use Directive::*;
    match directive {
        Desc { label, name, .. } | DescExp { label, name, .. } | DescS { label, name, .. } => Some((*label, name)),
        DescN { label, name, .. } | Desc0 { label, name, .. } | Record { label, name, .. } => Some((*label, name)),
        String { label, text: name } | Module { label, name, .. } => Some((*label, name)),
        Caf { label, .. } => Some((*label, &[])),
        _ => None,
    }
}

/// Renames the local definitions, and gives the global ones, which the linker knows by their labels, an alias.
pub(super) fn rename(object: &mut Object, outlines: &[Outline]) {
    let is_defined = definitions(object);
    let mut uses: FxHashMap<String, u32> = FxHashMap::default();
    uses.reserve(object.symbols.len());
    // The passes name what they derive from a symbol after it, and give it the same origin.
    let mut originals = FxHashMap::default();
    let mut names = Vec::new();
    for (symbol, info) in &object.symbols {
        if info.global || !is_defined[symbol] || info.origin.is_none() {
            uses.extend(info.name.contains('.').then(|| (info.name.clone(), 1)));
        }
    }
    for (symbol, info) in &object.symbols {
        let Some(Origin { module, line, .. }) = info.origin else { continue };
        let original = &**originals.entry((module, line)).or_insert(&info.name);
        if is_defined[symbol] {
            let outline = &outlines[module as usize];
            let derived = info.name.strip_prefix(original);
            let own = if derived.is_some() { original } else { &info.name };
            let meaning = derived.and(outline.meaning_at(line)).unwrap_or(Meaning::of_own_name(own));
            let role = [meaning.role, derived.unwrap_or_default()].concat();
            names.push((symbol, distinct(outline.title(meaning.function), role.trim_start_matches('.'), &mut uses)));
        }
    }
    for (symbol, name) in names {
        let info = &mut object.symbols[symbol];
        if info.global { info.alias = Some(name) } else { info.name = name }
    }
}

fn distinct(title: String, role: &str, uses: &mut FxHashMap<String, u32>) -> String {
    let name = if role.is_empty() { title } else { [&title, "[", role, "]"].concat() };
    let count = uses.entry(name.clone()).or_default();
    *count += 1;
    match *count {
        1 => name,
        count if role.is_empty() => distinct(name, &count.to_string(), uses),
        count => distinct(without_role(&name).into(), &format!("{role}.{count}"), uses),
    }
}

fn definitions(object: &Object) -> SecondaryMap<Symbol, bool> {
    let mut is_defined = SecondaryMap::with_capacity(object.symbols.len());
    for code in &object.code {
        is_defined[code.symbol] = true;
        if let Prefix::Jump { entry, .. } = code.prefix {
            is_defined[entry] = true;
        }
    }
    for piece in object.data.iter().flat_map(|datum| &datum.pieces) {
        if let Piece::Symbol(symbol) = *piece {
            is_defined[symbol] = true;
        }
    }
    is_defined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_of_every_style_get_the_name_of_their_function() {
        let labels = [
            ("e_A_b.C_s+;6", "A_b.C.+;6"),
            ("s7", "A_b.C.+;6"),
            ("e_A_b.C_eaRecord.field", "A_b.C.Record.field"),
            ("__A_b.C_Start", "A_b.C.Start"),
            ("nsum.12.1", "A_b.C.sum"),
            ("n3", "A_b.C.described"),
            ("ea4", "A_b.C._4"),
            ("sum", "A_b.C.sum"),
        ];
        let entry =
            |(label, _): (&str, &str)| format!(".o 0 0\n{label}\n{}", if label.contains('+') { "" } else { "\trtn\n" });
        let text = format!(
            ".comp 920 000111000000000\n.endinfo\n.module m \"A_b.C\"\n.descn d3 n3 0 0 \"described\"\n{}\tjsr s7\n.o 0 0\ncase.1\n",
            labels.map(entry).concat()
        );
        let module = abc_parser::parse(text.as_bytes()).unwrap();
        let titles: Vec<_> = Outline::of(&module).functions().into_iter().map(|(_, title)| title).collect();
        assert_eq!(titles, labels.map(|(_, title)| title));
    }

    #[test]
    fn equal_names_are_numbered() {
        let mut uses = FxHashMap::default();
        let names = ["", "node", "", "node", "node.2"].map(|role| distinct("M.f".into(), role, &mut uses));
        assert_eq!(names, ["M.f", "M.f[node]", "M.f[2]", "M.f[node.2]", "M.f[node.2.2]"]);
    }
}
