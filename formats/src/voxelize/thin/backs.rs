//! Finding the *backs* of a face: the opposed faces that lie less than a voxel behind it.
//!
//! To list them all can take quadratic time. Two fans of slivers, as on the sides of a disc, may
//! cross each other everywhere. So each search has a budget, and a face that exceeds it is sampled
//! by rays. The work for a face then follows its size in voxels, and not the mesh's density.

use glam::{DVec2, DVec3};

use crate::voxelize::bvh::{Aabb, TriangleBounds};
use crate::voxelize::triangle::{Triangle, normal};
use crate::voxelize::welded::{Face, FaceRole, WeldedMesh};

/// Faces are opposed if their normals' cosine is under this. The sides of a three-sided wire are,
/// and those of a tetrahedron are not.
const OPPOSED_COSINE: f64 = -0.45;
/// Any search may visit this many nodes of the BVH.
const BASE_BUDGET: usize = 256;
/// The search for one face may visit this many more for each ray that would sample the face.
const BUDGET_PER_SAMPLE: usize = 4;
/// In a dense mesh, one ray does for a face that is shorter than this many voxels.
const MIN_LISTED_LENGTH: f64 = 0.125;
/// The greatest distance between rays, in voxels.
const SAMPLE_SPACING: f64 = 0.5;
/// Rays reach this many voxels, since a cell may be thin beside its ray and not at it.
const SAMPLE_DEPTH: f64 = 1.5;
/// A back's plane stands for further samples while it is within this many voxels of them.
const MAX_PLANE_ERROR: f64 = 0.01;
/// The faces that those samples hit must have normals whose cosine with its own is over this.
const COPLANAR_COSINE: f64 = 0.999;

/// A face on a shell's boundary.
#[derive(Clone, Copy)]
pub(super) struct BoundaryFace<'a> {
    pub(super) face: &'a Face,
    pub(super) corners: Triangle,
    /// The unit normal.
    pub(super) normal: DVec3,
    bounds: Aabb,
}

impl<'a> BoundaryFace<'a> {
    pub(super) fn new(mesh: &WeldedMesh, face: &'a Face) -> Option<Self> {
        let corners = (face.role == FaceRole::Boundary).then(|| mesh.corners(face))?;
        let normal = normal(corners).try_normalize()?;
        Some(Self { face, corners, normal, bounds: Aabb::around(corners) })
    }

    fn is_opposed_to(&self, other: &BoundaryFace) -> bool {
        self.face.shell == other.face.shell && self.normal.dot(other.normal) < OPPOSED_COSINE
    }
}

/// The points to one side of a plane.
#[derive(Clone, Copy)]
pub(super) struct HalfSpace {
    pub(super) point: DVec3,
    pub(super) inward: DVec3,
}

impl HalfSpace {
    /// How far inside a point is, times the length of `inward`.
    pub(super) fn height(&self, point: DVec3) -> f64 {
        (point - self.point).dot(self.inward)
    }
}

pub(super) struct Back<'a> {
    pub(super) face: BoundaryFace<'a>,
    /// If rays found it, the part of the front for which its plane stands. Otherwise its own sides
    /// bound it.
    pub(super) window: Option<[HalfSpace; 4]>,
}

/// Finds the backs of the faces in one leaf of the BVH.
pub(super) struct BackSearch<'a> {
    mesh: &'a WeldedMesh,
    /// All that may be a back of any of them, unless the mesh is too dense to list that.
    candidates: Option<Vec<BoundaryFace<'a>>>,
}

impl<'a> BackSearch<'a> {
    /// Gives nothing if the leaf with these bounds has no opposed face near it.
    pub(super) fn new(mesh: &'a WeldedMesh, leaf: &TriangleBounds) -> Option<Self> {
        let reach = leaf.corners.grown(1.0);
        let near = mesh.bvh().search_up_to(BASE_BUDGET, |_, node| {
            node.corners.intersects(&reach) && may_be_opposed(node, &leaf.normals)
        });
        let candidates = near.map(|near| boundary_faces(mesh, near));
        (!candidates.as_ref().is_some_and(Vec::is_empty)).then_some(Self { mesh, candidates })
    }

    /// The backs of `front`. Rays pass over those that are less than `min_thickness` behind it.
    pub(super) fn behind(&self, front: &BoundaryFace, min_thickness: f64) -> Vec<Back<'a>> {
        let prism = Prism::behind(front, 2.0 * self.mesh.epsilon());
        let in_prism = |faces: &[BoundaryFace<'a>]| {
            let backs =
                faces.iter().filter(|it| front.is_opposed_to(it) && prism.may_meet_face(it));
            Vec::from_iter(backs.map(|&face| Back { face, window: None }))
        };
        if let Some(candidates) = &self.candidates {
            return in_prism(candidates);
        }

        let grid = SampleGrid::new(front);
        let normals = Aabb::around([front.normal]);
        if grid.length >= MIN_LISTED_LENGTH {
            let budget = BASE_BUDGET + BUDGET_PER_SAMPLE * grid.cell_count();
            let slabs = self.mesh.slabs();
            let near = self.mesh.bvh().search_up_to(budget, |node, bounds| {
                may_be_opposed(bounds, &normals)
                    && prism.may_meet_box(&bounds.corners)
                    && slabs.may_meet_hull(node, &prism.corners, prism.margin)
            });
            if let Some(near) = near {
                return in_prism(&boundary_faces(self.mesh, near));
            }
        }
        grid.backs(|point| {
            let range = min_thickness..SAMPLE_DEPTH;
            let hits =
                self.mesh.hits(point, -front.normal, range, |it| may_be_opposed(it, &normals));
            let samples = hits.filter_map(|(face, depth)| {
                let back =
                    BoundaryFace::new(self.mesh, face).filter(|it| front.is_opposed_to(it))?;
                Some(Sample { back, depth, point: point - front.normal * depth })
            });
            samples.min_by(|a, b| a.depth.total_cmp(&b.depth))
        })
    }
}

fn may_be_opposed(node: &TriangleBounds, normals: &Aabb) -> bool {
    node.normals.dot_range(normals)[0] < OPPOSED_COSINE as f32
}

fn boundary_faces(mesh: &WeldedMesh, faces: Vec<u32>) -> Vec<BoundaryFace<'_>> {
    faces.into_iter().filter_map(|nth| BoundaryFace::new(mesh, &mesh.faces[nth as usize])).collect()
}

/// The space up to a voxel behind a face.
struct Prism {
    corners: [DVec3; 6],
    bounds: Aabb,
    /// Its five faces, with unit normals.
    sides: [HalfSpace; 5],
    /// What comes within this many voxels meets it.
    margin: f64,
}

impl Prism {
    fn behind(front: &BoundaryFace, margin: f64) -> Self {
        let [a, b, c] = front.corners;
        let normal = front.normal;
        let corners = [a, b, c, a - normal, b - normal, c - normal];
        let side = |from: DVec3, to: DVec3| HalfSpace {
            point: from,
            inward: normal.cross(to - from).normalize_or_zero(),
        };
        let top = HalfSpace { point: a, inward: -normal };
        let bottom = HalfSpace { point: a - normal, inward: normal };
        let sides = [top, bottom, side(a, b), side(b, c), side(c, a)];
        Self { corners, bounds: Aabb::around(corners).grown(margin), sides, margin }
    }

    fn may_meet_box(&self, bounds: &Aabb) -> bool {
        self.bounds.intersects(bounds)
            && self.sides.iter().all(|side| {
                let is_rising = side.inward.cmpgt(DVec3::ZERO);
                let innermost = DVec3::select(is_rising, bounds.max.into(), bounds.min.into());
                side.height(innermost) >= -self.margin
            })
    }

    fn may_meet_face(&self, face: &BoundaryFace) -> bool {
        let reaches =
            |side: &HalfSpace| face.corners.iter().any(|&it| side.height(it) >= -self.margin);
        self.bounds.intersects(&face.bounds) && self.sides.iter().all(reaches)
    }
}

/// Where a ray from the front meets its first back.
#[derive(Clone, Copy)]
struct Sample<'a> {
    back: BoundaryFace<'a>,
    depth: f64,
    point: DVec3,
}

impl Sample<'_> {
    fn is_coplanar_with(&self, other: &Self) -> bool {
        self.back.normal.dot(other.back.normal) > COPLANAR_COSINE
            && (other.point - self.point).dot(self.back.normal).abs() < MAX_PLANE_ERROR
    }
}

/// Rows of cells over a face. They run along its longest side, so a sliver has only one.
struct SampleGrid {
    /// The start of the longest side.
    origin: DVec3,
    /// The unit vector along that side, which is the grid's x.
    along: DVec3,
    /// The unit vector from that side toward the apex, which is the grid's y.
    across: DVec3,
    length: f64,
    apex: DVec2,
}

impl SampleGrid {
    fn new(front: &BoundaryFace) -> Self {
        let corner = |nth: usize| front.corners[nth % 3];
        let lengths = DVec3::from([0, 1, 2].map(|nth| corner(nth).distance(corner(nth + 1))));
        let first = lengths.max_position();
        let origin = corner(first);
        let length = lengths[first];
        let along = (corner(first + 1) - origin) / length;
        let across = front.normal.cross(along);
        let apex = corner(first + 2) - origin;
        let apex = DVec2::new(apex.dot(along).clamp(0.0, length), apex.dot(across));
        Self { origin, along, across, length, apex }
    }

    /// About how many cells there are.
    fn cell_count(&self) -> usize {
        steps(self.length) * steps(self.apex.y / 2.0)
    }

    /// Casts a ray from each cell, and gives a back for each run of cells that find one plane.
    fn backs<'a>(&self, cast: impl Fn(DVec3) -> Option<Sample<'a>>) -> Vec<Back<'a>> {
        let mut backs = Vec::new();
        let rows = Divisions::new(0.0, self.apex.y);
        for row in 0..rows.count {
            let share = row as f64 / rows.count as f64;
            let right = self.length + (self.apex.x - self.length) * share;
            let columns = Divisions::new(self.apex.x * share, right);
            let samples = (0..columns.count).map(|column| {
                let x = columns.at(column as f64 + 0.5);
                let top = self.height_at(x).min(rows.at(row as f64 + 1.0));
                (column, cast(self.point(x, rows.at(row as f64).midpoint(top))))
            });
            let mut samples = samples.peekable();
            while let Some((start, first)) = samples.next() {
                let Some(first) = first else { continue };
                let mut end = start + 1;
                while samples
                    .next_if(|(_, next)| next.is_some_and(|next| first.is_coplanar_with(&next)))
                    .is_some()
                {
                    end += 1;
                }
                let low = self.point(columns.border(start), rows.border(row));
                let high = self.point(columns.border(end), rows.border(row + 1));
                let window = [
                    HalfSpace { point: low, inward: self.along },
                    HalfSpace { point: low, inward: self.across },
                    HalfSpace { point: high, inward: -self.along },
                    HalfSpace { point: high, inward: -self.across },
                ];
                backs.push(Back { face: first.back, window: Some(window) });
            }
        }
        backs
    }

    fn height_at(&self, x: f64) -> f64 {
        self.apex.y * (x / self.apex.x).min((self.length - x) / (self.length - self.apex.x))
    }

    fn point(&self, x: f64, y: f64) -> DVec3 {
        self.origin + self.along * x + self.across * y
    }
}

/// An interval, cut into equal cells.
struct Divisions {
    start: f64,
    end: f64,
    count: usize,
}

impl Divisions {
    fn new(start: f64, end: f64) -> Self {
        Self { start, end, count: steps(end - start) }
    }

    fn at(&self, cells: f64) -> f64 {
        self.start + (self.end - self.start) * cells / self.count as f64
    }

    /// Where a cell starts. The outermost borders lie clear of the face, which they must not chip.
    fn border(&self, cell: usize) -> f64 {
        match cell {
            0 => self.start - 1.0,
            _ if cell == self.count => self.end + 1.0,
            _ => self.at(cell as f64),
        }
    }
}

fn steps(length: f64) -> usize {
    (length / SAMPLE_SPACING) as usize + 1
}
