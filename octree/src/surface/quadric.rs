//! The quadratic error function (QEF): a sum of squared distances to planes (Garland and Heckbert,
//! "Surface Simplification Using Quadric Error Metrics", 1997).

use std::ops::{Add, Mul};

use glam::DVec3;

use super::lanes::{Real, Vector3};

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
/// use budwood_octree::{Plane, glam::DVec3, backend::Quadric};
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
    a: SymmetricMatrix<T>,
    b: Vector3<T>,
    c: T,
}

impl Quadric {
    /// The quadric of the same planes, moved by `offset`. Errors are exact only near the origin.
    #[inline]
    #[must_use]
    pub fn moved(&self, offset: DVec3) -> Self {
        let offset = Vector3::from(offset);
        let pull = self.a * offset;
        Self { b: self.b + pull, c: self.c + offset.dot(self.b + self.b + pull), ..*self }
    }
}

impl<T: Real> Quadric<T> {
    #[inline(always)]
    pub(super) fn of_plane(point: Vector3<T>, normal: Vector3<T>) -> Self {
        let height = normal.dot(point);
        let a = SymmetricMatrix { diagonal: normal * normal, mixed: normal * normal.yzx() };
        Self { a, b: normal * height, c: height * height }
    }

    /// The sum of the squared distances from `point` to the planes.
    #[inline(always)]
    pub fn error(&self, point: impl Into<Vector3<T>>) -> T {
        let point = point.into();
        let zero = self.c.constant(0.0);
        let error = point.dot(self.a * point - (self.b + self.b)) + self.c;
        error.unless(error.is_below(zero), zero)
    }

    /// The point of least error. In a direction that the planes leave open, or nearly, it stays
    /// level with `start`.
    #[inline(always)]
    pub fn minimum_near(&self, start: impl Into<Vector3<T>>) -> Vector3<T> {
        self.softened_minimum(start.into(), SOFTNESS)
    }

    /// The minimum nearest to `start`, by a filtered pseudo-inverse.
    ///
    /// The usual way truncates the eigenvalues `λ` of `A` that are below some `ε`. Dividing by `λ +
    /// ε²/λ`, which is Tikhonov regularisation, does the same with no decomposition, and with no
    /// jump between neighbouring cells. A second step takes back the little that this costs the
    /// eigenvalues that should stay.
    #[inline(always)]
    pub(super) fn softened_minimum(&self, start: Vector3<T>, softness: f64) -> Vector3<T> {
        let a = self.a;
        let epsilon = self.a.diagonal.sum() * softness;
        let square = a.squared();
        let inverse =
            SymmetricMatrix { diagonal: square.diagonal + epsilon * epsilon, ..square }.inverse();
        let mut point = start;
        for _ in 0..2 {
            point = point + inverse * (a * (self.b - a * point));
        }
        point.unless(epsilon.is_zero(), start)
    }

    /// Improves `point` by coordinate descent inside the unit cube, with a gentle pull towards
    /// `anchor`.
    #[inline(always)]
    pub(super) fn descend_in_cell(&self, mut point: Vector3<T>, anchor: Vector3<T>) -> Vector3<T> {
        let rows = self.a.rows();
        let pull = self.a.diagonal.sum() * SOFTNESS;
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
        let a = SymmetricMatrix {
            diagonal: self.a.diagonal + a.diagonal,
            mixed: self.a.mixed + a.mixed,
        };
        Self { a, b: self.b + b, c: self.c + c }
    }
}

/// A symmetric matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct SymmetricMatrix<T> {
    diagonal: Vector3<T>,
    /// The entries xy, yz and zx.
    mixed: Vector3<T>,
}

impl<T: Real> SymmetricMatrix<T> {
    #[inline(always)]
    fn rows(self) -> [Vector3<T>; 3] {
        let [xx, yy, zz] = self.diagonal.0;
        let [xy, yz, zx] = self.mixed.0;
        [Vector3([xx, xy, zx]), Vector3([xy, yy, yz]), Vector3([zx, yz, zz])]
    }

    #[inline(always)]
    fn squared(self) -> Self {
        let [x, y, z] = self.rows();
        let diagonal = Vector3([x.dot(x), y.dot(y), z.dot(z)]);
        Self { diagonal, mixed: Vector3([x.dot(y), y.dot(z), z.dot(x)]) }
    }

    #[inline(always)]
    fn inverse(self) -> Self {
        let [xx, yy, zz] = self.diagonal.0;
        let [xy, yz, zx] = self.mixed.0;
        let diagonal = Vector3([yy * zz - yz * yz, zz * xx - zx * zx, xx * yy - xy * xy]);
        let mixed = Vector3([yz * zx - zz * xy, zx * xy - xx * yz, xy * yz - yy * zx]);
        let scale = xx.constant(1.0) / self.rows()[2].dot(Self { diagonal, mixed }.rows()[2]);
        Self { diagonal: diagonal * scale, mixed: mixed * scale }
    }
}

impl<T: Real> Mul<Vector3<T>> for SymmetricMatrix<T> {
    type Output = Vector3<T>;

    #[inline(always)]
    fn mul(self, point: Vector3<T>) -> Vector3<T> {
        let [x, y, z] = self.rows();
        Vector3([x.dot(point), y.dot(point), z.dot(point)])
    }
}
