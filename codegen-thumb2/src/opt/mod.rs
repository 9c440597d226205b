//! Optimisations on the IR. [`crate::pipeline`] lists them in order.
//!
//! Each says in its header why it is sound, from what [`crate::analysis`] takes compiled Clean to guarantee. Sound
//! means the same results and effects in the same order, and the space that [`crate::analysis::space`] allows.

mod accumulate;
mod anticipate;
mod base_cases;
mod bounds;
mod candidates;
mod clean;
mod common;
mod context;
mod conventions;
mod cost;
mod delay;
mod distances;
mod eager;
mod entries;
mod escape;
mod headers;
mod hoist;
mod inline;
mod loops;
mod nest;
mod reals;
mod repair;
mod simplify;
mod sink;
mod specialise;
mod speculate;
mod splice;
mod statics;
mod switch;
mod tables;
mod thread;
mod trim;
mod unbox;
mod unfold;

pub use accumulate::accumulate;
pub use anticipate::anticipate_reals;
pub use base_cases::split_base_cases;
pub use bounds::hoist_index_checks;
pub use clean::remove_dead_code;
pub use common::share_common_starts;
pub use context::{Context, Survey, Tidy};
pub use conventions::choose_conventions;
pub use delay::delay_allocations;
pub use distances::compare_distances;
pub use eager::run_thunks_eagerly;
pub use entries::add_saturating_entries;
pub use escape::virtualise;
pub use headers::carry_headers;
pub use hoist::hoist;
pub use inline::inline_calls;
pub use loops::close_loops;
pub use nest::nest_loops;
pub use reals::load_reals_whole;
pub use simplify::{simplify, speculate};
pub use sink::sink;
pub use specialise::specialise;
pub use statics::{make_constants_static, make_static};
pub use switch::build_switches;
pub use tables::make_tables;
pub use thread::thread_jumps;
pub use trim::trim_runtime;
pub use unbox::unbox_parameters;
pub use unfold::unfold_recursion;
