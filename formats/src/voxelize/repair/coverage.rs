//! Telling whether solids cover all of a sheet.
//!
//! A sheet that lies on a solid or in one, such as a face's second copy, must not add to it. A few
//! probes show that most other sheets are exposed. What they miss is bounded by the lines where
//! solids' faces cross the sheet, so it is found by probing along both sides of those.

use glam::DVec3;

use super::materials::{Materials, Opacity};
use crate::voxelize::bvh::Aabb;
use crate::voxelize::triangle::{Triangle, centroid, normal};
use crate::voxelize::welded::{Face, FaceRole, WeldedMesh};

const DIAGONALS: [DVec3; 4] = [
    DVec3::new(1.0, 1.0, 1.0),
    DVec3::new(-1.0, 1.0, 1.0),
    DVec3::new(1.0, -1.0, 1.0),
    DVec3::new(1.0, 1.0, -1.0),
];
/// Probes keep this many times the mesh's tolerance from a crossing face, and from the sheet's rim.
const CLEARANCE: f64 = 2.0;

/// The solids of a mesh, as what may cover its sheets.
pub(super) struct Coverage<'a> {
    pub(super) mesh: &'a WeldedMesh,
    materials: &'a Materials<'a>,
    /// For each shell, by how much its area of glass exceeds the rest.
    glass_excess: Vec<f64>,
}

impl<'a> Coverage<'a> {
    pub(super) fn new(mesh: &'a WeldedMesh, materials: &'a Materials<'a>) -> Self {
        let mut glass_excess = Vec::new();
        for face in mesh.faces.iter().filter(|face| face.weight != 0) {
            let shell = face.shell as usize;
            glass_excess.resize(glass_excess.len().max(shell + 1), 0.0);
            let area = normal(mesh.corners(face)).length();
            glass_excess[shell] +=
                if materials.opacity(face) == Opacity::Glass { area } else { -area };
        }
        Self { mesh, materials, glass_excess }
    }

    /// The role of a face that bounds no solid.
    pub(super) fn role(&self, face: &Face) -> FaceRole {
        let corners = self.mesh.corners(face);
        // Splitting T-junctions leaves slivers.
        if self.mesh.is_sliver(corners) {
            return FaceRole::Hidden;
        }
        let sheet = ProbedSheet {
            mesh: self.mesh,
            glass_excess: &self.glass_excess,
            corners,
            normal: normal(corners).normalize(),
            is_glass: self.materials.opacity(face) == Opacity::Glass,
        };
        if sheet.is_covered() { FaceRole::Hidden } else { FaceRole::Sheet }
    }
}

struct ProbedSheet<'a> {
    mesh: &'a WeldedMesh,
    glass_excess: &'a [f64],
    corners: Triangle,
    /// The unit normal.
    normal: DVec3,
    is_glass: bool,
}

impl ProbedSheet<'_> {
    fn is_covered(&self) -> bool {
        let middle = centroid(self.corners);
        // Near a corner, straight behind the face may be beyond the solid's next face.
        let is_corner_covered = |corner: DVec3| {
            let point = corner.lerp(middle, 0.05);
            self.is_covered_at(point)
                || DIAGONALS.into_iter().chain(DVec3::AXES).any(|way| self.is_buried(point, way))
        };
        self.is_covered_at(middle)
            && self.corners.into_iter().all(is_corner_covered)
            && self.crossings().all(|[from, to]| self.is_covered_beside(from, to))
    }

    fn is_covered_at(&self, point: DVec3) -> bool {
        let mesh = self.mesh;
        let is_surface = |height: f64| {
            let [below, above] = [-1.0, 1.0]
                .map(|side| mesh.is_inside(point + self.normal * (height + side * mesh.epsilon())));
            below != above
        };
        let range = -mesh.tolerance()..mesh.tolerance();
        self.is_buried(point, self.normal)
            || mesh
                .hits(point, self.normal, range, |_| true)
                .any(|(face, height)| face.weight != 0 && is_surface(height))
    }

    /// Whether a solid that would hide the sheet lies just to either side of a point. Glass hides
    /// only glass.
    fn is_buried(&self, point: DVec3, way: DVec3) -> bool {
        let hides = |face: &Face| {
            face.weight != 0 && (self.is_glass || self.glass_excess[face.shell as usize] <= 0.0)
        };
        let offset = way * self.mesh.tolerance();
        [point + offset, point - offset].into_iter().any(|it| self.mesh.winding(it, hides) != 0)
    }

    /// The segments of the sheet's plane where a solid ends, just above it or just below.
    fn crossings(&self) -> impl Iterator<Item = [DVec3; 2]> {
        let tolerance = self.mesh.tolerance();
        let bounds = Aabb::around(self.corners).grown(tolerance);
        let normals = Aabb::around([self.normal]);
        let level = self.normal.dot(self.corners[0]);
        let near = self.mesh.bvh().search(move |node| {
            let [least, greatest] = node.corners.dot_range(&normals).map(f64::from);
            node.corners.intersects(&bounds)
                && (least - 2.0 * tolerance..greatest + 2.0 * tolerance).contains(&level)
        });
        let faces = near.map(|nth| &self.mesh.faces[nth as usize]).filter(|face| face.weight != 0);
        faces.flat_map(move |face| {
            [-tolerance, tolerance].into_iter().filter_map(move |height| {
                let ends = section(self.mesh.corners(face), self.normal, level + height)?;
                Some(ends.map(|end| end - self.normal * height))
            })
        })
    }

    /// Probes both sides of a segment once a voxel, since other solids may cover some of it.
    fn is_covered_beside(&self, from: DVec3, to: DVec3) -> bool {
        let clearance = CLEARANCE * self.mesh.tolerance();
        let aside = self.normal.cross(to - from).normalize_or_zero() * clearance;
        let sides = [aside, -aside].map(|aside| self.clip(from + aside, to + aside, clearance));
        sides.into_iter().flatten().all(|[from, to]| {
            let count = from.distance(to) as usize + 1;
            (0..count)
                .all(|nth| self.is_covered_at(from.lerp(to, (nth as f64 + 0.5) / count as f64)))
        })
    }

    /// The part of a segment that is at least `inset` within the sheet.
    fn clip(&self, mut from: DVec3, mut to: DVec3, inset: f64) -> Option<[DVec3; 2]> {
        for nth in 0..3 {
            let corner = self.corners[nth];
            let inward = self.normal.cross(self.corners[(nth + 1) % 3] - corner).normalize();
            let [start, end] = [from, to].map(|point| (point - corner).dot(inward) - inset);
            match [start < 0.0, end < 0.0] {
                [true, true] => return None,
                [true, false] => from = from.lerp(to, start / (start - end)),
                [false, true] => to = from.lerp(to, start / (start - end)),
                [false, false] => {}
            }
        }
        Some([from, to])
    }
}

/// Where a triangle crosses the plane of the points whose dot product with `normal` is `level`.
fn section(corners: Triangle, normal: DVec3, level: f64) -> Option<[DVec3; 2]> {
    let mut ends = (0..3).filter_map(|nth| {
        let from = corners[nth];
        let to = corners[(nth + 1) % 3];
        let [start, end] = [from, to].map(|point| point.dot(normal) - level);
        ((start < 0.0) != (end < 0.0)).then(|| from.lerp(to, start / (start - end)))
    });
    Some([ends.next()?, ends.next()?])
}
