//! Finding the parts of solids that are thinner than a voxel, and so may miss every centre.
//!
//! A part is thin where two faces of one shell turn their backs on each other less than a voxel
//! apart. What is kept of it is its medial surface, halfway between them, or the axis of a wire. The
//! voxels that this touches are one thick, and joined by their faces.
//!
//! What only sharpens or roughens a thick body is left to the centres: the edge of a wedge, a low
//! rib, and a plate that lies on or in another shell.

use glam::{DVec3, DVec4};
use rayon::prelude::*;

use super::bvh::Aabb;
use super::repair::Repaired;
use super::skin::Sheet;
use super::triangle::{Triangle, centroid, hit, nearest, normal};
use super::welded::{Face, Role, Welded};

/// A wall of exactly one voxel is not thin, whatever rounding has done to it.
const THICKEST: f64 = 0.998;
/// Cosines between normals. The sides of a three-sided wire are opposed, and those of a tetrahedron not.
const OPPOSED: f64 = -0.45;
/// Within 14 degrees, two faces are a wall. Beyond that they may be the edge of something thick.
const WALL: f64 = -0.97;
const PARALLEL: f64 = -0.999;
/// A wall whose thickness varies by less than this many voxels has one thickness.
const EVEN: f64 = 0.05;
/// A face that can end a wall sideways has a normal whose cosine with the wall's is under this.
const STEEP: f64 = 0.9;
/// A wedge has a body if it comes to be this many voxels thick.
const BODY: f64 = 2.0;
/// A fin that stands less than this many voxels out of a body is a rib.
const RIB: f64 = 0.75;
/// A gap of less than this many voxels is none.
const CONTACT: f64 = 0.05;
/// Moves what lies exactly between voxels into one of them. Its parts differ, for diagonals' sake.
const NUDGE: DVec3 = DVec3::new(4.0 / 4096.0, 6.0 / 4096.0, 9.0 / 4096.0);
/// The axes that are found for one wire differ by up to this share of its thickness.
const SCATTER: f64 = 0.3;
/// Pieces shrink by this many voxels, so that one that ends on a voxel's face does not touch it.
const SHRINK: f64 = 0.002;

/// The thin parts of a model.
pub(super) struct Thin {
    pub(super) sheets: Vec<Sheet>,
    /// That of the thinnest, in voxels.
    pub(super) thickness: Option<f64>,
}

/// Three points halfway between two faces, each with the thickness there as its fourth number.
type Piece = [DVec4; 3];

pub(super) fn find(repaired: &Repaired) -> Thin {
    let mesh = &repaired.solids;
    let bvh = mesh.bvh();
    let in_leaf = |leaf| {
        let (own, fronts) = bvh.leaf(leaf);
        let reach = own.corners.grown(1.0);
        let backs = bvh.search(|node| {
            node.corners.meets(&reach) && node.normals.dots(&own.normals)[0] < OPPOSED as f32
        });
        let backs = Vec::from_iter(backs.filter_map(|nth| Side::new(mesh, nth)));
        let mut found = Vec::new();
        for front in
            fronts.iter().filter(|_| !backs.is_empty()).filter_map(|&nth| Side::new(mesh, nth))
        {
            let pairs = backs.iter().filter_map(|back| Pair::new(repaired, &front, back));
            let mut outlines = Vec::from_iter(pairs.map(|pair| (pair.medial_outline(), pair)));
            outlines.retain(|(outline, _)| outline.len() > 2);
            merge(&mut outlines);
            outlines.iter().for_each(|(outline, pair)| pair.add_sheets(outline, &mut found));
        }
        found
    };
    let found: Vec<(Sheet, Piece)> =
        (0..bvh.leaf_count()).into_par_iter().flat_map_iter(in_leaf).collect();

    // Where sides meet at an angle the thickness runs down to zero, so walls tell it best.
    let depths = || found.iter().map(|(_, piece)| DVec3::from(piece.map(|point| point.w)));
    let even = depths().filter(|depths| depths.min_element() > depths.max_element() / 2.0);
    let thinnest = even.map(DVec3::min_element).reduce(f64::min);
    let mean =
        || depths().map(|depths| depths.element_sum() / 3.0).sum::<f64>() / found.len() as f64;
    let thickness = (!found.is_empty()).then(|| thinnest.unwrap_or_else(mean));
    Thin { sheets: found.into_iter().map(|(sheet, _)| sheet).collect(), thickness }
}

/// Makes one outline of those behind a face, if together they are all of it at one thickness. The
/// two sides of a curved wall are cut differently, which would give each face a dozen pieces.
fn merge(outlines: &mut Vec<(Vec<DVec4>, Pair)>) {
    let Some((_, first)) = outlines.first() else { return };
    let mut area = 0.0;
    let mut thinnest = f64::MAX;
    let mut thickest = f64::MIN;
    for (outline, pair) in outlines.iter() {
        if pair.normal.dot(pair.back_normal) > WALL {
            return;
        }
        for (nth, point) in outline.iter().enumerate() {
            let fan = [outline[0], outline[nth.saturating_sub(1)], *point].map(DVec4::truncate);
            area += normal(fan).dot(first.normal);
            thinnest = thinnest.min(point.w);
            thickest = thickest.max(point.w);
        }
    }
    if thickest - thinnest < EVEN && (area / normal(first.front).length() - 1.0).abs() < 1e-4 {
        let depth = thinnest.midpoint(thickest);
        let whole = first.front.map(|corner| (corner - first.normal * depth / 2.0).extend(depth));
        outlines.truncate(1);
        outlines[0].0 = whole.into();
    }
}

/// A face on a shell's boundary.
struct Side<'a> {
    face: &'a Face,
    corners: Triangle,
    normal: DVec3,
    bounds: Aabb,
}

impl<'a> Side<'a> {
    fn new(mesh: &'a Welded, nth: u32) -> Option<Self> {
        let face = Some(&mesh.faces[nth as usize]).filter(|face| face.role == Role::Boundary)?;
        let corners = mesh.corners(face);
        Some(Self {
            face,
            corners,
            normal: normal(corners).try_normalize()?,
            bounds: Aabb::around(corners),
        })
    }
}

/// Two faces that turn their backs on each other.
struct Pair<'a> {
    mesh: &'a Welded,
    is_one_shell: bool,
    face: &'a Face,
    front: Triangle,
    back: Triangle,
    /// The front's unit normal, along which thickness is measured.
    normal: DVec3,
    back_normal: DVec3,
    /// The least thickness that counts.
    shallowest: f64,
}

impl<'a> Pair<'a> {
    fn new(repaired: &'a Repaired, front: &Side<'a>, back: &Side) -> Option<Self> {
        let mesh = &repaired.solids;
        let cosine = front.normal.dot(back.normal);
        // Parallel faces give the same from either side, so only one side of a wall counts.
        let is_repeat = cosine <= PARALLEL && (front.normal - back.normal).dot(NUDGE) < 0.0;
        if cosine >= OPPOSED || is_repeat || front.face.shell != back.face.shell {
            return None;
        }
        let [a, b, c] = front.corners;
        let behind = front.corners.map(|corner| corner - front.normal);
        let reach = Aabb::around([a, b, c, behind[0], behind[1], behind[2]]).grown(mesh.epsilon());
        // In a complex, faces with nothing between them are a wall that two blocks share.
        let is_simple = repaired.is_simple[front.face.shell as usize];
        reach.meets(&back.bounds).then(|| Self {
            mesh,
            is_one_shell: repaired.is_one_shell,
            face: front.face,
            front: front.corners,
            back: back.corners,
            normal: front.normal,
            back_normal: back.normal,
            shallowest: if is_simple { -mesh.epsilon() } else { mesh.epsilon() },
        })
    }

    fn add_sheets(&self, outline: &[DVec4], found: &mut Vec<(Sheet, Piece)>) {
        let start = found.len();
        for nth in 2..outline.len() {
            let piece = [outline[0], outline[nth - 1], outline[nth]];
            // Faces that only adjoin in projection leave a sliver.
            let [a, b, c] = piece.map(DVec4::truncate);
            let is_sliver =
                normal([a, b, c]).length() <= self.mesh.epsilon() * longest_side(piece).1;
            if !is_sliver && !self.is_edge_of_body(piece) {
                let mut exposed = Vec::new();
                self.add_exposed(piece, &mut exposed);
                found.extend(
                    exposed.into_iter().filter_map(|piece| Some((self.sheet(piece)?, piece))),
                );
            }
        }
        if let Some(&(_, piece)) = found[start..].iter().find(|(sheet, _)| sheet.wall.is_some()) {
            found.extend(self.joints(outline).into_iter().map(|sheet| (sheet, piece)));
        }
    }

    /// Carries a wall on into the middle of whatever it meets at a corner. Its faces overlap only as
    /// far as the inner edge, and the two would be left touching by the edges of their voxels.
    fn joints(&self, outline: &[DVec4]) -> Vec<Sheet> {
        let bounds =
            outline.iter().map(|point| Aabb::around([point.truncate()])).reduce(Aabb::union);
        let ends = bounds.map_or(Vec::new(), |bounds| self.ends_near(bounds));
        let mut sheets = Vec::new();
        for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            let along = (to - from).truncate();
            let Some(out) = along.cross(self.normal).try_normalize().filter(|_| !ends.is_empty())
            else {
                continue;
            };
            // The distances from a point to the faces ahead that lead into solid, or out of it.
            let hits = |start: DVec3, is_exit: bool| {
                let faces =
                    ends.iter().filter(move |&&end| (normal(end).dot(out) > 0.0) == is_exit);
                faces.filter_map(move |&end| hit(end, start, out))
            };
            let middle = (from + to) / 2.0;
            let is_corner = [self.normal, -self.normal].into_iter().any(|way| {
                let beside = middle.truncate() + way * (middle.w + CONTACT) / 2.0;
                hits(beside, false).any(|far| far.abs() < 2.0 * CONTACT)
            });
            if is_corner {
                let through =
                    hits(middle.truncate(), true).filter(|&far| far > -CONTACT).fold(1.0, f64::min);
                let inset = along * (SHRINK / along.length()).min(0.1);
                let [a, b] = [from.truncate() + inset, to.truncate() - inset]
                    .map(|end| end + self.normal * NUDGE.dot(self.normal) + out * NUDGE.dot(out));
                let [c, d] = [b, a].map(|end| end + out * through / 2.0);
                let sheet = |corners| Sheet {
                    corners,
                    triangle: self.face.triangle,
                    wall: Some(self.normal),
                };
                sheets.extend([sheet([a, b, c]), sheet([a, c, d])]);
            }
        }
        sheets
    }

    /// How far behind a point of the front the back's plane lies.
    fn depth(&self, point: DVec3) -> f64 {
        (point - self.back[0]).dot(self.back_normal) / self.normal.dot(self.back_normal)
    }

    /// The convex polygon halfway between the faces, where they are less than a voxel apart.
    fn medial_outline(&self) -> Vec<DVec4> {
        let corners = self.front.map(|corner| corner.extend(self.depth(corner)));
        let is_wedge = self.normal.dot(self.back_normal) > WALL;
        if corners.iter().all(|corner| corner.w > THICKEST)
            || corners.iter().all(|corner| corner.w < self.shallowest)
            || is_wedge && corners.iter().any(|corner| corner.w > BODY)
        {
            return Vec::new();
        }
        let mut outline = corners.to_vec();
        for nth in 0..3 {
            let from = self.back[nth];
            let inward = (self.back[(nth + 1) % 3] - from).cross(self.normal);
            outline = clip(&outline, |point| (point.truncate() - from).dot(inward));
        }
        outline = clip(&outline, |point| THICKEST - point.w);
        outline = clip(&outline, |point| point.w - self.shallowest);
        outline.iter_mut().for_each(|point| *point -= self.normal.extend(0.0) * point.w / 2.0);
        outline
    }

    /// Whether the faces are a wedge that opens into a solid.
    fn is_edge_of_body(&self, piece: Piece) -> bool {
        let cosine = self.normal.dot(self.back_normal);
        if cosine <= WALL {
            return false;
        }
        let spread = 2.0 * ((1.0 + cosine) / (1.0 - cosine)).sqrt();
        let inward = -(self.normal + self.back_normal).normalize();
        let middle = mean(piece);
        self.mesh.is_inside(middle.truncate() + inward * (0.75 * BODY - middle.w) / spread)
    }

    /// Adds what of a piece is not made thick by another shell. Tells whether that is all of it.
    fn add_exposed(&self, piece: Piece, exposed: &mut Vec<Piece>) -> bool {
        let middle = mean(piece);
        let (side, length) = longest_side(piece);
        let is_exposed = if self.is_one_shell && middle.w > self.mesh.epsilon() {
            true
        } else if !self.is_near_other_shell(piece) {
            !self.is_thick(middle)
        } else if length <= (self.mesh.extent / 1024.0).max(1.0) {
            // To keep too much only adds voxels inside the other shell. Too little would leave a gap.
            piece.iter().any(|corner| !self.is_thick(corner.lerp(middle, 0.05)))
        } else {
            let [a, b, c] = [0, 1, 2].map(|step| piece[(side + step) % 3]);
            let start = exposed.len();
            let halves = [[a, (a + b) / 2.0, c], [(a + b) / 2.0, b, c]];
            if halves.map(|half| self.add_exposed(half, exposed)) != [true; 2] {
                return false;
            }
            exposed.truncate(start);
            true
        };
        exposed.extend(is_exposed.then_some(piece));
        is_exposed
    }

    fn is_near_other_shell(&self, piece: Piece) -> bool {
        let corners = piece.map(DVec4::truncate);
        let reach = Aabb::around(corners).grown(1.0);
        let near = self.mesh.bvh().search(|node| node.corners.meets(&reach));
        near.map(|nth| &self.mesh.faces[nth as usize]).filter(|it| it.shell != self.face.shell).any(
            |other| {
                let other = self.mesh.corners(other);
                let normal = normal(other).normalize_or_zero();
                let heights = DVec3::from(corners.map(|corner| (corner - other[0]).dot(normal)));
                Aabb::around(other).meets(&reach)
                    && heights.min_element() < 1.0
                    && heights.max_element() > -1.0
            },
        )
    }

    /// Whether solid goes on beyond either face, to a thickness of a voxel.
    fn is_thick(&self, point: DVec4) -> bool {
        let half = point.w / 2.0;
        [self.normal, -self.normal].into_iter().any(|way| {
            [half + CONTACT, 1.0 - half]
                .iter()
                .all(|far| self.mesh.is_inside(point.truncate() + way * *far))
        })
    }

    /// What to draw for a piece: itself, the axis of its wire, or nothing for a rib.
    fn sheet(&self, piece: Piece) -> Option<Sheet> {
        let mut corners = piece.map(DVec4::truncate);
        let mut middle = centroid(corners);
        let mut nudge = self.normal * NUDGE.dot(self.normal);
        let mut wall = Some(self.normal);

        let ends = self.ends_near(Aabb::around([middle]));
        let distance =
            |end: &&Triangle| nearest(**end, middle).point.distance_squared(middle).to_bits();
        let across = ends
            .iter()
            .min_by_key(distance)
            .map(|&end| normal(end).reject_from_normalized(self.normal));
        let across = across.and_then(DVec3::try_normalize);
        for axis in across.into_iter().flat_map(|across| [across, across.cross(self.normal)]) {
            // How far the solid reaches each way, if that is under a voxel, and the normal there.
            let [ahead, behind] = [axis, -axis].map(|way| {
                let exits = ends.iter().filter(|&&end| normal(end).dot(way) > 0.0);
                let hits = exits
                    .filter_map(|&end| Some((hit(end, middle, way)?, normal(end).normalize())));
                hits.filter(|(far, _)| (0.0..1.0).contains(far)).min_by(|a, b| a.0.total_cmp(&b.0))
            });
            match (ahead, behind) {
                (Some((ahead, first)), Some((behind, second))) if ahead + behind < THICKEST => {
                    middle += axis * (ahead - behind) / 2.0;
                    // The axis of a needle runs halfway between its sides, and along neither.
                    let aside =
                        (first - second).reject_from_normalized(self.normal).normalize_or(axis);
                    let on_axis = |corner: DVec3| corner - aside * (corner - middle).dot(aside);
                    // What is narrow both ways is a speck.
                    corners = if wall.is_some() { corners.map(on_axis) } else { [middle; 3] };
                    nudge += axis * NUDGE.dot(axis);
                    wall = None;
                    // The axes from the sides of an odd polygon differ a little. Those of a wire
                    // between voxels, as one at round coordinates is, must not go four ways.
                    if self.normal.dot(self.back_normal) > PARALLEL {
                        let thickness =
                            piece.iter().fold(ahead + behind, |most, it| most.max(it.w));
                        let diagonal =
                            self.normal * self.normal.element_sum() + axis * axis.element_sum();
                        nudge += diagonal * SCATTER * thickness;
                    }
                }
                _ if self.is_rib(middle, axis, ahead.map(|it| it.0))
                    || self.is_rib(middle, -axis, behind.map(|it| it.0)) =>
                {
                    return None;
                }
                _ => {}
            }
        }
        let share = (SHRINK / longest_side(piece).1).min(0.1);
        let corners = corners.map(|corner| corner.lerp(middle, share) + nudge);
        Some(Sheet { corners, triangle: self.face.triangle, wall })
    }

    /// The faces near a box that could end the wall sideways.
    fn ends_near(&self, bounds: Aabb) -> Vec<Triangle> {
        let reach = bounds.grown(1.0);
        let own = Aabb::around([self.normal]);
        let near = self.mesh.bvh().search(|node| {
            let [least, greatest] = node.normals.dots(&own);
            node.corners.meets(&reach) && least < STEEP as f32 && greatest > -STEEP as f32
        });
        let faces = near.map(|nth| &self.mesh.faces[nth as usize]);
        let faces =
            faces.filter(|face| face.shell == self.face.shell && face.role == Role::Boundary);
        let is_end = |&corners: &Triangle| {
            normal(corners).normalize_or_zero().dot(self.normal).abs() < STEEP
                && Aabb::around(corners).meets(&reach)
        };
        faces.map(|face| self.mesh.corners(face)).filter(is_end).collect()
    }

    /// Whether there is a body close below the top, which lies `top` from `point` in the direction `up`.
    fn is_rib(&self, point: DVec3, up: DVec3, top: Option<f64>) -> bool {
        top.filter(|&top| top < RIB).is_some_and(|top| {
            let root = point + up * (top - RIB);
            [0.5, -0.5, 0.0].iter().all(|side| self.mesh.is_inside(root + self.normal * *side))
        })
    }
}

fn mean([a, b, c]: Piece) -> DVec4 {
    (a + b + c) / 3.0
}

/// The corner at which a piece's longest side starts, and that side's length.
fn longest_side(piece: Piece) -> (usize, f64) {
    let lengths =
        DVec3::from([0, 1, 2].map(|nth| (piece[nth] - piece[(nth + 1) % 3]).truncate().length()));
    (lengths.max_position(), lengths.max_element())
}

/// The part of a convex polygon where a linear function is not negative (Sutherland and Hodgman, 1974).
fn clip(outline: &[DVec4], height: impl Fn(DVec4) -> f64) -> Vec<DVec4> {
    let mut kept = Vec::new();
    for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let [start, end] = [from, to].map(&height);
        kept.extend((start >= 0.0).then_some(from));
        kept.extend((start * end < 0.0).then(|| from.lerp(to, start / (start - end))));
    }
    kept
}
