//! Showing the shape of terrain as a map does: by hypsometric tints and hill shading.

use budwood_octree::{Point, Ray, Snapshot};
use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::error::{Error, Result};

/// The heights are sampled on a grid of this many rays a side.
const SAMPLES_A_SIDE: u32 = 96;
/// Shading is steepened until the mean slope looks like this, but by no more than [`MAX_STEEPENING`].
const WANTED_SLOPE: f64 = 0.3;
const MAX_STEEPENING: f64 = 24.0;

/// The heights between which the ground goes from green through brown to white.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "ColorRamp", alias = "Hillshade")]
pub struct Relief {
    /// The height of the lowest colour.
    pub low: i64,
    /// The height of the highest.
    pub high: i64,
    /// How many times steeper than they are slopes are shaded, from 1 to 100. No voxel moves.
    pub steepening: f32,
}

impl Relief {
    /// A ramp between two heights, with true shading.
    pub fn new(low: i64, high: i64) -> Self {
        Self { low, high, steepening: 1.0 }
    }

    /// The relief that suits the top surface of some voxels, unless they have no ground.
    pub fn of(voxels: &Snapshot) -> Result<Option<Self>> {
        let Some(bounds) = voxels.bounds()? else { return Ok(None) };
        let reader = voxels.reader();
        let size = bounds.size().as_dvec3();
        let mut heights = Vec::new();
        let mut slopes = 0.0;
        for index in 0..SAMPLES_A_SIDE.pow(2) {
            let cell = DVec2::new((index % SAMPLES_A_SIDE).into(), (index / SAMPLES_A_SIDE).into());
            let across = (cell + 0.5) / f64::from(SAMPLES_A_SIDE) * size.xz();
            let above = Point::new(bounds.min(), [across.x, size.y + 2.0, across.y]);
            // A ray this wide takes the mean normal of smooth ground, and has no triangles fitted.
            let ray = Ray::new(above, DVec3::NEG_Y)?.with_footprint(2.0, 0.0);
            if let Some(hit) = reader.cast_with(&ray, |_| false)? {
                heights.push(hit.position.y);
                slopes += hit.normal.xz().length();
            }
        }
        let Some(&low) = heights.iter().min() else { return Ok(None) };
        let steepening = WANTED_SLOPE * heights.len() as f64 / slopes.max(1e-9);
        let steepening = steepening.clamp(1.0, MAX_STEEPENING) as f32;
        Ok(Some(Self { low, high: bounds.max().y.max(low + 1), steepening }))
    }

    pub(super) fn validate(self) -> Result<()> {
        let Self { low, high, steepening } = self;
        if low < high && (1.0..=100.0).contains(&steepening) {
            return Ok(());
        }
        Err(Error::InvalidView(format!(
            "the relief goes from {low} to {high} and is steepened {steepening} times, but must go \
             up, and be steepened 1 to 100 times"
        )))
    }
}
