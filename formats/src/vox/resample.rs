//! Nearest-neighbour resampling of an instance: a voxel takes the role of the cell at its centre.

use budwood_octree::{MaterialId, Point, Region};
use budwood_world::Model;
use glam::I64Vec3;

use super::tiles::cells_between;
use crate::error::Result;
use crate::instances::PlacedInstance;
use crate::probe::has_visible;

/// A box of no more voxels than this is sampled, and a larger one halved.
const MAX_LEAF_VOLUME: u128 = 512;

/// Calls `visit` with each voxel of `region` that the instance covers, and its role. Empty space is
/// skipped in boxes, so the cost follows the result.
pub(super) fn resample(
    placed: &PlacedInstance,
    model: &Model,
    region: Region,
    mut visit: impl FnMut(I64Vec3, MaterialId) -> Result<()>,
) -> Result<()> {
    let mut reader = model.snapshot().reader();
    let inverse = placed.inverse();
    let mut pending = vec![region];
    while let Some(part) = pending.pop() {
        let [low, high] = placed.span_in_model(part).map(|corner| corner.floor().as_i64vec3());
        if !has_visible(&reader, Region::clamped(low, high + 1))? {
            continue;
        }
        if part.volume() > MAX_LEAF_VOLUME {
            let axis = part.size().max_position();
            let [mut upper_min, mut lower_max] = [part.min(), part.max()];
            upper_min[axis] += part.size()[axis] / 2;
            lower_max[axis] = upper_min[axis];
            pending.push(Region::clamped(upper_min, part.max()));
            pending.push(Region::clamped(part.min(), lower_max));
            continue;
        }
        for voxel in cells_between(part.min(), part.max() - 1) {
            let cell = inverse * (Point::center_of(voxel) - placed.corner);
            let found = reader.get(cell.floor().as_i64vec3())?;
            if let Some(role) = found.material().filter(|_| found.is_visible()) {
                visit(voxel, role)?;
            }
        }
    }
    Ok(())
}
