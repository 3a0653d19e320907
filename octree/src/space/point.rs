//! Positions between voxels that are as exact at 2^60 as at the origin.

use std::ops::{Add, Sub};

use glam::{DVec3, I64Vec3};

/// A position in space: a voxel, and a fraction of the way across it.
///
/// An `f64` cannot tell neighbouring voxels apart beyond 2^53, so no absolute position is ever
/// held in one. Differences between points are floats, and are exact where they are small.
///
/// ```
/// use budwood_octree::{Point, glam::DVec3};
///
/// let far = Point::new([1 << 59, 0, 0], [0.25, 0.0, 0.0]);
/// let step = DVec3::new(-0.5, 0.0, 0.0);
/// assert_eq!((far + step).voxel().x, (1 << 59) - 1);
/// assert_eq!((far + step) - far, step);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    voxel: I64Vec3,
    fraction: DVec3,
}

impl Point {
    /// The point at `offset` from the lowest corner of `voxel`. The offset may be of any size.
    ///
    /// The voxel saturates at the ends of `i64`. An offset that is not finite gives a point that
    /// rays and shapes refuse.
    #[inline]
    pub fn new(voxel: impl Into<I64Vec3>, offset: impl Into<DVec3>) -> Self {
        let offset = offset.into();
        let whole = offset.floor();
        // A tiny negative offset rounds up to a whole 1 when its floor is taken away.
        let fraction = offset - whole;
        let fraction =
            DVec3::select(fraction.cmpge(DVec3::ONE), DVec3::splat(1f64.next_down()), fraction);
        Self { voxel: voxel.into().saturating_add(whole.as_i64vec3()), fraction }
    }

    /// The centre of a voxel.
    #[inline]
    pub fn center_of(voxel: impl Into<I64Vec3>) -> Self {
        Self { voxel: voxel.into(), fraction: DVec3::splat(0.5) }
    }

    /// The voxel that holds this point.
    #[inline]
    pub fn voxel(self) -> I64Vec3 {
        self.voxel
    }

    /// How far across its voxel this point lies, from 0 up to but not including 1.
    #[inline]
    pub fn fraction(self) -> DVec3 {
        self.fraction
    }
}

impl From<I64Vec3> for Point {
    /// The lowest corner of a voxel.
    #[inline]
    fn from(voxel: I64Vec3) -> Self {
        Self { voxel, fraction: DVec3::ZERO }
    }
}

impl From<[i64; 3]> for Point {
    /// The lowest corner of a voxel.
    #[inline]
    fn from(voxel: [i64; 3]) -> Self {
        I64Vec3::from(voxel).into()
    }
}

impl Add<DVec3> for Point {
    type Output = Self;

    #[inline]
    fn add(self, offset: DVec3) -> Self {
        // Taking the whole part first keeps a large offset from swallowing the fraction.
        let offset = Self::new(self.voxel, offset);
        Self::new(offset.voxel, offset.fraction + self.fraction)
    }
}

impl Sub for Point {
    type Output = DVec3;

    #[inline]
    fn sub(self, other: Self) -> DVec3 {
        self.voxel.saturating_sub(other.voxel).as_dvec3() + (self.fraction - other.fraction)
    }
}
