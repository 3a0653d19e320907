//! The parts in which a model is written.

use budwood_octree::{Region, Voxel};
use glam::I64Vec3;

/// A node this wide gives its cells as masks, in which cell `(x, y, z)` is bit `x | y << 2 | z << 4`.
pub(super) const BRICK_SIDE: i64 = 4;

/// Some voxels of one role.
#[derive(Clone, Copy)]
pub(super) enum ModelPart {
    Box(Region),
    /// Some cells of a brick whose cell zero lands on `first`, and whose axes point along `steps`.
    Cells {
        first: I64Vec3,
        steps: [I64Vec3; 3],
        mask: u64,
    },
}

impl ModelPart {
    pub(super) fn boxes(self) -> impl Iterator<Item = Region> {
        let (whole, first, [x, y, z], mask) = match self {
            Self::Box(whole) => (Some(whole), I64Vec3::ZERO, I64Vec3::AXES, 0),
            Self::Cells { first, steps, mask } => (None, first, steps, mask),
        };
        let places = cells_of(mask).map(move |cell| first + x * cell.x + y * cell.y + z * cell.z);
        whole.into_iter().chain(places.map(|at| spanning(at, at)))
    }
}

#[inline]
pub(super) fn cells_of(mut mask: u64) -> impl Iterator<Item = I64Vec3> {
    std::iter::from_fn(move || {
        let bit = i64::from((mask != 0).then(|| mask.trailing_zeros())?);
        mask &= mask - 1;
        Some(I64Vec3::new(bit & 3, bit >> 2 & 3, bit >> 4))
    })
}

/// The cells of the brick at `corner` that lie in a part of it.
#[inline]
pub(super) fn mask_of(part: Region, corner: I64Vec3) -> u64 {
    if part.size() == I64Vec3::splat(BRICK_SIDE) {
        return u64::MAX;
    }
    let cells = cells_of(u64::MAX).enumerate();
    cells.fold(0, |mask, (bit, cell)| mask | u64::from(part.contains(corner + cell)) << bit)
}

/// The eighths of the brick at `corner` of which a quarter is visible, each with its commonest voxel.
pub(super) fn halves(
    corner: I64Vec3,
    masks: impl Iterator<Item = (Voxel, u64)>,
) -> impl Iterator<Item = (Region, Voxel)> {
    const FIRST_CELLS: u64 = 0x0000_0505_0000_0505;
    let firsts = || cells_of(FIRST_CELLS);
    let mut tallies = [(0, (0, Voxel::AIR)); 8];
    for (voxel, mask) in masks.filter(|(voxel, _)| voxel.is_visible()) {
        for ((total, best), first) in tallies.iter_mut().zip(firsts()) {
            let count = (mask >> first.dot(I64Vec3::new(1, 4, 16)) & 0x0033_0033).count_ones();
            *total += count;
            *best = (*best).max((count, voxel));
        }
    }
    let filled = firsts().zip(tallies).filter(|(_, (total, _))| *total >= 2);
    filled
        .map(move |(first, (_, (_, voxel)))| (spanning(corner + first, corner + first + 1), voxel))
}

/// The box with these two cells at opposite corners.
#[inline]
pub(super) fn spanning(a: I64Vec3, b: I64Vec3) -> Region {
    Region::clamped(a.min(b), a.max(b).saturating_add(I64Vec3::ONE))
}
