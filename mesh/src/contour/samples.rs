//! The samples of a heightmap, which its mesh must pass through. They are the crossings of upright edges.

use budwood_octree::Plane;
use budwood_octree::backend::{Face, Patch, Vertex};
use glam::{DVec2, DVec3, I64Vec2, IVec2, Vec3, Vec3Swizzles};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::facing::MIN_RISE;

/// The mesh passes at most this far above or below a sample.
pub(super) const MAX_HEIGHT_ERROR: f32 = 0.04;
/// On a steep face, rounding alone moves the mesh up or down by more. Across the face, it is less than this.
const ROUNDING: f64 = 0.002;
/// A triangle that is this far above or below a sample is part of another floor.
const MAX_MISS: f64 = 2.0;

/// Some samples, by their columns.
#[derive(Default)]
pub(super) struct Samples(HashMap<I64Vec2, Plane>);

impl Samples {
    /// Keeps those planes that are samples.
    pub(super) fn of<'a>(planes: impl Iterator<Item = &'a Plane>) -> Self {
        let is_sample = |it: &&Plane| {
            it.normal.y > MIN_RISE.into() && it.point.xz().fract_gl() == DVec2::splat(0.5)
        };
        let by_column = |&it: &Plane| (it.point.xz().floor().as_i64vec2(), it);
        Self(planes.filter(is_sample).map(by_column).collect())
    }

    /// Whether an upright crossing is [left over from a cut](is_cut_off), and so is no sample after all.
    pub(super) fn is_left_over(&self, Plane { point, normal }: Plane) -> bool {
        let column = point.xz().floor().as_i64vec2();
        let is_cut = |it: &Plane| {
            it.normal == DVec3::Y && it.point.y == point.y.floor() && it.point.y < point.y
        };
        leads_up_to_cut(normal.as_vec3(), |step| {
            self.0.get(&(column + step.as_i64vec2())).is_some_and(is_cut)
        })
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
            weights.min_element() >= 0.0
                && (allowed..MAX_MISS).contains(&miss)
                && !self.is_left_over(Plane { point, normal })
        })
    }
}

/// Whether a face's upright crossing is left over from a slope that blocks of air have cut level.
///
/// It lies in a voxel that was open already, and so may stand up to half a voxel proud of the cut. It is no sample of a
/// heightmap, whose normals come from the heights on both sides: those are level only between equal heights.
pub(super) fn is_cut_off(patch: &Patch, face: &Face, normal: Vec3) -> bool {
    let depth = if face.outward.y > 0 { face.crossing.t() } else { 1.0 - face.crossing.t() };
    let is_on_cut = |it: &&Vertex| patch.outline(it).any(|it| it.axis == 1 && !it.is_stored);
    let corners = face.vertices.iter().map(|&it| &patch.vertices()[it as usize]);
    let level = face.at.y + face.outward.y.min(0);
    let mut cut = SmallVec::<[IVec2; 32]>::new();
    for corner in corners.filter(|it| depth > 0.5 && is_on_cut(it)) {
        patch.crossings_near(corner, |it| {
            if it.axis == 1 && !it.is_stored && it.lower.y == level {
                cut.push((it.lower - face.at).xz());
            }
        });
    }
    leads_up_to_cut(normal, |step| cut.contains(&step))
}

/// Whether the next two columns uphill of a crossing both end in the face of a block.
fn leads_up_to_cut(normal: Vec3, is_cut: impl Fn(IVec2) -> bool) -> bool {
    let steps = IVec2::AXES.into_iter().flat_map(|step| [step, -step]);
    let mut uphill = steps.filter(|step| step.as_vec2().dot(normal.xz()) < 0.0);
    uphill.any(|step| is_cut(step) && is_cut(2 * step))
}
