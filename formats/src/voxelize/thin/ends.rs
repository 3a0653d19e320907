//! Nearest-face and ray queries among the faces that could end a wall sideways.

use std::cell::Cell;
use std::ops::Range;

use glam::DVec3;

use crate::voxelize::bvh::{Aabb, TriangleBounds};
use crate::voxelize::triangle::{Triangle, nearest, normal};
use crate::voxelize::welded::{Face, FaceRole, WeldedMesh};

/// A face that can end a wall sideways has a normal whose cosine with the wall's is under this.
const MAX_END_COSINE: f64 = 0.9;
/// To rule out ends is not worth more nodes of the BVH than this, which is about what the rays that
/// it would save visit.
const MAX_NODES: usize = 128;

/// The faces of a shell that stand across a wall.
pub(super) struct WallEnds<'a> {
    mesh: &'a WeldedMesh,
    shell: u32,
    /// The wall's unit normal.
    normal: DVec3,
    normal_bounds: Aabb,
}

/// Where a ray meets an end.
pub(super) struct EndHit {
    pub(super) distance: f64,
    /// The end's unit normal.
    pub(super) normal: DVec3,
    /// Whether the ray leaves the solid there.
    pub(super) is_exit: bool,
}

impl<'a> WallEnds<'a> {
    pub(super) fn new(mesh: &'a WeldedMesh, shell: u32, normal: DVec3) -> Self {
        Self { mesh, shell, normal, normal_bounds: Aabb::around([normal]) }
    }

    /// Whether there may be an end within a voxel of a box.
    pub(super) fn may_be_near(&self, bounds: Aabb) -> bool {
        let reach = bounds.grown(1.0);
        let near = self.mesh.bvh().search_up_to(MAX_NODES, |_, node| {
            node.corners.intersects(&reach) && self.may_hold_end(node)
        });
        near.is_none_or(|near| near.iter().any(|&nth| self.is_end(&self.mesh.faces[nth as usize])))
    }

    /// The nearest end within a voxel of a point. In a dense mesh it is only one of the nearest.
    pub(super) fn nearest(&self, point: DVec3) -> Option<Triangle> {
        // The square of the least distance so far, and the place of its face in the BVH.
        let best = Cell::new((1.0, 0));
        let mut found = None;
        let near = self.mesh.bvh().search_around(point, |node| {
            node.corners.distance_squared(point) <= best.get().0 && self.may_hold_end(node)
        });
        for (place, nth) in near {
            let face = &self.mesh.faces[nth as usize];
            if self.is_end(face) {
                let corners = self.mesh.corners(face);
                let rank = (nearest(corners, point).point.distance_squared(point), place);
                if rank < best.get() {
                    best.set(rank);
                    found = Some(corners);
                }
            }
        }
        found
    }

    /// The ends that a line meets within a `range` of distances from `start`.
    pub(super) fn hits(
        &self,
        start: DVec3,
        direction: DVec3,
        range: Range<f64>,
    ) -> impl Iterator<Item = EndHit> {
        let hits = self.mesh.hits(start, direction, range, |node| self.may_hold_end(node));
        hits.filter(|(face, _)| self.is_end(face)).map(move |(face, distance)| {
            let normal = normal(self.mesh.corners(face)).normalize();
            EndHit { distance, normal, is_exit: normal.dot(direction) > 0.0 }
        })
    }

    /// The first of [`Self::hits`] that leads out of the solid.
    pub(super) fn first_exit(
        &self,
        start: DVec3,
        direction: DVec3,
        range: Range<f64>,
    ) -> Option<EndHit> {
        let exits = self.hits(start, direction, range).filter(|hit| hit.is_exit);
        exits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn may_hold_end(&self, node: &TriangleBounds) -> bool {
        let [least, greatest] = node.normals.dot_range(&self.normal_bounds);
        least < MAX_END_COSINE as f32 && greatest > -MAX_END_COSINE as f32
    }

    fn is_end(&self, face: &Face) -> bool {
        face.shell == self.shell
            && face.role == FaceRole::Boundary
            && normal(self.mesh.corners(face)).normalize_or_zero().dot(self.normal).abs()
                < MAX_END_COSINE
    }
}
