//! The results of building nodes and models.

use budwood_shaders::layout::Entry;
use glam::{I64Vec3, UVec3};

use super::bounds::LocalBounds;

/// A node that is not empty, as its parent holds it.
#[derive(Clone, Copy)]
pub(super) struct BuiltNode {
    pub(super) entry: Entry,
    pub(super) bounds: LocalBounds,
    /// The entries that it would take if nothing were shared.
    pub(super) weight: f32,
}

/// A node under each filter.
pub(super) type BuiltPair = [Option<BuiltNode>; 2];

#[derive(Clone, Copy)]
pub(super) struct BuiltModel {
    /// The entry of the root of its visible cells. That of its ground follows.
    pub(super) root: u32,
    /// The logarithm of the side of the root's cells.
    pub(super) shift: u8,
    /// The root's lowest corner, in the model's cells.
    pub(super) origin: I64Vec3,
    /// A box around what it shows, from the root's corner.
    pub(super) bounds: [UVec3; 2],
    pub(super) weight: f32,
}
