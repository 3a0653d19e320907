//! What all the chunks of one column share.

use glam::I64Vec2;

use super::relief::{self, ReliefSample, SmoothRelief};
use super::rock::{MAX_CRAG_WIDTH, Rock, RockProfile};
use super::roles;
use crate::landscape::footprint::{Footprint, MARGIN, SIDE, slope_at, surveyed};
use crate::landscape::spline::Grid2;
use crate::vegetation::{Flora, Planting};

/// Nothing reaches this height, at any level of detail.
pub(super) const MAX_HEIGHT: i64 = 896;
const _: () = assert!(relief::MAX_HEIGHT as i64 + Flora::MAX_HEIGHT <= MAX_HEIGHT);

/// The cells between samples of the rock.
pub(super) const ROCK_STRIDE: usize = 4;
pub(super) const ROCK_SAMPLES: usize = SIDE / ROCK_STRIDE + 2;
/// The cell of the first, from a chunk's corner.
pub(super) const START: i64 = -(MARGIN as i64) - ROCK_STRIDE as i64 / 2;

pub(super) struct SmoothTile {
    pub(super) footprint: Footprint,
    /// Below this height there are only caves and rock, and from the next there is only air.
    pub(super) floor: i64,
    pub(super) ceiling: i64,
    /// One for each column of cells, from [`MARGIN`] before the corner.
    pub(super) columns: Grid2<ReliefSample>,
    pub(super) cores: Grid2<RockProfile>,
    pub(super) planting: Planting,
}

impl SmoothTile {
    pub(super) fn new(
        relief: &SmoothRelief,
        rock: &Rock,
        flora: &Flora,
        footprint: Footprint,
    ) -> Self {
        let columns = footprint.survey(|column| relief.sample(column));
        let cores = Grid2::new(ROCK_SAMPLES, |x, z| {
            let cell = I64Vec2::new(x as i64, z as i64) * ROCK_STRIDE as i64 + START;
            let column = footprint.corner + (cell << footprint.lod);
            rock.core(column, &relief.sample(column))
        });
        let is_firm = |column, sample: &ReliefSample| {
            let height = sample.height(-MAX_CRAG_WIDTH);
            height > 1.0
                && height == sample.height(MAX_CRAG_WIDTH)
                && (footprint.lod > 2 || !rock.core(column, sample).undermines(height))
        };
        let anywhere = |column| {
            let sample = relief.sample(column);
            let height = |at| relief.sample(at).height(0.0);
            is_firm(column, &sample)
                .then(|| roles::conditions(&sample, slope_at(column, sample.height(0.0), height)))
        };
        let nearby = |cell| {
            let [x, z] = surveyed(cell);
            let slope = || footprint.slope([x, z], |x, z| columns.at(x, z).height(0.0));
            let sample = columns.at(x, z);
            is_firm(footprint.middle_of(cell), sample).then(|| roles::conditions(sample, slope()))
        };
        let planting = flora.plant(footprint, anywhere, nearby);

        let heights = |bulge: f32| columns.values().iter().map(move |column| column.height(bulge));
        let floor = heights(-MAX_CRAG_WIDTH - 1.0).fold(f32::MAX, f32::min) as i64;
        let ceiling = heights(MAX_CRAG_WIDTH + 1.0).fold(0.0, f32::max) as i64;
        let slack = 2 << footprint.lod;
        let floor = floor - slack;
        let ceiling = (ceiling + slack).max(planting.ceiling());
        Self { footprint, floor, ceiling, columns, cores, planting }
    }
}
