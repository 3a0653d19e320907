//! What a node looks like from afar, and what kinds of voxel it holds.

use super::packed::PackedBrick;
use crate::voxel::Voxel;

const HAS_AIR: u8 = 1;
const HAS_UNSET: u8 = 2;
const HAS_GROUND: u8 = 4;
const HAS_OPEN: u8 = 8;
const HAS_CROSSINGS: u8 = 16;

/// A node's stand-in for level of detail, and the kinds of voxel anywhere inside it.
///
/// It is a pure integer function of the node's content, and is stored with every branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    voxel: Voxel,
    coverage: u8,
    flags: u8,
}

impl Summary {
    /// The visible voxel that shows most when the node is seen from above, or air if it has none.
    ///
    /// The commonest voxel would turn distant grass into the rock beneath it.
    #[inline]
    pub fn voxel(self) -> Voxel {
        self.voxel
    }

    /// The visible share of the volume, out of 255. It is rounded up: only an empty node has 0.
    #[inline]
    pub fn coverage(self) -> u8 {
        self.coverage
    }

    /// Whether any voxel is air.
    #[inline]
    pub fn has_air(self) -> bool {
        self.flags & HAS_AIR != 0
    }

    /// Whether any voxel is unset.
    #[inline]
    pub fn has_unset(self) -> bool {
        self.flags & HAS_UNSET != 0
    }

    /// Whether any voxel is ground.
    #[inline]
    pub fn has_ground(self) -> bool {
        self.flags & HAS_GROUND != 0
    }

    /// Whether any voxel is of a visible open material, such as water or glass.
    #[inline]
    pub fn has_open(self) -> bool {
        self.flags & HAS_OPEN != 0
    }

    /// Whether any ground voxel has a stored crossing. If none has, all of them are blocks, but for
    /// those within two voxels of another node's crossings.
    #[inline]
    pub fn has_crossings(self) -> bool {
        self.flags & HAS_CROSSINGS != 0
    }

    #[inline]
    pub(crate) fn has_visible(self) -> bool {
        self.flags & (HAS_GROUND | HAS_OPEN) != 0
    }

    #[inline]
    pub(crate) fn is_all_visible(self) -> bool {
        self.flags & (HAS_AIR | HAS_UNSET) == 0
    }

    #[inline]
    pub(crate) fn of_bud(voxel: Voxel) -> Self {
        if voxel.is_visible() {
            let flags = if voxel.is_ground() { HAS_GROUND } else { HAS_OPEN };
            Self { voxel, coverage: u8::MAX, flags }
        } else {
            let flags = if voxel == Voxel::UNSET { HAS_UNSET } else { HAS_AIR };
            Self { voxel: Voxel::AIR, coverage: 0, flags }
        }
    }

    /// The top of each of the 16 columns votes; ties go to the higher voxel value.
    pub(crate) fn of_brick(brick: PackedBrick<'_>) -> Self {
        let visible = brick.visible();
        let covered = (visible >> 4 & 0x0FFF_0FFF_0FFF_0FFF)
            | (visible >> 8 & 0x00FF_00FF_00FF_00FF)
            | (visible >> 12 & 0x000F_000F_000F_000F);
        let mut flags = if brick.has_crossings() { HAS_CROSSINGS } else { 0 };
        let mut best = (0, Voxel::AIR);
        brick.for_each_mask(|voxel, mask| {
            flags |= if mask == 0 { 0 } else { Self::of_bud(voxel).flags };
            let tops = mask & visible & !covered;
            best = best.max((tops.count_ones(), if tops == 0 { Voxel::AIR } else { voxel }));
        });
        Self { voxel: best.1, coverage: (visible.count_ones() * 255).div_ceil(64) as u8, flags }
    }

    /// The top of each of the 4 columns votes; ties go to more coverage, then the higher voxel.
    pub(crate) fn of_children(children: [Self; 8]) -> Self {
        let tops = [0, 1, 4, 5]
            .map(|low| children[if children[low + 2].coverage > 0 { low + 2 } else { low }]);
        let votes = |top: Self| -> u32 {
            let agreeing =
                tops.iter().filter(|other| other.coverage > 0 && other.voxel == top.voxel);
            agreeing.map(|other| 1024 + u32::from(other.coverage)).sum()
        };
        let best =
            tops.iter().fold((0, Voxel::AIR), |best, &top| best.max((votes(top), top.voxel)));
        let coverage: u32 = children.iter().map(|child| u32::from(child.coverage)).sum();
        let flags = children.iter().fold(0, |flags, child| flags | child.flags);
        Self { voxel: best.1, coverage: coverage.div_ceil(8) as u8, flags }
    }

    #[inline]
    pub(crate) fn from_word(word: u32) -> Self {
        Self {
            voxel: Voxel::from_bits(word as u16),
            coverage: (word >> 16) as u8,
            flags: (word >> 24) as u8,
        }
    }

    #[inline]
    pub(crate) fn to_word(self) -> u32 {
        u32::from(self.voxel.bits()) | u32::from(self.coverage) << 16 | u32::from(self.flags) << 24
    }
}
