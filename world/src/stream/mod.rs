//! Keeping the part of a generated world that is near some moving points, and no more.

mod chunks;
mod focus;
mod loose;
mod pool;
mod ready;
mod streamer;

pub use focus::Focus;
pub use ready::Ready;
pub use streamer::{StreamOptions, Streamer};
