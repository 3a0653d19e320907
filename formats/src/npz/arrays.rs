//! The arrays of an archive.

use budwood_octree::Region;
use glam::I64Vec3;

pub(super) const ORIGIN: &str = "origin";
pub(super) const MATERIALS: &str = "materials";
pub(super) const EDGE_VOXEL: &str = "edge_voxel";
pub(super) const EDGE_AXIS: &str = "edge_axis";
pub(super) const EDGE_T: &str = "edge_t";
pub(super) const EDGE_NORMAL: &str = "edge_normal";
pub(super) const PALETTE: &str = "palette";
pub(super) const UNITS: &str = "units";
pub(super) const MAP: &str = "map";
pub(super) const DISTANCES: &str = "sdf";

/// The most elements in one array.
pub(super) const MAX_ELEMENTS: u64 = 1 << 30;

/// Where a voxel of `region` lies in its `[x][y][z]` array.
#[inline]
pub(super) fn index_in(region: Region, voxel: I64Vec3) -> usize {
    let offset = voxel - region.min();
    let size = region.size();
    ((offset.x * size.y + offset.y) * size.z + offset.z) as usize
}
