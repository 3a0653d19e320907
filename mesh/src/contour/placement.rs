//! Where the vertices of a clean mesh go. Nearly all stay where the solver put them.
//!
//! Places count from the lowest corner of the vertex's cell, so that every patch gets the same bits.

use budwood_octree::backend::{Patch, PatchCrossing, Vertex};
use budwood_octree::{Plane, Qef, Solver};
use glam::Vec3;

use super::facing::{MIN_RISE, is_folded};

/// Vertices are multiples of one over this.
const PRECISION: f32 = 4096.0;
/// How far a vertex on a wall of its cell moves in.
const INSET: f32 = 1.0 / 512.0;
/// One that slides along its crease stays this far from the walls.
const SLIDE_INSET: f32 = 1.0 / 64.0;
/// The cosines of 6 and of 35 degrees. Normals that differ by less than the first are of one smooth face, and
/// those that differ by more than the second are not.
const SMOOTH_COSINE: f32 = 0.9945;
const CREASE_COSINE: f32 = 0.82;
/// How near to a vertex on a crease the planes around must pass: for each radian of the crease, and at most.
const MISS_PER_RADIAN: f32 = 0.15;
const MAX_MISS: f32 = 0.1;
/// Normals lie across a straight crease to within this.
const MAX_SKEW: f32 = 0.01;

/// What the faces around a vertex may assume of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// It is a corner of blocks.
    Block,
    /// It is inside its cell, and has that to itself.
    Inside,
    /// It is at the mean of its crossings, in a cell with other sheets.
    Crowded,
    /// It is on a crease inside its cell, where an arc beside it might fold.
    Sharp,
    /// It is on a crease, outside its cell or among other sheets.
    Loose,
}

#[derive(Clone, Copy)]
pub(super) struct Placed {
    /// From the patch's minimum.
    pub(super) position: Vec3,
    pub(super) standing: Standing,
}

/// One sheet of one cell.
pub(super) struct Sheet<'a> {
    patch: &'a Patch,
    vertex: &'a Vertex,
    /// The cell's lowest corner.
    corner: Vec3,
    outline: &'a [PatchCrossing],
}

impl<'a> Sheet<'a> {
    #[inline]
    pub(super) fn new(
        patch: &'a Patch,
        vertex: &'a Vertex,
        buffer: &'a mut [PatchCrossing; 12],
    ) -> Self {
        let corner = vertex.cell.as_vec3() + 0.5;
        let mut count = 0;
        for (slot, crossing) in buffer.iter_mut().zip(patch.outline(vertex)) {
            *slot = crossing;
            slot.point -= corner;
            count += 1;
        }
        Self { patch, vertex, corner, outline: &buffer[..count] }
    }

    /// `may_be_sharp` is asked only if the vertex would gain by that.
    #[inline]
    pub(super) fn place(&self, may_be_sharp: impl FnOnce() -> bool) -> Placed {
        let fit = self.vertex.position - self.corner;
        let placed = |place: Vec3, standing| Placed { position: self.corner + place, standing };
        if fit == Vec3::splat(0.5) && is_of_blocks(self.patch, self.vertex) {
            return placed(fit, Standing::Block);
        }
        let is_alone = self.vertex.is_alone();
        let is_in_cell = fit.min_element() >= 0.0 && fit.max_element() <= 1.0;
        let near = self.on_walls(inset(fit));
        if is_alone && is_in_cell && !self.folds(near) {
            return placed(near, Standing::Inside);
        }
        if self.is_on_crease(fit) && may_be_sharp() {
            let inside = if is_in_cell { Some(near) } else { self.slide(fit) };
            return match inside.filter(|_| is_alone) {
                Some(place) if self.folds(place) => placed(place, Standing::Sharp),
                Some(place) => placed(place, Standing::Inside),
                None => placed(fit, Standing::Loose),
            };
        }
        if !is_alone {
            return placed(self.mean(), Standing::Crowded);
        }
        let clamped =
            (!is_in_cell).then(|| self.on_walls(self.clamped())).filter(|&it| !self.folds(it));
        placed(clamped.unwrap_or_else(|| self.on_walls(self.mean())), Standing::Inside)
    }

    /// Whether any triangle between a place and an arc would fold.
    #[inline]
    fn folds(&self, place: Vec3) -> bool {
        let mut from = &self.outline[self.outline.len() - 1];
        let mut folds = false;
        for to in self.outline {
            folds |= is_folded(from.point - place, to.point - place, arc_normal(from, to));
            from = to;
        }
        folds
    }

    /// Where ground that faces up ends in a wall of blocks, as a heightmap does, that wall stays upright.
    #[inline]
    fn on_walls(&self, mut place: Vec3) -> Vec3 {
        let is_wall = |it: &&PatchCrossing| !it.is_stored && it.axis != 1;
        for wall in self.outline.iter().filter(is_wall) {
            if self.outline.iter().all(|it| !it.is_stored || it.normal.y > MIN_RISE) {
                place[wall.axis] = 0.5;
            }
        }
        place
    }

    /// Whether the sheet has a crease, on which the cells around agree. On rough ground, planes meet by chance.
    fn is_on_crease(&self, place: Vec3) -> bool {
        let [first, other] = self.sides();
        if first.dot(other) > SMOOTH_COSINE {
            return false;
        }
        let allowed = (MISS_PER_RADIAN * first.distance(other)).min(MAX_MISS);
        let mut votes = 0;
        self.patch.crossings_near(self.vertex, true, |near| {
            if self.outline.iter().any(|own| own.normal.dot(near.normal) > CREASE_COSINE) {
                let miss = near.normal.dot(place - (near.point - self.corner)).abs();
                votes += if miss < allowed { 1 } else { -2 };
            }
        });
        votes >= 0
    }

    /// The first normal, and the one that differs most from it.
    fn sides(&self) -> [Vec3; 2] {
        let first = self.outline[0].normal;
        let normals = self.outline.iter().map(|it| it.normal);
        [
            first,
            normals.fold(first, |far, it| if it.dot(first) < far.dot(first) { it } else { far }),
        ]
    }

    /// The middle of the cell's part of the straight crease through a place, if it has any.
    fn slide(&self, place: Vec3) -> Option<Vec3> {
        let [first, other] = self.sides();
        let way = first.cross(other).try_normalize()?;
        let [low, high] = [SLIDE_INSET, 1.0 - SLIDE_INSET].map(|wall| (wall - place) / way);
        let enters = low.min(high).max_element();
        let leaves = low.max(high).min_element();
        let is_straight = self.outline.iter().all(|it| it.normal.dot(way).abs() < MAX_SKEW);
        (is_straight && enters < leaves)
            .then(|| inset(rounded(place + way * enters.midpoint(leaves))))
    }

    fn clamped(&self) -> Vec3 {
        let plane =
            |it: &PatchCrossing| Plane { point: it.point.as_dvec3(), normal: it.normal.as_dvec3() };
        inset(rounded(Qef::CLAMPED.fit(&Vec::from_iter(self.outline.iter().map(plane))).as_vec3()))
    }

    fn mean(&self) -> Vec3 {
        inset(rounded(
            self.outline.iter().map(|it| it.point).sum::<Vec3>() / self.outline.len() as f32,
        ))
    }
}

/// The place of a vertex that needs no test, as nearly all on smooth ground. It is over the mean of its crossings,
/// which is where one that failed the tests would go.
#[inline]
pub(super) fn plain_place(vertex: &Vertex) -> Option<Placed> {
    let corner = vertex.cell.as_vec3() + 0.5;
    let fit = vertex.position - corner;
    (vertex.is_flat && vertex.is_alone() && fit != Vec3::splat(0.5))
        .then(|| Placed { position: corner + inset(fit), standing: Standing::Inside })
}

/// Whether no crossing is stored in a vertex's cell.
#[inline]
pub(super) fn is_of_blocks(patch: &Patch, vertex: &Vertex) -> bool {
    let mut is_stored = patch.outline(vertex).any(|it| it.is_stored);
    if !is_stored && !vertex.is_alone() {
        patch.crossings_near(vertex, false, |it| is_stored |= it.is_stored);
    }
    !is_stored
}

/// The way that the surface faces between two crossings.
#[inline(always)]
pub(super) fn arc_normal(from: &PatchCrossing, to: &PatchCrossing) -> Vec3 {
    (from.normal + to.normal).normalize_or(from.normal)
}

/// A place that is strictly inside the cell.
#[inline]
fn inset(place: Vec3) -> Vec3 {
    let place = Vec3::select(place.cmple(Vec3::ZERO), Vec3::splat(INSET), place);
    Vec3::select(place.cmpge(Vec3::ONE), Vec3::splat(1.0 - INSET), place)
}

fn rounded(place: Vec3) -> Vec3 {
    (place * PRECISION).round() / PRECISION
}
