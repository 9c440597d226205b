//! The passes from lifted IR to an object, as one list. Those on machine code have theirs in [`crate::machine`].

use super::step::{FunctionPass, ObjectPass, Rounds, Step, optional, required};
use crate::options::{Calls, Level};
use crate::{lower, opt, shrink};

const LOCAL: &[Level] = &[Level::O1];
const OPTIMISING: &[Level] = &[Level::O1, Level::O2, Level::Os];
const WHOLE_PROGRAM: &[Level] = &[Level::O2, Level::Os];
const SPEED: &[Level] = &[Level::O2];
const SIZE: &[Level] = &[Level::Os];

pub const ON_IR: &[Step] = &[
    Step::Program(required("lift", |program, _| program.prune())),
    Step::Each(&[
        optional("loops", LOCAL, |context, function| _ = opt::close_loops(context.symbol, function)),
        reals(LOCAL),
        escape(LOCAL),
        simplify(LOCAL),
    ]),
    Step::CalleesFirst(WHOLE_PROGRAM, &ROUNDS),
    Step::Program(optional("statics", WHOLE_PROGRAM, |program, _| opt::make_static(program))),
    Step::Program(optional("tables", WHOLE_PROGRAM, |program, _| opt::make_tables(program))),
    Step::CalleesFirst(WHOLE_PROGRAM, &ROUNDS),
    Step::Growing(optional("specialise", SPEED, opt::specialise), &ROUNDS),
    Step::CalleesFirst(SPEED, &ROUNDS),
    Step::Program(optional("entries", OPTIMISING, opt::add_saturating_entries)),
    Step::Growing(optional("specialise", SPEED, opt::specialise), &ROUNDS),
    Step::Program(optional("accumulate", SPEED, |program, _| opt::accumulate(program))),
    Step::Growing(optional("base-cases", SPEED, |program, _, tidy| opt::split_base_cases(program, tidy)), &ROUNDS),
    Step::CalleesFirst(WHOLE_PROGRAM, &ROUNDS),
    Step::Growing(optional("unfold", SPEED, |program, _, tidy| opt::unfold_recursion(program, tidy)), &ROUNDS),
    Step::CalleesFirst(
        SPEED,
        &Rounds {
            fewest: 0,
            most: 1,
            opening: &[optional("eager", SPEED, opt::run_thunks_eagerly)],
            following: &[simplify(SPEED)],
        },
    ),
    // No later pass lets a node stand for a copy of it, which may be written to.
    Step::Program(optional("constants", WHOLE_PROGRAM, |program, _| opt::make_constants_static(program))),
    Step::Program(optional("tables", WHOLE_PROGRAM, |program, _| opt::make_tables(program))),
    Step::Each(&[simplify(WHOLE_PROGRAM)]),
    Step::Program(optional("conventions", WHOLE_PROGRAM, |program, _| opt::choose_conventions(program))),
    Step::Program(required("trim", opt::trim_runtime)),
    Step::EachInRounds(&Rounds {
        fewest: 0,
        most: 1,
        opening: &[
            optional("nest", SPEED, |_, function| opt::nest_loops(function)),
            optional("bounds", SPEED, |_, function| opt::hoist_index_checks(function)),
        ],
        following: &[simplify(SPEED)],
    }),
    Step::Each(&[
        optional("headers", SPEED, opt::carry_headers),
        optional("delay", WHOLE_PROGRAM, |context, function| opt::delay_allocations(context.scale(), function)),
        optional("sink", OPTIMISING, |context, function| opt::sink(function, context.favours_size())),
        optional("anticipate", SPEED, |context, function| {
            if context.options.cpu.fpu.is_some() {
                opt::anticipate_reals(function);
            }
        }),
        optional("switch", OPTIMISING, |_, function| opt::build_switches(function)),
        optional("common", WHOLE_PROGRAM, |_, function| opt::share_common_starts(function)),
        optional("distances", OPTIMISING, |context, function| opt::compare_distances(context.symbols, function)),
        optional("hoist", SPEED, |context, function| {
            opt::hoist(context.symbols, context.options.cpu, context.symbol, function)
        }),
        required("heap-checks", |context, function| lower::check_heap(function, context.options.stress)),
        required("expand", |_, function| lower::expand(function)),
        required("soft-float", |context, function| lower::split_reals(context.symbols, context.options.cpu, function)),
        required("division", |context, function| {
            lower::expand_division(context.symbols, context.options.cpu, function)
        }),
        required("select", |context, function| lower::select_instructions(function, !context.favours_size())),
        required("dead-code", |_, function| opt::remove_dead_code(function)),
        required("lower", |context, function| {
            lower::lower_memory(context.symbols, context.options.for_library, function)
        }),
        optional("first-fields", SPEED, |_, function| lower::read_with_evaluations(function)),
    ]),
];

const ROUNDS: Rounds = Rounds {
    fewest: 1,
    most: 4,
    opening: &[
        optional("inline", WHOLE_PROGRAM, opt::inline_calls),
        optional("loops", WHOLE_PROGRAM, |context, function| opt::close_loops(context.symbol, function)),
        optional("thread", WHOLE_PROGRAM, |context, function| opt::thread_jumps(function, !context.favours_size())),
        optional("unbox", WHOLE_PROGRAM, |context, function| {
            opt::unbox_parameters(context.symbols, context.scale(), function)
        }),
    ],
    following: &[
        reals(WHOLE_PROGRAM),
        escape(WHOLE_PROGRAM),
        simplify(WHOLE_PROGRAM),
        optional("speculate", WHOLE_PROGRAM, opt::speculate),
    ],
};

const fn reals(levels: &'static [Level]) -> FunctionPass {
    optional("reals", levels, |_, function| opt::load_reals_whole(function))
}

const fn escape(levels: &'static [Level]) -> FunctionPass {
    optional("escape", levels, |context, function| {
        opt::virtualise(context.symbols, context.scale(), context.options.level == Level::O2, function)
    })
}

const fn simplify(levels: &'static [Level]) -> FunctionPass {
    optional("simplify", levels, opt::simplify)
}

/// Outlining adds calls, which would not capture their return addresses, and a call that does looks like a tail.
pub const ON_OBJECT: &[ObjectPass] = &[
    optional("merge", WHOLE_PROGRAM, |object, _| shrink::merge_functions(object)),
    optional("outline", SIZE, |object, options| {
        if options.calls == Calls::Link {
            shrink::outline(object);
        }
    }),
    optional("cross-jump", SIZE, |object, options| {
        if options.calls == Calls::Link {
            shrink::cross_jump(object);
        }
    }),
    optional("arrange", WHOLE_PROGRAM, |object, _| shrink::order_functions(object)),
];
