//! Triangle-box overlap by the separating axis test, as a Minkowski sum of a triangle and a cube.
//!
//! The centres of the cubes of one size that touch a triangle make a convex hull. It is bounded by
//! a pair of planes across each of the 13 axes that can separate a triangle from a cube
//! (Akenine-Möller, "Fast 3D Triangle-Box Overlap Testing", 2001).

use glam::DVec3;

/// The space between two parallel planes.
#[derive(Clone, Copy)]
struct AxisInterval {
    normal: DVec3,
    low: f64,
    high: f64,
}

pub(super) struct MinkowskiHull {
    slabs: [AxisInterval; 13],
    pub(super) min: DVec3,
    pub(super) max: DVec3,
}

/// Where a line enters or leaves a hull.
#[derive(Clone, Copy)]
pub(super) struct LineHit {
    /// The coordinate along the line.
    pub(super) at: f64,
    /// The hull's normal there, either way and of any length.
    pub(super) normal: DVec3,
}

impl MinkowskiHull {
    /// The hull for cubes that reach this far from their centres.
    pub(super) fn new([a, b, c]: [DVec3; 3], reach: f64) -> Self {
        let sides = [b - a, c - b, a - c];
        let slabs = std::array::from_fn(|nth| {
            let normal = match nth {
                0 => sides[0].cross(sides[1]),
                1..=3 => DVec3::AXES[nth - 1],
                _ => sides[(nth - 4) / 3].cross(DVec3::AXES[(nth - 4) % 3]),
            };
            let corners = DVec3::new(normal.dot(a), normal.dot(b), normal.dot(c));
            let margin = normal.abs().element_sum() * reach;
            AxisInterval {
                normal,
                low: corners.min_element() - margin,
                high: corners.max_element() + margin,
            }
        });
        Self { slabs, min: a.min(b).min(c) - reach, max: a.max(b).max(c) + reach }
    }

    /// The ends of the hull's part of the line along `axis` through `point`, if it has any.
    #[inline]
    pub(super) fn span(&self, mut point: DVec3, axis: usize) -> Option<[LineHit; 2]> {
        point[axis] = 0.0;
        let [mut entry, mut exit] =
            [f64::MIN, f64::MAX].map(|at| LineHit { at, normal: DVec3::AXES[axis] });
        for &AxisInterval { normal, low, high } in &self.slabs {
            let start = normal.dot(point);
            let rate = normal[axis];
            if rate != 0.0 {
                let (near, far) = if rate > 0.0 { (low, high) } else { (high, low) };
                let near = (near - start) / rate;
                let far = (far - start) / rate;
                if near > entry.at {
                    entry = LineHit { at: near, normal };
                }
                if far < exit.at {
                    exit = LineHit { at: far, normal };
                }
            }
            if entry.at > exit.at || (rate == 0.0 && !(low..=high).contains(&start)) {
                return None;
            }
        }
        Some([entry, exit])
    }
}
