//! A chunk and the layer around it, as bricks of 4 x 4 x 4 voxels with a mask for each voxel.
//!
//! Cell `(x, y, z)` of a brick is bit `x | y << 2 | z << 4`.

use budwood_octree::{CHUNK_SIDE, Level, Node, Reader, Region, Voxel};
use budwood_world::Side;
use glam::{I64Vec3, IVec3};

use super::styles::Styles;
use crate::error::Result;

/// The bricks along a side: the chunk's, and one more at each end.
const SIDE: i32 = CHUNK_SIDE as i32 / 4 + 2;
const STRIDES: IVec3 = IVec3::new(1, SIDE, SIDE * SIDE);

#[derive(Clone, Copy, Default)]
pub(super) struct Brick {
    /// The cells that hide all that touches them.
    pub(super) solid: u64,
    /// Where its voxels are in the list, and how many of them show.
    first: u32,
    count: u16,
    /// Whether any of them is not solid.
    pub(super) has_others: bool,
}

pub(super) struct Bricks {
    all: Vec<Brick>,
    pub(super) voxels: Vec<(Voxel, u64)>,
    /// Whether any of it may have a crossing.
    pub(super) may_be_smooth: bool,
}

impl Bricks {
    pub(super) fn read(reader: &Reader, styles: &Styles, origin: I64Vec3) -> Result<Self> {
        let all = vec![Brick::default(); SIDE.pow(3) as usize];
        let mut this = Self { all, voxels: Vec::with_capacity(4096), may_be_smooth: false };
        for step in neighbourhood() {
            let corner = origin + step.as_i64vec3() * CHUNK_SIDE;
            this.add(reader.node_at(corner, Level::CHUNK)?, styles, step * (SIDE - 2))?;
        }
        Ok(this)
    }

    /// The number of the brick at a place, which counts bricks from the chunk's corner.
    #[inline]
    pub(super) fn number(place: IVec3) -> usize {
        (place + 1).dot(STRIDES) as usize
    }

    #[inline]
    pub(super) fn get(&self, number: usize) -> Brick {
        self.all[number]
    }

    #[inline]
    pub(super) fn beside(&self, number: usize, side: Side) -> Brick {
        self.all[number.wrapping_add_signed(side.step().dot(STRIDES) as isize)]
    }

    /// Each voxel of a brick that shows, with its cells.
    #[inline]
    pub(super) fn voxels_of(&self, brick: Brick) -> &[(Voxel, u64)] {
        &self.voxels[brick.first as usize..][..brick.count.into()]
    }

    /// The voxel in a cell, from the chunk's corner; or air if it does not show.
    pub(super) fn voxel(&self, cell: IVec3) -> Voxel {
        let bit = (cell & 3).dot(IVec3::new(1, 4, 16));
        let voxels = self.voxels_of(self.all[Self::number(cell >> 2)]);
        voxels.iter().find(|(_, mask)| mask >> bit & 1 == 1).map_or(Voxel::AIR, |&(voxel, _)| voxel)
    }

    fn add(&mut self, node: Node<'_>, styles: &Styles, place: IVec3) -> Result<()> {
        let width = (node.level().side() / 4) as i32;
        let (min, max) = (place.max(IVec3::NEG_ONE), (place + width).min(IVec3::splat(SIDE - 1)));
        if min.cmpge(max).any() || node.bud() == Some(Voxel::AIR) {
            return Ok(());
        }
        if let Some(voxel) = node.bud() {
            let brick = self.brick([(voxel, u64::MAX)].into_iter(), styles);
            for (y, z) in (min.z..max.z).flat_map(|z| (min.y..max.y).map(move |y| (y, z))) {
                let row = Self::number(IVec3::new(min.x, y, z));
                self.all[row..][..(max.x - min.x) as usize].fill(brick);
            }
        } else if width == 1 {
            self.all[Self::number(place)] = self.brick(node.masks()?, styles);
        } else {
            if node.level() == Level::CHUNK {
                self.may_be_smooth |= node.summary()?.has_crossings();
            }
            for (octant, child) in (0..).zip(node.children()?) {
                let offset = IVec3::new(octant & 1, octant >> 1 & 1, octant >> 2) * (width / 2);
                self.add(child, styles, place + offset)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn brick(&mut self, voxels: impl Iterator<Item = (Voxel, u64)>, styles: &Styles) -> Brick {
        let mut brick = Brick { first: self.voxels.len() as u32, ..Brick::default() };
        for (voxel, mask) in voxels {
            let style = styles.of(voxel);
            if style.is_shown {
                self.voxels.push((voxel, mask));
                brick.count += 1;
                brick.solid |= if style.is_solid() { mask } else { 0 };
                brick.has_others |= !style.is_solid();
            }
        }
        brick
    }
}

/// The cells of a brick whose neighbour on `side` is in `own`, or in `next` of the brick on that side.
#[inline(always)]
pub(super) fn facing(side: Side, own: u64, next: u64) -> u64 {
    let (step, lowest) =
        [(1, 0x1111_1111_1111_1111), (4, 0x000F_000F_000F_000F), (16, 0xFFFF)][side.axis()];
    if side as u8 & 1 == 1 {
        (own & !lowest) >> step | (next & lowest) << (3 * step)
    } else {
        own << step & !lowest | next >> (3 * step) & lowest
    }
}

/// The cells whose bits are set.
pub(super) fn cells_of(mask: u64) -> impl Iterator<Item = IVec3> {
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    let bits = rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as i32);
    bits.map(|bit| IVec3::new(bit & 3, bit >> 2 & 3, bit >> 4))
}

/// The 27 steps of at most one on each axis.
pub(super) fn neighbourhood() -> impl Iterator<Item = IVec3> {
    (0..27).map(|number| IVec3::new(number % 3, number / 3 % 3, number / 9) - 1)
}

pub(super) fn chunk_at(origin: I64Vec3) -> Region {
    Region::clamped(origin, origin + CHUNK_SIDE)
}
