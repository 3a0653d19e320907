//! The geometry of one triangle.

use glam::DVec3;

/// A ray that passes this near an edge, as a share of the triangle, hits.
const EDGE_MARGIN: f64 = 1e-6;

pub(super) type Triangle = [DVec3; 3];

/// The normal, whose length is twice the area.
#[inline]
pub(super) fn normal([a, b, c]: Triangle) -> DVec3 {
    (b - a).cross(c - a)
}

pub(super) fn centroid([a, b, c]: Triangle) -> DVec3 {
    (a + b + c) / 3.0
}

/// The point of a triangle that is nearest to some other.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub(super) point: DVec3,
    /// Its barycentric coordinates.
    pub(super) weights: DVec3,
    /// Whether it is the foot of the perpendicular from the other point.
    pub(super) is_foot: bool,
}

#[inline]
pub(super) fn nearest(corners @ [a, b, c]: Triangle, point: DVec3) -> Nearest {
    let normal = normal(corners);
    let area = |from: DVec3, to: DVec3| (from - point).cross(to - point).dot(normal);
    let areas = DVec3::new(area(b, c), area(c, a), area(a, b));
    let total = areas.element_sum();
    let at = |weights: DVec3| a + (b - a) * weights.y + (c - a) * weights.z;
    if areas.min_element() >= 0.0 && total > 0.0 {
        let weights = areas / total;
        return Nearest { point: at(weights), weights, is_foot: true };
    }

    let mut best = (f64::MAX, DVec3::X);
    for (opposite, from, to) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        if areas[opposite] > 0.0 && total > 0.0 {
            continue;
        }
        let side = corners[to] - corners[from];
        let offset = point - corners[from];
        let share =
            (offset.dot(side) / side.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let distance = offset.distance_squared(side * share);
        if distance < best.0 {
            best = (distance, DVec3::AXES[from] * (1.0 - share) + DVec3::AXES[to] * share);
        }
    }
    Nearest { point: at(best.1), weights: best.1, is_foot: false }
}

/// How far along a line, either way, it meets a triangle.
pub(super) fn hit(corners @ [a, b, c]: Triangle, start: DVec3, direction: DVec3) -> Option<f64> {
    let normal = normal(corners);
    let rate = normal.dot(direction);
    let share = |from: DVec3, to: DVec3| (from - start).cross(to - start).dot(direction) / rate;
    let is_hit = [share(b, c), share(c, a), share(a, b)].iter().all(|&share| share >= -EDGE_MARGIN);
    (rate != 0.0 && is_hit).then(|| (a - start).dot(normal) / rate)
}
