//! Where the vertices of a clean mesh go. Nearly all stay where the solver put them.
//!
//! Places count from the lowest corner of the vertex's cell, so that every patch gets the same bits.

use budwood_octree::backend::{Patch, PatchCrossing, Vertex};
use budwood_octree::{Plane, Qef, Solver};
use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::facing::{MIN_RISE, are_back_to_back, is_askew, is_turned, overhangs};
use super::rules::Freedom;
use super::samples::is_in_cut;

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
    /// It is on the upright axis of a cell with other sheets, where walls of blocks meet. It is tested only for clashes.
    Abutting,
    /// It is on a crease inside its cell, where a triangle beside it might fold.
    Sharp,
    /// It is on a crease, outside its cell or among other sheets.
    Loose,
}

#[derive(Clone, Copy)]
pub(super) struct Placed {
    /// From the patch's minimum.
    pub(super) position: Vec3,
    pub(super) standing: Standing,
    /// Whether it lies in the plane of an upright face of a block. No arc may cut the wall between two such, as it would lean out.
    pub(super) is_on_wall: bool,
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

    /// `freedom` is asked only if the vertex would gain by that.
    #[inline]
    pub(super) fn place(&self, freedom: impl FnOnce() -> Freedom) -> Placed {
        let fit = self.vertex.position - self.corner;
        let is_on_wall = self.meets_wall();
        let (place, standing) = if is_on_wall {
            self.place_on_wall(fit, freedom)
        } else {
            self.place_freely(fit, || freedom() == Freedom::Free)
        };
        Placed { position: self.corner + place, standing, is_on_wall }
    }

    #[inline]
    fn place_freely(&self, fit: Vec3, may_be_sharp: impl FnOnce() -> bool) -> (Vec3, Standing) {
        let is_alone = self.vertex.is_alone();
        let near = Some(inset(fit)).filter(|_| is_in_cell(fit));
        if let Some(near) = near.filter(|&it| is_alone && !self.folds(it)) {
            return (near, Standing::Inside);
        }
        if self.is_on_crease(fit) && may_be_sharp() {
            return match near.or_else(|| self.slide(fit)).filter(|_| is_alone) {
                Some(place) if self.folds(place) => (place, Standing::Sharp),
                Some(place) => (place, Standing::Inside),
                None => (fit, Standing::Loose),
            };
        }
        if !is_alone {
            return (self.mean(), Standing::Crowded);
        }
        if is_in_cut(self.patch, self.vertex) {
            return (self.mean().with_y(0.5), Standing::Inside);
        }
        let clamped = near.is_none().then(|| self.clamped()).filter(|&it| !self.folds(it));
        (clamped.unwrap_or_else(|| self.mean()), Standing::Inside)
    }

    /// Whether ground that faces up meets a wall of blocks here, as at the rim of a heightmap. A wall that
    /// curves away at its top or its foot is none.
    fn meets_wall(&self) -> bool {
        let columns = |it: &PatchCrossing| (it.axis, it.lower.xz());
        self.walls().next().is_some()
            && self.ground().all(|it| it.normal.y > MIN_RISE)
            && self.walls().all(|wall| self.ground().all(|it| columns(it) != columns(wall)))
    }

    /// The wall stays upright. On a slope, the vertices of one column of cells could still overhang each other along
    /// the wall, so they are reviewed. Those that fail go to the cell's upright axis, where the corners of blocks are.
    fn place_on_wall(&self, fit: Vec3, freedom: impl FnOnce() -> Freedom) -> (Vec3, Standing) {
        let on_walls = |mut place: Vec3| {
            self.walls().for_each(|wall| place[wall.axis] = 0.5);
            place
        };
        let inside = || on_walls(if is_in_cell(fit) { inset(fit) } else { self.clamped() });
        if !self.vertex.is_alone() {
            return match freedom() {
                Freedom::Free => (inside(), Standing::Loose),
                Freedom::Settled => (self.on_axis(), Standing::Abutting),
                Freedom::Confined => (self.mean(), Standing::Crowded),
            };
        }
        if is_in_cell(fit) && self.ground().all(|it| it.axis == 1) {
            return (inside(), Standing::Inside);
        }
        if freedom() != Freedom::Free {
            return (self.on_axis(), Standing::Inside);
        }
        if !is_in_cell(fit) && self.is_on_crease(fit) {
            let slid = self.slide(fit).map(|place| (on_walls(place), Standing::Sharp));
            return slid.unwrap_or((on_walls(fit), Standing::Loose));
        }
        (inside(), Standing::Sharp)
    }

    /// Where the ground cuts the cell's upright axis. A lone column with one wall ends a little short of that, so that
    /// it does not touch the column on the opposite corner.
    fn on_axis(&self) -> Vec3 {
        let mut place = Vec3::splat(0.5);
        if self.ground().next().is_none() {
            return place;
        }
        let height = |it: &PatchCrossing| it.normal.dot(it.point - place.with_y(0.0));
        let rise = self.ground().map(|it| it.normal.y).sum::<f32>();
        place.y = self.ground().map(height).sum::<f32>() / rise;

        if let Some(wall) = self.walls().next() {
            let column = (wall.point - 0.5 * wall.normal).xz();
            let is_own = |it: &PatchCrossing| {
                let away = (it.point.xz() - column).abs();
                away.min_element() == 0.0 && (it.axis != 1 || away == Vec2::ZERO)
            };
            if self.walls().all(|it| it.axis == wall.axis) && self.outline.iter().all(is_own) {
                let along = 2 - wall.axis;
                place[along] += INSET * (wall.point[along] - 0.5).signum();
            }
        }
        inset(rounded(place))
    }

    fn walls(&self) -> impl Iterator<Item = &PatchCrossing> {
        self.outline.iter().filter(|it| is_wall(it))
    }

    /// The other crossings. Level ground at a whole height is among them, although it is not stored.
    fn ground(&self) -> impl Iterator<Item = &PatchCrossing> {
        self.outline.iter().filter(|it| !is_wall(it))
    }

    /// Whether any triangle between a place and an arc would fold, by itself or onto the next.
    #[inline]
    fn folds(&self, place: Vec3) -> bool {
        let mut from = &self.outline[self.outline.len() - 1];
        let facing = |from: &PatchCrossing, to: &PatchCrossing| {
            Vec3A::from(from.point - place).cross((to.point - place).into())
        };
        let mut last = facing(&self.outline[self.outline.len() - 2], from);
        // Such a place gives a triangle in the wall of the cell, and the next cell may lay another against that.
        let is_on_side = (place - 0.5).abs().max_element() >= 0.5 - INSET;
        let mut is_folded = false;
        let mut has_overhang = false;
        for to in self.outline {
            let own = facing(from, to);
            let normal = arc_normal(from, to).into();
            is_folded |= is_turned(own, normal) | are_back_to_back(last, own);
            is_folded |= is_on_side && [from, to].iter().any(|it| is_askew(own, it.normal.into()));
            has_overhang |= overhangs(own, normal);
            last = own;
            from = to;
        }
        is_folded || has_overhang && !self.is_undercut()
    }

    /// Whether the surface faces down nearby, as below a ball's equator. To avoid an overhang there would only cost accuracy.
    fn is_undercut(&self) -> bool {
        let mut is_undercut = false;
        self.patch.crossings_near(self.vertex, |it| {
            is_undercut |= it.is_stored && it.normal.y < -MIN_RISE
        });
        is_undercut
    }

    /// Whether the sheet has a crease, on which the cells around agree. On rough ground, planes meet by chance.
    fn is_on_crease(&self, place: Vec3) -> bool {
        let [first, other] = self.sides();
        if first.dot(other) > SMOOTH_COSINE {
            return false;
        }
        let allowed = (MISS_PER_RADIAN * first.distance(other)).min(MAX_MISS);
        let mut votes = 0;
        self.patch.crossings_near(self.vertex, |near| {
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

/// The place of a vertex that needs no test: a corner of blocks, or one of nearly all on smooth ground. That is over
/// the mean of its crossings, which is where one that failed the tests would go.
#[inline]
pub(super) fn plain_place(patch: &Patch, vertex: &Vertex) -> Option<Placed> {
    let corner = vertex.cell.as_vec3() + 0.5;
    let fit = vertex.position - corner;
    if fit == Vec3::splat(0.5) {
        let block =
            Placed { position: vertex.position, standing: Standing::Block, is_on_wall: true };
        return patch.is_of_blocks(vertex).then_some(block);
    }
    (vertex.is_flat && vertex.is_alone()).then(|| Placed {
        position: corner + inset(fit),
        standing: Standing::Inside,
        is_on_wall: false,
    })
}

/// Whether a crossing is an upright face of a block.
#[inline]
pub(super) fn is_wall(crossing: &PatchCrossing) -> bool {
    !crossing.is_stored && crossing.axis != 1
}

/// The way that the surface faces between two crossings.
#[inline(always)]
pub(super) fn arc_normal(from: &PatchCrossing, to: &PatchCrossing) -> Vec3 {
    (from.normal + to.normal).normalize_or(from.normal)
}

#[inline]
fn is_in_cell(place: Vec3) -> bool {
    place.min_element() >= 0.0 && place.max_element() <= 1.0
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
