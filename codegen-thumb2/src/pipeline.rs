//! The passes from lifted IR to an object, as one list.

use crate::ir::{Function, Program, Symbol, Symbols, verify};
use crate::object::Object;
use crate::{Calls, Level, Options, emit, lower, machine, opt, shrink};
use rustc_hash::FxHashSet;
use std::fmt::Write;

/// What a pass on one function may look at.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub symbols: &'a Symbols,
    pub symbol: Symbol,
    pub options: &'a Options,
}

#[derive(Clone, Copy)]
enum Action {
    /// On each function, in parallel.
    Function(fn(Context, &mut Function)),
    Program(fn(&mut Program, &Options)),
}

struct Pass {
    name: &'static str,
    /// None for a pass that code generation cannot do without.
    levels: Option<&'static [Level]>,
    action: Action,
    /// The passes that run in rounds within this one, which looks at their switches and its own.
    inner: &'static [&'static str],
}

impl Pass {
    fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.inner.iter().copied())
    }
}

const OPTIMISING: &[Level] = &[Level::O1, Level::O2, Level::Os];
const WHOLE_PROGRAM: &[Level] = &[Level::O2, Level::Os];

const fn each(name: &'static str, levels: &'static [Level], run: fn(Context, &mut Function)) -> Pass {
    Pass { name, levels: Some(levels), action: Action::Function(run), inner: &[] }
}

const fn whole(name: &'static str, levels: &'static [Level], run: fn(&mut Program, &Options)) -> Pass {
    Pass { name, levels: Some(levels), action: Action::Program(run), inner: &[] }
}

const fn inline(levels: &'static [Level]) -> Pass {
    let inner = &["loops", "thread", "unbox", "reals", "escape", "simplify", "speculate"];
    Pass { inner, ..whole("inline", levels, opt::inline) }
}

const fn required(name: &'static str, action: Action) -> Pass {
    Pass { name, levels: None, action, inner: &[] }
}

const PASSES: &[Pass] = &[
    required("lift", Action::Program(|program, _| opt::prune(program))),
    each("loops", &[Level::O1], |context, function| opt::close_loops(context.symbol, function)),
    each("reals", &[Level::O1], |_, function| opt::load_reals_whole(function)),
    each("escape", &[Level::O1], |_, function| opt::virtualise(function, false)),
    each("simplify", &[Level::O1], |context, function| {
        opt::simplify(context.symbols, &opt::Templates::new(), function)
    }),
    inline(WHOLE_PROGRAM),
    whole("statics", WHOLE_PROGRAM, |program, _| opt::make_static(program)),
    inline(WHOLE_PROGRAM),
    whole("specialise", &[Level::O2], opt::specialise),
    inline(&[Level::O2]),
    whole("entries", OPTIMISING, opt::add_saturating_entries),
    whole("specialise", &[Level::O2], opt::specialise),
    whole("accumulate", &[Level::O2], opt::accumulate),
    whole("base-cases", &[Level::O2], opt::split_base_cases),
    inline(WHOLE_PROGRAM),
    whole("conventions", WHOLE_PROGRAM, |program, _| opt::choose_conventions(program)),
    each("bounds", &[Level::O2], |context, function| {
        if opt::hoist_index_checks(context.symbols, function) && context.options.allows("simplify") {
            opt::simplify(context.symbols, &opt::Templates::new(), function);
        }
    }),
    each("headers", &[Level::O2], |_, function| opt::carry_headers(function)),
    each("sink", OPTIMISING, |context, function| opt::sink(function, context.options.level == Level::Os)),
    each("switch", OPTIMISING, |_, function| opt::build_switches(function)),
    each("hoist", &[Level::O2], |context, function| opt::hoist(context.symbols, context.options.cpu, function)),
    required(
        "lower",
        Action::Function(|context, function| lower::lower(context.symbols, context.options.cpu, function)),
    ),
];

type ObjectPass = (&'static str, fn(&mut Object, &Options));

/// The passes on finished code, at `-Os`. Outlining adds calls, which would not capture their return addresses.
const SHRINKING: [ObjectPass; 2] = [
    ("merge", |object, _| shrink::merge_functions(object)),
    ("outline", |object, options| {
        if options.calls == Calls::Link {
            shrink::outline(object);
        }
    }),
];

/// The passes after which the IR can be dumped, in the order in which they first run.
pub fn ir_pass_names() -> Vec<&'static str> {
    distinct(PASSES.iter().flat_map(Pass::names))
}

/// The passes that can be turned off, in the same order.
pub fn optional_pass_names() -> Vec<&'static str> {
    let on_ir = PASSES.iter().filter(|pass| pass.levels.is_some()).flat_map(Pass::names);
    distinct(on_ir.chain(machine::machine_step_names()).chain(SHRINKING.map(|pass| pass.0)))
}

fn distinct(names: impl Iterator<Item = &'static str>) -> Vec<&'static str> {
    let mut seen = FxHashSet::default();
    names.filter(|&name| seen.insert(name)).collect()
}

/// The object, and the dumps that were asked for.
pub fn run(mut program: Program, options: &Options) -> (Object, String) {
    let dumps = run_on_ir(&mut program, options);
    let mut object = emit::emit(program, options);
    for (_, shrink) in SHRINKING.iter().filter(|pass| options.level == Level::Os && options.allows(pass.0)) {
        shrink(&mut object, options);
    }
    (object, dumps)
}

fn run_on_ir(program: &mut Program, options: &Options) -> String {
    let is_dumped = |pass: &Pass| pass.names().any(|name| options.dump_after.iter().any(|wanted| wanted == name));
    let is_on = |pass: &&Pass| {
        pass.levels
            .is_none_or(|levels| levels.contains(&options.level) && pass.names().any(|name| options.allows(name)))
    };
    let passes: Vec<_> = PASSES.iter().filter(is_on).collect();
    // A function goes through consecutive passes while it is in the cache, unless someone looks in between.
    let is_watched = |pass: &Pass| options.verify || is_dumped(pass);
    let fuses = |a: &&Pass, b: &&Pass| {
        matches!((a.action, b.action), (Action::Function(_), Action::Function(_))) && !is_watched(a)
    };
    let mut dumps = String::new();
    for group in passes.chunk_by(fuses) {
        run_group(program, group, options);
        let last = group[group.len() - 1];
        if is_dumped(last) {
            write!(dumps, "; after {}\n\n{program}", last.name).expect("a string takes any text");
        }
        if options.verify {
            verify_all(program, last.name);
        }
    }
    dumps
}

fn run_group(program: &mut Program, group: &[&Pass], options: &Options) {
    if let Action::Program(run) = group[0].action {
        return run(program, options);
    }
    program.for_each_function(|symbols, symbol, function| {
        for pass in group {
            if let Action::Function(run) = pass.action {
                run(Context { symbols, symbol, options }, function);
            }
        }
    });
}

fn verify_all(program: &Program, pass: &str) {
    for (symbol, function) in program.functions() {
        if let Err(fault) = verify(program, function) {
            panic!("the pass `{pass}` left faulty IR: {fault}\n{}", function.display(&program.symbols, symbol));
        }
    }
}
