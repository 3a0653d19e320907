//! The eight ways of standing upright on the grid.

use std::f64::consts::FRAC_PI_2;

use glam::I64Vec3;

use crate::error::{Error, Result};

/// A number of quarter turns about +Y, after an optional mirror in x. It only permutes cells, so
/// nothing is resampled.
///
/// ```
/// use budwood_world::Orientation;
///
/// let turn = Orientation::new(1)?;
/// assert_eq!(turn.size([5, 9, 3]).to_array(), [3, 9, 5]);
/// assert_eq!(turn.cell([4, 7, 0], [5, 9, 3]).to_array(), [2, 7, 4]);
/// # Ok::<(), budwood_world::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Orientation(u8);

impl Orientation {
    /// All eight, in order. The first changes nothing.
    pub const ALL: [Self; 8] =
        [Self(0), Self(1), Self(2), Self(3), Self(4), Self(5), Self(6), Self(7)];

    /// The low two bits count quarter turns, and bit 2 mirrors x first. Fails above 7.
    pub fn new(number: u8) -> Result<Self> {
        Self::ALL.get(usize::from(number)).copied().ok_or(Error::InvalidOrientation(number))
    }

    /// Its number.
    pub fn get(self) -> u8 {
        self.0
    }

    /// Whether it mirrors x before it turns.
    #[inline]
    pub fn is_mirrored(self) -> bool {
        self.0 & 4 != 0
    }

    /// Whether it swaps the extents along x and z.
    #[inline]
    pub fn swaps_x_and_z(self) -> bool {
        self.0 & 1 != 0
    }

    /// Its turn about +Y, in radians. Each quarter is -90 degrees.
    pub fn yaw(self) -> f64 {
        -FRAC_PI_2 * f64::from(self.0 & 3)
    }

    /// The size of a box once it is turned.
    pub fn size(self, size: impl Into<I64Vec3>) -> I64Vec3 {
        self.step(size.into()).abs()
    }

    /// Where a cell or an anchor lies once its box, of `size`, is turned.
    pub fn cell(self, cell: impl Into<I64Vec3>, size: impl Into<I64Vec3>) -> I64Vec3 {
        self.step(cell.into()) - self.step(size.into() - 1).min(I64Vec3::ZERO)
    }

    /// What becomes of the step from one cell to another.
    #[inline]
    pub(crate) fn step(self, step: I64Vec3) -> I64Vec3 {
        let x = if self.is_mirrored() { -step.x } else { step.x };
        let z = step.z;
        let (x, z) = [(x, z), (-z, x), (-x, -z), (z, -x)][usize::from(self.0 & 3)];
        I64Vec3::new(x, step.y, z)
    }

    pub(crate) fn inverse(self) -> Self {
        if self.is_mirrored() { self } else { Self((4 - self.0) % 4) }
    }
}
