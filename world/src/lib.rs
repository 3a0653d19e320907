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

mod block;
mod collide;
mod command;
mod document;
mod entity;
mod error;
mod generate;
mod id;
mod instance;
#[doc(hidden)]
pub mod internal;
mod json;
mod layer;
mod lazy;
mod light;
mod merge;
mod name;
mod object;
mod pack;
mod packing;
mod palette;
mod place;
mod random;
pub mod render;
mod scene;
mod site;
mod stream;
mod table;
mod text;
mod trees;
mod units;
mod whole;
mod world;

pub use block::{BlockShape, Side, Stance};
pub use collide::{Body, Collider, Contact, Gait, Slide, Space, Sweep};
pub use command::{Command, Origin, Stroke, commands};
pub use document::Step;
pub use entity::{Bone, Clip, Entity, Model, Pose, Rig, Sketch, Stamp, Track};
pub use error::{Error, Result};
pub use generate::{
    Biome, Blueprint, Chunk, Cut, District, Generator, Megastructure, Recipe, Shard, Smooth,
    Species, Stencil, Terrain,
};
pub use id::{InstanceId, LayerId};
pub use instance::{Figure, Figures, Instance};
pub use layer::Layer;
pub use light::BlockLight;
pub use object::{Object, ObjectLayer};
pub use pack::Pack;
pub use palette::{
    Atlas, AtlasRegion, Block, Blockset, Color, Hint, Material, MaterialGroup, Palette,
    PlacedBlock, Redefinition, Role, RoleDef,
};
pub use place::{Candidate, Orientation, Scatter, Transform, Variant, VariantPool};
pub use random::Random;
pub use scene::Scene;
pub use site::{Cell, Mask, Site, Sites};
pub use stream::{Ready, StreamOptions, Streamer};
pub use units::SourceUnits;
pub use world::{Checkpoint, Edit, ObserverId, Placing, World};
