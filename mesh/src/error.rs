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
    /// The world refused to generate, show or land something.
    #[error(transparent)]
    World(#[from] budwood_world::Error),
    /// The surface would not fit in memory.
    #[error("the surface is over the limit of 2^26 voxel faces: mesh a smaller box")]
    TooLarge,
    /// The surface is too wide for its positions to be exact.
    #[error("the surface is {0} voxels wide, over the limit of 2^40: mesh a smaller box")]
    TooWide(i64),
    /// The array would not fit in memory.
    #[error("{0} distances are over the limit of 2^30: take a smaller box")]
    TooManyDistances(u128),
    /// A section's line has no length, or too much.
    #[error("the line is {0} voxels long, but must be longer than 0 and at most 2^24")]
    InvalidLine(f64),
    /// The bound for simplifying makes no sense.
    #[error("the error bound is {0}, but must be finite and not negative")]
    InvalidErrorBound(f64),
    /// The level of detail is too coarse.
    #[error("the level of detail is {0}, but must be from 0 to 30")]
    InvalidLod(u8),
    /// A view would hold too many chunks.
    #[error("the range is {0} voxels, over the limit of 2048")]
    InvalidRange(u32),
    /// A view's horizon makes no sense.
    #[error("the horizon is {0} voxels, but must be 0 or more")]
    InvalidHorizon(f64),
    /// The system gave no threads.
    #[error("cannot start the workers: {0}")]
    NoWorkers(String),
    /// Rapier refused a chunk's triangles.
    #[error("cannot make a collider: {0}")]
    NoCollider(String),
    /// A number for falling pieces makes no sense.
    #[error("the {what} is {value}, but must be {expected}")]
    InvalidPhysics {
        /// What the number is for.
        what: &'static str,
        /// The number.
        value: f64,
        /// What it may be.
        expected: &'static str,
    },
    /// There is nothing to compare.
    #[error("the {0} has no triangle with any area")]
    NoArea(&'static str),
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
