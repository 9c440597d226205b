//! The Clean installation: its libraries, and its compiler from Clean to ABC.

mod compiler;
mod installation;
mod options;
mod overlay;

pub use compiler::Compiler;
pub use installation::{HOW_TO_INSTALL, Installation};
pub use options::{CompilerOptions, ModuleOptions};
