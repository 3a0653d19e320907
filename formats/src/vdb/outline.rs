//! Finding the uniform cubes of a world, which an export writes as tiles and never reads.

use std::collections::BTreeMap;

use budwood_octree::backend::check_interrupt;
use budwood_octree::{Node, Reader, Region, Voxel};
use glam::I64Vec3;

use super::topology::{LOWER, UPPER};
use crate::chunks::rows_of;
use crate::error::{Result, check_limit};

/// The most lower nodes in a grid. A flat surface through each of them has 2^30 faces.
const MAX_LOWER_NODES: u64 = 1 << 16;
/// The most tiles that are 128 voxels wide or more, where those of the root count one each.
const MAX_TILES: u64 = 1 << 22;
/// A wide box can graze very many nodes. After this many it counts as mixed, which is never wrong.
const MAX_VISITS: usize = 1024;

/// The one value that all the voxels of a box have, if it is found. `value_of` gives a node's, if that has
/// only one. Whatever is outside the tree or `clip` has the value `outside`.
pub(super) fn uniform_value(
    reader: &Reader,
    region: Region,
    clip: Region,
    outside: u32,
    value_of: impl Fn(&Node) -> Result<Option<u32>>,
) -> Result<Option<u32>> {
    let root = reader.root();
    let Some(part) = region.intersection(clip).and_then(|it| it.intersection(root.region())) else {
        return Ok(Some(outside));
    };
    let mut found = (part != region).then_some(outside);
    let mut pending = vec![root];
    let mut visits = 0;
    while let Some(node) = pending.pop() {
        let Some(overlap) = node.region().intersection(part) else { continue };
        visits += 1;
        match value_of(&node)? {
            Some(value) if *found.get_or_insert(value) == value => {}
            None if overlap != node.region() && visits < MAX_VISITS => {
                pending.extend(node.children()?)
            }
            _ => return Ok(None),
        }
    }
    Ok(found)
}

/// Reads a box in `[x][y][z]` order. What is outside `clip` gets the default.
pub(super) fn read_clipped<T: Copy + Default>(
    reader: &Reader,
    region: Region,
    clip: Region,
    convert: impl Fn(Voxel) -> T,
) -> Result<Vec<T>> {
    let mut values = vec![T::default(); region.volume() as usize];
    let Some(part) = region.intersection(clip) else { return Ok(values) };
    if part == region {
        reader.read_with(region, &mut values, convert)?;
        return Ok(values);
    }
    let mut inner = vec![T::default(); part.volume() as usize];
    reader.read_with(part, &mut inner, convert)?;
    let size = region.size();
    for (start, row) in rows_of(part).zip(inner.chunks(part.size().z as usize)) {
        let start = start - region.min();
        values[((start.x * size.y + start.y) * size.z + start.z) as usize..][..row.len()]
            .copy_from_slice(row);
    }
    Ok(values)
}

/// A tree down to its lower nodes. Its maps are in the order in which OpenVDB reads leaves.
#[derive(Default)]
pub(super) struct Outline {
    /// The root's tiles, by their lowest voxels.
    pub(super) tiles: BTreeMap<[i64; 3], u32>,
    /// The slots of each upper node that are not background: a tile's value, or `None` for a lower node.
    pub(super) nodes: BTreeMap<[i64; 3], BTreeMap<usize, Option<u32>>>,
    pub(super) lower_nodes: u64,
    tile_count: u128,
}

impl Outline {
    /// Subdivides all of OpenVDB's space. `tile_of` gives the value of a cube that has only one.
    pub(super) fn of(
        background: u32,
        tile_of: impl Fn(Region) -> Result<Option<u32>>,
    ) -> Result<Self> {
        let mut outline = Self::default();
        let mut pending = vec![(I64Vec3::splat(i32::MIN.into()), 1 << 32)];
        while let Some((corner, side)) = pending.pop() {
            check_interrupt()?;
            match tile_of(Region::new(corner, corner + side)?)? {
                Some(value) if value == background => {}
                Some(value) => outline.add_tiles(corner, side, value)?,
                None if side > LOWER.side() => {
                    pending.extend(corners(corner, side, side / 2).map(|it| (it, side / 2)))
                }
                None => {
                    outline.set(corner, None);
                    outline.lower_nodes += 1;
                    check_limit(
                        "cubes of 128 voxels that are not uniform",
                        outline.lower_nodes.into(),
                        MAX_LOWER_NODES,
                    )?;
                }
            }
        }
        Ok(outline)
    }

    fn add_tiles(&mut self, corner: I64Vec3, side: i64, value: u32) -> Result<()> {
        let tile_side = if side >= UPPER.side() { UPPER.side() } else { UPPER.slot_side };
        self.tile_count += ((side / tile_side) as u128).pow(3);
        check_limit("wide tiles", self.tile_count, MAX_TILES)?;
        for corner in corners(corner, side, tile_side) {
            if tile_side == UPPER.side() {
                self.tiles.insert(corner.into(), value);
            } else {
                self.set(corner, Some(value));
            }
        }
        Ok(())
    }

    fn set(&mut self, corner: I64Vec3, slot: Option<u32>) {
        self.nodes
            .entry((corner & -UPPER.side()).into())
            .or_default()
            .insert(UPPER.index_of(corner), slot);
    }
}

/// The lowest voxels of the parts of a cube that are `step` wide, in `[x][y][z]` order.
pub(super) fn corners(corner: I64Vec3, side: i64, step: i64) -> impl Iterator<Item = I64Vec3> {
    let count = side / step;
    (0..count.pow(3))
        .map(move |nth| corner + I64Vec3::new(nth / count / count, nth / count, nth) % count * step)
}
