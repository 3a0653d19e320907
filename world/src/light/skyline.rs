//! A heightmap of where the open sky begins, for one square of columns.

use budwood_octree::{Level, Reader, Region, Voxel};
use glam::{I64Vec2, I64Vec3};
use hashbrown::HashSet;

use super::flood::{TILE_LEVEL, TILE_SIDE};
use crate::error::Result;

const SIDE: usize = TILE_SIDE as usize;
/// The height of a column that is open all the way down.
const BOTTOMLESS: i64 = i64::MIN;

/// For each column over a tile, the lowest cell that has nothing opaque in it or above it.
pub(super) struct Skyline(Box<[i64; SIDE * SIDE]>);

impl Skyline {
    /// Walks down the tree at the square whose lowest x and z are `corner`.
    pub(super) fn find(
        reader: &Reader,
        corner: I64Vec2,
        is_opaque: impl Fn(Voxel) -> bool,
    ) -> Result<Self> {
        let shaft = shaft(corner);
        let mut heights = Box::new([BOTTOMLESS; SIDE * SIDE]);
        let mut cells = [false; SIDE * SIDE * SIDE];
        let mut seen = HashSet::new();
        let mut pending = vec![reader.node_at([0; 3], Level::MAX)?];
        while let Some(node) = pending.pop() {
            // A node like one higher up shades no new column. Without that, a tall pillar could take
            // for ever.
            if node.region().intersection(shaft).is_none()
                || node.bud().is_some_and(|voxel| !is_opaque(voxel))
                || node.key().is_some_and(|key| !seen.insert(key))
            {
                continue;
            }
            if node.bud().is_some() {
                heights.iter_mut().for_each(|height| *height = node.region().max().y.max(*height));
                break;
            } else if node.level() > TILE_LEVEL {
                // Of two children that lie over each other, the upper is taken first.
                pending.extend(node.children()?);
                continue;
            }
            reader.read_with(node.region(), &mut cells, &is_opaque)?;
            for (index, height) in heights.iter_mut().enumerate().filter(|it| *it.1 == BOTTOMLESS) {
                let cell = |y: &usize| cells[(index / SIDE * SIDE + y) * SIDE + index % SIDE];
                *height = (0..SIDE).rfind(cell).map_or(*height, |y| node.origin().y + y as i64 + 1);
            }
            if !heights.contains(&BOTTOMLESS) {
                break;
            }
        }
        Ok(Self(heights))
    }

    /// The height of one of its columns, by its x and z in the world.
    #[inline]
    pub(super) fn height(&self, column: I64Vec2) -> i64 {
        self.0[(column & (TILE_SIDE - 1)).dot(I64Vec2::new(TILE_SIDE, 1)) as usize]
    }

    pub(super) fn lowest(&self) -> i64 {
        self.0.iter().copied().fold(i64::MAX, i64::min)
    }
}

/// All the cells over and under the square whose lowest x and z are `corner`.
pub(super) fn shaft(corner: I64Vec2) -> Region {
    let min = I64Vec3::new(corner.x, Region::ALL.min().y, corner.y);
    Region::clamped(min, (min + TILE_SIDE).with_y(Region::ALL.max().y))
}
