//! Half-open boxes of voxels.

use glam::I64Vec3;

use super::address::{Address, CHUNK_SIDE, Cube, LIMIT, Level};
use crate::error::{Error, Result};

/// A half-open box of voxels, inside the range of coordinates. It may be empty.
#[doc(alias = "AABB")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    min: I64Vec3,
    max: I64Vec3,
}

impl Region {
    /// The whole world: from -2^60 up to but not including 2^60, on every axis.
    pub const ALL: Self = Self { min: I64Vec3::splat(-LIMIT), max: I64Vec3::splat(LIMIT) };

    /// The voxels from `min` up to but not including `max`.
    ///
    /// Fails if a corner is out of range, or `min` lies beyond `max` on any axis.
    pub fn new(min: impl Into<I64Vec3>, max: impl Into<I64Vec3>) -> Result<Self> {
        let min = min.into();
        let max = max.into();
        for corner in [min, max] {
            if corner.clamp(Self::ALL.min, Self::ALL.max) != corner {
                return Err(Error::OutOfRange(corner));
            }
        }
        if min.cmpgt(max).any() {
            return Err(Error::InvertedRegion { min, max });
        }
        Ok(Self { min, max })
    }

    /// As much of the box from `min` to `max` as lies in range; empty if it is inverted.
    pub fn clamped(min: impl Into<I64Vec3>, max: impl Into<I64Vec3>) -> Self {
        let min = min.into().clamp(Self::ALL.min, Self::ALL.max);
        Self { min, max: max.into().clamp(min, Self::ALL.max) }
    }

    /// The one voxel at `position`.
    pub fn voxel(position: impl Into<I64Vec3>) -> Result<Self> {
        let min = Address::checked(position.into())?.coordinate();
        Ok(Self { min, max: min + 1 })
    }

    /// The lowest corner.
    #[inline]
    pub fn min(self) -> I64Vec3 {
        self.min
    }

    /// The highest corner, which is not itself inside.
    #[inline]
    pub fn max(self) -> I64Vec3 {
        self.max
    }

    /// The width along each axis.
    #[inline]
    pub fn size(self) -> I64Vec3 {
        self.max - self.min
    }

    /// Whether there is no voxel inside.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.min.cmpge(self.max).any()
    }

    /// The number of voxels inside, saturating.
    pub fn volume(self) -> u128 {
        self.size()
            .to_array()
            .into_iter()
            .fold(1, |volume, side| volume.saturating_mul(side as u128))
    }

    /// Whether the voxel at `position` is inside.
    #[inline]
    pub fn contains(self, position: impl Into<I64Vec3>) -> bool {
        let position = position.into();
        position.cmpge(self.min).all() && position.cmplt(self.max).all()
    }

    /// The voxels in both boxes, or `None` if they share none.
    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let shared = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        (!shared.is_empty()).then_some(shared)
    }

    /// The smallest box around both.
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self { min: self.min.min(other.min), max: self.max.max(other.max) },
        }
    }

    /// The box of all the chunks that this one touches.
    pub fn rounded_to_chunks(self) -> Self {
        if self.is_empty() {
            return self;
        }
        Self { min: self.min & -CHUNK_SIDE, max: (self.max + (CHUNK_SIDE - 1)) & -CHUNK_SIDE }
    }

    /// The part of this box inside `cube`, relative to the cube's corner.
    #[inline]
    pub(crate) fn within(self, cube: Cube) -> Option<Self> {
        let corner = cube.min();
        let min = (self.min - corner).max(I64Vec3::ZERO);
        let max = (self.max - corner).min(I64Vec3::splat(cube.level.side()));
        let local = Self { min, max };
        (!local.is_empty()).then_some(local)
    }

    /// A box relative to some node's corner, for which the range of coordinates does not hold.
    #[inline]
    pub(crate) fn local(min: I64Vec3, max: I64Vec3) -> Self {
        Self { min, max }
    }

    /// Whether this box, from [`Region::within`], is the whole of a node of `level`.
    #[inline]
    pub(crate) fn fills(self, level: Level) -> bool {
        self.size() == I64Vec3::splat(level.side())
    }

    #[inline]
    pub(crate) fn moved(self, offset: I64Vec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// The level of the smallest root that holds this box, which must not be empty.
    pub(crate) fn root_level(self) -> Level {
        Address::of(self.min).root_level().max(Address::of(self.max - 1).root_level())
    }

    /// Checks that a dense array has one element for each voxel.
    pub(crate) fn check_array(self, elements: usize) -> Result<()> {
        if self.volume() == elements as u128 {
            Ok(())
        } else {
            Err(Error::ArraySize { elements, size: self.size() })
        }
    }

    /// Where `position` lies in a dense `[x][y][z]` array of this box.
    #[inline]
    pub(crate) fn array_index(self, position: I64Vec3) -> usize {
        let offset = position - self.min;
        let size = self.size();
        ((offset.x * size.y + offset.y) * size.z + offset.z) as usize
    }
}
