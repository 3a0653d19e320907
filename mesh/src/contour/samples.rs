//! The samples of a heightmap, which its mesh must pass through. They are the crossings of upright edges.

use budwood_octree::Plane;
use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use hashbrown::HashMap;

use super::facing::MIN_RISE;

/// The mesh passes at most this far above or below a sample.
pub(super) const MAX_HEIGHT_ERROR: f32 = 0.04;
/// On a steep face, rounding alone moves the mesh up or down by more. Across the face, it is less than this.
const ROUNDING: f64 = 0.002;
/// A triangle that is this far above or below a sample is part of another floor.
const MAX_MISS: f64 = 2.0;

/// Some samples, by their columns.
pub(super) struct Samples(HashMap<I64Vec2, Plane>);

impl Samples {
    /// Keeps those planes that are samples.
    pub(super) fn of<'a>(planes: impl Iterator<Item = &'a Plane>) -> Self {
        let is_sample = |it: &&Plane| {
            it.normal.y > MIN_RISE.into() && it.point.xz().fract_gl() == DVec2::splat(0.5)
        };
        Self(planes.filter(is_sample).map(|&it| (it.point.xz().floor().as_i64vec2(), it)).collect())
    }

    /// Whether a triangle that faces up passes above or below any.
    pub(super) fn are_missed_by(&self, [a, b, c]: [DVec3; 3]) -> bool {
        let first = (a.min(b).min(c).xz() - 0.5).ceil().as_i64vec2();
        let last = (a.max(b).max(c).xz() - 0.5).floor().as_i64vec2();
        let columns =
            (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |z| I64Vec2::new(x, z)));
        columns.filter_map(|column| self.0.get(&column)).any(|&Plane { point, normal }| {
            let area = |from: DVec3, to: DVec3| (to - point).xz().perp_dot((from - point).xz());
            let weights = DVec3::new(area(b, c), area(c, a), area(a, b));
            let miss =
                (weights.dot(DVec3::new(a.y, b.y, c.y)) / weights.element_sum() - point.y).abs();
            let allowed = (ROUNDING / normal.y).max(MAX_HEIGHT_ERROR.into());
            weights.min_element() >= 0.0 && (allowed..MAX_MISS).contains(&miss)
        })
    }
}
