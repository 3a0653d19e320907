//! Sums of squared distances to planes (Garland and Heckbert 1997).

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use glam::{DMat3, DVec3};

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
/// let walls = [DVec3::X, DVec3::Y].map(|normal| Plane { point: normal * 2.0, normal });
/// let quadric: Quadric = walls.into_iter().map(Quadric::from).sum();
/// // The walls meet in a line, of which this is the point nearest to the one given.
/// let best = quadric.minimum_near(DVec3::new(0.0, 0.0, 7.0));
/// assert!(best.abs_diff_eq(DVec3::new(2.0, 2.0, 7.0), 1e-6) && quadric.error(best) < 1e-9);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Quadric {
    // The error at `p` is `pᵀAp - 2bᵀp + c`, and `A` is symmetric.
    diagonal: DVec3,
    /// The entries xy, yz and zx.
    mixed: DVec3,
    b: DVec3,
    c: f64,
}

impl Quadric {
    /// The sum of the squared distances from `point` to the planes.
    #[inline]
    pub fn error(&self, point: DVec3) -> f64 {
        (point.dot(self.matrix() * point - 2.0 * self.b) + self.c).max(0.0)
    }

    /// The same for the planes moved by `offset`. Errors are exact only near the origin.
    #[inline]
    #[must_use]
    pub fn moved(&self, offset: DVec3) -> Self {
        let pull = self.matrix() * offset;
        Self { b: self.b + pull, c: self.c + offset.dot(2.0 * self.b + pull), ..*self }
    }

    /// The point of least error. In a direction that the planes leave open, or nearly, it stays
    /// level with `start`.
    #[inline]
    pub fn minimum_near(&self, start: DVec3) -> DVec3 {
        self.softened_minimum(start, SOFTNESS)
    }

    /// The usual way drops the eigenvalues `λ` of `A` that are below some `ε`. Dividing by
    /// `λ + ε²/λ` does the same with no decomposition, and with no jump between neighbouring cells.
    /// A second step takes back the little that this costs the eigenvalues that should stay.
    #[inline]
    pub(super) fn softened_minimum(&self, start: DVec3, softness: f64) -> DVec3 {
        let (a, epsilon) = (self.matrix(), softness * self.diagonal.element_sum());
        if epsilon == 0.0 {
            return start;
        }
        let inverse = (a * a + DMat3::from_diagonal(DVec3::splat(epsilon * epsilon))).inverse();
        let step = |point: DVec3| point + inverse * (a * (self.b - a * point));
        step(step(start))
    }

    /// A point of the unit cube that has less error than `point`, which is in it, and is drawn
    /// gently towards `anchor`. It descends along one axis at a time.
    pub(super) fn descend_in_cell(&self, mut point: DVec3, anchor: DVec3) -> DVec3 {
        let (a, pull) = (self.matrix(), SOFTNESS * self.diagonal.element_sum());
        for axis in (0..3).cycle().take(18) {
            let slope = a.col(axis).dot(point) - self.b[axis] + pull * (point - anchor)[axis];
            point[axis] = (point[axis] - slope / (self.diagonal[axis] + pull)).clamp(0.0, 1.0);
        }
        point
    }

    #[inline]
    fn matrix(&self) -> DMat3 {
        let ([xx, yy, zz], [xy, yz, zx]) = (self.diagonal.to_array(), self.mixed.to_array());
        DMat3::from_cols_array(&[xx, xy, zx, xy, yy, yz, zx, yz, zz])
    }
}

impl From<Plane> for Quadric {
    #[inline]
    fn from(Plane { point, normal }: Plane) -> Self {
        let height = normal.dot(point);
        Self {
            diagonal: normal * normal,
            mixed: normal * DVec3::new(normal.y, normal.z, normal.x),
            b: normal * height,
            c: height * height,
        }
    }
}

impl Add for Quadric {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            diagonal: self.diagonal + other.diagonal,
            mixed: self.mixed + other.mixed,
            b: self.b + other.b,
            c: self.c + other.c,
        }
    }
}

impl AddAssign for Quadric {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Quadric {
    #[inline]
    fn sum<I: Iterator<Item = Self>>(quadrics: I) -> Self {
        quadrics.fold(Self::default(), Add::add)
    }
}
