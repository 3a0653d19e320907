//! The inputs that every pass of a voxelisation shares.

use budwood_octree::Region;
use glam::I64Vec3;

use super::bins::Bins;
use super::palette::QuantizedPalette;
use crate::mesh::SourceModel;

pub(super) struct VoxelizeJob<'a> {
    /// The model, with its positions in voxels from the region's lowest corner.
    pub(super) model: &'a SourceModel,
    pub(super) palette: QuantizedPalette,
    /// The model's box in the world.
    pub(super) region: Region,
    /// Whether crossings are recorded.
    pub(super) is_smooth: bool,
}

impl VoxelizeJob<'_> {
    /// The lowest voxel of each chunk that triangles come near and that the model can reach.
    pub(super) fn chunks(&self, bins: &Bins) -> Vec<I64Vec3> {
        let reach = self.region.rounded_to_chunks();
        let corners = bins.iter().map(|pairs| I64Vec3::from(pairs[0].chunk.map(i64::from)));
        corners.map(|corner| self.region.min() + corner).filter(|&at| reach.contains(at)).collect()
    }
}
