//! The steps. Each file's header says why its change is sound.

pub mod erratum;
pub mod evaluations;
pub mod free_link;
pub mod jumps;
pub mod narrow;
pub mod order;
pub mod predicate;
pub mod preload;
pub mod result_flags;
pub mod returns;
pub mod reuse_flags;
pub mod schedule;
pub mod tails;
pub mod writeback;
