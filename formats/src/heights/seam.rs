//! The ground that a world already has beside a new tile, which the tile's surface is to run on into.

use budwood_octree::{Reader, Region, Snapshot};
use glam::{I64Vec2, I64Vec3, Vec3Swizzles};
use hashbrown::HashMap;
use rayon::prelude::*;

use super::grid::HeightGrid;
use super::surface::{blocks_of, height_over, top_voxels};
use crate::error::Result;

/// The columns next to a tile get new crossings, whose normals depend on the columns next to those.
const REACH: i64 = 2;

/// The heights of a world's columns around a tile, in voxels. Both count from the tile's corner.
pub(super) struct Seam {
    pub(super) heights: HashMap<I64Vec2, f64>,
    /// The world as it was.
    pub(super) reader: Reader,
}

impl Seam {
    /// Finds the columns of `ground` that lie near the samples of a tile at `at`, and have none themselves.
    pub(super) fn around(grid: &HeightGrid, at: I64Vec3, ground: &Snapshot) -> Result<Self> {
        let is_beside = |column: I64Vec2| {
            let steps =
                (-REACH..=REACH).flat_map(|x| (-REACH..=REACH).map(move |z| I64Vec2::new(x, z)));
            grid.get(column).is_none()
                && steps.into_iter().any(|step| grid.get(column + step).is_some())
        };
        let end = at.saturating_add(I64Vec3::new(grid.size().x, 0, grid.size().y) + REACH);
        let padded = Region::clamped(
            at.saturating_sub(I64Vec3::splat(REACH)).with_y(i64::MIN),
            end.with_y(i64::MAX),
        );
        let reader = ground.reader();
        let in_block = |block| {
            let tops =
                top_voxels(&reader, block)?.into_iter().filter(|&top| is_beside((top - at).xz()));
            tops.map(|top| {
                Ok(((top - at).xz(), (top.y - at.y) as f64 + height_over(&reader, top)?))
            })
            .collect::<Result<Vec<_>>>()
        };
        let found = blocks_of(padded).into_par_iter().map(in_block).collect::<Result<Vec<_>>>()?;
        Ok(Self { heights: found.into_iter().flatten().collect(), reader })
    }
}
