//! The records of a program, and which of them an instruction without a descriptor may be reading.
//!
//! The compiler reads a record only if it has seen its type, so the candidates are the module's own records and
//! those that its `.depend`s export. The exception is the unboxed list or maybe of a record: each module has a
//! descriptor of its own for that, and reads the nodes of all the others.

use rustc_hash::{FxHashMap, FxHashSet};

use super::slots::{Value, words};
use crate::{Directive, Item, Kind, Label, Module, Rewriter};

const SYSTEM_MODULE: &str = "_system";
/// Nodes with so few fields include strings, arrays and basic values, which code blocks read as if they were records.
const MOST_BUILT_IN_FIELDS: u32 = 2;

pub struct Record {
    /// The name of its label.
    pub label: String,
    module: usize,
    is_exported: bool,
    a_size: u32,
    pub fields: Vec<Value>,
}

fn is_shared(label: &str) -> bool {
    label.contains("_Cons#") || label.contains("_Just#")
}

/// Exports the descriptors of unboxed lists and maybes under names of their own, so that any module can test for them.
pub fn export_shared(module: &mut Module) {
    let exports: FxHashSet<_> = module.exports().collect();
    let shared = |item: &Item| match *item {
        Item::Directive(Directive::Record { label, b_size: 1.., .. }) => {
            Some(label).filter(|&label| is_shared(module.name(label)) && !exports.contains(&label))
        }
        _ => None,
    };
    if module.items().iter().any(|item| shared(item).is_some()) {
        let mut out = Rewriter::new(module);
        for (position, line) in module.lines().iter().enumerate() {
            if let Some(label) = shared(line.item) {
                let owner = module.header().name.as_deref().unwrap_or_default();
                out.number = line.number;
                out.rename(label, format!("e_{owner}_{}", module.name(label)));
                out.directive(Directive::Export { labels: [label].into() });
            }
            out.keep(position);
        }
        *module = out.finish();
    }
}

/// The unboxed fields in a record's type string. Its other characters are pointers, brackets and marks.
pub fn unboxed_fields(types: &str) -> Vec<Value> {
    let kinds = types.chars().filter(char::is_ascii_lowercase).filter_map(Kind::from_letter);
    kinds.flat_map(Value::of).copied().collect()
}

pub struct Records {
    all: Vec<Record>,
    exported: FxHashMap<String, usize>,
    module_names: Vec<String>,
}

impl Records {
    pub fn of(modules: &[Module]) -> Self {
        let mut all = Vec::new();
        for (index, module) in modules.iter().enumerate() {
            let exports: FxHashSet<_> = module.exports().collect();
            for item in module.items() {
                if let Item::Directive(Directive::Record { label, types, a_size, .. }) = item {
                    all.push(Record {
                        label: module.name(*label).to_owned(),
                        module: index,
                        is_exported: exports.contains(label),
                        a_size: *a_size,
                        fields: unboxed_fields(types),
                    });
                }
            }
        }
        let exported = all.iter().enumerate().filter(|(_, record)| record.is_exported);
        Self {
            exported: exported.map(|(index, record)| (record.label.clone(), index)).collect(),
            module_names: modules.iter().map(|module| module.header().name.clone().unwrap_or_default()).collect(),
            all,
        }
    }

    pub fn seen_from(&self, index: usize, module: &Module) -> Scope<'_> {
        let depends: FxHashSet<_> = module.header().depends.iter().map(String::as_str).chain([SYSTEM_MODULE]).collect();
        let mut scope = Scope::default();
        for record in &self.all {
            let is_imported = is_shared(&record.label) || depends.contains(&*self.module_names[record.module]);
            if record.module == index || record.is_exported && is_imported {
                scope.by_shape.entry((record.a_size, record.fields.len() as u32)).or_default().push(record);
                if record.fields.contains(&Value::REAL) {
                    scope.widened_shapes.insert((record.a_size, words(&record.fields)));
                }
            }
        }
        for label in (0..module.label_count() as u32).map(Label) {
            scope.by_label.push(match module.name(label) {
                "REAL" | "REAL32" => Some(&[Value::REAL]),
                name => self.exported.get(name).map(|&index| &*self.all[index].fields),
            });
        }
        for record in self.all.iter().filter(|record| record.module == index) {
            module.find(&record.label).into_iter().for_each(|own| scope.by_label[own.index()] = Some(&record.fields));
        }
        scope
    }
}

/// The records that one module can know of.
#[derive(Default)]
pub struct Scope<'r> {
    by_label: Vec<Option<&'r [Value]>>,
    /// By their numbers of pointers and of unboxed fields.
    by_shape: FxHashMap<(u32, u32), Vec<&'r Record>>,
    /// The numbers of pointers and of unboxed words in the records that hold a Real.
    widened_shapes: FxHashSet<(u32, u32)>,
}

impl<'r> Scope<'r> {
    /// The unboxed fields of a record, or the one of a Real. Any other descriptor has only words.
    pub fn fields(&self, descriptor: Label) -> Option<&'r [Value]> {
        self.by_label[descriptor.index()]
    }

    pub fn with_shape(&self, a_size: u32, b_size: u32) -> &[&'r Record] {
        self.by_shape.get(&(a_size, b_size)).map_or(&[], Vec::as_slice)
    }

    /// Whether a code block might use these sizes to count plain words, in a node that is none of those records.
    pub fn may_count_words(&self, a_size: u32, b_size: u32) -> bool {
        a_size + b_size <= MOST_BUILT_IN_FIELDS || self.widened_shapes.contains(&(a_size, b_size))
    }
}
