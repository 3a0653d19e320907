//! A rectangle of samples.

use glam::{DVec2, I64Vec2};
use rayon::prelude::*;

use crate::error::{Problem, Result, check_limit};
use crate::image::MAX_PIXELS;

/// Samples in rows, from the north. NaN stands for no data.
pub(crate) struct Grid {
    /// Columns, and rows.
    size: I64Vec2,
    values: Vec<f32>,
}

impl Grid {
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
            let (column, row) = (nth as i64 % self.size.x, nth as i64 / self.size.x);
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

    /// The same ground in cells that are each `step` of these. A new cell has no data if the old
    /// cell at its middle has none.
    pub(super) fn resampled(self, step: DVec2) -> Result<Self> {
        if step.abs_diff_eq(DVec2::ONE, 1e-9) {
            return Ok(self);
        }
        let extent = self.size.as_dvec2();
        let size = (extent / step).round().max(DVec2::ONE);
        check_limit("samples after resampling", size.element_product() as u128, MAX_PIXELS)?;

        // A mean of evenly spaced interpolations keeps a plane flat, as a mean of samples would not.
        let step = step.min(extent);
        let taps = step.ceil().as_i64vec2();
        let sample = |cell: I64Vec2| {
            let middle = (cell.as_dvec2() + 0.5) * step;
            self.get(middle.as_i64vec2().min(self.size - 1))?;
            let offsets = (0..taps.y).flat_map(|y| (0..taps.x).map(move |x| I64Vec2::new(x, y)));
            let places =
                offsets.map(|tap| cell.as_dvec2() + (tap.as_dvec2() + 0.5) / taps.as_dvec2());
            let sums: DVec2 = places.map(|place| self.blend(place * step - 0.5)).sum();
            Some((sums.x / sums.y) as f32)
        };
        let size = size.as_i64vec2();
        let cells = (0..size.element_product() as usize).into_par_iter();
        let cells = cells.map(|nth| I64Vec2::new(nth as i64 % size.x, nth as i64 / size.x));
        Ok(Self { size, values: cells.map(|cell| sample(cell).unwrap_or(f32::NAN)).collect() })
    }

    /// The bilinear sum of the samples around a place that have data, and the sum of their weights.
    fn blend(&self, place: DVec2) -> DVec2 {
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
