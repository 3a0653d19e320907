//! One moment of a world, as renderers see it.

use budwood_octree::Snapshot;

use crate::instance::Figures;
use crate::palette::Palette;

/// Voxels, what they look like, and the instances among them. It is cheap to clone, and any thread
/// can draw it while the world goes on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// The voxels. In a generated world, those far away may be coarse stand-ins.
    pub voxels: Snapshot,
    /// The materials of the voxels and of the figures.
    pub palette: Palette,
    /// The instances.
    pub figures: Figures,
}

impl Scene {
    /// A scene with no figures.
    pub fn new(voxels: Snapshot, palette: Palette) -> Self {
        Self { voxels, palette, figures: Figures::default() }
    }
}
