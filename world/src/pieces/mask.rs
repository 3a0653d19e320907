//! A brick's voxels as a mask, in which voxel `(x, y, z)` is bit `x | y << 2 | z << 4`.
//!
//! A brick's six faces are numbered -x, +x, -y, +y, -z, +z.

use budwood_octree::backend::{brick_masks, set_bits};
use budwood_octree::{Level, Node, Region, Voxel};
use glam::I64Vec3;

use crate::error::Result;

/// The level of a brick.
pub(crate) const BRICK: Level = Level::new(2).expect("2 is a level");

/// The voxels on each face.
pub(super) const FACES: [u64; 6] = [
    0x1111_1111_1111_1111,
    0x8888_8888_8888_8888,
    0x000F_000F_000F_000F,
    0xF000_F000_F000_F000,
    0x0000_0000_0000_FFFF,
    0xFFFF_0000_0000_0000,
];

/// Some voxels of one brick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BrickPart {
    /// The brick's lowest voxel.
    pub(crate) corner: I64Vec3,
    pub(crate) mask: u64,
}

impl BrickPart {
    #[inline]
    pub(super) fn of_voxel(voxel: I64Vec3) -> Self {
        let place = voxel & 3;
        Self { corner: voxel & !3, mask: 1 << (place.x | place.y << 2 | place.z << 4) }
    }

    #[inline]
    pub(crate) fn voxels(self) -> impl Iterator<Item = I64Vec3> {
        let offset = |bit: i64| I64Vec3::new(bit & 3, bit >> 2 & 3, bit >> 4);
        set_bits(self.mask).map(move |bit| self.corner + offset(bit as i64))
    }

    /// The voxels of the next brick that these touch across a face. There may be none.
    #[inline(always)]
    pub(super) fn beyond(self, face: usize) -> Self {
        let step = I64Vec3::AXES[face / 2] * if face & 1 == 0 { -4 } else { 4 };
        Self { corner: self.corner + step, mask: across(self.mask, face) }
    }

    /// The same, for all six faces.
    #[inline(always)]
    pub(super) fn neighbors(self) -> [Self; 6] {
        let at = |face| self.beyond(face);
        [at(0), at(1), at(2), at(3), at(4), at(5)]
    }

    pub(super) fn touches(self, region: Region) -> bool {
        Region::clamped(self.corner, self.corner + 4).intersection(region).is_some()
            && self.voxels().any(|voxel| region.contains(voxel))
    }
}

/// The voxels of the next brick that `mask` touches across a face.
#[inline]
pub(super) fn across(mask: u64, face: usize) -> u64 {
    let shift = 3 << (face & !1);
    let on_face = mask & FACES[face];
    if face & 1 == 0 { on_face << shift } else { on_face >> shift }
}

/// The voxels of `mask`, and their neighbours in the brick.
#[inline]
pub(super) fn dilated(mask: u64) -> u64 {
    let along_x = (mask & !FACES[0]) >> 1 | (mask & !FACES[1]) << 1;
    let along_y = (mask & !FACES[2]) >> 4 | (mask & !FACES[3]) << 4;
    mask | along_x | along_y | mask >> 16 | mask << 16
}

/// The voxels of `solid` that are joined, within the brick, to the lowest of `seeds`.
#[inline]
pub(super) fn component(solid: u64, seeds: u64) -> u64 {
    if solid == u64::MAX {
        return solid;
    }
    let mut found = seeds & seeds.wrapping_neg();
    loop {
        let grown = dilated(found) & solid;
        if grown == found || grown == solid {
            return grown;
        }
        found = grown;
    }
}

/// The sets of voxels that are joined within the brick.
pub(super) fn components(mut solid: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let found = (solid != 0).then(|| component(solid, solid))?;
        solid &= !found;
        Some(found)
    })
}

/// Where a brick's voxels pass a test, and where they are unset.
#[inline]
pub(crate) fn solid_and_unset(
    brick: &Node<'_>,
    is_solid: impl Fn(Voxel) -> bool,
) -> Result<[u64; 2]> {
    let sort = |[solid, unset]: [u64; 2], (voxel, mask): (Voxel, u64)| match voxel {
        Voxel::UNSET => [solid, unset | mask],
        _ if is_solid(voxel) => [solid | mask, unset],
        _ => [solid, unset],
    };
    Ok(match brick.bud() {
        Some(voxel) => sort([0; 2], (voxel, u64::MAX)),
        None => brick_masks(brick)?.fold([0; 2], sort),
    })
}
