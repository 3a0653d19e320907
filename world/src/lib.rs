//! What voxels mean: a [`World`] with its [`Palette`], [`Generator`], [`Command`]s and history, and
//! the cameras that look at it.
//!
//! ```
//! use budwood_octree::{MaterialId, Shape};
//! use budwood_world::{Terrain, World};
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
//! # Ok::<(), budwood_world::Error>(())
//! ```

mod command;
mod document;
mod error;
mod generate;
mod pack;
mod palette;
pub mod render;
mod world;

pub use command::{Command, Origin, commands};
pub use document::Step;
pub use error::{Error, Result};
pub use generate::{Chunk, Generator, Recipe, Role, Shard, Smooth, Terrain};
pub use pack::Pack;
pub use palette::{Color, Hint, Material, Palette};
pub use world::{Checkpoint, Edit, ObserverId, SourceUnits, World};
