//! Why code cannot be widened.

/// These come from code blocks, or now and then from a fault of the Clean compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// One value is used as a Real and as something else.
    Confusion,
    /// The B stack has fewer or more slots than the code expects.
    Depth,
    /// A node is given another number of fields than it is declared with.
    Size,
}
