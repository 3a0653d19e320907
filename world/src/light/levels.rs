//! Three levels of light packed in one word, which are compared and dimmed at once (SIMD within a register).

/// Red, green and blue from 0 to 15, in fields of five bits. The spare bit of each catches borrows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Levels(u16);

const ONES: u16 = 1 | 1 << 5 | 1 << 10;
const SPARES: u16 = ONES << 4;

impl Levels {
    pub(super) const DARK: Self = Self(0);

    pub(super) fn new([red, green, blue]: [u8; 3]) -> Self {
        Self(u16::from(red) | u16::from(green) << 5 | u16::from(blue) << 10)
    }

    pub(super) fn to_array(self) -> [u8; 3] {
        [0, 5, 10].map(|shift| (self.0 >> shift & 15) as u8)
    }

    pub(super) fn bits(self) -> u16 {
        self.0
    }

    /// One less in each channel that has any.
    #[inline]
    pub(super) fn dimmed(self) -> Self {
        Self(self.0 - (self.at_least(Self(ONES)) & ONES))
    }

    #[inline]
    pub(super) fn max(self, other: Self) -> Self {
        let own = self.at_least(other);
        Self(self.0 & own | other.0 & !own)
    }

    /// Its channels that are no lower than `other`'s.
    #[inline]
    pub(super) fn not_below(self, other: Self) -> Self {
        Self(self.0 & self.at_least(other))
    }

    /// Its channels that are higher than `other`'s.
    #[inline]
    pub(super) fn above(self, other: Self) -> Self {
        Self(self.0 & !other.at_least(self))
    }

    /// A mask of the channels that are no lower than `other`'s.
    #[inline]
    fn at_least(self, other: Self) -> u16 {
        let spares = ((self.0 | SPARES) - other.0) & SPARES;
        spares - (spares >> 4)
    }
}
