//! The geometry of one triangle.

use glam::DVec3;

/// A triangle's normal, whose length is twice its area.
#[inline]
pub(crate) fn area_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

#[inline]
pub(crate) fn area(corners: [DVec3; 3]) -> f64 {
    area_normal(corners).length() / 2.0
}

/// The square of the distance from `point` to a triangle, which may have no area.
#[inline]
pub(crate) fn squared_distance(point: DVec3, corners: [DVec3; 3]) -> f64 {
    let a = corners[0] - point;
    let b = corners[1] - point;
    let c = corners[2] - point;
    let normal = area_normal([a, b, c]);
    // The nearest point is on a side that the point lies beyond, if there is one.
    let to_side = |from: DVec3, to: DVec3| {
        let side = to - from;
        let along = -from.dot(to - from);
        if from.cross(side).dot(normal) > 0.0 {
            return f64::INFINITY;
        }
        let share = if along <= 0.0 { 0.0 } else { (along / side.length_squared()).min(1.0) };
        (from + side * share).length_squared()
    };
    match to_side(a, b).min(to_side(b, c)).min(to_side(c, a)) {
        f64::INFINITY => a.dot(normal).powi(2) / normal.length_squared(),
        nearest => nearest,
    }
}

/// The lowest corner of the box around a triangle, and the highest.
#[inline]
pub(crate) fn bounds([a, b, c]: [DVec3; 3]) -> [DVec3; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}
