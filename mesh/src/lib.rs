//! Whole meshes of a world's surface, and what can be measured on them.

mod error;
mod fans;
mod mesh;
mod topology;

pub use error::{Error, Result};
pub use mesh::Mesh;
pub use topology::Topology;
