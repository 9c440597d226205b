//! Why code cannot be widened.

/// The compiler's own code has none of these faults: they come from code blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// One value is used as a Real and as something else.
    Confusion,
    /// The B stack has fewer or more slots than the code expects.
    Depth,
    /// A node is given another number of fields than it is declared with.
    Size,
}
