//! A raster of heights, with flips and bilinear resampling.

use glam::{DMat2, DVec2, I64Vec2, Vec2Swizzles};
use rayon::prelude::*;

use crate::error::{Problem, Result, check_limit};
use crate::image::MAX_PIXELS;

/// A grid that drifts by less than this many samples over its whole size is left as it is.
pub(super) const MAX_DRIFT: f64 = 0.01;

/// Samples in rows. NaN stands for no data.
pub(crate) struct HeightGrid {
    /// The number of columns, and of rows.
    size: I64Vec2,
    values: Vec<f32>,
}

impl HeightGrid {
    /// A grid of `values`, which must be whole rows of `width`.
    pub(crate) fn new(width: usize, values: Vec<f32>) -> Self {
        let rows = values.len().checked_div(width).unwrap_or_default();
        Self { size: I64Vec2::new(width as i64, rows as i64), values }
    }

    pub(super) fn size(&self) -> I64Vec2 {
        self.size
    }

    /// The value at a column and a row, unless that has no data or is outside.
    #[inline]
    pub(super) fn get(&self, at: I64Vec2) -> Option<f64> {
        let is_inside = (0..self.size.x).contains(&at.x) && (0..self.size.y).contains(&at.y);
        let value = is_inside.then(|| self.values[(at.y * self.size.x + at.x) as usize])?;
        (!value.is_nan()).then_some(value.into())
    }

    /// The lowest value and the highest. Fails if there is none, or one is infinite.
    pub(super) fn range(&self) -> Result<[f64; 2]> {
        if let Some(nth) = self.values.iter().position(|value| value.is_infinite()) {
            let column = nth as i64 % self.size.x;
            let row = nth as i64 / self.size.x;
            let value = self.values[nth];
            return Err(Problem::Invalid(format!(
                "the height at row {row}, column {column} is {value}"
            )));
        }
        let range =
            [f32::min, f32::max].map(|pick| self.values.iter().copied().fold(f32::NAN, pick));
        if range[0].is_nan() {
            let problem = "the heightmap is empty: it has no sample but NaN or no-data";
            return Err(Problem::Invalid(problem.into()));
        }
        Ok(range.map(f64::from))
    }

    /// Multiplies every value, and then adds `offset`.
    pub(super) fn scale(&mut self, factor: f64, offset: f64) {
        if factor != 1.0 || offset != 0.0 {
            self.values
                .iter_mut()
                .for_each(|value| *value = (f64::from(*value) * factor + offset) as f32);
        }
    }

    /// Mirrors and transposes, until rows run as nearly east and columns as nearly south as they
    /// can. Takes and gives the steps along a row and down a column, east and south.
    pub(super) fn upright(mut self, mut steps: DMat2) -> (Self, DMat2) {
        if (steps.x_axis.y * steps.y_axis.x).abs() > (steps.x_axis.x * steps.y_axis.y).abs() {
            let [width, height] = self.size.as_usizevec2().to_array();
            let columns = (0..width).flat_map(|column| self.values[column..].iter().step_by(width));
            self = Self::new(height, columns.copied().collect());
            steps = DMat2::from_cols(steps.y_axis, steps.x_axis);
        }
        if steps.y_axis.y < 0.0 {
            // This mirrors the rows too.
            self.values.reverse();
            steps = -steps;
        }
        if steps.x_axis.x < 0.0 {
            self.values.chunks_mut(self.size.x as usize).for_each(<[f32]>::reverse);
            steps.x_axis = -steps.x_axis;
        }
        (self, steps)
    }

    /// Whether an upright grid with these steps is neither rotated nor sheared.
    pub(super) fn is_aligned(&self, steps: DMat2) -> bool {
        let aside = DVec2::new(steps.x_axis.y, steps.y_axis.x).abs();
        let along = DVec2::new(steps.x_axis.x, steps.y_axis.y);
        (aside / along.yx() * self.size.as_dvec2()).max_element() < MAX_DRIFT
    }

    /// The same ground in cells that are each `step` of these. A new cell has no data if the old
    /// cell at its middle has none.
    pub(super) fn resampled(self, step: DVec2) -> Result<Self> {
        let extent = self.size.as_dvec2();
        if ((step - 1.0).abs() * extent).max_element() < MAX_DRIFT {
            return Ok(self);
        }
        let size = (extent / step).round().max(DVec2::ONE);
        let step = step.min(extent);
        // Rounding may put the middle of the last cell just beyond the edge.
        self.sampled(size, step, |place| (place * step).min(extent - 0.5))
    }

    /// The same ground on a grid in which this one's steps are the columns of `steps`. It is just
    /// large enough, and its corners beyond this grid have no data.
    pub(super) fn warped(self, steps: DMat2) -> Result<Self> {
        let extent = self.size.as_dvec2();
        let size = (steps.abs() * extent).round().max(DVec2::ONE);
        let back = steps.inverse();
        let step = DVec2::new(back.x_axis.length(), back.y_axis.length());
        // The margin is for a step of 1 that has been rounded.
        let step = (step - 1e-6).min(DVec2::splat(extent.element_product().sqrt()));
        self.sampled(size, step, |place| back * (place - size / 2.0) + extent / 2.0)
    }

    /// A grid of `size`, whose cells are `step` of these wide. `source` gives the place here of a
    /// place there.
    pub(super) fn sampled(
        &self,
        size: DVec2,
        step: DVec2,
        source: impl Fn(DVec2) -> DVec2 + Sync,
    ) -> Result<Self> {
        check_limit("samples after resampling", size.element_product() as u128, MAX_PIXELS)?;

        // A mean of evenly spaced interpolations keeps a plane flat, as a mean of samples would not.
        let taps = step.ceil().as_i64vec2().max(I64Vec2::ONE);
        let sample = |cell: I64Vec2| {
            let middle = source(cell.as_dvec2() + 0.5);
            self.get(middle.as_i64vec2()).filter(|_| middle.min_element() >= 0.0)?;
            let offsets = (0..taps.y).flat_map(|y| (0..taps.x).map(move |x| I64Vec2::new(x, y)));
            let places =
                offsets.map(|tap| cell.as_dvec2() + (tap.as_dvec2() + 0.5) / taps.as_dvec2());
            let sums: DVec2 = if taps == I64Vec2::ONE {
                self.bilinear(middle - 0.5)
            } else {
                places.map(|place| self.bilinear(source(place) - 0.5)).sum()
            };
            Some((sums.x / sums.y) as f32)
        };
        let size = size.as_i64vec2();
        let cells = (0..size.element_product() as usize).into_par_iter();
        let cells = cells.map(|nth| I64Vec2::new(nth as i64 % size.x, nth as i64 / size.x));
        Ok(Self { size, values: cells.map(|cell| sample(cell).unwrap_or(f32::NAN)).collect() })
    }

    /// The bilinear sum of the samples around a place that have data, and the sum of their weights.
    fn bilinear(&self, place: DVec2) -> DVec2 {
        // In the outer half of a cell at the edge, the slope goes on. Level ground there would leave a
        // step between two tiles.
        let first = place.as_i64vec2().min(self.size - 2).max(I64Vec2::ZERO);
        let corner = |x: i64, y: i64| self.get((first + I64Vec2::new(x, y)).min(self.size - 1));
        if let [Some(a), Some(b), Some(c), Some(d)] =
            [corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1)]
        {
            let share = (place - first.as_dvec2()).clamp(DVec2::splat(-0.5), DVec2::splat(1.5));
            let along = DVec2::new(a, c).lerp(DVec2::new(b, d), share.x);
            return DVec2::new(along.x + (along.y - along.x) * share.y, 1.0);
        }
        let place = place.clamp(DVec2::ZERO, (self.size - 1).as_dvec2());
        let corners =
            [[0, 0], [1, 0], [0, 1], [1, 1]].map(|step| place.as_i64vec2() + I64Vec2::from(step));
        let weighted = corners.into_iter().filter_map(|corner| {
            let weight = (1.0 - (corner.as_dvec2() - place).abs()).element_product();
            Some(DVec2::new(self.get(corner)?, 1.0) * weight)
        });
        weighted.sum()
    }
}
