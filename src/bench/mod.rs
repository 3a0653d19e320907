//! Timing Budwood on your own voxels.
//!
//! A [`Sample`] is a copy of one box of a world, so the world is not changed, and one of any size is
//! measured in seconds. How well the whole of it shares is told by
//! [`Census::levels`](crate::octree::Census::levels).
//!
//! ```
//! use budwood::bench::Sample;
//! use budwood::octree::{MaterialId, Shape};
//! use budwood::world::World;
//!
//! let mut world = World::new();
//! let mut edit = world.edit()?;
//! edit.fill(&Shape::sphere([0, 0, 0], 20.0), MaterialId::new(1)?)?;
//! edit.finish()?;
//!
//! let figures = Sample::choose(&mut world)?.measure()?;
//! println!("a read takes {:.0} ns", 1e9 * figures.get_surface.seconds_each());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod figures;
mod sample;

pub use self::figures::{Figures, Timing};
pub use self::sample::Sample;
use crate::{mesh, octree, world};

/// Why nothing could be measured.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no voxels in the world, or in the box.
    #[error("there are no voxels to measure")]
    Empty,
    /// The box is too large to copy.
    #[error("the box has {0} voxels, over the limit of {limit}", limit = Sample::MOST_VOXELS)]
    TooLarge(u128),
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
