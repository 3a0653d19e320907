//! OpenVDB files, of versions 222 to 225.
//!
//! A file holds named grids, each a transform and a shallow tree (Museth, "VDB: High-Resolution Sparse
//! Volumes with Dynamic Topology", 2013). A slot of a node is a child, or else a *tile*: one value for
//! the child's whole cube. Each tile and voxel is *active* or not.
//!
//! ```text
//! file       magic, versions, UUID, metadata, then for each grid:
//! grid       name, type, offsets, compression, metadata, transform, topology, leaves
//! topology   the root      any number of slots, each 4096 voxels wide
//!            upper nodes   32 x 32 x 32 slots of 128   ┐ masks of children and of active tiles, the
//!            lower nodes   16 x 16 x 16 slots of 8     ┘ tiles' values, and then each child
//! leaves     8 x 8 x 8 voxels each: the mask of active ones, and the values
//! ```
//!
//! All is little-endian, and in `[x][y][z]` order. The format is defined by OpenVDB's own `io` folder.

mod archive;
mod band;
mod blosc;
mod codec;
mod cursor;
mod export;
mod import;
mod level_set;
mod outline;
mod resampling;
mod topology;
mod transform;
mod tree;
mod tree_writer;
mod volume;

pub use self::archive::{Grid, read_grids};
pub(crate) use self::export::export;
pub(crate) use self::import::import;
