//! Finding the parts of solids that are thinner than a voxel, and so may miss every centre.
//!
//! A part is thin where two faces of one shell turn their backs on each other less than a voxel
//! apart. What is kept of it is its medial surface, halfway between them, or the axis of a wire. The
//! voxels that this touches are one thick, and joined by their faces.
//!
//! What only sharpens or roughens a thick body is left to the centres: the edge of a wedge, a low
//! rib, and a plate that lies on or in another shell.

mod backs;
mod ends;

use glam::{DVec3, DVec4};
use rayon::prelude::*;

use self::backs::{Back, BackSearch, BoundaryFace, HalfSpace};
use self::ends::WallEnds;
use super::bvh::Aabb;
use super::conservative::{Sheet, SheetKind};
use super::repair::RepairedMesh;
use super::triangle::{Triangle, centroid, normal};
use super::welded::{Face, WeldedMesh};
use super::wires::Wires;

/// A wall of exactly one voxel is not thin, whatever rounding has done to it.
const MAX_THICKNESS: f64 = 0.998;
/// Within 14 degrees, two faces are a wall. Beyond that they may be the edge of something thick.
const WALL_COSINE: f64 = -0.97;
const PARALLEL_COSINE: f64 = -0.999;
/// The two sides of a sampled wall need not find each other's faces. Where they look across `NUDGE`
/// to within this cosine, both count, or each might leave a place to the other.
const MAX_UNDECIDED_COSINE: f64 = 0.1;
/// A wall whose thickness varies by less than this many voxels has one thickness.
const MAX_THICKNESS_SPREAD: f64 = 0.05;
/// A wedge has a body if it comes to be this many voxels thick.
const MIN_BODY_THICKNESS: f64 = 2.0;
/// A fin that stands less than this many voxels out of a body is a rib.
const MAX_RIB_HEIGHT: f64 = 0.75;
/// A gap of less than this many voxels is none.
const MIN_GAP: f64 = 0.05;
/// Moves what lies exactly between voxels into one of them. Its parts differ, for diagonals' sake.
const NUDGE: DVec3 = DVec3::new(4.0 / 4096.0, 6.0 / 4096.0, 9.0 / 4096.0);
/// The axes that are found for one wire differ by up to this share of its thickness.
const AXIS_SCATTER: f64 = 0.3;
/// Pieces shrink by this many voxels, so that one that ends on a voxel's face does not touch it.
const SHRINK: f64 = 0.002;

/// The thin parts of a model.
pub(super) struct ThinParts {
    pub(super) sheets: Vec<Sheet>,
    /// The thickness of the thinnest part, in voxels.
    pub(super) thickness: Option<f64>,
}

/// Three points halfway between two faces, each with the thickness there as its fourth number.
type MedialTriangle = [DVec4; 3];

pub(super) fn find(repaired: &RepairedMesh) -> ThinParts {
    let mesh = &repaired.solids;
    let wires = Wires::find(mesh, repaired.is_one_shell);
    let bvh = mesh.bvh();
    let shell_of = |nth: &u32| mesh.faces[*nth as usize].shell;
    let node_shells = bvh.summarize(
        |_, faces| {
            faces.first().map(shell_of).filter(|&it| faces.iter().all(|nth| shell_of(nth) == it))
        },
        |first, second| first.filter(|_| first == second),
    );
    let in_leaf = |leaf| {
        let (own, fronts) = bvh.leaf(leaf);
        let mut found = Vec::new();
        let Some(search) = BackSearch::new(mesh, own) else { return found };
        for &nth in fronts {
            let Some(front) = BoundaryFace::new(mesh, &mesh.faces[nth as usize]) else { continue };
            // In a complex, faces with nothing between them are a wall that two blocks share.
            let is_simple = repaired.is_simple[front.face.shell as usize];
            let min_thickness = if is_simple { -mesh.epsilon() } else { mesh.epsilon() };
            let backs = search.behind(&front, min_thickness).into_iter();
            let pairs = backs.filter(|back| !is_repeat(&front, back)).map(|back| FacePair {
                mesh,
                is_one_shell: repaired.is_one_shell,
                node_shells: &node_shells,
                face: front.face,
                front: front.corners,
                back: back.face.corners,
                window: back.window,
                normal: front.normal,
                back_normal: back.face.normal,
                min_thickness,
            });
            let mut outlines = Vec::from_iter(pairs.map(|pair| (pair.medial_outline(), pair)));
            outlines.retain(|(outline, _)| outline.len() > 2);
            merge(&mut outlines);
            let mut sheets = Vec::new();
            outlines.iter().for_each(|(outline, pair)| pair.add_sheets(outline, &mut sheets));
            for (sheet, piece) in sheets {
                // The pieces of a wire still tell its thickness, though its axis is drawn for them.
                let corners = piece.map(DVec4::truncate);
                let is_drawn = !wires.replaces(corners, front.face.shell, front.normal);
                found.push((is_drawn.then_some(sheet), piece));
            }
        }
        found
    };
    let found: Vec<(Option<Sheet>, MedialTriangle)> =
        (0..bvh.leaf_count()).into_par_iter().flat_map_iter(in_leaf).collect();

    // Where sides meet at an angle the thickness runs down to zero, so walls tell it best.
    let depths = || found.iter().map(|(_, piece)| DVec3::from(piece.map(|point| point.w)));
    let even = depths().filter(|depths| depths.min_element() > depths.max_element() / 2.0);
    let thinnest = even.map(DVec3::min_element).reduce(f64::min);
    let mean =
        || depths().map(|depths| depths.element_sum() / 3.0).sum::<f64>() / found.len() as f64;
    let thickness = (!found.is_empty()).then(|| thinnest.unwrap_or_else(mean));
    let sheets = found.into_iter().filter_map(|(sheet, _)| sheet).chain(wires.sheets()).collect();
    ThinParts { sheets, thickness }
}

/// Makes one outline of those behind a face, if together they are all of it at one thickness. The
/// two sides of a curved wall are cut differently, which would give each face a dozen pieces.
fn merge(outlines: &mut Vec<(Vec<DVec4>, FacePair)>) {
    let Some((_, first)) = outlines.first() else { return };
    let mut area = 0.0;
    let mut thinnest = f64::MAX;
    let mut thickest = f64::MIN;
    for (outline, pair) in outlines.iter() {
        if pair.normal.dot(pair.back_normal) > WALL_COSINE {
            return;
        }
        for (nth, point) in outline.iter().enumerate() {
            let fan = [outline[0], outline[nth.saturating_sub(1)], *point].map(DVec4::truncate);
            area += normal(fan).dot(first.normal);
            thinnest = thinnest.min(point.w);
            thickest = thickest.max(point.w);
        }
    }
    if thickest - thinnest < MAX_THICKNESS_SPREAD
        && (area / normal(first.front).length() - 1.0).abs() < 1e-4
    {
        let depth = thinnest.midpoint(thickest);
        let whole = first.front.map(|corner| (corner - first.normal * depth / 2.0).extend(depth));
        outlines.truncate(1);
        outlines[0].0 = whole.into();
    }
}

/// Parallel faces give the same from either side, so only one side of a wall counts.
fn is_repeat(front: &BoundaryFace, back: &Back) -> bool {
    let margin = if back.window.is_some() { MAX_UNDECIDED_COSINE * NUDGE.length() } else { 0.0 };
    front.normal.dot(back.face.normal) <= PARALLEL_COSINE
        && (front.normal - back.face.normal).dot(NUDGE) / 2.0 < -margin
}

/// Two faces that turn their backs on each other.
struct FacePair<'a> {
    mesh: &'a WeldedMesh,
    is_one_shell: bool,
    /// The shell of each node of the BVH whose faces are all of one.
    node_shells: &'a [Option<u32>],
    face: &'a Face,
    front: Triangle,
    back: Triangle,
    /// See [`Back::window`].
    window: Option<[HalfSpace; 4]>,
    /// The front's unit normal, along which thickness is measured.
    normal: DVec3,
    back_normal: DVec3,
    /// The least thickness that counts.
    min_thickness: f64,
}

impl FacePair<'_> {
    fn add_sheets(&self, outline: &[DVec4], found: &mut Vec<(Sheet, MedialTriangle)>) {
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
        if let Some(&(_, piece)) =
            found[start..].iter().find(|(sheet, _)| sheet.kind != SheetKind::Plain)
        {
            found.extend(self.joints(outline).into_iter().map(|sheet| (sheet, piece)));
        }
    }

    /// Carries a wall on into the middle of whatever it meets at a corner. Its faces overlap only as
    /// far as the inner edge, and the two would be left touching by the edges of their voxels.
    fn joints(&self, outline: &[DVec4]) -> Vec<Sheet> {
        let bounds =
            outline.iter().map(|point| Aabb::around([point.truncate()])).reduce(Aabb::union);
        let ends = self.ends();
        let mut sheets = Vec::new();
        if !bounds.is_some_and(|bounds| ends.may_be_near(bounds)) {
            return sheets;
        }
        for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            let along = (to - from).truncate();
            let Some(out) = along.cross(self.normal).try_normalize() else { continue };
            let middle = (from + to) / 2.0;
            let is_corner = [self.normal, -self.normal].into_iter().any(|way| {
                let beside = middle.truncate() + way * (middle.w + MIN_GAP) / 2.0;
                ends.hits(beside, out, -2.0 * MIN_GAP..2.0 * MIN_GAP).any(|hit| !hit.is_exit)
            });
            if is_corner {
                let exit = ends.first_exit(middle.truncate(), out, -MIN_GAP..1.0);
                let through = exit.map_or(1.0, |exit| exit.distance);
                let inset = along * (SHRINK / along.length()).min(0.1);
                let [a, b] = [from.truncate() + inset, to.truncate() - inset]
                    .map(|end| end + self.normal * NUDGE.dot(self.normal) + out * NUDGE.dot(out));
                let [c, d] = [b, a].map(|end| end + out * through / 2.0);
                let sheet = |corners| Sheet {
                    corners,
                    triangle: self.face.triangle,
                    kind: SheetKind::Wall(self.normal),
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
        let is_wedge = self.normal.dot(self.back_normal) > WALL_COSINE;
        if corners.iter().all(|corner| corner.w > MAX_THICKNESS)
            || corners.iter().all(|corner| corner.w < self.min_thickness)
            || is_wedge && corners.iter().any(|corner| corner.w > MIN_BODY_THICKNESS)
        {
            return Vec::new();
        }
        let mut outline = corners.to_vec();
        let sides = [0, 1, 2].map(|nth| HalfSpace {
            point: self.back[nth],
            inward: (self.back[(nth + 1) % 3] - self.back[nth]).cross(self.normal),
        });
        for side in self.window.as_ref().map_or(&sides[..], |window| &window[..]) {
            outline = clip(&outline, |point| side.height(point.truncate()));
        }
        outline = clip(&outline, |point| MAX_THICKNESS - point.w);
        outline = clip(&outline, |point| point.w - self.min_thickness);
        outline.iter_mut().for_each(|point| *point -= self.normal.extend(0.0) * point.w / 2.0);
        outline
    }

    /// Whether the faces are a wedge that opens into a solid.
    fn is_edge_of_body(&self, piece: MedialTriangle) -> bool {
        let cosine = self.normal.dot(self.back_normal);
        if cosine <= WALL_COSINE {
            return false;
        }
        let spread = 2.0 * ((1.0 + cosine) / (1.0 - cosine)).sqrt();
        let inward = -(self.normal + self.back_normal).normalize();
        let middle = mean(piece);
        self.mesh
            .is_inside(middle.truncate() + inward * (0.75 * MIN_BODY_THICKNESS - middle.w) / spread)
    }

    /// Adds what of a piece is not made thick by another shell. Tells whether that is all of it.
    fn add_exposed(&self, piece: MedialTriangle, exposed: &mut Vec<MedialTriangle>) -> bool {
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

    fn is_near_other_shell(&self, piece: MedialTriangle) -> bool {
        let corners = piece.map(DVec4::truncate);
        let reach = Aabb::around(corners).grown(1.0);
        let slabs = self.mesh.slabs();
        let near = self.mesh.bvh().search_nodes(|node, bounds| {
            self.node_shells[node] != Some(self.face.shell)
                && bounds.corners.intersects(&reach)
                && slabs.may_meet_hull(node, &corners, 1.0)
        });
        near.map(|nth| &self.mesh.faces[nth as usize]).filter(|it| it.shell != self.face.shell).any(
            |other| {
                let other = self.mesh.corners(other);
                let normal = normal(other).normalize_or_zero();
                let heights = DVec3::from(corners.map(|corner| (corner - other[0]).dot(normal)));
                Aabb::around(other).intersects(&reach)
                    && heights.min_element() < 1.0
                    && heights.max_element() > -1.0
            },
        )
    }

    /// Whether solid goes on beyond either face, to a thickness of a voxel.
    fn is_thick(&self, point: DVec4) -> bool {
        let half = point.w / 2.0;
        [self.normal, -self.normal].into_iter().any(|way| {
            [half + MIN_GAP, 1.0 - half]
                .iter()
                .all(|far| self.mesh.is_inside(point.truncate() + way * *far))
        })
    }

    /// What to draw for a piece: itself, the axis of its wire, or nothing for a rib.
    fn sheet(&self, piece: MedialTriangle) -> Option<Sheet> {
        let mut corners = piece.map(DVec4::truncate);
        let mut middle = centroid(corners);
        let mut nudge = self.normal * NUDGE.dot(self.normal);
        let mut wall = Some(self.normal);

        let ends = self.ends();
        let across =
            ends.nearest(middle).map(|end| normal(end).reject_from_normalized(self.normal));
        let across = across.and_then(DVec3::try_normalize);
        for axis in across.into_iter().flat_map(|across| [across, across.cross(self.normal)]) {
            // How far the solid reaches each way, if that is under a voxel, and the normal there.
            let [ahead, behind] = [axis, -axis].map(|way| {
                ends.first_exit(middle, way, 0.0..1.0).map(|exit| (exit.distance, exit.normal))
            });
            match (ahead, behind) {
                (Some((ahead, first)), Some((behind, second)))
                    if ahead + behind < MAX_THICKNESS =>
                {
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
                    if self.normal.dot(self.back_normal) > PARALLEL_COSINE {
                        let thickness =
                            piece.iter().fold(ahead + behind, |most, it| most.max(it.w));
                        let diagonal =
                            self.normal * self.normal.element_sum() + axis * axis.element_sum();
                        nudge += diagonal * AXIS_SCATTER * thickness;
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
        Some(Sheet {
            corners,
            triangle: self.face.triangle,
            kind: wall.map_or(SheetKind::Plain, SheetKind::Wall),
        })
    }

    fn ends(&self) -> WallEnds<'_> {
        WallEnds::new(self.mesh, self.face.shell, self.normal)
    }

    /// Whether there is a body close below the top, which lies `top` from `point` in the direction `up`.
    fn is_rib(&self, point: DVec3, up: DVec3, top: Option<f64>) -> bool {
        top.filter(|&top| top < MAX_RIB_HEIGHT).is_some_and(|top| {
            let root = point + up * (top - MAX_RIB_HEIGHT);
            [0.5, -0.5, 0.0].iter().all(|side| self.mesh.is_inside(root + self.normal * *side))
        })
    }
}

fn mean([a, b, c]: MedialTriangle) -> DVec4 {
    (a + b + c) / 3.0
}

/// The corner at which a piece's longest side starts, and that side's length.
fn longest_side(piece: MedialTriangle) -> (usize, f64) {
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
