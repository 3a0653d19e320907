//! A file's voxels, and its axes.

use glam::I64Vec3;

/// A voxel as the file holds it: x, y and z in its model, and its colour's number, from 1.
pub(super) type VoxCell = [u8; 4];

pub(super) fn position([x, y, z, _]: VoxCell) -> I64Vec3 {
    [x, y, z].map(i64::from).into()
}

/// The lowest and the highest position among `cells`, if there are any.
pub(super) fn extent(cells: &[VoxCell]) -> Option<[I64Vec3; 2]> {
    let corners = cells.iter().map(|&cell| [position(cell); 2]);
    corners.reduce(|[low, high], [at, _]| [low.min(at), high.max(at)])
}

/// Budwood's voxel for one of MagicaVoxel's.
pub(super) fn y_up(cell: I64Vec3) -> I64Vec3 {
    I64Vec3::new(cell.x, cell.z, -cell.y - 1)
}

/// MagicaVoxel's voxel for one of Budwood's.
pub(super) fn z_up(voxel: I64Vec3) -> I64Vec3 {
    I64Vec3::new(voxel.x, -voxel.z - 1, voxel.y)
}
