//! Triangle-box overlap by the separating axis test, as a Minkowski sum of a triangle and a cube.
//!
//! The centres of the cubes of one size that touch a triangle make a convex hull. It is bounded by
//! a pair of planes across each of the 13 axes that can separate a triangle from a cube
//! (Akenine-Möller, "Fast 3D Triangle-Box Overlap Testing", 2001).

use std::hint::select_unpredictable;
use std::ops::Range;

use glam::{DVec3, IVec3};

/// The space between two parallel planes.
#[derive(Clone, Copy)]
struct AxisInterval {
    normal: DVec3,
    low: f64,
    high: f64,
}

pub(super) struct MinkowskiHull {
    slabs: [AxisInterval; 13],
    min: DVec3,
    max: DVec3,
}

/// Where a line enters or leaves a hull.
#[derive(Clone, Copy)]
pub(super) struct LineHit {
    /// The coordinate along the line.
    pub(super) at: f64,
    /// The hull's unit normal there, either way.
    pub(super) normal: DVec3,
    /// Whether that is the triangle's own, and not that of a bevel around it.
    pub(super) is_on_face: bool,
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

    /// Visits each line along `axis` that meets the hull, with a place on it and the ends of that part.
    ///
    /// The lines are those through the places in a box, from `first` to `last`, each moved by `offset`
    /// on every axis.
    #[inline(always)]
    pub(super) fn for_each_span(
        &self,
        axis: usize,
        [first, last]: [IVec3; 2],
        offset: f64,
        mut visit: impl FnMut(IVec3, [LineHit; 2]),
    ) {
        let u = (axis + 1) % 3;
        let v = (axis + 2) % 3;
        let first = (self.min - offset).ceil().as_ivec3().max(first);
        let last = (self.max - offset).floor().as_ivec3().min(last);
        if last[u] < first[u] || last[v] < first[v] {
            return;
        }
        let lines = HullLines::new(self, axis, first.as_dvec3() + offset);
        for row in 0..=last[u] - first[u] {
            for column in lines.row(row, last[v] - first[v]) {
                if let Some(ends) = lines.span(row, column) {
                    visit(first + IVec3::AXES[u] * row + IVec3::AXES[v] * column, ends);
                }
            }
        }
    }
}

/// The most slabs that a line along an axis can cross: the triangle's, the axis's, and six of the sides'.
const MAX_CROSSED: usize = 8;

/// A hull as the lines along one axis see it. A line has the coordinates u and v on the next two axes.
struct HullLines {
    /// The slabs that run along the axis, and so bound the hull's outline. Their normals are in u and v.
    outline: Vec<AxisInterval>,
    /// For each of the others: where the line at zero enters and leaves it, and what a step in u and v adds.
    entries: [f64; MAX_CROSSED],
    exits: [f64; MAX_CROSSED],
    slopes: [[f64; MAX_CROSSED]; 2],
    normals: [DVec3; MAX_CROSSED],
    /// Whether the first of those is the triangle's own.
    crosses_face: bool,
}

impl HullLines {
    /// The lines count from `origin`, which is near the hull, so that steep slabs lose no precision.
    fn new(hull: &MinkowskiHull, axis: usize, origin: DVec3) -> Self {
        let mut lines = Self {
            outline: Vec::new(),
            entries: [f64::MIN; _],
            exits: [f64::MAX; _],
            slopes: [[0.0; _]; _],
            normals: [DVec3::AXES[axis]; _],
            crosses_face: false,
        };
        let mut crossed = 0;
        for (number, &AxisInterval { normal, low, high }) in hull.slabs.iter().enumerate() {
            let across = DVec3::new(normal[(axis + 1) % 3], normal[(axis + 2) % 3], 0.0);
            let start = normal.dot(origin);
            let ends = [low - start, high - start];
            let rate = normal[axis];
            // A slab that all but runs along the axis would lose its place to rounding.
            if rate.abs() <= 1e-9 * across.abs().max_element() {
                lines.outline.push(AxisInterval { normal: across, low: ends[0], high: ends[1] });
                continue;
            }
            // A line through the very border of the face gets the face's normal, whatever the rounding.
            let slack = if number == 0 { 0.0 } else { 1e-9 };
            lines.crosses_face |= number == 0;
            lines.entries[crossed] = ends[usize::from(rate < 0.0)] / rate + origin[axis] - slack;
            lines.exits[crossed] = ends[usize::from(rate > 0.0)] / rate + origin[axis] + slack;
            lines.slopes[0][crossed] = -across.x / rate;
            lines.slopes[1][crossed] = -across.y / rate;
            lines.normals[crossed] = normal.normalize_or_zero();
            crossed += 1;
        }
        lines
    }

    /// Those of the lines at `u`, with v from 0 to `last`, that lie in the outline.
    #[inline]
    fn row(&self, u: i32, last: i32) -> Range<i32> {
        let mut from = 0.0;
        let mut to = f64::from(last);
        for &AxisInterval { normal, low, high } in &self.outline {
            let start = normal.x * f64::from(u);
            if normal.y != 0.0 {
                let [a, b] = [(low - start) / normal.y, (high - start) / normal.y];
                from = a.min(b).max(from);
                to = a.max(b).min(to);
            } else if !(low..=high).contains(&start) {
                return 0..0;
            }
        }
        if from <= to { ceil(from)..floor(to) + 1 } else { 0..0 }
    }

    /// The ends of the hull's part of such a line, if it has any.
    #[inline(always)]
    fn span(&self, u: i32, v: i32) -> Option<[LineHit; 2]> {
        let mut entry = (f64::MIN, 0);
        let mut exit = (f64::MAX, 0);
        for slab in 0..MAX_CROSSED {
            let shift = self.slopes[0][slab] * f64::from(u) + self.slopes[1][slab] * f64::from(v);
            let near = self.entries[slab] + shift;
            let far = self.exits[slab] + shift;
            // Which slab wins changes from line to line, so a branch would often be mispredicted.
            entry.1 = select_unpredictable(near > entry.0, slab, entry.1);
            exit.1 = select_unpredictable(far < exit.0, slab, exit.1);
            entry.0 = if near > entry.0 { near } else { entry.0 };
            exit.0 = if far < exit.0 { far } else { exit.0 };
        }
        let hit = |(at, slab): (f64, usize)| LineHit {
            at,
            normal: self.normals[slab],
            is_on_face: slab == 0 && self.crosses_face,
        };
        (entry.0 <= exit.0).then(|| [hit(entry), hit(exit)])
    }
}

/// Rounds a coordinate down. Without SSE4.1, which a default build may not assume, `f64::floor` is a call.
#[inline(always)]
pub(super) fn floor(value: f64) -> i32 {
    let whole = value as i32;
    whole - i32::from(value < f64::from(whole))
}

#[inline(always)]
pub(super) fn ceil(value: f64) -> i32 {
    -floor(-value)
}
