//! One column of chunks: its heights, covers and trees.

use budwood_octree::{CHUNK_SIDE, Region};
use glam::{I64Vec2, I64Vec3, Vec2};

use super::land::{Land, Sample};
use super::roles;
use super::trees::{self, Tree};
use crate::generate::chunk::Chunk;
use crate::palette::Role;

/// Deeper than this below the surface there is only bedrock.
pub(super) const CRUST: i32 = 12;

const SIDE: usize = CHUNK_SIDE as usize;
/// The land is sampled at every second column, with a border for slopes.
const SAMPLES: usize = SIDE / 2 + 3;

#[derive(Clone, Copy)]
struct Column {
    /// The lowest voxel that is not ground.
    top: i32,
    /// The role of the top two voxels, unless they are bare rock.
    cover: Option<Role>,
    /// How far the strata are lifted here.
    fold: i32,
}

/// The heights between which a column of chunks has anything but bedrock and air.
#[derive(Clone, Copy)]
pub(super) struct Span {
    floor: i64,
    ceiling: i64,
}

pub(super) struct Tile {
    pub(super) span: Span,
    /// In `[x][z]` order.
    columns: Vec<Column>,
    trees: Vec<Tree>,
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
            let at = |x: usize, z: usize| samples[x / 2 * SAMPLES + z / 2];
            at(x, z).mean(at(x + 1, z)).mean(at(x, z + 1).mean(at(x + 1, z + 1)))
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
        let trees = trees::reaching(land, corner);
        let tops = || columns.iter().map(|column| i64::from(column.top));
        let floor = tops().min().unwrap_or(0) - i64::from(CRUST);
        let ceiling = tops().chain(trees.iter().map(Tree::top)).fold(0, i64::max);
        Self { span: Span { floor, ceiling }, columns, trees }
    }

    pub(super) fn fill(&self, chunk: &mut Chunk) {
        let region = chunk.region();
        let (min, max) = (region.min(), region.max());
        chunk.fill(Region::clamped(min, max.with_y(0)), roles::WATER);
        chunk.fill(Region::clamped(min, max.with_y(self.span.floor)), roles::BEDROCK);
        for (index, column) in (0..).zip(&self.columns) {
            let corner = min + I64Vec3::new(index / CHUNK_SIDE, 0, index % CHUNK_SIDE);
            for y in min.y.max(self.span.floor)..max.y.min(column.top.into()) {
                chunk.set(corner.with_y(y), column.role(y as i32));
            }
        }
        self.trees.iter().for_each(|tree| tree.grow(chunk));
    }
}

impl Span {
    /// The role that fills a chunk of this column, if it lies wholly below or above the surface.
    pub(super) fn uniform(self, chunk: Region) -> Option<Role> {
        if chunk.min().y >= self.ceiling {
            Some(Role::AIR)
        } else {
            (chunk.max().y <= self.floor).then_some(roles::BEDROCK)
        }
    }
}

impl Column {
    /// The role at a height below the top.
    #[inline]
    fn role(&self, y: i32) -> Role {
        match (self.top - y, self.cover) {
            (depth, _) if depth > CRUST => roles::BEDROCK,
            (1..=2, Some(cover)) | (3, Some(cover @ roles::SNOW)) => cover,
            (3..=5, Some(cover)) if cover != roles::SNOW => roles::SOIL,
            // Layers of uneven thickness, which repeat only after 64 voxels.
            _ => {
                roles::STRATA[[0, 1, 0, 0, 2, 0, 1, 1, 0, 2, 2, 0, 1, 0, 0, 2]
                    [((y + self.fold) >> 2 & 15) as usize]]
            }
        }
    }
}
