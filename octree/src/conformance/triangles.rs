//! The Möller–Trumbore ray–triangle test. It shares no code with the casters, so it can judge them.

use glam::DVec3;

/// Where a ray goes through a triangle.
#[derive(Clone, Copy, Debug)]
pub struct TriangleHit {
    /// The distance along the ray, in voxels.
    pub distance: f64,
    /// The barycentric coordinates of the point.
    pub weights: DVec3,
    /// Whether the triangle is clockwise as the ray sees it.
    pub is_from_behind: bool,
}

/// Möller and Trumbore's test, for a unit direction. Edges count as inside.
#[inline]
pub fn intersect_triangle(
    origin: DVec3,
    direction: DVec3,
    [a, b, c]: [DVec3; 3],
) -> Option<TriangleHit> {
    const EDGE: f64 = -1e-12;
    let across = direction.cross(c - a);
    let offset = origin - a;
    let determinant = (b - a).dot(across);
    let second = offset.dot(across) / determinant;
    if !(EDGE..=1.0 - EDGE).contains(&second) {
        return None;
    }
    let along = offset.cross(b - a);
    let third = direction.dot(along) / determinant;
    let distance = (c - a).dot(along) / determinant;
    let weights = DVec3::new(1.0 - second - third, second, third);
    let is_hit = weights.min_element() >= EDGE && distance >= 0.0;
    is_hit.then_some(TriangleHit { distance, weights, is_from_behind: determinant < 0.0 })
}
