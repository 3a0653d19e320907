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
    let [a, b, c] = corners.map(|corner| corner - point);
    let (normal, sides) = (facing([a, b, c]), [(a, b), (b, c), (c, a)]);
    if sides.iter().all(|&(from, to)| from.cross(to - from).dot(normal) > 0.0) {
        return a.dot(normal).powi(2) / normal.length_squared();
    }
    let to_side = |(from, to): (DVec3, DVec3)| {
        let (side, along) = (to - from, -from.dot(to - from));
        let share = if along <= 0.0 { 0.0 } else { (along / side.length_squared()).min(1.0) };
        (from + side * share).length_squared()
    };
    sides.into_iter().map(to_side).fold(f64::INFINITY, f64::min)
}
