//! A caller's signed distance function (SDF), which is known only by its samples and a Lipschitz
//! bound.

use glam::DVec3;

use super::overlap::Overlap;
use crate::error::{Result, require};

/// The scale, in voxels, at which roots are found and gradients measured: a sixteenth of a
/// crossing's precision.
const EPSILON: f64 = 1.0 / 16384.0;

pub(super) struct DistanceFunction<'a> {
    distance: Box<dyn Fn(DVec3) -> f64 + Sync + 'a>,
    /// The Lipschitz constant: the most that the function changes for each voxel of distance.
    pub(super) slope: f64,
}

impl<'a> DistanceFunction<'a> {
    pub(super) fn new(distance: impl Fn(DVec3) -> f64 + Sync + 'a) -> Self {
        Self { distance: Box::new(distance), slope: 1.0 }
    }

    pub(super) fn check(&self) -> Result<()> {
        require("the slope of the distance function", self.slope, self.slope > 0.0, "above zero")
    }

    #[inline]
    pub(super) fn sample(&self, point: DVec3) -> Result<f64> {
        let value = (self.distance)(point);
        require("a value of the distance function", value, !value.is_nan(), "a number")?;
        Ok(value)
    }

    /// Classifies the box that extends `reach` from `middle`, from one sample and the Lipschitz
    /// bound. A NaN gives `Across`, and is left for [`DistanceFunction::sample`] to report.
    pub(super) fn overlap(&self, middle: DVec3, reach: DVec3) -> Overlap {
        let value = (self.distance)(middle);
        let swing = self.slope * reach.length();
        Overlap::of(value < -swing, value > swing)
    }

    /// The depth and gradient at which the solid ends, along `step` from `from`. If it does not end
    /// within `reach` steps, the wall of the bounds there is taken.
    pub(super) fn exit(&self, from: DVec3, step: DVec3, reach: f64) -> Result<(f64, DVec3)> {
        let along = |t: f64| self.sample(from + step * t);
        let ends = [(0.0, along(0.0)?), (reach, along(reach)?)];
        if ends[1].1 <= 0.0 {
            return Ok((reach, step));
        }
        let depth = find_root(ends, along)?;
        let point = from + step * depth;
        let mut gradient = DVec3::ZERO;
        for (axis, unit) in DVec3::AXES.into_iter().enumerate() {
            gradient[axis] =
                self.sample(point + unit * EPSILON)? - self.sample(point - unit * EPSILON)?;
        }
        Ok((depth, gradient))
    }
}

/// Finds the zero of `function` between two samples, of which only the second is positive.
///
/// This is the secant method, guarded by bisection: a secant step is taken only if it stays inside
/// the bracket and the steps have been shrinking quickly.
pub(super) fn find_root<E>(
    ends: [(f64, f64); 2],
    function: impl Fn(f64) -> Result<f64, E>,
) -> Result<f64, E> {
    let [mut older, mut newer] = ends;
    let mut low = older.0;
    let mut high = newer.0;
    let mut allowed = 4.0;
    while high - low > EPSILON {
        let secant = newer.0 - newer.1 * (newer.0 - older.0) / (newer.1 - older.1);
        let is_trusted = (low..=high).contains(&secant) && (secant - newer.0).abs() < allowed;
        // A step of at least half the precision lands beyond a root that is all but found.
        let guess = if is_trusted { secant } else { (low + high) / 2.0 };
        let guess = guess.max(low + EPSILON / 2.0).min(high - EPSILON / 2.0);
        older = newer;
        newer = (guess, function(guess)?);
        allowed /= 2.0;
        *(if newer.1 > 0.0 { &mut high } else { &mut low }) = guess;
    }
    Ok((low + high) / 2.0)
}
