//! A caller's signed distance function (SDF), which is known only by its samples and a Lipschitz
//! bound.

use glam::DVec3;

use super::overlap::Overlap;
use crate::error::{Result, require};
use crate::node::{brick_offset, set_bits};

/// The scale, in voxels, at which roots are found and gradients measured: a sixteenth of a
/// crossing's precision.
const EPSILON: f64 = 1.0 / 16384.0;

pub(super) struct DistanceFunction<'a> {
    pub(super) samples: Box<dyn Samples + 'a>,
    /// The Lipschitz constant: the most that the function changes for each voxel of distance.
    pub(super) slope: f64,
}

impl<'a> DistanceFunction<'a> {
    pub(super) fn new(distance: impl Fn(DVec3) -> f64 + Sync + 'a) -> Self {
        Self { samples: Box::new(distance), slope: 1.0 }
    }

    pub(super) fn check(&self) -> Result<()> {
        require("the slope of the distance function", self.slope, self.slope > 0.0, "above zero")
    }

    /// Classifies the box that extends `reach` from `middle`, from one sample and the Lipschitz
    /// bound. A NaN gives `Across`, and is left for a voxel's sample to report.
    pub(super) fn overlap(&self, middle: DVec3, reach: DVec3) -> Overlap {
        let value = self.samples.value(middle);
        let swing = self.slope * reach.length();
        Overlap::of(value < -swing, value > swing)
    }
}

/// The loops that sample a function. They are compiled for each, so that it is inlined in them.
pub(super) trait Samples: Sync {
    fn value(&self, point: DVec3) -> f64;

    /// Which of a brick's `wanted` voxels are inside. Its first has its centre at `first`.
    fn mask(&self, first: DVec3, wanted: u64) -> Result<u64> {
        set_bits(wanted).try_fold(0, |mask, index| {
            let value = checked(self.value(first + brick_offset(index).as_dvec3()))?;
            Ok(mask | u64::from(value <= 0.0) << index)
        })
    }

    /// The depth and gradient at which the solid ends, along `step` from `from`. If it does not end
    /// within `reach` steps, the wall of the bounds there is taken.
    fn exit(&self, from: DVec3, step: DVec3, reach: f64) -> Result<(f64, DVec3)> {
        let sample = |point: DVec3| checked(self.value(point));
        let along = |t: f64| sample(from + step * t);
        let ends = [(0.0, along(0.0)?), (reach, along(reach)?)];
        if ends[1].1 <= 0.0 {
            return Ok((reach, step));
        }
        let depth = find_root(ends, along)?;
        let point = from + step * depth;
        let rise =
            |unit: DVec3| Ok(sample(point + unit * EPSILON)? - sample(point - unit * EPSILON)?);
        let [x, y, z]: [Result<f64>; 3] = [rise(DVec3::X), rise(DVec3::Y), rise(DVec3::Z)];
        Ok((depth, DVec3::new(x?, y?, z?)))
    }
}

impl<F: Fn(DVec3) -> f64 + Sync> Samples for F {
    #[inline(always)]
    fn value(&self, point: DVec3) -> f64 {
        self(point)
    }
}

#[inline(always)]
fn checked(value: f64) -> Result<f64> {
    require("a value of the distance function", value, !value.is_nan(), "a number")?;
    Ok(value)
}

/// Finds the zero of `function` between two samples, of which only the second is positive.
///
/// This is the secant method, guarded by bisection: a secant step is taken only if it stays inside
/// the bracket and the steps have been shrinking quickly.
#[inline]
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
