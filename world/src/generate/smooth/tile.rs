//! What all the chunks of one column share.

use budwood_octree::CHUNK_SIDE;
use glam::I64Vec2;

use super::relief::{self, Relief, Sample};
use super::rock::{Core, Rock, WIDEST_CRAG};
use super::spline::Square;
use super::trees::{self, Tree};

/// Nothing reaches this height.
pub(super) const HIGHEST: i64 = (relief::HIGHEST + trees::TALLEST) as i64;

/// The field is known this far beyond a chunk: for crossings that leave it, and their normals.
pub(super) const MARGIN: i32 = 4;
pub(super) const SIDE: usize = (CHUNK_SIDE as i32 + 2 * MARGIN) as usize;
/// The voxels between samples of the relief, and between those of the rock.
const RELIEF_STRIDE: usize = 2;
pub(super) const ROCK_STRIDE: usize = 4;
pub(super) const ROCK_SAMPLES: usize = SIDE / ROCK_STRIDE + 2;
/// Where the first sample of either is, from a chunk's corner.
pub(super) const START: i64 = -(MARGIN as i64) - ROCK_STRIDE as i64 / 2;

pub(super) struct Tile {
    /// Below this height there are only caves and rock, and from the next there is only air.
    pub(super) floor: i64,
    pub(super) ceiling: i64,
    /// One for each column, from [`MARGIN`] before the corner.
    pub(super) columns: Square<Sample>,
    pub(super) cores: Square<Core>,
    pub(super) trees: Vec<Tree>,
}

impl Tile {
    pub(super) fn new(relief: &Relief, rock: &Rock, seed: u64, corner: I64Vec2) -> Self {
        const STEP: usize = ROCK_STRIDE / RELIEF_STRIDE;
        let place = |x: usize, z: usize| {
            corner + START + I64Vec2::new(x as i64, z as i64) * RELIEF_STRIDE as i64
        };
        let samples = Square::new((ROCK_SAMPLES - 1) * STEP + 1, |x, z| relief.sample(place(x, z)));
        let cores = Square::new(ROCK_SAMPLES, |x, z| {
            rock.core(place(x * STEP, z * STEP), samples.at(x * STEP, z * STEP))
        });
        let columns = samples.refined::<RELIEF_STRIDE, _>(SIDE, |_, _, sample| sample);
        let trees = trees::reaching(relief, seed, corner, MARGIN);

        let heights = |bulge: f32| columns.values().iter().map(move |column| column.height(bulge));
        let floor = heights(-WIDEST_CRAG - 1.0).fold(f32::MAX, f32::min);
        let tops = heights(WIDEST_CRAG + 1.0).chain(trees.iter().map(Tree::top));
        let ceiling = tops.fold(0.0, f32::max);
        Self { floor: floor as i64 - 2, ceiling: ceiling as i64 + 2, columns, cores, trees }
    }
}
