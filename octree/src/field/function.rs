//! A caller's distance function, which is known only by its samples.

use glam::DVec3;

use super::overlap::Overlap;
use crate::error::{Result, require};

/// Roots are found, and slopes measured, at this scale: a sixteenth of a crossing's precision.
const FINE: f64 = 1.0 / 16384.0;

pub(super) struct Function<'a> {
    distance: Box<dyn Fn(DVec3) -> f64 + Sync + 'a>,
    pub(super) slope: f64,
}

impl<'a> Function<'a> {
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

    /// A value that is not a number is left for [`Function::sample`] to find.
    pub(super) fn overlap(&self, middle: DVec3, reach: DVec3) -> Overlap {
        let (value, swing) = ((self.distance)(middle), self.slope * reach.length());
        Overlap::of(value < -swing, value > swing)
    }

    /// Where the solid ends on the way from `from`, or else the wall that lies `reach` steps on.
    pub(super) fn exit(&self, from: DVec3, step: DVec3, reach: f64) -> Result<(f64, DVec3)> {
        let along = |t: f64| self.sample(from + step * t);
        let ends = [(0.0, along(0.0)?), (reach, along(reach)?)];
        if ends[1].1 <= 0.0 {
            return Ok((reach, step));
        }
        let depth = root(ends, along)?;
        let (point, mut gradient) = (from + step * depth, DVec3::ZERO);
        for (axis, unit) in DVec3::AXES.into_iter().enumerate() {
            gradient[axis] =
                self.sample(point + unit * FINE)? - self.sample(point - unit * FINE)?;
        }
        Ok((depth, gradient))
    }
}

/// Where `function` passes zero between two samples, of which only the second is positive.
///
/// Each guess is where the line through the last two samples passes zero, if that is between the
/// ends and such guesses have been closing in quickly; otherwise it is the middle.
pub(super) fn root<E>(
    ends: [(f64, f64); 2],
    function: impl Fn(f64) -> Result<f64, E>,
) -> Result<f64, E> {
    let [mut older, mut newer] = ends;
    let (mut low, mut high, mut allowed) = (older.0, newer.0, 4.0);
    while high - low > FINE {
        let secant = newer.0 - newer.1 * (newer.0 - older.0) / (newer.1 - older.1);
        let is_trusted = (low..=high).contains(&secant) && (secant - newer.0).abs() < allowed;
        // A step of at least half the precision lands beyond a root that is all but found.
        let guess = if is_trusted { secant } else { (low + high) / 2.0 };
        let guess = guess.max(low + FINE / 2.0).min(high - FINE / 2.0);
        (older, newer, allowed) = (newer, (guess, function(guess)?), allowed / 2.0);
        *(if newer.1 > 0.0 { &mut high } else { &mut low }) = guess;
    }
    Ok((low + high) / 2.0)
}
