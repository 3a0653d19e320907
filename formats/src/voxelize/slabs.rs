//! Oriented bounds for the nodes of a BVH that hold slivers.
//!
//! The boxes of long, slanting triangles all overlap, so a ray through a fan of them would visit a
//! fixed share of the fan. Such a node is also bounded by three slabs: one in the plane of its
//! triangles, and one along each side of the wedge that they make.

use glam::DVec3;

use super::bvh::TriangleBvh;
use super::triangle::{Triangle, normal};

/// A node has slabs if a ray through its box meets more leaves' boxes than this, on average.
const MAX_LEAVES_PER_RAY: f32 = 6.0;
/// So has a child of such a node, if the ray meets more than this share of its leaves.
const MAX_SHARE_PER_RAY: f32 = 0.6;

/// The space between two parallel planes.
struct Slab {
    normal: DVec3,
    low: f64,
    high: f64,
}

/// The slabs of each node that has any.
pub(super) struct NodeSlabs(Vec<Option<Box<[Slab; 3]>>>);

impl NodeSlabs {
    /// Bounds the triangles of `bvh`, with `margin` to spare.
    pub(super) fn new(bvh: &TriangleBvh, margin: f64, corners: impl Fn(u32) -> Triangle) -> Self {
        let areas = bvh.summarize(|bounds, _| bounds.corners.surface_area(), |a, b| a + b);
        let mut slabs: Vec<Option<Box<[Slab; 3]>>> = areas.iter().map(|_| None).collect();
        for (node, area) in areas.into_iter().enumerate().skip(1) {
            let (bounds, triangles) = bvh.node(node);
            // The chance that a ray meets a box goes by the box's surface area.
            let leaves_per_ray = area / bounds.corners.surface_area();
            let share = leaves_per_ray / bvh.leaves_below(node).len() as f32;
            if leaves_per_ray > MAX_LEAVES_PER_RAY
                || slabs[node / 2].is_some() && share > MAX_SHARE_PER_RAY
            {
                slabs[node] = fit(triangles.iter().map(|&nth| corners(nth)), margin).map(Box::new);
            }
        }
        Self(slabs)
    }

    /// Whether a segment may meet a triangle of a node.
    #[inline]
    pub(super) fn may_meet_segment(&self, node: usize, from: DVec3, to: DVec3) -> bool {
        let Some(slabs) = &self.0[node] else { return true };
        let mut entry = 0.0_f64;
        let mut exit = 1.0_f64;
        for slab in slabs.iter() {
            let start = slab.normal.dot(from);
            let rate = slab.normal.dot(to - from);
            if rate != 0.0 {
                let [low, high] = [slab.low, slab.high].map(|side| (side - start) / rate);
                entry = entry.max(low.min(high));
                exit = exit.min(low.max(high));
            } else if !(slab.low..=slab.high).contains(&start) {
                return false;
            }
        }
        entry <= exit
    }

    /// Whether the convex hull of some points may come within `reach` of a triangle of a node.
    #[inline]
    pub(super) fn may_meet_hull(&self, node: usize, points: &[DVec3], reach: f64) -> bool {
        let Some(slabs) = &self.0[node] else { return true };
        slabs.iter().all(|slab| {
            points.iter().any(|&point| slab.normal.dot(point) >= slab.low - reach)
                && points.iter().any(|&point| slab.normal.dot(point) <= slab.high + reach)
        })
    }
}

fn fit(triangles: impl Iterator<Item = Triangle> + Clone, margin: f64) -> Option<[Slab; 3]> {
    let largest =
        triangles.clone().map(normal).max_by_key(|normal| normal.length_squared().to_bits())?;
    let sides = triangles.clone().flat_map(|[a, b, c]| [b - a, c - b, a - c]);
    let longest = sides.clone().max_by_key(|side| side.length_squared().to_bits())?;
    // The side that turns furthest from any other is an edge of the wedge. Short sides run across it.
    let furthest_from = |other: DVec3| {
        let long =
            sides.clone().filter(|side| 4.0 * side.length_squared() >= longest.length_squared());
        long.max_by_key(|side| {
            (side.cross(other).length_squared() / side.length_squared()).to_bits()
        })
    };
    let first = furthest_from(longest)?;
    let second = furthest_from(first)?;

    let mut slabs = [largest, largest.cross(first), largest.cross(second)].map(|normal| Slab {
        normal: normal.normalize_or_zero(),
        low: f64::MAX,
        high: f64::MIN,
    });
    for corner in triangles.flatten() {
        for slab in &mut slabs {
            let height = slab.normal.dot(corner);
            slab.low = slab.low.min(height - margin);
            slab.high = slab.high.max(height + margin);
        }
    }
    Some(slabs)
}
