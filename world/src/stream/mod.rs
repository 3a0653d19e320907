//! Keeping the part of a generated world that is near a moving point, and no more.

mod focus;
mod pool;
mod ready;
mod streamer;

pub use ready::Ready;
pub use streamer::{StreamOptions, Streamer};
