//! When the plugin's systems run, and for how long.

use std::time::Duration;

use bevy::prelude::*;

/// The plugin's systems, in order. They run in `PostUpdate` before transforms are propagated, so an
/// edit that is made in `Update` is drawn in the same frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SystemSet)]
#[non_exhaustive]
pub enum VoxelSystems {
    /// Spawns the worlds whose assets have loaded, and carries out edits and saves.
    Edit,
    /// Shifts the origin, and finds the foci in each world.
    Locate,
    /// Adds generated chunks, and spawns and despawns their entities.
    Stream,
    /// Gives the entities materials and colliders.
    Dress,
}

/// How long all worlds together may work on the main thread in a frame: 4 ms by default.
///
/// Generating and meshing run on other threads. Meshes that must appear together to leave no gap do so
/// even if that takes longer, and so does a small edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Resource)]
pub struct VoxelBudget(pub Duration);

impl Default for VoxelBudget {
    fn default() -> Self {
        Self(Duration::from_millis(4))
    }
}
