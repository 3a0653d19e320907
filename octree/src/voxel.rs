//! What one voxel holds: a material id, and whether it is ground.

use std::fmt;

use crate::error::{Error, Result};

/// The number of a material. The octree stores it and gives it no meaning, except that 0 is air.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialId(u16);

impl MaterialId {
    /// Empty space.
    pub const AIR: Self = Self(0);
    /// The highest id, 32,766.
    pub const MAX: Self = Self(0x7FFE);

    /// The id with this number, or an error above [`MaterialId::MAX`].
    #[inline]
    pub const fn new(number: u16) -> Result<Self> {
        if number <= Self::MAX.0 {
            Ok(Self(number))
        } else {
            Err(Error::MaterialOutOfRange(number))
        }
    }

    /// The id with this number, which cannot be out of range.
    #[inline]
    pub const fn from_u8(number: u8) -> Self {
        Self(number as u16)
    }

    /// The id's number.
    #[inline]
    pub const fn get(self) -> u16 {
        self.0
    }
}

impl fmt::Display for MaterialId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The content of one voxel: a material that is either *ground* or *open*, or *unset*.
///
/// Ground stops every ray. Open materials (air, water, glass) are those that a ray may go on
/// through. Unset marks a place that nothing has written, where another tree can show through.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Voxel(u16);

const GROUND_BIT: u16 = 0x8000;

impl Voxel {
    /// Empty space.
    pub const AIR: Self = Self(0);
    /// Nothing has been written here.
    pub const UNSET: Self = Self(0x7FFF);

    /// Ground of this material. Air is never ground.
    #[doc(alias("solid", "opaque"))]
    #[inline]
    pub const fn ground(material: MaterialId) -> Self {
        if material.0 == 0 { Self::AIR } else { Self(material.0 | GROUND_BIT) }
    }

    /// An open material, such as water or glass.
    #[doc(alias = "transparent")]
    #[inline]
    pub const fn open(material: MaterialId) -> Self {
        Self(material.0)
    }

    /// The material, or `None` where the voxel is unset.
    #[inline]
    pub const fn material(self) -> Option<MaterialId> {
        if self.number() == Self::UNSET.0 { None } else { Some(MaterialId(self.number())) }
    }

    /// Whether the voxel is ground.
    #[inline]
    pub const fn is_ground(self) -> bool {
        self.0 & GROUND_BIT != 0
    }

    /// Whether there is anything to see: the voxel is neither air nor unset.
    #[inline]
    pub const fn is_visible(self) -> bool {
        self.number() != 0 && self.number() != Self::UNSET.0
    }

    /// The material's number, or 32,767 where unset.
    #[inline]
    pub(crate) const fn number(self) -> u16 {
        self.0 & !GROUND_BIT
    }

    /// Whether a constructor could have made this; only a malformed file holds any other.
    pub(crate) const fn is_valid(self) -> bool {
        self.is_visible() || !self.is_ground()
    }

    #[inline]
    pub(crate) const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    #[inline]
    pub(crate) const fn bits(self) -> u16 {
        self.0
    }
}

impl fmt::Debug for Voxel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.material() {
            None => f.write_str("Unset"),
            Some(MaterialId::AIR) => f.write_str("Air"),
            Some(id) if self.is_ground() => write!(f, "Ground({id})"),
            Some(id) => write!(f, "Open({id})"),
        }
    }
}
