//! A mesh for each chunk of a world, kept up from diffs, for engines that rasterise.

mod arrays;
mod bricks;
mod chunk;
#[cfg(feature = "rapier")]
mod colliders;
mod dirty;
mod greedy;
mod mesh_view;
mod rings;
mod styles;

pub use arrays::{Arrays, ChunkMesh};
#[cfg(feature = "rapier")]
pub use colliders::Colliders;
#[cfg(feature = "rapier")]
pub(crate) use colliders::chunk_collider;
pub use mesh_view::{ChunkChange, ChunkMesher, MeshView, ViewOptions};
pub use rings::{
    ChunkId, ModelId, PackedVertex, Placement, RingMesh, RingOptions, RingView, Triangles,
    ViewChange,
};
pub use styles::Purpose;
