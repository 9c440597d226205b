//! What people and debuggers need to read an object. None of it changes the code.

mod frame;
pub mod names;
mod unwind;

use crate::Options;
use crate::object::{Item, Object, Source};
use abc_parser::{Line, Module};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// Gives the symbols readable names and, with [`Options::annotate`], the code its unwind rules.
pub(crate) fn describe(object: &mut Object, modules: &[&Module], options: &Options) {
    let outlines: Vec<_> = modules.par_iter().map(|module| names::Outline::of(module)).collect();
    names::rename(object, &outlines);
    let source = |outline: &names::Outline| Source {
        module: outline.module.into(),
        path: names::file_symbol(outline.module).into(),
        functions: if options.annotate { outline.functions() } else { Vec::new() },
    };
    object.sources = outlines.iter().map(source).collect();
    object.debuggable = options.annotate;
    if options.annotate {
        unwind::add_rules(object);
    }
}

/// Puts each ABC instruction of an annotated object as a comment over its code. One that leaves no code goes with
/// the next that does.
pub fn add_listing(object: &mut Object, modules: &[&Module]) {
    let place = |item: &Item| if let Item::Source(origin) = *item { Some((origin.module, origin.line)) } else { None };
    let with_code: FxHashSet<_> = object.code.iter().flat_map(|code| &code.items).filter_map(place).collect();
    let lines: Vec<Vec<Line>> = modules.iter().map(|module| module.lines().iter().collect()).collect();
    let comments = |(module, number): (u32, u32)| {
        let lines = &lines[module as usize];
        let end = lines.partition_point(|line| line.number <= number);
        let start =
            lines[..end].iter().rposition(|line| line.number < number && with_code.contains(&(module, line.number)));
        let code = lines[start.map_or(0, |start| start + 1)..end].iter();
        let code = code.filter(|line| !matches!(line.item, abc_parser::Item::Directive(_)));
        code.map(move |line| {
            let colon = if matches!(line.item, abc_parser::Item::Label(_)) { ":" } else { "" };
            Item::Comment(format!("{}{colon}", modules[module as usize].display(line.item)).into())
        })
    };
    for code in &mut object.code {
        let mut latest = None;
        for item in std::mem::take(&mut code.items) {
            let new = place(&item).filter(|&place| latest.replace(place) != Some(place));
            code.items.extend(new.into_iter().flat_map(comments));
            code.items.push(item);
        }
    }
}
