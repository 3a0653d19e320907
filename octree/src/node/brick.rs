//! A brick while it is worked on: each distinct voxel, with a mask of where it lies.
//!
//! Voxel `(x, y, z)` of the 4 x 4 x 4 is bit `x | y << 2 | z << 4`. Painting a shape is then a few
//! bitwise operations for each material, however many voxels it covers.

use glam::I64Vec3;
use smallvec::SmallVec;

use super::crossings::Crossings;
use crate::crossing::Crossing;
use crate::space::{Direction, Region};
use crate::voxel::Voxel;

/// For each axis: the voxels at position 0, and the shift from one position to the next.
const SLICES: [(u64, i64); 3] =
    [(0x1111_1111_1111_1111, 1), (0x000F_000F_000F_000F, 4), (0xFFFF, 16)];

#[derive(Clone, Debug)]
pub(crate) struct Brick {
    /// They are never zero, never overlap, and together cover all 64 voxels.
    masks: SmallVec<[(Voxel, u64); 8]>,
    crossings: Option<Box<Crossings>>,
}

impl Brick {
    #[inline]
    pub(crate) fn uniform(voxel: Voxel) -> Self {
        let mut masks = SmallVec::new();
        masks.push((voxel, u64::MAX));
        Self { masks, crossings: None }
    }

    /// A brick of masks that do not overlap and cover everything. Voxels may repeat.
    #[inline]
    pub(crate) fn from_masks(masks: impl IntoIterator<Item = (Voxel, u64)>) -> Self {
        let mut brick = Self { masks: SmallVec::new(), crossings: None };
        for (voxel, mask) in masks {
            brick.add(voxel, mask);
        }
        brick
    }

    #[inline]
    pub(crate) fn masks(&self) -> &[(Voxel, u64)] {
        &self.masks
    }

    #[inline]
    pub(crate) fn into_masks(self) -> impl Iterator<Item = (Voxel, u64)> {
        self.masks.into_iter()
    }

    /// The voxel at bit `index`, with all the places where it lies.
    #[inline]
    pub(crate) fn mask_with(&self, index: u32) -> (Voxel, u64) {
        let found = self.masks.iter().find(|(_, mask)| mask >> index & 1 == 1);
        *found.expect("the masks cover every voxel")
    }

    /// Sets the voxels of `mask` to blocks, and tells whether anything changed.
    #[inline]
    pub(crate) fn paint(&mut self, voxel: Voxel, mask: u64) -> bool {
        let had_crossings = self.owners() & mask != 0;
        if had_crossings {
            Direction::ALL.into_iter().for_each(|direction| self.remove_crossings(direction, mask));
        }
        self.recolor(voxel, mask) || had_crossings
    }

    /// Sets the voxels of `mask` but leaves their crossings, and tells whether any changed.
    #[inline]
    pub(crate) fn recolor(&mut self, voxel: Voxel, mask: u64) -> bool {
        let (mut changed, mut emptied) = (0, false);
        for (other, place) in self.masks.as_mut_slice() {
            let lost = if *other == voxel { 0 } else { *place & mask };
            *place ^= lost;
            changed |= lost;
            emptied |= *place == 0;
        }
        if emptied {
            self.masks.retain(|(_, place)| *place != 0);
        }
        self.add(voxel, changed);
        changed != 0
    }

    /// The voxels that are ground.
    #[inline]
    pub(crate) fn ground(&self) -> u64 {
        self.masks
            .iter()
            .filter(|(voxel, _)| voxel.is_ground())
            .fold(0, |all, (_, mask)| all | mask)
    }

    /// The voxels that have a stored crossing.
    #[inline]
    pub(crate) fn owners(&self) -> u64 {
        self.crossings.as_ref().map_or(0, |crossings| crossings.owners())
    }

    /// The crossing stored with the voxel at bit `index`.
    #[inline]
    pub(crate) fn crossing(&self, index: u32, direction: Direction) -> Option<Crossing> {
        self.crossings.as_ref()?.get(index, direction)
    }

    /// All that are stored with the voxel at bit `index`, by direction.
    #[inline]
    pub(crate) fn crossings_of(&self, index: u32) -> [Option<Crossing>; 6] {
        Direction::ALL.map(|direction| self.crossing(index, direction))
    }

    #[inline]
    pub(crate) fn set_crossing(&mut self, index: u32, direction: Direction, crossing: Crossing) {
        if crossing == Crossing::of_block(direction) {
            self.remove_crossings(direction, 1 << index);
        } else {
            self.crossings.get_or_insert_with(Crossings::none).insert(index, direction, crossing);
        }
    }

    /// Gives the voxel at bit `index` the crossings of another brick's voxel.
    pub(crate) fn copy_crossings(&mut self, index: u32, (other, from): (&Self, u32)) {
        for direction in Direction::ALL {
            if let Some(crossing) = other.crossing(from, direction) {
                self.set_crossing(index, direction, crossing);
            }
        }
    }

    #[inline]
    pub(crate) fn remove_crossings(&mut self, direction: Direction, voxels: u64) {
        if let Some(crossings) = &mut self.crossings {
            crossings.remove(direction, voxels);
        }
    }

    /// Drops the crossings that do not lead out of ground, and gives those that are left.
    #[inline]
    pub(super) fn settle(&mut self) -> Option<&Crossings> {
        let mut crossings = self.crossings.take()?;
        crossings.settle(self.ground());
        (crossings.owners() != 0).then(|| &**self.crossings.insert(crossings))
    }

    /// Adds voxels that the brick does not cover yet.
    #[inline]
    pub(super) fn add(&mut self, voxel: Voxel, mask: u64) {
        if let Some((_, place)) = self.masks.iter_mut().find(|(other, _)| *other == voxel) {
            *place |= mask;
        } else if mask != 0 {
            self.masks.push((voxel, mask));
        }
    }

    /// Puts the highest voxel first, so that equal bricks pack to equal words.
    #[inline]
    pub(super) fn sort(&mut self) {
        self.masks.sort_unstable_by_key(|&(voxel, _)| std::cmp::Reverse(voxel));
    }
}

/// Where bit `index` lies in its brick.
#[inline]
pub(crate) fn brick_offset(index: u32) -> I64Vec3 {
    I64Vec3::new((index & 3).into(), (index >> 2 & 3).into(), (index >> 4).into())
}

/// The numbers of a mask's bits, lowest first.
#[inline]
pub(crate) fn bits_of(mut mask: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(lowest)
    })
}

/// The voxels whose neighbour in `direction` is one of `inner`, or of the next brick's `outer`.
#[inline]
pub(crate) fn looking(direction: Direction, inner: u64, outer: u64) -> u64 {
    let (first, stride) = SLICES[direction.axis().index()];
    let last = first << (3 * stride);
    if direction.is_forward() {
        (inner & !first) >> stride | (outer & first) << (3 * stride)
    } else {
        (inner & !last) << stride | (outer & last) >> (3 * stride)
    }
}

/// The 2 x 2 x 2 voxels whose lowest is bit `index`.
#[inline]
pub(crate) fn octant_mask(index: usize) -> u64 {
    0x0033_0033 << index
}

/// The voxels of a box that is not empty, given relative to the brick.
#[inline]
pub(crate) fn brick_mask(local: Region) -> u64 {
    let span = |axis: usize, stride: i64| {
        let width = local.size()[axis] * stride;
        (u64::MAX >> (64 - width)) << (local.min()[axis] * stride)
    };
    (span(0, 1) * 0x1111_1111_1111_1111) & (span(1, 4) * 0x0001_0001_0001_0001) & span(2, 16)
}

/// The tight box around a mask, relative to the brick.
pub(crate) fn mask_bounds(mask: u64) -> Option<Region> {
    let (mut min, mut max) = (I64Vec3::ZERO, I64Vec3::ZERO);
    for (axis, (slice, stride)) in SLICES.into_iter().enumerate() {
        let occupied = |position: &i64| mask & slice << (position * stride) != 0;
        min[axis] = (0..4).find(occupied)?;
        max[axis] = (0..4).rfind(occupied)? + 1;
    }
    Some(Region::local(min, max))
}

/// Turns a mask in the order of dense arrays, where z runs fastest, into a brick's, or back.
#[inline]
pub(crate) fn swap_x_and_z(mask: u64) -> u64 {
    let swap = |mask: u64, low: u64, distance: u32| {
        let moved = (mask ^ mask >> distance) & low;
        mask ^ moved ^ moved << distance
    };
    swap(swap(mask, 0x0000_AAAA_0000_AAAA, 15), 0x0000_0000_CCCC_CCCC, 30)
}

/// Moves bit `index` of a mask to bit `index ^ mirror`.
#[inline(always)]
pub(crate) fn mirrored_mask(mut mask: u64, mirror: u32) -> u64 {
    for bit in 0..6 {
        let (low, distance) = (u64::MAX / ((1 << (1 << bit)) + 1), mirror & 1 << bit);
        mask = (mask & low) << distance | (mask & !low) >> distance;
    }
    mask
}
