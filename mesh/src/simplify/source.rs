//! The mesh that simplifying started from, and whether a point or a line lies near it.
//!
//! Searches walk along its edges from a place nearby. They may miss a triangle, which only costs a
//! merge; they never find one that is too far.

use glam::DVec3;

use crate::adjacency::VertexAdjacency;
use crate::mesh::Mesh;
use crate::triangle::squared_distance;

/// A line is not halved to less than this many voxels, however small the bound.
const MIN_STEP: f64 = 1.0 / 256.0;

pub(super) struct SourceMesh<'a> {
    pub(super) mesh: &'a Mesh,
    pub(super) adjacency: VertexAdjacency,
}

/// A point, and a triangle that it lies near.
#[derive(Clone, Copy)]
pub(super) struct SurfacePoint {
    point: DVec3,
    triangle: [u32; 3],
}

impl SourceMesh<'_> {
    pub(super) fn around(&self, vertex: u32) -> impl Iterator<Item = [u32; 3]> {
        self.adjacency.around(vertex).iter().map(|&number| self.mesh.triangles[number as usize])
    }

    /// Finds a triangle within `bound` of `point`, by walking downhill from those around `start`.
    pub(super) fn find_near(
        &self,
        point: DVec3,
        start: &[u32],
        bound: f64,
    ) -> Option<SurfacePoint> {
        let nearest = |vertices: &[u32]| {
            let triangles = vertices.iter().flat_map(|&vertex| self.around(vertex));
            triangles
                .map(|triangle| (self.squared_distance(point, triangle), triangle))
                .min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut best = nearest(start)?;
        while best.0 > bound * bound {
            best = nearest(&best.1).filter(|next| next.0 < best.0)?;
        }
        Some(SurfacePoint { point, triangle: best.1 })
    }

    /// Goes in a straight line to `to`, unless that strays more than `bound` from the mesh.
    ///
    /// All that lies within `bound` of one triangle is convex, so the ends of a stretch vouch for it.
    pub(super) fn follow(&self, from: SurfacePoint, to: DVec3, bound: f64) -> Option<SurfacePoint> {
        if self.squared_distance(to, from.triangle) <= bound * bound {
            return Some(SurfacePoint { point: to, ..from });
        }
        if from.point.distance(to) <= bound.max(MIN_STEP) {
            let away = |&vertex: &u32| self.mesh.positions[vertex as usize].distance_squared(to);
            let corner = from.triangle.iter().min_by(|a, b| away(a).total_cmp(&away(b)))?;
            return self.find_near(to, &[*corner], bound);
        }
        self.follow(self.follow(from, from.point.midpoint(to), bound)?, to, bound)
    }

    #[inline]
    fn squared_distance(&self, point: DVec3, triangle: [u32; 3]) -> f64 {
        squared_distance(point, self.mesh.corners_of(triangle))
    }
}
