//! Random numbers that have the same bits everywhere, for ever: worlds depend on each of them.

use std::ops::Range;

/// SplitMix64's step.
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
/// Those of [`mix`].
pub(crate) const MULTIPLIERS: [u64; 2] = [0xBF58_476D_1CE4_E5B9, 0x94D0_49BB_1331_11EB];

/// SplitMix64's finaliser.
#[inline]
pub(crate) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(MULTIPLIERS[0]);
    bits = (bits ^ bits >> 27).wrapping_mul(MULTIPLIERS[1]);
    bits ^ bits >> 31
}

/// Random bits for a pair of integers. For more of them, hash the result again.
#[inline]
pub fn hash(seed: u64, a: i64, b: i64) -> u64 {
    mix(mix(seed.wrapping_add(GOLDEN) ^ a as u64).wrapping_add(b as u64))
}

/// A stream of random numbers (SplitMix64) that no release will change. It is not for secrets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Random(u64);

impl Random {
    /// The stream with this seed.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// The next 64 bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN);
        mix(self.0)
    }

    /// A whole number from 0 up to but not including `count`, or 0 if that is 0.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// A number from 0 up to but not including 1.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A number from the start of a range to its end.
    #[inline]
    pub fn within(&mut self, range: Range<f64>) -> f64 {
        range.start + self.unit() * (range.end - range.start)
    }

    /// True with this probability.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }
}
