//! What voxels mean: a [`World`] with its [`Palette`], [`Generator`], [`Command`]s and history, the
//! landscapes that come with Budwood, and the cameras that look at them.
//!
//! ```
//! use budwood::octree::{MaterialId, Shape};
//! use budwood::world::{Terrain, World};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("island.bud");
//! let mut world = World::generated(Terrain::new(7))?;
//! let mut edit = world.edit()?;
//! edit.fill(&Shape::sphere([0, -100, 0], 12.0), MaterialId::AIR)?;
//! edit.finish()?;
//! world.save_as(&path)?;
//!
//! // Only the cave was saved. The rock around it is generated again.
//! let mut copy = World::open_read_only(&path)?;
//! assert_eq!(copy.get([0, -100, 0])?, MaterialId::AIR);
//! assert_ne!(copy.get([0, -120, 0])?, MaterialId::AIR);
//! # Ok::<(), budwood::world::Error>(())
//! ```

#[doc(inline)]
pub use budwood_generators::*;
#[doc(inline)]
pub use budwood_world::*;

pub mod render {
    //! Cameras, options and pictures, which every renderer shares, and the renderer for the CPU.

    #[doc(inline)]
    pub use budwood_render::{draw, sprite};
    #[doc(inline)]
    pub use budwood_world::render::*;

    pub use crate::stage::{Stage, Staging};
}
