//! Meshes in nested rings of detail, as in a geometry clipmap, that together form one closed surface.
//!
//! ```text
//! ┌───────────────┬───────────────┐   A chunk has 64 cells a side at every level of detail. It leaves
//! │               │               │   out each octant in which a finer chunk is shown.
//! │       ┌───┬───┼───────┐       │
//! │   2   │ 0 │ 0 │   1   │   2   │   Where two levels meet, the finer chunk makes the faces of both
//! │       ├───┼───┤       │       │   sides, and the coarser one makes none. Smooth vertices on such a
//! │       │ 0 │ 1 │       │       │   wall stay on the grid, so the wall is flat.
//! └───────┴───┴───┴───────┴───────┘
//! ```
//!
//! So a mesh depends on the voxels and on which level is shown around it, and on nothing else. All the
//! meshes that one change touches are reported together.
//!
//! | Step | Modules |
//! |---|---|
//! | Which chunks are shown | [`layout`], [`plan`] |
//! | Which need a new mesh | [`changes`], [`ring_view`] |
//! | One chunk's cells | [`sources`], [`downsample`] |
//! | Their faces | [`mesher`], [`seams`], [`nets`] |
//! | Their vertices | [`light`], [`packer`], [`vertex`] |

mod changes;
mod chunk_id;
mod downsample;
mod instances;
mod layout;
mod light;
mod mesher;
mod nets;
mod packer;
mod plan;
mod report;
mod ring_view;
mod round;
mod seams;
mod sources;
mod vertex;
mod workers;

pub use chunk_id::ChunkId;
pub use report::{ModelId, Placement, ViewChange};
pub use ring_view::{RingOptions, RingView};
pub use vertex::{PackedVertex, RingMesh, Triangles};
