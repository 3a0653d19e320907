//! Where the rays of a picture are likely to go.

use budwood_octree::{Point, Region};
use glam::DVec3;

/// Shadows are taken to fall at most this far below the eye, in voxels.
const SHADOW_DROP: f64 = 256.0;
/// The sine of a sun so low that a lower one's shadows count as no longer.
const LOWEST_SUN: f64 = 0.1;

/// A view that turns by more than this, 60 degrees, has jumped.
const MIN_TURN_COSINE: f64 = 0.5;
/// The cosine of 8 degrees, a third of what a frame's plan allows for.
const SLIGHT_TURN_COSINE: f64 = 0.99;

/// A view's frustum, widened for the rays that leave its surfaces and drawn out towards the sun.
///
/// It only says what to build ahead. A ray that goes elsewhere asks for what it lacks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sight {
    /// The inward unit normal of each side, and how far inside it the eye is.
    pub(crate) planes: [(DVec3, f64); 4],
    /// How far outside those the rays go, in voxels.
    pub(crate) margin: f64,
    /// What the margin gains with each voxel from the eye.
    pub(crate) margin_slope: f64,
    /// The direction of shadow rays, and their range in voxels.
    pub(crate) shadows: Option<(DVec3, f64)>,
    /// Whether a ray that passes a deferred node must be sure to have missed what that holds.
    pub(crate) is_exact: bool,
}

impl Sight {
    /// Whether a plan for this will do for a frame or two of another: that may show what is coarse.
    pub(super) fn may_stand_in_for(&self, other: &Self) -> bool {
        self.is_exact == other.is_exact && self.turn_cosine(other) >= MIN_TURN_COSINE
    }

    /// Whether another has used up little of the margin for turning.
    pub(super) fn is_close_to(&self, other: &Self) -> bool {
        self.turn_cosine(other) >= SLIGHT_TURN_COSINE
    }

    /// The cosine of the angle by which any side has turned the most.
    fn turn_cosine(&self, other: &Self) -> f64 {
        let pairs = self.planes.iter().zip(&other.planes);
        pairs.map(|((own, _), (other, _))| own.dot(*other)).fold(1.0, f64::min)
    }

    /// Whether any of a box may be seen from `eye`, or shade what is.
    pub(super) fn touches(&self, eye: Point, region: Region) -> bool {
        let (center, half) = center_and_half(eye, region);
        let margin = self.margin + self.margin_slope * (center.abs() + half).length();
        let shadow = self.shadows.map_or(DVec3::ZERO, |(key, reach)| {
            let drop = (center.y + half.y + SHADOW_DROP).max(0.0);
            -key * (drop / key.y.max(LOWEST_SUN)).min(reach)
        });
        self.planes.iter().all(|&(normal, offset)| {
            let reach = center.dot(normal) + half.dot(normal.abs()) + shadow.dot(normal).max(0.0);
            reach + offset + margin >= 0.0
        })
    }

    /// Whether all of a box is in sight.
    pub(super) fn contains(&self, eye: Point, region: Region) -> bool {
        let (center, half) = center_and_half(eye, region);
        let margin =
            self.margin + self.margin_slope * (center.abs() - half).max(DVec3::ZERO).length();
        self.planes.iter().all(|&(normal, offset)| {
            center.dot(normal) - half.dot(normal.abs()) + offset + margin >= 0.0
        })
    }
}

fn center_and_half(eye: Point, region: Region) -> (DVec3, DVec3) {
    let half = region.size().as_dvec3() / 2.0;
    (Point::from(region.min()) - eye + half, half)
}
