//! Tests of everything after register allocation: the machine steps, encodings, layout, ELF and assembly text.
//!
//! They need the `arm-linux-gnueabihf` binutils and `qemu-arm`, and fail without them.

mod build;
mod encodings;
mod execution;
mod linking;
mod random;
#[path = "../support/same_code.rs"]
mod same_code;
mod shapes;
mod steps;
