//! A sparse voxel DAG: one growing octree, in which equal subtrees are stored once (Kämpe, Sintorn
//! and Assarsson, "High Resolution Sparse Voxel DAGs", 2013).
//!
//! Nodes never change, and a world is a root. A [`Snapshot`] is such a root. A [`Transaction`]
//! edits by copy-on-write: it makes a new root that shares every node that it did not touch, and
//! its new nodes are deduplicated by hash-consing. Two snapshots are compared by skipping what they
//! share. A [`Store`] owns the nodes, in memory or in a mapped file. This crate knows material ids,
//! and leaves what they look like to `budwood-world`.
//!
//! ```
//! use budwood_octree::{MaterialId, Ray, Region, Shape, Store, Voxel};
//!
//! let stone = Voxel::ground(MaterialId::new(1)?);
//! let mut store = Store::new();
//! let empty = store.empty(Voxel::AIR);
//!
//! // A slab 2^41 voxels wide, with a crater in it.
//! let mut edit = store.edit(&empty)?;
//! let slab = Region::new([-1 << 40, -100, -1 << 40], [1 << 40, 0, 1 << 40])?;
//! edit.fill(&Shape::cuboid(slab), stone)?;
//! edit.fill(&Shape::sphere([0, 0, 0], 20.0), Voxel::AIR)?;
//! let world = edit.finish()?;
//!
//! let hit = world.reader().cast(&Ray::new([0, 50, 0], [0.0, -1.0, 0.0])?)?;
//! assert_eq!(hit.map(|hit| hit.distance), Some(70.0));
//! assert_eq!(world.bounds()?, Some(slab));
//! # Ok::<(), budwood_octree::Error>(())
//! ```

pub mod backend;
mod chunk;
#[cfg(feature = "conformance")]
pub mod conformance;
mod crossing;
mod cursor;
mod edit;
mod encoding;
mod error;
mod field;
mod file;
mod interrupt;
mod mapped_blocks;
mod mapping;
mod node;
mod pattern;
mod query;
mod ray;
mod reader;
mod simd;
mod snapshot;
mod space;
mod store;
mod surface;
mod transaction;
mod tree;
mod voxel;

pub use chunk::Chunk;
pub use crossing::Crossing;
pub use cursor::{Kind, Node, NodeKey};
pub use edit::{Blend, Conflict};
pub use error::{Error, FileError, FileProblem, Result};
pub use field::{Field, Overlap, Shape, Solid};
pub use file::{Contents, Record};
pub use glam;
pub use node::Summary;
pub use query::{Census, Change, Changes, Diff, DiffTotals, Digest, Sharing};
pub use ray::{Hit, PixelHit, Ray, RayGrid};
pub use reader::Reader;
pub use snapshot::Snapshot;
pub use space::{Axis, CHUNK_SIDE, COARSEST_LOD, Edge, Level, Point, Region};
pub use store::Store;
pub use surface::{Feature, Leaf, Mean, Plane, Qef, Solver};
pub use transaction::Transaction;
pub use voxel::{MaterialId, Voxel};
