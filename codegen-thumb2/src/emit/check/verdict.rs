//! The outcome of a check.

/// An error is the cause of a fault.
pub type Verdict<T = ()> = Result<T, String>;

pub fn require(holds: bool, cause: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(cause()) }
}
