//! Budwood's voxel worlds in Bevy: streamed out to the horizon, edited, undone, saved and collided with.
//!
//! Add [`BudwoodPlugin`], spawn a [`VoxelWorld`], and give a [`VoxelFocus`] to each camera or player.
//!
//! ```
//! use bevy::prelude::*;
//! use budwood_bevy::budwood::world::{Terrain, World};
//! use budwood_bevy::prelude::*;
//!
//! fn setup(mut commands: Commands) -> Result {
//!     commands.spawn(VoxelWorld::new(World::generated(Terrain::new(7))?));
//!     commands.spawn((Transform::from_xyz(0.0, 60.0, 0.0), VoxelFocus::default()));
//!     Ok(())
//! }
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, AssetPlugin::default(), BudwoodPlugin));
//! app.add_systems(Startup, setup).update();
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Read, edit and pick | [`Voxels`], or the message [`EditVoxels`] |
//! | Save | [`SaveWorld`] and [`WorldSaved`]. A world that has a file is also saved when it goes. |
//! | Load `.bud` and `.vox` files | [`VoxelAsset`] and [`VoxelScene`] |
//! | Go far | [`VoxelWorld::with_origin`] and [`OriginShifted`] |
//! | Hear of failures | [`VoxelError`] |
//!
//! Bevy and Budwood use different versions of `glam`, so voxels are passed as `[i64; 3]`.

mod assets;
mod display;
mod edits;
mod error;
mod focus;
mod frame;
mod origin;
#[cfg(feature = "avian")]
mod physics;
mod plugin;
#[cfg(feature = "render")]
mod render;
mod saves;
mod schedule;
mod streaming;
mod voxel_world;

pub use assets::{VoxelAsset, VoxelScene};
pub use budwood;
pub use display::{ATTRIBUTE_PACKED, VoxelChunk, VoxelInstance, VoxelSurface};
pub use edits::{EditVoxels, VoxelEdit, VoxelHit, Voxels};
pub use error::{Error, VoxelError};
pub use focus::VoxelFocus;
pub use frame::VoxelPosition;
pub use origin::OriginShifted;
#[cfg(feature = "avian")]
pub use physics::VoxelColliders;
pub use plugin::BudwoodPlugin;
#[cfg(feature = "render")]
pub use render::{VoxelMaterial, VoxelMaterials};
pub use saves::{SaveWorld, WorldSaved};
pub use schedule::{VoxelBudget, VoxelSystems};
pub use voxel_world::{VoxelOptions, VoxelWorld};

/// What most programs need. It leaves out Budwood's `World`, since Bevy's prelude has its own.
pub mod prelude {
    pub use budwood::octree::{MaterialId, Point, Shape};

    #[cfg(feature = "avian")]
    pub use crate::VoxelColliders;
    pub use crate::{
        BudwoodPlugin, EditVoxels, SaveWorld, VoxelEdit, VoxelError, VoxelFocus, VoxelOptions,
        VoxelScene, VoxelWorld, Voxels, WorldSaved,
    };
}

/// The guide's programs are run as tests.
#[cfg(all(doctest, feature = "avian"))]
#[doc = include_str!("../../docs/bevy.md")]
struct Guide;
