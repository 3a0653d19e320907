//! What a node looks like from afar, and what kinds of voxel it holds.

use std::fmt;
use std::hint::select_unpredictable;

use super::packed::PackedBrick;
use super::small::SmallBrick;
use crate::voxel::Voxel;

const HAS_AIR: u8 = 1;
const HAS_UNSET: u8 = 2;
const HAS_GROUND: u8 = 4;
const HAS_OPEN: u8 = 8;
const HAS_CROSSINGS: u8 = 16;

/// A node's stand-in for level of detail, and the kinds of voxel anywhere inside it.
///
/// It is a pure integer function of the node's content, and is stored with every branch.
#[doc(alias("LOD", "mip"))]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Summary(u32);

impl Summary {
    /// The visible voxel that shows most when the node is seen from above, or air if it has none.
    ///
    /// The commonest voxel would turn distant grass into the rock beneath it.
    #[inline]
    pub fn voxel(self) -> Voxel {
        Voxel::from_bits(self.0 as u16)
    }

    /// The visible share of the volume, out of 255. It is rounded up: only an empty node has 0.
    #[inline]
    pub fn coverage(self) -> u8 {
        (self.0 >> 16) as u8
    }

    /// Whether any voxel is air.
    #[inline]
    pub fn has_air(self) -> bool {
        self.flags() & HAS_AIR != 0
    }

    /// Whether any voxel is unset.
    #[inline]
    pub fn has_unset(self) -> bool {
        self.flags() & HAS_UNSET != 0
    }

    /// Whether any voxel is ground.
    #[inline]
    pub fn has_ground(self) -> bool {
        self.flags() & HAS_GROUND != 0
    }

    /// Whether any voxel is of a visible open material, such as water or glass.
    #[inline]
    pub fn has_open(self) -> bool {
        self.flags() & HAS_OPEN != 0
    }

    /// Whether any ground voxel has a stored crossing. If none has, all of them are blocks, but for
    /// those within two voxels of another node's crossings.
    #[inline]
    pub fn has_crossings(self) -> bool {
        self.flags() & HAS_CROSSINGS != 0
    }

    #[inline]
    pub(crate) fn has_visible(self) -> bool {
        self.flags() & (HAS_GROUND | HAS_OPEN) != 0
    }

    #[inline]
    pub(crate) fn is_all_visible(self) -> bool {
        self.flags() & (HAS_AIR | HAS_UNSET) == 0
    }

    #[inline(always)]
    pub(crate) fn of_bud(voxel: Voxel) -> Self {
        let visible = u32::from(voxel.bits())
            | 0xFF << 16
            | u32::from(HAS_OPEN >> (voxel.bits() >> 15)) << 24;
        let hidden = u32::from(HAS_AIR << u8::from(voxel == Voxel::UNSET)) << 24;
        Self::from_word(select_unpredictable(voxel.is_visible(), visible, hidden))
    }

    #[inline]
    pub(crate) fn of_brick(brick: PackedBrick<'_>) -> Self {
        let tops = TopVoxels::of(brick.visible());
        let mut tally = Tally::default();
        brick.for_each_mask(|voxel, mask| tally.add(&tops, voxel, mask));
        tally.flags |= if brick.has_crossings() { HAS_CROSSINGS.into() } else { 0 };
        tally.summary(&tops)
    }

    /// As [`Summary::of_brick`], in a way that vectorises over many bricks.
    #[inline(always)]
    pub(super) fn of_small(small: SmallBrick) -> Self {
        let masks = small.masks();
        let mut visible = 0;
        let mut tally = Tally::default();
        for (voxel, mask) in masks {
            visible |= select_unpredictable(voxel.is_visible(), mask, 0);
        }
        let tops = TopVoxels::of(visible);
        for (voxel, mask) in masks {
            tally.add(&tops, voxel, mask);
        }
        tally.summary(&tops)
    }

    /// The summary of a branch. The top visible child of each of the 4 columns votes for its voxel.
    /// Ties go to more coverage, and then to the higher voxel.
    #[inline(always)]
    pub(crate) fn of_children(children: [Self; 8]) -> Self {
        let mut voxels = [0; 4];
        let mut weights = [0; 4];
        for (column, low) in [0, 1, 4, 5].into_iter().enumerate() {
            let high = children[low + 2];
            let low = children[low];
            let top = select_unpredictable(high.coverage() > 0, high.to_word(), low.to_word());
            let coverage = top >> 16 & 0xFF;
            voxels[column] = top & 0xFFFF;
            weights[column] = coverage + 1024 * u32::from(coverage > 0);
        }
        let mut best = 0;
        for voxel in voxels {
            let agreeing = |column: usize| weights[column] * u32::from(voxels[column] == voxel);
            best = best.max((agreeing(0) + agreeing(1) + agreeing(2) + agreeing(3)) << 16 | voxel);
        }
        let mut coverage = 0;
        let mut all = 0;
        for child in children {
            coverage += u32::from(child.coverage());
            all |= child.to_word();
        }
        Self(best & 0xFFFF | coverage.div_ceil(8) << 16 | all & 0xFF << 24)
    }

    /// The summary stored as `word`, which holds the voxel, then the coverage, then the flags.
    #[inline(always)]
    pub(crate) const fn from_word(word: u32) -> Self {
        Self(word)
    }

    #[inline(always)]
    pub(crate) fn to_word(self) -> u32 {
        self.0
    }

    #[inline(always)]
    fn flags(self) -> u8 {
        (self.0 >> 24) as u8
    }
}

impl fmt::Debug for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Summary")
            .field("voxel", &self.voxel())
            .field("coverage", &self.coverage())
            .field("flags", &self.flags())
            .finish()
    }
}

/// A brick's visible voxels, and the highest of those in each of its 16 columns.
struct TopVoxels {
    visible: u64,
    tops: u64,
}

impl TopVoxels {
    #[inline(always)]
    fn of(visible: u64) -> Self {
        let covered = (visible >> 4 & 0x0FFF_0FFF_0FFF_0FFF)
            | (visible >> 8 & 0x00FF_00FF_00FF_00FF)
            | (visible >> 12 & 0x000F_000F_000F_000F);
        Self { visible, tops: visible & !covered }
    }
}

/// A brick's summary so far. Each top votes; ties go to the higher voxel value.
#[derive(Default)]
struct Tally {
    /// The most votes in the high half, and the voxel that has them in the low, so that `max`
    /// compares both.
    best: u32,
    flags: u32,
}

impl Tally {
    #[inline(always)]
    fn add(&mut self, tops: &TopVoxels, voxel: Voxel, mask: u64) {
        self.flags |= select_unpredictable(mask == 0, 0, Summary::of_bud(voxel).flags().into());
        self.best = self.best.max((mask & tops.tops).count_ones() << 16 | u32::from(voxel.bits()));
    }

    #[inline(always)]
    fn summary(&self, tops: &TopVoxels) -> Summary {
        let voxel = select_unpredictable(tops.visible == 0, 0, self.best & 0xFFFF);
        let coverage = (tops.visible.count_ones() * 255).div_ceil(64);
        Summary::from_word(voxel | coverage << 16 | self.flags << 24)
    }
}
