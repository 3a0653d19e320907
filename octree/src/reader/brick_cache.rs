//! A reader's cursor: the bricks that it has last read, ready to be read again with no descent.
//!
//! The cache is indexed by the lowest bit of a brick's place on each axis. So it holds all of any
//! box of 5 x 5 x 5 voxels, and a voxel's neighbours never evict each other.

use glam::I64Vec3;

use crate::node::SmallBrick;

/// A read is near the last if it is within this many voxels on each axis. It is a power of two.
const NEAR: i64 = 8;

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The brick's last voxel, which is never the origin.
    key: I64Vec3,
    brick: SmallBrick,
}

#[derive(Clone, Default)]
pub(super) struct BrickCache {
    entries: [Entry; 8],
    /// The position of the last read, [`folded`].
    last: i64,
}

impl BrickCache {
    /// Notes a read, and tells whether it is near the last. Scattered reads would take half as long again to
    /// search the cache and fill it. A rare wrong answer costs only that.
    #[inline(always)]
    pub(super) fn is_near(&mut self, position: I64Vec3) -> bool {
        let now = folded(position);
        let step = now.wrapping_sub(std::mem::replace(&mut self.last, now));
        step.wrapping_add(folded(I64Vec3::splat(NEAR))) & !folded(I64Vec3::splat(2 * NEAR - 1)) == 0
    }

    /// The brick around a position, which has this place in its chunk. Only bricks in range are entered, so
    /// one that is found needs no check of the coordinate.
    #[inline(always)]
    pub(super) fn get(&self, position: I64Vec3, place: usize) -> Option<&SmallBrick> {
        let Entry { key, brick } = &self.entries[place / 64 % 8];
        let differing = *key ^ (position | 3);
        (differing.x | differing.y | differing.z == 0).then_some(brick)
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, position: I64Vec3, place: usize, brick: SmallBrick) {
        self.entries[place / 64 % 8] = Entry { key: position | 3, brick };
    }
}

/// All three coordinates in one word, so that one subtraction serves for them all.
#[inline(always)]
fn folded(position: I64Vec3) -> i64 {
    position.x.wrapping_add(position.y << 20).wrapping_add(position.z << 40)
}
