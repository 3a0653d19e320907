//! What can go wrong, with the value and the limit.

use glam::DVec3;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a mesh could not be made or measured.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A problem with coordinates or the world's file.
    #[error(transparent)]
    Octree(#[from] budwood_octree::Error),
    /// A vertex is not a finite point.
    #[error("vertex {vertex} is {position}, but must be finite")]
    InvalidPosition {
        /// The vertex's number, from 0.
        vertex: usize,
        /// Its position.
        position: DVec3,
    },
    /// A triangle names a vertex that the mesh lacks.
    #[error("triangle {triangle} names vertex {vertex}, but there are only {vertices}")]
    InvalidIndex {
        /// The triangle's number, from 0.
        triangle: usize,
        /// The vertex that it names.
        vertex: u32,
        /// How many vertices there are.
        vertices: usize,
    },
}
