//! The command as its users see it. No test here needs a Clean installation.

mod assembly;
mod boards;
mod clm;
mod commands;
mod corrections;
mod debugging;
mod embedding;
#[path = "../support/files.rs"]
mod files;
mod graph_copy;
mod modules;
mod native;
mod profiling;
mod projects;
mod runtime;
mod safety;
mod samples;
mod scaling;
#[path = "../support/shapes.rs"]
mod shapes;
mod size;
mod small;
mod sources;
#[path = "../support/mod.rs"]
mod support;
mod targets;
mod word_size;
