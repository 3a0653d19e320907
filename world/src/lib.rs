//! What voxels mean: a [`World`] with its [`Palette`], [`Generator`], [`Command`]s and history, and
//! the cameras that look at it.
//!
//! ```
//! use budwood_octree::{MaterialId, Shape};
//! use budwood_world::World;
//!
//! let stone = MaterialId::new(1)?;
//! let mut world = World::new();
//! let mut edit = world.edit()?;
//! edit.fill(&Shape::sphere([0, 0, 0], 12.0), stone)?;
//! edit.finish()?;
//! assert_eq!(world.get([0, 5, 0])?, stone);
//!
//! world.undo()?;
//! assert_eq!(world.get([0, 5, 0])?, MaterialId::AIR);
//! # Ok::<(), budwood_world::Error>(())
//! ```
//!
//! The landscapes are in `budwood-generators`, and the renderers in `budwood-render` and `budwood-vk`.

pub mod backend;
mod block;
mod collide;
mod command;
mod document;
mod entity;
mod error;
mod exchange;
mod extrusion;
mod generate;
mod id;
mod instance;
mod item;
mod light;
pub mod noise;
mod pack;
mod palette;
mod pieces;
mod place;
pub mod render;
mod scene;
mod site;
mod storage;
mod stream;
mod text;
mod world;

pub use block::{BlockShape, Side, Stance};
pub use collide::{Body, Collider, Contact, Gait, Slide, Space, Sweep};
pub use command::{Claim, Command, Origin, Stroke, commands, decode_commands, encode_commands};
pub use document::Step;
pub use entity::{Bone, Clip, Entity, Model, Pose, Rig, Sketch, Stamp, Track};
pub use error::{Error, Result};
pub use extrusion::Extrusion;
pub use generate::{Blueprint, Chunk, Cut, Generator, Recipe, Registration, Shard, Stencil};
pub use id::{InstanceId, LayerId};
pub use instance::{Figure, Figures, Instance};
/// Adds a [`Registration`] or a [`DefaultAnchor`] to the program. Write it outside any function.
///
/// It takes effect if the crate that holds it is linked, which it is once anything names that crate.
pub use inventory::submit as register;
pub use item::{Datum, Json, Layer, MapFrame, Object, ObjectLayer, SourceUnits};
pub use light::{BlockLight, SkyLight};
pub use noise::random::Random;
pub use pack::Pack;
pub use palette::{
    Atlas, AtlasRegion, Block, Blockset, Color, Detail, Hint, Material, MaterialGroup, Palette,
    PlacedBlock, Redefinition, Role, RoleDef,
};
pub use pieces::{Piece, Support, count_pieces};
pub use place::{Candidate, Orientation, Scatter, Transform, Variant, VariantPool};
pub use scene::{Light, Scene, Spot};
pub use site::{Cell, DefaultAnchor, Lattice, Mask, Site, Sites};
pub use stream::{Focus, Ready, StreamOptions, Streamer};
pub use world::{Boolean, Checkpoint, Edit, ObserverId, OldGround, Placing, World};
