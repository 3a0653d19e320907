//! Dual numbers, for forward-mode automatic differentiation.
//!
//! A height carries its slope through every operation, so that erosion knows which way is down.

use std::ops::{Add, Mul, Range};

use glam::Vec2;

use budwood_world::noise::OctaveValues;

/// A value, and its change for each voxel along x and z.
#[derive(Clone, Copy, Default)]
pub(super) struct Dual {
    pub(super) value: f32,
    pub(super) slope: Vec2,
}

impl Dual {
    /// A sum of the octaves in `lanes`, from that of `scale` down, each `gain` times as strong as the last.
    #[inline(always)]
    pub(super) fn noise(
        octaves: &OctaveValues,
        lanes: Range<usize>,
        scale: usize,
        gain: f32,
    ) -> Self {
        let mut sum = Self::default();
        for lane in lanes.clone().rev() {
            let (value, slope) = octaves.with_gradient(lane);
            let scale = scale - (lane - lanes.start);
            sum = Self { value, slope: slope * ((1 << scale) as f32).recip() } + sum * gain;
        }
        sum
    }

    /// 0 at `low`, 1 at `high`, and a smooth ramp between. Either may be the greater.
    #[inline]
    pub(super) fn smoothstep(self, low: f32, high: f32) -> Self {
        let share = ((self.value - low) / (high - low)).clamp(0.0, 1.0);
        let slope = self.slope * (6.0 * share * (1.0 - share) / (high - low));
        Self { value: share * share * (3.0 - 2.0 * share), slope }
    }

    /// The distance from zero, with its crease rounded over `width`, so that the slope does not jump.
    #[inline]
    pub(super) fn fold(self, width: f32) -> Self {
        let length = (self.value * self.value + width * width).sqrt();
        Self { value: length - width, slope: self.slope * (self.value / length) }
    }
}

impl Add for Dual {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, slope: self.slope + other.slope }
    }
}

impl Add<f32> for Dual {
    type Output = Self;

    #[inline]
    fn add(self, other: f32) -> Self {
        Self { value: self.value + other, ..self }
    }
}

impl Mul for Dual {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let slope = self.slope * other.value + other.slope * self.value;
        Self { value: self.value * other.value, slope }
    }
}

impl Mul<f32> for Dual {
    type Output = Self;

    #[inline]
    fn mul(self, other: f32) -> Self {
        Self { value: self.value * other, slope: self.slope * other }
    }
}
