//! A chunk and the layer around it, as bricks of 4 x 4 x 4 voxels with a mask for each voxel.
//!
//! Cell `(x, y, z)` of a brick is bit `x | y << 2 | z << 4`.

use std::hint::select_unpredictable;

use budwood_octree::backend::{BrickVisitor, set_bits, visit_bricks};
use budwood_octree::{CHUNK_SIDE, Reader, Region, Voxel};
use budwood_world::Side;
use glam::{I64Vec3, IVec3};

use super::styles::StyleTable;
use crate::error::Result;

/// The bricks along a side: the chunk's, and one more at each end.
const SIDE: i32 = CHUNK_SIDE as i32 / 4 + 2;
const STRIDES: IVec3 = IVec3::new(1, SIDE, SIDE * SIDE);

#[derive(Clone, Copy)]
pub(super) struct BrickMasks {
    /// The cells that hide all that touches them.
    pub(super) solid: u64,
    entry: BrickEntry,
}

/// Where a brick's voxels are in the list, how many of them show, and whether any of those is not solid.
#[derive(Clone, Copy, PartialEq, Eq)]
struct BrickEntry(u32);

impl BrickEntry {
    const EMPTY: Self = Self(0);

    #[inline(always)]
    fn new(first: usize, end: usize, has_others: bool) -> Self {
        Self((first << 8 | (end - first) << 1) as u32 | u32::from(has_others))
    }
}

impl BrickMasks {
    /// Whether anything in it shows and is not solid.
    #[inline(always)]
    pub(super) fn has_others(self) -> bool {
        self.entry.0 & 1 == 1
    }
}

pub(super) struct Bricks<'a> {
    styles: &'a StyleTable,
    solid: Vec<u64>,
    entries: Vec<BrickEntry>,
    voxels: Vec<(Voxel, u64)>,
}

impl<'a> Bricks<'a> {
    /// A chunk of air.
    pub(super) fn new(styles: &'a StyleTable) -> Self {
        let count = SIDE.pow(3) as usize;
        let solid = vec![0; count];
        let entries = vec![BrickEntry::EMPTY; count];
        Self { styles, solid, entries, voxels: Vec::with_capacity(8192) }
    }

    pub(super) fn read(reader: &Reader, styles: &'a StyleTable, origin: I64Vec3) -> Result<Self> {
        let mut this = Self::new(styles);
        visit_bricks(reader, origin, &mut this)?;
        Ok(this)
    }

    /// Masks the bricks from `min` up to but not including `max`: they have no faces, and hide those
    /// of the cubes that touch them.
    pub(super) fn mask(&mut self, min: IVec3, max: IVec3) {
        self.fill(min, max, BrickMasks { solid: u64::MAX, entry: BrickEntry::EMPTY });
    }

    #[inline]
    pub(super) fn is_masked(&self, cell: IVec3) -> bool {
        let brick = self.get(Self::number(cell >> 2));
        brick.entry == BrickEntry::EMPTY && brick.solid != 0
    }

    #[inline]
    pub(super) fn is_solid(&self, cell: IVec3) -> bool {
        self.solid[Self::number(cell >> 2)] >> bit_of(cell) & 1 == 1
    }

    /// A bit for each of the chunk's bricks in a row along x that may have a face.
    #[inline(always)]
    pub(super) fn exposed_bricks(&self, y: i32, z: i32) -> u64 {
        let first = Self::number(IVec3::new(0, y, z));
        let row = |step: i32| &self.solid[first.wrapping_add_signed(step as isize)..][..16];
        let rows =
            [row(0), row(1), row(-1), row(SIDE), row(-SIDE), row(STRIDES.z), row(-STRIDES.z)];
        let mut exposed_bricks = 0;
        for (x, entry) in self.entries[first..][..16].iter().enumerate() {
            let everywhere = rows.iter().fold(u64::MAX, |all, row| all & row[x]);
            exposed_bricks |= u64::from((everywhere != u64::MAX) & (entry.0 & 0xFF != 0)) << x;
        }
        exposed_bricks
    }

    /// The number of the brick at a place, which counts bricks from the chunk's corner.
    #[inline]
    pub(super) fn number(place: IVec3) -> usize {
        (place + 1).dot(STRIDES) as usize
    }

    #[inline]
    pub(super) fn get(&self, number: usize) -> BrickMasks {
        BrickMasks { solid: self.solid[number], entry: self.entries[number] }
    }

    #[inline]
    pub(super) fn beside(&self, number: usize, side: Side) -> BrickMasks {
        self.get(number.wrapping_add_signed(side.step().dot(STRIDES) as isize))
    }

    /// Each voxel of a brick that shows, with its cells.
    #[inline]
    pub(super) fn voxels_of(&self, brick: BrickMasks) -> &[(Voxel, u64)] {
        &self.voxels[brick.entry.0 as usize >> 8..][..brick.entry.0 as usize >> 1 & 127]
    }

    /// The voxel in a cell, from the chunk's corner; or air if it does not show.
    pub(super) fn voxel(&self, cell: IVec3) -> Voxel {
        let bit = bit_of(cell);
        let voxels = self.voxels_of(self.get(Self::number(cell >> 2)));
        voxels.iter().find(|(_, mask)| mask >> bit & 1 == 1).map_or(Voxel::AIR, |&(voxel, _)| voxel)
    }

    #[inline(always)]
    fn fill(&mut self, min: IVec3, max: IVec3, BrickMasks { solid, entry }: BrickMasks) {
        let width = (max.x - min.x) as usize;
        for z in min.z..max.z {
            for y in min.y..max.y {
                let row = Self::number(IVec3::new(min.x, y, z));
                self.solid[row..][..width].fill(solid);
                self.entries[row..][..width].fill(entry);
            }
        }
    }

    /// Lists the voxels that show. Which those are changes at random, so there is no branch on it.
    #[inline(always)]
    fn add(&mut self, masks: &[(Voxel, u64)]) -> BrickMasks {
        let first = self.voxels.len();
        let mut solid = 0;
        let mut others = 0;
        let mut end = first;
        self.voxels.extend_from_slice(masks);
        for &(voxel, mask) in masks {
            let style = self.styles.of(voxel);
            let shown = select_unpredictable(style.is_shown, mask, 0);
            solid |= select_unpredictable(style.is_solid(), mask, 0);
            others |= shown;
            self.voxels[end] = (voxel, mask);
            end += usize::from(shown != 0);
        }
        self.voxels.truncate(end);
        BrickMasks { solid, entry: BrickEntry::new(first, end, others != solid) }
    }
}

impl BrickVisitor for Bricks<'_> {
    #[inline(always)]
    fn buds(&mut self, min: IVec3, max: IVec3, voxel: Voxel) {
        let brick = self.add(&[(voxel, u64::MAX)]);
        // Most rows are short, and a loop of unknown length would spend longer starting than storing.
        match max.x - min.x {
            1 => self.fill(min, max.with_x(min.x + 1), brick),
            2 => self.fill(min, max.with_x(min.x + 2), brick),
            _ => self.fill(min, max, brick),
        }
    }

    #[inline(always)]
    fn brick(&mut self, place: IVec3, masks: &[(Voxel, u64)]) {
        let number = Self::number(place);
        BrickMasks { solid: self.solid[number], entry: self.entries[number] } = self.add(masks);
    }
}

/// The cells of a brick whose neighbour on `side` is in `own`, or in `next` of the brick on that side.
#[inline(always)]
pub(super) fn neighbour_mask(side: Side, own: u64, next: u64) -> u64 {
    let (step, lowest) =
        [(1, 0x1111_1111_1111_1111), (4, 0x000F_000F_000F_000F), (16, 0xFFFF)][side.axis()];
    if side as u8 & 1 == 1 {
        (own & !lowest) >> step | (next & lowest) << (3 * step)
    } else {
        own << step & !lowest | next >> (3 * step) & lowest
    }
}

/// The number of a cell's bit in the masks of its brick.
#[inline]
pub(super) fn bit_of(cell: IVec3) -> i32 {
    (cell & 3).dot(IVec3::new(1, 4, 16))
}

/// The cells whose bits are set.
pub(super) fn cells_of(mask: u64) -> impl Iterator<Item = IVec3> {
    set_bits(mask).map(|bit| bit as i32).map(|bit| IVec3::new(bit & 3, bit >> 2 & 3, bit >> 4))
}

/// The 27 steps of at most one on each axis.
pub(super) fn neighbourhood() -> impl Iterator<Item = IVec3> {
    (0..27).map(|number| IVec3::new(number % 3, number / 3 % 3, number / 9) - 1)
}

pub(super) fn chunk_at(origin: I64Vec3) -> Region {
    Region::clamped(origin, origin + CHUNK_SIDE)
}
