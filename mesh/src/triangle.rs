//! The geometry of one triangle.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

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

/// The columns of voxels whose centres lie under the box around a triangle.
pub(crate) fn columns_under(corners: [DVec3; 3]) -> impl Iterator<Item = I64Vec2> {
    let [low, high] = bounds(corners).map(|it| it.xz() - 0.5);
    let first = low.ceil().as_i64vec2();
    let last = high.floor().as_i64vec2();
    (first.x..=last.x).flat_map(move |x| (first.y..=last.y).map(move |z| I64Vec2::new(x, z)))
}

/// The height at which a triangle that faces up passes over a point, if it does.
pub(crate) fn height_at([a, b, c]: [DVec3; 3], point: DVec2) -> Option<f64> {
    let area = |from: DVec3, to: DVec3| (to.xz() - point).perp_dot(from.xz() - point);
    let weights = DVec3::new(area(b, c), area(c, a), area(a, b));
    let whole = weights.element_sum();
    (weights.min_element() >= 0.0 && whole > 0.0)
        .then(|| weights.dot(DVec3::new(a.y, b.y, c.y)) / whole)
}
