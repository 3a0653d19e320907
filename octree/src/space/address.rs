//! The address space, in which the root grows towards both signs without moving anything.
//!
//! An address is a coordinate plus [`OFFSET`], and its bits are the path from the root. The root
//! of level `L` is the aligned cube of side `2^L` that holds the offset. The offset's bits
//! alternate, so the root doubles forwards and backwards in turn:
//!
//! ```text
//! level  6                    0 ─ 64
//! level  7                    0 ───── 128
//! level  8           -128 ─────────── 128
//! level  9           -128 ─────────────────── 384
//! level 10  -640 ──────────────────────────── 384
//! ```

use std::cmp::Ordering;

use glam::{I64Vec3, U64Vec3};

use super::edge::Direction;
use crate::error::{Error, Result};

/// The address of coordinate 0. Its lowest six bits are clear, so that chunks align.
const OFFSET: u64 = 0xAAAA_AAAA_AAAA_AA80;

/// Coordinates run from `-LIMIT` up to but not including `LIMIT`.
pub(super) const LIMIT: i64 = 1 << 60;

/// The side of a chunk, in voxels. Chunks start at multiples of it.
pub const CHUNK_SIDE: i64 = Level::CHUNK.side();

/// The coarsest chunk has cells of `2^7` voxels, the widest that start at multiples of their side.
pub const COARSEST_LOD: u8 = 7;

/// The height of a node above single voxels: a node of level `L` is `2^L` voxels wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level(u8);

impl Level {
    /// A single voxel.
    pub const VOXEL: Self = Self(0);
    /// A chunk, and the smallest root.
    pub const CHUNK: Self = Self(6);
    /// The root that holds every coordinate.
    pub const MAX: Self = Self(62);
    /// The lowest stored level: 4 x 4 x 4 voxels, packed.
    pub(crate) const BRICK: Self = Self(2);

    /// The level with this number, or `None` above [`Level::MAX`].
    #[inline]
    pub const fn new(level: u8) -> Option<Self> {
        if level <= Self::MAX.0 { Some(Self(level)) } else { None }
    }

    /// The level of a chunk whose cells are `2^lod` voxels wide. Fails above [`COARSEST_LOD`].
    pub fn of_chunk(lod: u8) -> Result<Self> {
        if lod <= COARSEST_LOD {
            Ok(Self::CHUNK.raised(lod))
        } else {
            let what = "a chunk's level of detail";
            let expected = "from 0 to 7";
            Err(Error::InvalidNumber { what, value: lod.into(), expected })
        }
    }

    /// The corner of the node of this level that holds `position`. Nodes wider than 128 do not start
    /// at multiples of their side.
    #[inline]
    pub fn corner_of(self, position: impl Into<I64Vec3>) -> I64Vec3 {
        Cube::around(Address::of(position.into()), self).min()
    }

    /// The level's number.
    #[inline]
    pub const fn get(self) -> u8 {
        self.0
    }

    /// The width of a node of this level, in voxels.
    #[inline]
    pub const fn side(self) -> i64 {
        1 << self.0
    }

    #[inline]
    pub(crate) const fn below(self) -> Self {
        Self(self.0 - 1)
    }

    #[inline]
    pub(crate) const fn above(self) -> Self {
        Self(self.0 + 1)
    }

    #[inline]
    pub(crate) const fn raised(self, levels: u8) -> Self {
        Self(self.0 + levels)
    }

    /// Which child of the next larger root the root of this level is: 0 or 7.
    pub(crate) const fn root_octant(self) -> usize {
        (OFFSET >> self.0 & 1) as usize * 7
    }

    /// How many voxels a node of this level holds, saturating.
    pub(crate) fn volume(self) -> u128 {
        1u128.checked_shl(3 * u32::from(self.0)).unwrap_or(u128::MAX)
    }
}

/// Where child `octant` lies in its parent, in units of the child's side.
#[inline]
pub(crate) fn octant_offset(octant: usize) -> I64Vec3 {
    I64Vec3::new(octant as i64 & 1, octant as i64 >> 1 & 1, octant as i64 >> 2)
}

/// A voxel's path from the root, one bit a level on each axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address(U64Vec3);

impl Address {
    const ORIGIN: Self = Self(U64Vec3::splat(OFFSET));

    /// The address of a coordinate that a caller gave.
    #[inline]
    pub(crate) fn checked(coordinate: I64Vec3) -> Result<Self> {
        let biased = coordinate.wrapping_add(I64Vec3::splat(LIMIT)).as_u64vec3();
        if (biased.x | biased.y | biased.z) < 2 * LIMIT as u64 {
            Ok(Self::of(coordinate))
        } else {
            Err(Error::OutOfRange(coordinate))
        }
    }

    #[inline]
    pub(crate) fn of(coordinate: I64Vec3) -> Self {
        Self(coordinate.as_u64vec3().wrapping_add(Self::ORIGIN.0))
    }

    #[inline]
    pub(crate) fn coordinate(self) -> I64Vec3 {
        self.0.wrapping_sub(Self::ORIGIN.0).as_i64vec3()
    }

    #[inline]
    pub(crate) fn bits(self) -> U64Vec3 {
        self.0
    }

    /// The child to take from a node of `level` on the way to this address.
    #[inline]
    pub(crate) fn octant(self, level: Level) -> usize {
        let bits = (self.0 >> (level.0 - 1)) & 1;
        (bits.x | bits.y << 1 | bits.z << 2) as usize
    }

    /// This voxel's bit in its brick's masks.
    #[inline]
    pub(crate) fn brick_index(self) -> usize {
        let low = self.0 & 3;
        (low.x | low.y << 2 | low.z << 4) as usize
    }

    /// The Morton index of this voxel's brick among the 4,096 of its chunk.
    #[inline]
    pub(crate) fn brick_in_chunk(self) -> usize {
        const SPREAD: [u16; 16] =
            [0, 1, 8, 9, 64, 65, 72, 73, 512, 513, 520, 521, 576, 577, 584, 585];
        let spread = |bits: u64| usize::from(SPREAD[(bits >> 2 & 15) as usize]);
        spread(self.0.x) | spread(self.0.y) << 1 | spread(self.0.z) << 2
    }

    /// [`Address::brick_in_chunk`] above the six bits of [`Address::brick_index`], for the price of one.
    #[inline(always)]
    pub(crate) fn place_in_chunk(self) -> usize {
        const SPREAD: [[u32; 64]; 3] = {
            let mut table = [[0; 64]; 3];
            let mut entry = 0;
            while entry < 3 * 64 {
                let axis = entry / 64;
                let bits = entry as u32 % 64;
                let brick =
                    bits >> 2 & 1 | (bits >> 3 & 1) << 3 | (bits >> 4 & 1) << 6 | bits >> 5 << 9;
                table[axis][entry % 64] = brick << (6 + axis) | (bits & 3) << (2 * axis);
                entry += 1;
            }
            table
        };
        let spread = |axis: usize| SPREAD[axis][self.0[axis] as usize % 64];
        (spread(0) | spread(1) | spread(2)) as usize
    }

    /// The level of the smallest root that holds this address, which must be in range.
    pub(crate) fn root_level(self) -> Level {
        self.level_shared_with(Self::ORIGIN).max(Level::CHUNK)
    }

    /// The level of the smallest node that holds both addresses.
    #[inline]
    pub(crate) fn level_shared_with(self, other: Self) -> Level {
        let differing = self.0 ^ other.0;
        Level((u64::BITS - (differing.x | differing.y | differing.z).leading_zeros()) as u8)
    }

    /// Compares two addresses in Morton order, which is the order of a depth-first walk.
    pub(crate) fn walk_order(self, other: Self) -> Ordering {
        match self.level_shared_with(other) {
            Level::VOXEL => Ordering::Equal,
            level => self.octant(level).cmp(&other.octant(level)),
        }
    }
}

/// The space of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cube {
    pub(crate) corner: Address,
    pub(crate) level: Level,
}

impl Cube {
    /// The node of `level` that holds `address`.
    #[inline]
    pub(crate) fn around(address: Address, level: Level) -> Self {
        Self { corner: Address(address.0 & (u64::MAX << level.0)), level }
    }

    #[inline]
    pub(crate) fn root(level: Level) -> Self {
        Self::around(Address::ORIGIN, level)
    }

    #[inline]
    pub(crate) fn child(self, octant: usize) -> Self {
        let level = self.level.below();
        let offset = octant_offset(octant).as_u64vec3() << level.0;
        Self { corner: Address(self.corner.0 | offset), level }
    }

    /// The next node of the same level.
    #[inline]
    pub(crate) fn beside(self, direction: Direction) -> Self {
        Self { corner: Address::of(self.min() + direction.step() * self.level.side()), ..self }
    }

    #[inline]
    pub(crate) fn contains(self, address: Address) -> bool {
        let differing = self.corner.0 ^ address.0;
        (differing.x | differing.y | differing.z) >> self.level.0 == 0
    }

    /// The lowest coordinate inside. The largest cubes reach beyond the range of coordinates.
    #[inline]
    pub(crate) fn min(self) -> I64Vec3 {
        self.corner.coordinate()
    }

    /// How many bricks a cube no larger than a chunk has.
    #[inline]
    pub(crate) fn bricks(self) -> usize {
        1 << (3 * (self.level.0 - Level::BRICK.0))
    }

    /// The level of the smallest root that holds all of this cube.
    pub(crate) fn root_level(self) -> Level {
        self.corner.root_level().max(self.level)
    }
}
