//! The samples of a heightmap, which its mesh must pass through. They are the crossings of upright edges.

use budwood_octree::Plane;
use budwood_octree::backend::{Face, Patch, PatchCrossing, Vertex};
use glam::{DVec2, DVec3, I64Vec2, IVec2, IVec3, Vec3, Vec3Swizzles};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::facing::MIN_RISE;
use crate::triangle::{columns_under, height_at};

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
    pub(super) fn are_missed_by(&self, corners: [DVec3; 3]) -> bool {
        columns_under(corners).filter_map(|column| self.0.get(&column)).any(
            |&Plane { point, normal }| {
                let allowed = (ROUNDING / normal.y).max(MAX_HEIGHT_ERROR.into());
                height_at(corners, point.xz())
                    .is_some_and(|it| (allowed..MAX_MISS).contains(&(it - point.y).abs()))
                    && !self.is_left_over(Plane { point, normal })
            },
        )
    }
}

/// Whether a face's upright crossing is left over from a slope that blocks of air have cut level.
///
/// It lies in a voxel that was open already, and so may stand up to half a voxel proud of the cut. It is no sample of a
/// heightmap, whose normals come from the heights on both sides: those are level only between equal heights.
pub(super) fn is_cut_off(patch: &Patch, face: &Face, normal: Vec3) -> bool {
    let depth = if face.outward.y > 0 { face.crossing.t() } else { 1.0 - face.crossing.t() };
    let corners = face.vertices.iter().map(|&it| &patch.vertices()[it as usize]);
    depth > 0.5 && is_beside_cut(patch, corners, face.at + face.outward.min(IVec3::ZERO), normal)
}

/// Whether a sheet lies where blocks of air have cut the ground level, though some of its crossings are [left over](is_cut_off).
pub(super) fn is_in_cut(patch: &Patch, vertex: &Vertex) -> bool {
    let is_left_over = |it: &PatchCrossing| {
        let rise = it.point.y - (it.lower.y + 1) as f32;
        rise * it.normal.y > 0.0 && is_beside_cut(patch, [vertex].into_iter(), it.lower, it.normal)
    };
    patch.outline(vertex).all(|it| it.axis == 1)
        && patch.outline(vertex).any(|it| is_left_over(&it))
}

/// Whether the slope at the upright edge from `lower` leads up to a cut, as seen from some vertices around it.
fn is_beside_cut<'a>(
    patch: &Patch,
    around: impl Iterator<Item = &'a Vertex>,
    lower: IVec3,
    normal: Vec3,
) -> bool {
    let is_on_cut = |it: &&Vertex| patch.outline(it).any(|it| it.axis == 1 && !it.is_stored);
    let mut cut = SmallVec::<[IVec2; 32]>::new();
    for vertex in around.filter(is_on_cut) {
        patch.crossings_near(vertex, |it| {
            if it.axis == 1 && !it.is_stored && it.lower.y == lower.y {
                cut.push((it.lower - lower).xz());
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
