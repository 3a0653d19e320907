//! A mesh for each chunk of a world, kept up from diffs, for engines that rasterise.

mod arrays;
mod bricks;
mod chunk;
#[cfg(feature = "rapier")]
mod colliders;
mod dirt;
mod follower;
mod greedy;
mod styles;

pub use arrays::{Arrays, ChunkMesh};
#[cfg(feature = "rapier")]
pub use colliders::Colliders;
pub use follower::{ChunkChange, ChunkMesher, MeshView, ViewOptions};
pub use styles::Purpose;
