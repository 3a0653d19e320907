//! Sets of a brick's voxels. Voxel `(x, y, z)` of the 4 x 4 x 4 is bit `x | y << 2 | z << 4`.

use glam::I64Vec3;

use crate::space::{Direction, Region};

/// For each axis: the voxels at position 0, and the shift from one position to the next.
const SLICES: [(u64, i64); 3] =
    [(0x1111_1111_1111_1111, 1), (0x000F_000F_000F_000F, 4), (0xFFFF, 16)];

/// Where bit `index` lies in its brick.
#[inline]
pub(crate) fn brick_offset(index: u32) -> I64Vec3 {
    I64Vec3::new((index & 3).into(), (index >> 2 & 3).into(), (index >> 4).into())
}

/// The numbers of a mask's bits, lowest first.
#[inline(always)]
pub fn set_bits(mut mask: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(lowest)
    })
}

/// The voxels whose neighbour in `direction` is one of `inner`, or of the next brick's `outer`.
#[inline]
pub(crate) fn with_neighbor(direction: Direction, inner: u64, outer: u64) -> u64 {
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
    let mut min = I64Vec3::ZERO;
    let mut max = I64Vec3::ZERO;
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
        let low = u64::MAX / ((1 << (1 << bit)) + 1);
        let distance = mirror & 1 << bit;
        mask = (mask & low) << distance | (mask & !low) >> distance;
    }
    mask
}
