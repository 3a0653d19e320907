//! One column of chunks: its heights, covers and trees.

use budwood_octree::{CHUNK_SIDE, Region};
use glam::{I64Vec2, Vec2};

use super::land::{Land, Sample};
use super::roles;
use super::trees::{self, Tree};
use crate::generate::chunk::{Chunk, Role};

/// Deeper than this below the surface there is only bedrock.
pub(super) const CRUST: i32 = 12;

const SIDE: usize = CHUNK_SIDE as usize;
/// The land is sampled at every second column, with a border for slopes.
const SAMPLES: usize = SIDE / 2 + 3;

#[derive(Clone, Copy)]
struct Column {
    /// The lowest voxel that is not ground.
    top: i32,
    /// The roles of the top voxel and the two below it.
    cover: Option<(Role, Role)>,
    /// How far the strata are lifted here.
    fold: i32,
}

pub(super) struct Tile {
    corner: I64Vec2,
    /// In `[x][z]` order.
    columns: Vec<Column>,
    trees: Vec<Tree>,
    /// The least and the greatest of the columns' tops.
    tops: (i32, i32),
}

impl Tile {
    pub(super) fn new(land: &Land, corner: I64Vec2) -> Self {
        let place = |index: usize| {
            corner + 2 * (I64Vec2::new((index / SAMPLES) as i64, (index % SAMPLES) as i64) - 1)
        };
        let samples: Vec<Sample> =
            (0..SAMPLES * SAMPLES).map(|index| land.sample(place(index))).collect();
        // At a column counted from the border's edge: the mean of the samples around it.
        let between = |x: usize, z: usize| {
            let around = [(x, z), (x + 1, z), (x, z + 1), (x + 1, z + 1)]
                .map(|(x, z)| samples[x / 2 * SAMPLES + z / 2]);
            let mean = |field: fn(Sample) -> f32| around.map(field).iter().sum::<f32>() / 4.0;
            Sample {
                height: mean(|at| at.height),
                moisture: mean(|at| at.moisture),
                patch: mean(|at| at.patch),
            }
        };
        let column = |index: usize| {
            let (x, z) = (index / SIDE + 2, index % SIDE + 2);
            let rise = Vec2::new(
                between(x + 1, z).height - between(x - 1, z).height,
                between(x, z + 1).height - between(x, z - 1).height,
            );
            let sample = between(x, z);
            Column {
                top: sample.height.floor() as i32,
                cover: sample.cover(rise.length() / 2.0),
                fold: (sample.moisture * 30.0) as i32,
            }
        };
        let columns: Vec<Column> = (0..SIDE * SIDE).map(column).collect();
        let tops = columns.iter().fold((i32::MAX, i32::MIN), |(low, high), column| {
            (low.min(column.top), high.max(column.top))
        });
        Self { corner, columns, trees: trees::reaching(land, corner), tops }
    }

    pub(super) fn corner(&self) -> I64Vec2 {
        self.corner
    }

    pub(super) fn fill(&self, chunk: &mut Chunk) {
        let region = chunk.region();
        if region.max().y <= i64::from(self.tops.0 - CRUST) {
            return chunk.fill(region, roles::BEDROCK);
        }
        if region.min().y < i64::from(self.tops.1) {
            let floor = region.min().y as i32;
            chunk.fill_with(|at| {
                self.columns[at.x as usize * SIDE + at.z as usize].role(floor + at.y)
            });
        } else {
            chunk.fill(Region::clamped(region.min(), region.max().with_y(0)), roles::WATER);
        }
        self.trees.iter().for_each(|tree| tree.grow(chunk));
    }
}

impl Column {
    #[inline]
    fn role(&self, y: i32) -> Role {
        match (self.top - y, self.cover) {
            (..=0, _) if y < 0 => roles::WATER,
            (..=0, _) => Role::AIR,
            (depth, _) if depth > CRUST => roles::BEDROCK,
            (1, Some((top, _))) => top,
            (2, Some((_, below))) => below,
            (3..=5, Some((top, _))) if top != roles::SNOW => roles::SOIL,
            // Layers of uneven thickness, which repeat only after 64 voxels.
            _ => {
                roles::STRATA[[0, 1, 0, 0, 2, 0, 1, 1, 0, 2, 2, 0, 1, 0, 0, 2]
                    [((y + self.fold) >> 2 & 15) as usize]]
            }
        }
    }
}
