//! What solids and sheets are drawn from.

use budwood_octree::Region;
use glam::I64Vec3;

use super::bins::Bins;
use super::paint::Paint;
use crate::mesh::Model;

pub(super) struct Job<'a> {
    /// With its positions in voxels, from the region's lowest corner.
    pub(super) model: &'a Model,
    pub(super) paint: Paint,
    pub(super) region: Region,
    pub(super) is_smooth: bool,
}

impl Job<'_> {
    /// The lowest voxel of each chunk that triangles come near and that the model can reach.
    pub(super) fn chunks(&self, bins: &Bins) -> Vec<I64Vec3> {
        let reach = self.region.rounded_to_chunks();
        let corners = bins.iter().map(|pairs| I64Vec3::from(pairs[0].0.map(i64::from)));
        corners.map(|corner| self.region.min() + corner).filter(|&at| reach.contains(at)).collect()
    }
}
