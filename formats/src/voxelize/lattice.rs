//! Exact intersections of triangles with the edges between voxels' centres.
//!
//! Vertices are snapped to a fine grid of integers, on which every test is exact. A centre that
//! lies on a triangle, or a line of centres through an edge or a vertex, is settled by moving every
//! centre by `(ε, ε², ε³)` (Edelsbrunner and Mücke, "Simulation of Simplicity", 1990). All three
//! axes then see one and the same solid, so a winding number is the same by any path, and a box
//! holds its lower faces and not its upper.

use budwood_octree::CHUNK_SIDE;
use glam::{DVec3, I64Vec3, IVec3};

use super::samples::SampleBox;

/// Differences of coordinates stay under 2^30, so that a cross product fits an `i64`.
const COORDINATE_BITS: u32 = 30;
/// A depth in `f64` is far more accurate than this many voxels. Any nearer to a centre, and its
/// side is worked out in integers.
const DEPTH_EPSILON: f64 = 1e-6;

/// The grid of integers. Its origin is the centre of the model's first voxel.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    /// The side of a voxel, in steps of the grid.
    unit: i64,
}

/// A place where a triangle pierces an edge.
#[derive(Clone, Copy, Debug)]
pub(super) struct Intersection {
    /// The voxel at the edge's lower end.
    pub(super) voxel: IVec3,
    /// The distance from that voxel's centre, in voxels.
    pub(super) t: f32,
    /// What it adds to the winding number, going up: 1 if the triangle faces down, or else -1.
    pub(super) step: i32,
}

impl Lattice {
    /// The finest grid for a model of `resolution` voxels, and the chunks around it.
    pub(super) fn new(resolution: u32) -> Self {
        let reach = (resolution + 2 * CHUNK_SIDE as u32).next_power_of_two();
        Self { unit: 1 << (COORDINATE_BITS - reach.ilog2()) }
    }

    /// The nearest point of the grid to a position in voxels.
    pub(super) fn snap(self, position: DVec3) -> IVec3 {
        ((position - 0.5) * self.unit as f64).round().as_ivec3()
    }

    /// The position, in voxels, of a point of the grid.
    pub(super) fn position(self, point: IVec3) -> DVec3 {
        point.as_dvec3() / self.unit as f64 + 0.5
    }

    /// A number of the grid's steps, in voxels.
    pub(super) fn length(self, steps: i32) -> f64 {
        f64::from(steps) / self.unit as f64
    }

    /// What a triangle adds to the winding number at any point of the grid, on the way up along z.
    pub(super) fn step_before(self, triangle: [IVec3; 3], point: IVec3) -> i32 {
        let line = SampleBox { first: IVec3::Z * i32::MIN, last: IVec3::ZERO };
        let mut step = 0;
        self.intersect(triangle.map(|corner| corner - point), 2, line, |intersect| {
            step += intersect.step
        });
        step
    }

    /// Visits each place where a triangle pierces an edge along `axis` between two of `samples`.
    pub(super) fn intersect(
        self,
        triangle: [IVec3; 3],
        axis: usize,
        samples: SampleBox,
        mut visit: impl FnMut(Intersection),
    ) {
        let u = (axis + 1) % 3;
        let v = (axis + 2) % 3;
        let shift = self.unit.ilog2();
        let [a, b, c] = triangle.map(I64Vec3::from);
        let first = ((a.min(b).min(c) + (self.unit - 1)) >> shift).max(samples.first.into());
        let last = (a.max(b).max(c) >> shift).min(samples.last.into());
        let normal = (b - a).cross(c - a);
        let facing = normal[axis].signum();
        if facing == 0 || first[v] > last[v] {
            return;
        }

        let sides = [[a, b], [b, c], [c, a]]
            .map(|[from, to]| EdgeFunction::new(from, (to - from) * facing, u, v));
        let edges = i64::from(samples.first[axis])..i64::from(samples.last[axis]);
        let plane = TrianglePlane { point: a, normal, rate: normal[axis], unit: self.unit };
        let [across, along, up] = [u, v, axis].map(|axis| I64Vec3::AXES[axis]);
        // The plane's equation is linear, so along a row it changes by one exact subtraction.
        let change = i128::from(normal[v]) * i128::from(self.unit);
        for row in first[u]..=last[u] {
            let narrow = |span, side: &EdgeFunction| side.narrow(span, row * self.unit, self.unit);
            let [from, to] = sides.iter().fold([first[v], last[v]], narrow);
            if from > to {
                continue;
            }
            let mut distance = plane.distance((across * row + along * from) * self.unit);
            for column in from..=to {
                let (lower, t) = plane.edge_above(distance);
                distance -= change;
                if edges.contains(&lower) {
                    let voxel = (across * row + along * column + up * lower).as_ivec3();
                    visit(Intersection { voxel, t, step: -facing as i32 });
                }
            }
        }
    }
}

/// The half-plane to the left of a triangle's side, seen along an axis.
struct EdgeFunction {
    start: [i64; 2],
    direction: [i64; 2],
    /// -1 if the points on the side itself are outside, and 0 if they are inside.
    bias: i64,
}

impl EdgeFunction {
    fn new(start: I64Vec3, direction: I64Vec3, u: usize, v: usize) -> Self {
        let gain_along_u = -direction[v];
        let gain_along_v = direction[u];
        let gains = if u < v { [gain_along_u, gain_along_v] } else { [gain_along_v, gain_along_u] };
        let bias = if gains > [0, 0] { 0 } else { -1 };
        Self { start: [start[u], start[v]], direction: [direction[u], direction[v]], bias }
    }

    /// Narrows a span of columns, in the row at `u`, to those in the half-plane.
    #[inline]
    fn narrow(&self, [from, to]: [i64; 2], u: i64, unit: i64) -> [i64; 2] {
        let [start_u, start_v] = self.start;
        let [along_u, along_v] = self.direction;
        // A column is inside if `at_zero + slope * column` is not negative.
        let at_zero = self.bias - along_u * start_v - along_v * (u - start_u);
        match along_u * unit {
            0 if at_zero < 0 => [from, from - 1],
            0 => [from, to],
            slope @ 1.. => [from.max(-at_zero.div_euclid(slope)), to],
            slope => [from, to.min(at_zero.div_euclid(-slope))],
        }
    }
}

/// A triangle's plane, which is not parallel to the lines of centres.
struct TrianglePlane {
    point: I64Vec3,
    normal: I64Vec3,
    /// The normal's component along those lines.
    rate: i64,
    unit: i64,
}

impl TrianglePlane {
    /// The signed distance from `base` to the plane, times the normal's length.
    #[inline]
    fn distance(&self, base: I64Vec3) -> i128 {
        let offset = self.point - base;
        let term = |axis: usize| i128::from(self.normal[axis]) * i128::from(offset[axis]);
        term(0) + term(1) + term(2)
    }

    /// On the line of centres whose centre 0 has this `distance`: the number of the last centre
    /// before the plane, and how far beyond that the plane lies.
    #[inline(always)]
    fn edge_above(&self, distance: i128) -> (i64, f32) {
        let rate = self.rate;
        let depth = distance as f64 / (rate as f64 * self.unit as f64);

        let nearest = (depth + 0.5_f64.copysign(depth)) as i64;
        let is_before = if (depth - nearest as f64).abs() > DEPTH_EPSILON {
            (nearest as f64) < depth
        } else {
            let side = i128::from(rate) * i128::from(nearest * self.unit) - distance;
            let is_in_front = (side, self.normal.to_array()) > (0, [0; 3]);
            is_in_front != (rate > 0)
        };
        let lower = nearest - i64::from(!is_before);
        (lower, (depth - lower as f64).clamp(0.0, 1.0) as f32)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    /// Corners on centres and halfway between them put many centres on faces, edges and vertices.
    #[test]
    fn all_three_axes_see_the_same_tetrahedron() {
        let lattice = Lattice::new(6);
        let mut random = SmallRng::seed_from_u64(1);
        let samples = SampleBox { first: IVec3::splat(-1), last: IVec3::splat(6) };
        for _ in 0..2000 {
            let halves =
                [(); 4].map(|()| IVec3::from([(); 3].map(|()| random.random_range(0..=10))));
            let [a, b, c, d] = halves.map(|corner| corner * (lattice.unit / 2) as i32);
            let faces = [[a, c, b], [a, b, d], [b, c, d], [c, a, d]];
            let windings = [0, 1, 2].map(|axis| {
                let mut winding = [[[0; 8]; 8]; 8];
                for face in faces {
                    lattice.intersect(
                        face,
                        axis,
                        samples,
                        |Intersection { mut voxel, step, .. }| {
                            while voxel[axis] < 6 {
                                voxel[axis] += 1;
                                let [x, y, z] = (voxel + 1).as_usizevec3().to_array();
                                winding[x][y][z] += step;
                            }
                        },
                    );
                }
                winding
            });
            assert!(windings[0] == windings[1] && windings[1] == windings[2], "{halves:?}");

            // A finite nudge is as good as an infinitesimal one, on so coarse a grid.
            let [a, b, c, d] = halves.map(|corner| corner.as_dvec3() / 2.0);
            for (nth, &winding) in (0..).zip(windings[0].as_flattened().as_flattened()) {
                let voxel = IVec3::new(nth / 64, nth / 8 % 8, nth % 8) - 1;
                let point = voxel.as_dvec3() + DVec3::new(1e-4, 1e-7, 1e-10);
                let sides = [[a, c, b], [a, b, d], [b, c, d], [c, a, d]]
                    .map(|[p, q, r]| (q - p).cross(r - p).dot(p - point));
                let expected = i32::from(sides.iter().all(|&side| side > 0.0))
                    - i32::from(sides.iter().all(|&side| side < 0.0));
                assert_eq!(winding, expected, "{voxel} in {halves:?}");
            }
        }
    }
}
