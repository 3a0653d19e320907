//! A [`Scene`], which is all that a picture shows, and the rays that are cast in one.

mod light;
pub(crate) mod raycast;
mod snapshot;

pub use light::{Light, Spot};
pub use snapshot::Scene;
