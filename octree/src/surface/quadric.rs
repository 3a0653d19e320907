//! Sums of squared distances to planes (Garland and Heckbert 1997).

use std::ops::{Add, Mul};

use glam::DVec3;

use super::lanes::{Real, Triple};

/// The softness at which planes about six degrees apart begin to count as a crease.
pub(super) const SOFTNESS: f64 = 0.0025;

/// The plane that touches the surface at a crossing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// The crossing's position.
    pub point: DVec3,
    /// The unit normal, out of the ground.
    pub normal: DVec3,
}

impl Plane {
    /// How far `point` lies above the plane.
    #[inline]
    pub fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.point)
    }
}

/// The sum of the squared distances to any number of planes, in constant space. A plane whose normal
/// is not a unit counts by the square of its length.
///
/// ```
/// use budwood_octree::{Plane, glam::DVec3, internal::Quadric};
///
/// let wall = |normal| Quadric::from(Plane { point: normal * 2.0, normal });
/// let quadric = wall(DVec3::X) + wall(DVec3::Y);
/// // The walls meet in a line, of which this is the point nearest to the one given.
/// let best: DVec3 = quadric.minimum_near(DVec3::new(0.0, 0.0, 7.0)).into();
/// assert!(best.abs_diff_eq(DVec3::new(2.0, 2.0, 7.0), 1e-6) && quadric.error(best) < 1e-9);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Quadric<T = f64> {
    // The error at `p` is `pᵀAp - 2bᵀp + c`.
    a: Symmetric<T>,
    b: Triple<T>,
    c: T,
}

impl Quadric {
    /// The same for the planes moved by `offset`. Errors are exact only near the origin.
    #[inline]
    #[must_use]
    pub fn moved(&self, offset: DVec3) -> Self {
        let offset = Triple::from(offset);
        let pull = self.a * offset;
        Self { b: self.b + pull, c: self.c + offset.dot(self.b + self.b + pull), ..*self }
    }
}

impl<T: Real> Quadric<T> {
    #[inline(always)]
    pub(super) fn of_plane(point: Triple<T>, normal: Triple<T>) -> Self {
        let height = normal.dot(point);
        let a = Symmetric { diagonal: normal * normal, mixed: normal * normal.turned() };
        Self { a, b: normal * height, c: height * height }
    }

    /// The sum of the squared distances from `point` to the planes.
    #[inline(always)]
    pub fn error(&self, point: impl Into<Triple<T>>) -> T {
        let (point, zero) = (point.into(), self.c.constant(0.0));
        let error = point.dot(self.a * point - (self.b + self.b)) + self.c;
        error.unless(error.is_below(zero), zero)
    }

    /// The point of least error. In a direction that the planes leave open, or nearly, it stays
    /// level with `start`.
    #[inline(always)]
    pub fn minimum_near(&self, start: impl Into<Triple<T>>) -> Triple<T> {
        self.softened_minimum(start.into(), SOFTNESS)
    }

    /// The usual way drops the eigenvalues `λ` of `A` that are below some `ε`. Dividing by
    /// `λ + ε²/λ` does the same with no decomposition, and with no jump between neighbouring cells.
    /// A second step takes back the little that this costs the eigenvalues that should stay.
    #[inline(always)]
    pub(super) fn softened_minimum(&self, start: Triple<T>, softness: f64) -> Triple<T> {
        let (a, epsilon) = (self.a, self.a.diagonal.sum() * softness);
        let square = a.squared();
        let inverse =
            Symmetric { diagonal: square.diagonal + epsilon * epsilon, ..square }.inverse();
        let mut point = start;
        for _ in 0..2 {
            point = point + inverse * (a * (self.b - a * point));
        }
        point.unless(epsilon.is_zero(), start)
    }

    /// A point of the unit cube that has less error than `point`, which is in it, and is drawn
    /// gently towards `anchor`. It descends along one axis at a time.
    #[inline(always)]
    pub(super) fn descend_in_cell(&self, mut point: Triple<T>, anchor: Triple<T>) -> Triple<T> {
        let (rows, pull) = (self.a.rows(), self.a.diagonal.sum() * SOFTNESS);
        for _ in 0..6 {
            for (axis, row) in rows.into_iter().enumerate() {
                let here = point.0[axis];
                let slope = row.dot(point) - self.b.0[axis] + pull * (here - anchor.0[axis]);
                point.0[axis] = (here - slope / (row.0[axis] + pull)).saturated();
            }
        }
        point
    }
}

impl From<Plane> for Quadric {
    #[inline]
    fn from(Plane { point, normal }: Plane) -> Self {
        Self::of_plane(point.into(), normal.into())
    }
}

impl<T: Real> Add for Quadric<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self { a, b, c }: Self) -> Self {
        let a = Symmetric { diagonal: self.a.diagonal + a.diagonal, mixed: self.a.mixed + a.mixed };
        Self { a, b: self.b + b, c: self.c + c }
    }
}

/// A symmetric matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Symmetric<T> {
    diagonal: Triple<T>,
    /// The entries xy, yz and zx.
    mixed: Triple<T>,
}

impl<T: Real> Symmetric<T> {
    #[inline(always)]
    fn rows(self) -> [Triple<T>; 3] {
        let ([xx, yy, zz], [xy, yz, zx]) = (self.diagonal.0, self.mixed.0);
        [Triple([xx, xy, zx]), Triple([xy, yy, yz]), Triple([zx, yz, zz])]
    }

    #[inline(always)]
    fn squared(self) -> Self {
        let [x, y, z] = self.rows();
        let diagonal = Triple([x.dot(x), y.dot(y), z.dot(z)]);
        Self { diagonal, mixed: Triple([x.dot(y), y.dot(z), z.dot(x)]) }
    }

    #[inline(always)]
    fn inverse(self) -> Self {
        let ([xx, yy, zz], [xy, yz, zx]) = (self.diagonal.0, self.mixed.0);
        let diagonal = Triple([yy * zz - yz * yz, zz * xx - zx * zx, xx * yy - xy * xy]);
        let mixed = Triple([yz * zx - zz * xy, zx * xy - xx * yz, xy * yz - yy * zx]);
        let scale = xx.constant(1.0) / self.rows()[2].dot(Self { diagonal, mixed }.rows()[2]);
        Self { diagonal: diagonal * scale, mixed: mixed * scale }
    }
}

impl<T: Real> Mul<Triple<T>> for Symmetric<T> {
    type Output = Triple<T>;

    #[inline(always)]
    fn mul(self, point: Triple<T>) -> Triple<T> {
        let [x, y, z] = self.rows();
        Triple([x.dot(point), y.dot(point), z.dot(point)])
    }
}
