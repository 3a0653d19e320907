//! The geometry of one triangle.

use glam::DVec3;

/// Its normal, at twice its area's length.
#[inline]
pub(crate) fn facing([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

#[inline]
pub(crate) fn area(corners: [DVec3; 3]) -> f64 {
    facing(corners).length() / 2.0
}

/// The square of the distance from `point` to a triangle, which may have no area.
#[inline]
pub(crate) fn squared_distance(point: DVec3, corners: [DVec3; 3]) -> f64 {
    let (a, b, c) = (corners[0] - point, corners[1] - point, corners[2] - point);
    let normal = facing([a, b, c]);
    // The nearest point is on a side that the point lies beyond, if there is one.
    let to_side = |from: DVec3, to: DVec3| {
        let (side, along) = (to - from, -from.dot(to - from));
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
