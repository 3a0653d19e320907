//! The top surface of a world's ground, column by column.

use budwood_octree::backend::{brick_masks, set_bits};
use budwood_octree::{Axis, Edge, Level, Reader, Region};
use glam::I64Vec3;

use crate::error::Result;

/// The most columns along each side of a box that is searched at once.
pub(super) const BLOCK_SIDE: i64 = 64;
const BRICK_LEVEL: u8 = 2;

/// The highest voxel of ground in each column of a box that has any. The box is at most [`BLOCK_SIDE`] wide.
///
/// The tree is walked from the top down, and not below the columns that have been found.
pub(super) fn top_voxels(reader: &Reader, block: Region) -> Result<Vec<I64Vec3>> {
    let mut tops = Vec::new();
    // For each row along x, a bit for each column that is still to be found.
    let mut open = [u64::MAX; BLOCK_SIDE as usize];
    let mut pending = vec![reader.node_at([0; 3], Level::MAX)?];
    while let Some(node) = pending.pop() {
        let Some(part) = node.region().intersection(block) else { continue };
        let from = part.min() - block.min();
        let columns = u64::MAX >> (BLOCK_SIDE - part.size().x) << from.x;
        let rows = &mut open[from.z as usize..][..part.size().z as usize];
        if rows.iter().all(|row| row & columns == 0) || !node.summary()?.has_ground() {
            continue;
        }
        if node.bud().is_some() {
            for (z, row) in (part.min().z..).zip(rows) {
                let top = |x: u32| I64Vec3::new(block.min().x + i64::from(x), part.max().y - 1, z);
                tops.extend(set_bits(*row & columns).map(top));
                *row &= !columns;
            }
        } else if node.level().get() == BRICK_LEVEL {
            let ground = brick_masks(&node)?.filter(|(voxel, _)| voxel.is_ground());
            let ground = ground.fold(0, |all, (_, mask)| all | mask);
            let is_ground =
                |&at: &I64Vec3| ground >> (at - node.origin()).dot(I64Vec3::new(1, 4, 16)) & 1 == 1;
            for (z, row) in (part.min().z..).zip(rows) {
                for column in set_bits(*row & columns) {
                    let x = block.min().x + i64::from(column);
                    let voxels = (part.min().y..part.max().y).rev().map(|y| I64Vec3::new(x, y, z));
                    if let Some(top) = voxels.into_iter().find(is_ground) {
                        tops.push(top);
                        *row ^= 1 << column;
                    }
                }
            }
        } else {
            let children = node.children()?;
            // The upper four come last, and so are taken first.
            pending.extend([0, 1, 4, 5, 2, 3, 6, 7].map(|octant| children[octant]));
        }
    }
    Ok(tops)
}

/// How far above the bottom of a voxel of ground the surface lies. If ground goes on, that is the voxel's top.
pub(super) fn height_over(reader: &Reader, top: I64Vec3) -> Result<f64> {
    let crossing = reader.crossing(Edge::new(top, Axis::Y))?;
    Ok(crossing.map_or(1.0, |crossing| 0.5 + f64::from(crossing.t())))
}

/// A box in parts that are at most [`BLOCK_SIDE`] wide, row after row of them.
pub(super) fn blocks_of(region: Region) -> Vec<Region> {
    let steps = |axis: usize| (region.min()[axis]..region.max()[axis]).step_by(BLOCK_SIDE as usize);
    let corners = steps(2).flat_map(|z| steps(0).map(move |x| I64Vec3::new(x, region.min().y, z)));
    let block = |min: I64Vec3| {
        Region::clamped(min, (min + BLOCK_SIDE).min(region.max()).with_y(region.max().y))
    };
    corners.map(block).collect()
}
