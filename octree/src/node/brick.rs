//! A brick while it is worked on: each distinct voxel, with a mask of where it lies.
//!
//! Voxel `(x, y, z)` of the 4 x 4 x 4 is bit `x | y << 2 | z << 4`. Painting a shape is then a few
//! bitwise operations for each material, however many voxels it covers.

use glam::I64Vec3;
use smallvec::SmallVec;

use crate::space::Region;
use crate::voxel::Voxel;

/// The masks are never zero, never overlap, and together cover all 64 voxels.
#[derive(Clone, Debug)]
pub(crate) struct Brick(SmallVec<[(Voxel, u64); 8]>);

impl Brick {
    #[inline]
    pub(crate) fn uniform(voxel: Voxel) -> Self {
        let mut masks = SmallVec::new();
        masks.push((voxel, u64::MAX));
        Self(masks)
    }

    /// A brick of masks that do not overlap and cover everything. Voxels may repeat.
    #[inline]
    pub(crate) fn from_masks(masks: impl IntoIterator<Item = (Voxel, u64)>) -> Self {
        let mut brick = Self(SmallVec::new());
        for (voxel, mask) in masks {
            brick.add(voxel, mask);
        }
        brick
    }

    #[inline]
    pub(crate) fn masks(&self) -> &[(Voxel, u64)] {
        &self.0
    }

    #[inline]
    pub(crate) fn into_masks(self) -> impl Iterator<Item = (Voxel, u64)> {
        self.0.into_iter()
    }

    /// The voxel at bit `index`, with all the places where it lies.
    #[inline]
    pub(crate) fn mask_with(&self, index: u32) -> (Voxel, u64) {
        let found = self.0.iter().find(|(_, mask)| mask >> index & 1 == 1);
        *found.expect("the masks cover every voxel")
    }

    /// Sets the voxels of `mask`, and tells whether any changed.
    #[inline]
    pub(crate) fn paint(&mut self, voxel: Voxel, mask: u64) -> bool {
        let (mut changed, mut emptied) = (0, false);
        for (other, place) in self.0.as_mut_slice() {
            let lost = if *other == voxel { 0 } else { *place & mask };
            *place ^= lost;
            changed |= lost;
            emptied |= *place == 0;
        }
        if emptied {
            self.0.retain(|(_, place)| *place != 0);
        }
        self.add(voxel, changed);
        changed != 0
    }

    /// Adds voxels that the brick does not cover yet.
    #[inline]
    pub(super) fn add(&mut self, voxel: Voxel, mask: u64) {
        if let Some((_, place)) = self.0.iter_mut().find(|(other, _)| *other == voxel) {
            *place |= mask;
        } else if mask != 0 {
            self.0.push((voxel, mask));
        }
    }

    /// Puts the highest voxel first, so that equal bricks pack to equal words.
    #[inline]
    pub(super) fn sort(&mut self) {
        self.0.sort_unstable_by_key(|&(voxel, _)| std::cmp::Reverse(voxel));
    }
}

/// Where bit `index` lies in its brick.
#[inline]
pub(crate) fn brick_offset(index: u32) -> I64Vec3 {
    I64Vec3::new((index & 3).into(), (index >> 2 & 3).into(), (index >> 4).into())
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

/// The mask with a bit for each of 64 answers.
#[inline]
pub(crate) fn mask_of(bits: [bool; 64]) -> u64 {
    // The product gathers the low bits of eight bytes in its top byte.
    let words: [u64; 8] = bytemuck::cast(bits);
    words
        .iter()
        .rev()
        .fold(0, |mask, word| mask << 8 | word.wrapping_mul(0x0102_0408_1020_4080) >> 56)
}

/// The tight box around a mask, relative to the brick.
pub(crate) fn mask_bounds(mask: u64) -> Option<Region> {
    // For each axis: the voxels at position 0, and the shift from one position to the next.
    const SLICES: [(u64, i64); 3] =
        [(0x1111_1111_1111_1111, 1), (0x000F_000F_000F_000F, 4), (0xFFFF, 16)];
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
