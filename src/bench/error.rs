//! What can go wrong, with the value and the limit.

use crate::{mesh, octree, world};

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why nothing could be measured.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no voxels in the world, or in the box.
    #[error("there are no voxels to measure")]
    Empty,
    /// The box is too large to copy.
    #[error("the box has {voxels} voxels, over the limit of {limit}")]
    TooLarge {
        /// Its volume.
        voxels: u128,
        /// The largest allowed.
        limit: u128,
    },
    /// A problem with coordinates or the world's file.
    #[error(transparent)]
    Octree(#[from] octree::Error),
    /// A problem with the world or its generator.
    #[error(transparent)]
    World(#[from] world::Error),
    /// A problem with meshing.
    #[error(transparent)]
    Mesh(#[from] mesh::Error),
}
