//! A [`Scene`], which is all that a picture shows, and the rays that are cast in one.

pub(crate) mod raycast;
mod snapshot;

pub use snapshot::Scene;
