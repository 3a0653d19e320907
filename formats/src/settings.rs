//! How a file becomes voxels.

use budwood_world::SourceUnits;
use glam::I64Vec3;

use crate::up::Up;

/// What part of a mesh becomes voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fill {
    /// The voxels whose centres are inside. Any holes are covered first.
    Solid,
    /// The voxels that the triangles touch, which leave no gap.
    Surface,
}

#[derive(Debug, Default)]
pub(crate) struct Settings {
    /// The units that the world has already.
    pub(crate) frame: Option<SourceUnits>,
    pub(crate) at: I64Vec3,
    pub(crate) is_blocky: bool,
    pub(crate) resolution: u32,
    pub(crate) up: Up,
    pub(crate) fill: Option<Fill>,
    pub(crate) scale: Option<f64>,
    pub(crate) voxel_size: Option<f64>,
    pub(crate) width: Option<u32>,
}
