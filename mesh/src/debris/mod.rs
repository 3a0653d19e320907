//! Pieces of a world as rigid bodies, from when they are cut loose until they rest.
//!
//! Rapier's floats have 24 bits, so one origin cannot serve players who are far apart. Pieces near each
//! other share a *zone*: a Rapier world whose origin is where its first piece was. It lasts while it
//! has pieces.

mod boxes;
mod ground;
mod simulation;
mod zone;

pub use simulation::{Debris, DebrisOptions};
pub use zone::Velocity;
