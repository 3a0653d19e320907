//! The commands.

use budwood_octree::{MaterialId, Shape};
use glam::I64Vec3;

use crate::pack::Pack;
use crate::palette::Material;

/// One change to a world.
///
/// It displays as one line of JSON, from which [`str::parse`] gives back exactly the same command.
///
/// ```
/// use budwood_world::{Command, World};
///
/// let command: Command = r#"{"op": "set", "at": [1, -2, 3], "material": 4}"#.parse()?;
/// let mut world = World::new();
/// let mut edit = world.edit()?;
/// edit.apply(&command)?;
/// edit.finish()?;
/// assert_eq!(world.get([1, -2, 3])?.get(), 4);
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command {
    /// Sets one voxel.
    Set {
        /// Where.
        at: I64Vec3,
        /// To what.
        material: MaterialId,
    },
    /// Sets every voxel of a shape to a block.
    Fill {
        /// Where.
        shape: Shape,
        /// To what; air carves.
        material: MaterialId,
    },
    /// Joins a shape to the ground, with its true surface.
    FillSmooth {
        /// Where.
        shape: Shape,
        /// Of what; air and other open materials carve.
        material: MaterialId,
    },
    /// Gives the ground in a shape another material.
    Paint {
        /// Where.
        shape: Shape,
        /// With what.
        material: MaterialId,
    },
    /// Defines a material in a free slot.
    Material {
        /// The slot.
        id: MaterialId,
        /// Its definition.
        material: Material,
    },
    /// Merges a pack. Bulk writes, bakes, undo and redo all travel as this.
    Patch(Pack),
}

/// Where an edit comes from. Only local edits enter the history, and only they should be sent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// This program's user.
    Local,
    /// A peer.
    Remote,
    /// A log, or local commands that are applied again after a rollback.
    Replay,
}
