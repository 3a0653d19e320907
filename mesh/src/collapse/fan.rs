//! A fan of up to eight triangles around the origin, and the distance from a point to all of them at once.

use fearless_simd::{f32x8, prelude::*};
use glam::DVec3;

/// The most triangles in a fan.
pub(super) const MAX_TRIANGLES: usize = 8;
/// More than the rounding of a distance, as a part of the fan's radius.
const RELATIVE_ERROR: f32 = 2e-6;

/// A vector in each lane.
#[derive(Clone, Copy)]
struct Vectors<S: Simd>([f32x8<S>; 3]);

/// One side of each triangle.
#[derive(Clone, Copy)]
struct Side<S: Simd> {
    start: Vectors<S>,
    way: Vectors<S>,
    /// One over the square of its length.
    weight: f32x8<S>,
    /// It lies in the triangle's plane, and points across the side into the triangle.
    inward: Vectors<S>,
}

pub(super) struct Fan<S: Simd> {
    normals: Vectors<S>,
    sides: [Side<S>; 3],
    /// How far a distance may be off.
    pub(super) tolerance: f32,
}

impl<S: Simd> Fan<S> {
    /// Triangle `i` has the corners 0, `rim[i]` and `rim[i + 1]`, and the unit normal `normals[i]`.
    #[inline(always)]
    pub(super) fn new(simd: S, rim: &[DVec3], normals: &[DVec3]) -> Self {
        let firsts = Vectors::of(simd, &rim[..normals.len()]);
        let seconds = Vectors::of(simd, &rim[1..]);
        let normals = Vectors::of(simd, normals);
        let apex = Vectors([f32x8::splat(simd, 0.0); 3]);
        let sides = [
            Side::new(apex, firsts, normals),
            Side::new(firsts, seconds, normals),
            Side::new(seconds, apex, normals),
        ];
        let radius = firsts.dot(firsts).max(seconds.dot(seconds)).reduce_max().sqrt();
        Self { normals, sides, tolerance: RELATIVE_ERROR * radius }
    }

    /// The number of the triangle that is nearest to a point, and the square of its distance.
    #[inline(always)]
    pub(super) fn nearest(&self, point: DVec3) -> (usize, f32) {
        let simd = self.normals.0[0].token();
        let at = point.as_vec3();
        let point =
            Vectors([f32x8::splat(simd, at.x), f32x8::splat(simd, at.y), f32x8::splat(simd, at.z)]);
        let mut to_sides = f32x8::splat(simd, f32::INFINITY);
        let mut depth = to_sides;
        for side in &self.sides {
            let offset = point.minus(side.start);
            let share = (offset.dot(side.way) * side.weight).max(0.0).min(1.0);
            let away = offset.minus(side.way.times(share));
            to_sides = to_sides.min(away.dot(away));
            depth = depth.min(offset.dot(side.inward));
        }
        let height = point.dot(self.normals);
        let squares = depth.simd_gt(0.0).select(height * height, to_sides);
        let least = squares.reduce_min();
        // A lane that repeats the last triangle never comes before it.
        (squares.simd_eq(least).to_bitmask().trailing_zeros() as usize, least)
    }
}

impl<S: Simd> Side<S> {
    #[inline(always)]
    fn new(start: Vectors<S>, end: Vectors<S>, Vectors([x, y, z]): Vectors<S>) -> Self {
        let way @ Vectors([u, v, w]) = end.minus(start);
        let inward = Vectors([y * w - z * v, z * u - x * w, x * v - y * u]);
        let weight = f32x8::splat(x.token(), 1.0) / way.dot(way).max(f32::MIN_POSITIVE);
        Self { start, way, weight, inward }
    }
}

impl<S: Simd> Vectors<S> {
    /// The lanes beyond the vectors repeat the last.
    #[inline(always)]
    fn of(simd: S, vectors: &[DVec3]) -> Self {
        let mut axes = [[0.0; MAX_TRIANGLES]; 3];
        for lane in 0..MAX_TRIANGLES {
            let vector = vectors[lane.min(vectors.len() - 1)].as_vec3();
            [axes[0][lane], axes[1][lane], axes[2][lane]] = vector.to_array();
        }
        let [x, y, z] = axes;
        Self([f32x8::load_array(simd, x), f32x8::load_array(simd, y), f32x8::load_array(simd, z)])
    }

    #[inline(always)]
    fn minus(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }

    #[inline(always)]
    fn times(self, factor: f32x8<S>) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }

    /// It is not fused, so that every processor gives the same mesh.
    #[inline(always)]
    fn dot(self, Self([x, y, z]): Self) -> f32x8<S> {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }
}
