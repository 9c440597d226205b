//! Makes finished code smaller, by sharing what it repeats and by shortening its jumps.
//!
//! Notes are passed over when code is compared, so that they change none of it.

mod cross_jump;
mod edit;
mod link_register;
mod merge;
mod order;
mod outline;
mod size;

pub use cross_jump::cross_jump;
pub use merge::merge_functions;
pub use order::order_functions;
pub use outline::outline;
