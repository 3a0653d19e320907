//! Generic arithmetic that runs on one `f64` or on eight SIMD lanes.
//!
//! Nothing is fused or reordered, so a lane has the same bits as a lone number, on any processor.
//! All of it is inlined, with no closures, since a call would lose the caller's instruction set.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Not, Sub};

use fearless_simd::{f64x8, mask64x8, prelude::*};
use glam::DVec3;

/// An `f64`, or several.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Mul<f64, Output = Self>
{
    /// A `bool` for each lane.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// `value` in as many lanes as this has.
    fn constant(self, value: f64) -> Self;
    /// The lanes in which `self < other`.
    fn is_below(self, other: Self) -> Self::Mask;
    /// The lanes that are zero.
    fn is_zero(self) -> Self::Mask;
    /// `other` where `mask` is set, and itself elsewhere.
    fn unless(self, mask: Self::Mask, other: Self) -> Self;
    /// Whether every lane is set.
    fn all(mask: Self::Mask) -> bool;

    /// The nearest number from 0 to 1.
    #[inline(always)]
    fn saturated(self) -> Self {
        let zero = self.constant(0.0);
        let one = self.constant(1.0);
        self.unless(self.is_below(zero), zero).unless(one.is_below(self), one)
    }
}

impl Real for f64 {
    type Mask = bool;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn is_below(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self == 0.0
    }

    #[inline(always)]
    fn unless(self, mask: bool, other: Self) -> Self {
        if mask { other } else { self }
    }

    #[inline(always)]
    fn all(mask: bool) -> bool {
        mask
    }
}

impl<S: Simd> Real for f64x8<S> {
    type Mask = mask64x8<S>;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn is_below(self, other: Self) -> mask64x8<S> {
        self.simd_lt(other)
    }

    #[inline(always)]
    fn is_zero(self) -> mask64x8<S> {
        self.simd_eq(0.0)
    }

    #[inline(always)]
    fn unless(self, mask: mask64x8<S>, other: Self) -> Self {
        mask.select(other, self)
    }

    #[inline(always)]
    fn all(mask: mask64x8<S>) -> bool {
        mask.all_true()
    }
}

/// A point or a direction in each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vector3<T>(pub(super) [T; 3]);

impl<T: Real> Vector3<T> {
    #[inline(always)]
    pub(super) fn splat(value: T) -> Self {
        Self([value; 3])
    }

    /// The swizzle `yzx`.
    #[inline(always)]
    pub(super) fn yzx(self) -> Self {
        let [x, y, z] = self.0;
        Self([y, z, x])
    }

    #[inline(always)]
    pub(super) fn sum(self) -> T {
        self.0[0] + self.0[1] + self.0[2]
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> T {
        (self * other).sum()
    }

    #[inline(always)]
    pub(super) fn unless(self, mask: T::Mask, Self([x, y, z]): Self) -> Self {
        Self([self.0[0].unless(mask, x), self.0[1].unless(mask, y), self.0[2].unless(mask, z)])
    }

    /// The nearest point of the unit cube.
    #[inline(always)]
    pub(super) fn saturated(self) -> Self {
        Self([self.0[0].saturated(), self.0[1].saturated(), self.0[2].saturated()])
    }
}

macro_rules! axis_by_axis {
    ($($operator:ident $method:ident),*) => {$(
        impl<T: Real> $operator for Vector3<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, Self([x, y, z]): Self) -> Self {
                Self([self.0[0].$method(x), self.0[1].$method(y), self.0[2].$method(z)])
            }
        }

        impl<T: Real> $operator<T> for Vector3<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                self.$method(Self::splat(other))
            }
        }
    )*};
}

axis_by_axis!(Add add, Sub sub, Mul mul, Div div);

impl From<DVec3> for Vector3<f64> {
    #[inline(always)]
    fn from(vector: DVec3) -> Self {
        Self(vector.to_array())
    }
}

impl From<Vector3<f64>> for DVec3 {
    #[inline(always)]
    fn from(triple: Vector3<f64>) -> Self {
        Self::from_array(triple.0)
    }
}
