//! A reader's cursor: the bricks that it has last read, ready to be read again with no descent.
//!
//! The cache is indexed by the lowest bit of a brick's place on each axis. So it holds all of any
//! box of 5 x 5 x 5 voxels, and a voxel's neighbours never evict each other.

use crate::node::SmallBrick;
use crate::space::Address;

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The address of the brick's last voxel, which is never zero.
    key: [u64; 3],
    brick: SmallBrick,
}

#[derive(Clone, Default)]
pub(super) struct BrickCache([Entry; 8]);

impl BrickCache {
    /// The brick around an address. Only bricks in range are entered, so one that is found needs no
    /// check of the coordinate.
    #[inline]
    pub(super) fn get(&self, address: Address) -> Option<&SmallBrick> {
        let [x, y, z] = key(address);
        let Entry { key: known, brick } = &self.0[slot(address)];
        ((known[0] ^ x) | (known[1] ^ y) | (known[2] ^ z) == 0).then_some(brick)
    }

    #[inline]
    pub(super) fn insert(&mut self, address: Address, brick: SmallBrick) {
        self.0[slot(address)] = Entry { key: key(address), brick };
    }
}

#[inline]
fn slot(address: Address) -> usize {
    let bits = address.bits() & 4;
    (bits.x >> 2 | bits.y >> 1 | bits.z) as usize
}

#[inline]
fn key(address: Address) -> [u64; 3] {
    (address.bits() | 3).to_array()
}
