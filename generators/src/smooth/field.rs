//! The field in and around one chunk, which is negative in the ground.

use budwood_octree::CHUNK_SIDE;
use glam::{IVec3, Vec3, Vec4};

use super::relief::ReliefSample;
use super::rock::{NO_CAVE, Rock};
use super::tile::{ROCK_SAMPLES, ROCK_STRIDE, START, SmoothTile};
use crate::landscape::footprint::{MARGIN, SIDE};
use crate::landscape::spline::{Grid2, weights};

/// Cells are counted from the chunk's corner.
pub(super) struct DensityField(Grid2<[f32; SIDE]>);

/// One column's samples of the rock from the bottom up: the crags, and then the caves.
type RockColumn = [f32; 2 * ROCK_SAMPLES];

impl DensityField {
    /// The field of the chunk at height `bottom`, or `None` if that is plainly solid.
    pub(super) fn new(tile: &SmoothTile, rock: &Rock, bottom: i64) -> Option<Self> {
        let lod = tile.footprint.lod;
        let drillings = Grid2::new(ROCK_SAMPLES, |x, z| drill(tile, rock, [x, z], bottom));
        let mut caves = drillings.values().iter().flat_map(|drilling| &drilling[ROCK_SAMPLES..]);
        if bottom + ((SIDE as i64) << lod) <= tile.floor && caves.all(|&cave| cave == NO_CAVE) {
            return None;
        }
        Some(Self(drillings.refined::<ROCK_STRIDE, _>(SIDE, |x, z, drilling| {
            column(tile.columns.at(x, z), &drilling, bottom, tile.footprint.cell())
        })))
    }

    #[inline]
    pub(super) fn value(&self, voxel: IVec3) -> f32 {
        let [x, y, z] = indices(voxel);
        self.0.at(x, z)[y]
    }

    #[inline]
    pub(super) fn gradient(&self, voxel: IVec3) -> Vec3 {
        let rise = |step| self.value(voxel + step) - self.value(voxel - step);
        Vec3::new(rise(IVec3::X), rise(IVec3::Y), rise(IVec3::Z))
    }

    /// The ground voxels of a column: bit `y + MARGIN` stands for each.
    #[inline]
    pub(super) fn ground(&self, x: i32, z: i32) -> u128 {
        let [x, _, z] = indices(IVec3::new(x, 0, z));
        self.0.at(x, z).as_chunks().0.iter().rev().fold(0, |ground, &run| {
            ground << 4 | u128::from(Vec4::from_array(run).cmplt(Vec4::ZERO).bitmask())
        })
    }
}

/// The lowest voxel above all the ground in one column of a fine tile, counted from its margin.
pub(super) fn top(tile: &SmoothTile, rock: &Rock, [x, z]: [usize; 2]) -> Option<i64> {
    let mut bottoms = (-1..=tile.ceiling / CHUNK_SIDE).rev().map(|layer| layer * CHUNK_SIDE);
    bottoms.find_map(|bottom| {
        let near = |i, k| drill(tile, rock, [x / ROCK_STRIDE + i, z / ROCK_STRIDE + k], bottom);
        let drillings = Grid2::new(3, near).refined::<ROCK_STRIDE, _>(ROCK_STRIDE, |_, _, it| it);
        let drilling = drillings.at(x % ROCK_STRIDE, z % ROCK_STRIDE);
        let values = column(tile.columns.at(x, z), drilling, bottom, 1.0);
        let mut in_chunk = values[MARGIN as usize..][..CHUNK_SIDE as usize].iter();
        in_chunk.rposition(|&value| value < 0.0).map(|y| bottom + y as i64 + 1)
    })
}

fn drill(tile: &SmoothTile, rock: &Rock, [x, z]: [usize; 2], bottom: i64) -> RockColumn {
    let mut drilling: RockColumn = [0.0; _];
    for y in 0..ROCK_SAMPLES {
        let height = bottom + ((START + (y * ROCK_STRIDE) as i64) << tile.footprint.lod);
        (drilling[y], drilling[ROCK_SAMPLES + y]) = rock.at(tile.cores.at(x, z), height);
    }
    drilling
}

/// The union of the lowland and the tiers, each the part below its top and behind its cliff, less
/// the caves. The four voxels between samples are worked out at once.
#[inline]
fn column(sample: &ReliefSample, drilling: &RockColumn, bottom: i64, cell: f32) -> [f32; SIDE] {
    const SHARES: [Vec4; 3] = {
        let [a, b, c, d] = [weights(0, 4), weights(1, 4), weights(2, 4), weights(3, 4)];
        [
            Vec4::new(a[0], b[0], c[0], d[0]),
            Vec4::new(a[1], b[1], c[1], d[1]),
            Vec4::new(a[2], b[2], c[2], d[2]),
        ]
    };
    let spline = |first: usize| {
        SHARES[0] * drilling[first]
            + SHARES[1] * drilling[first + 1]
            + SHARES[2] * drilling[first + 2]
    };
    let lowest = bottom as f32 + (0.5 - MARGIN as f32) * cell;
    let mut values = [0.0; SIDE];
    let mut y = Vec4::new(0.0, 1.0, 2.0, 3.0) * cell + lowest;
    let lowland = sample.drawn_surface(0, cell);
    for (run, values) in values.as_chunks_mut::<ROCK_STRIDE>().0.iter_mut().enumerate() {
        let crag = spline(run);
        let cave = spline(ROCK_SAMPLES + run);
        let tier = |tier: usize| (y - sample.surfaces[tier + 1]).max(-sample.behind[tier] - crag);
        *values = (y - lowland).min(tier(0)).min(tier(1)).max(cave).to_array();
        y += ROCK_STRIDE as f32 * cell;
    }
    values
}

#[inline]
pub(super) fn indices(voxel: IVec3) -> [usize; 3] {
    (voxel + MARGIN).as_usizevec3().to_array()
}
