//! A reader's direct-mapped cache from a chunk's address to its node.
//!
//! The cache is indexed by the low bits of each axis, so that chunks near each other never collide.
//! It grows along the axes on which chunks do collide, so a wide, flat world spends no room on
//! height.

use bytemuck::Zeroable;
use glam::{U64Vec3, UVec3};

use crate::error::Result;
use crate::node::Id;
use crate::space::{Address, CHUNK_SIDE, Cube, Level};
use crate::tree::Tree;

/// The index bits of each axis at first.
const INITIAL_BITS: u32 = 2;
/// The most index bits of all three axes together, which makes 1 MiB.
const MAX_BITS: u32 = 15;

/// Verifying a whole chunk costs about as much as this many reads that each check their own way.
/// So a chunk is verified once it has had that many, and reads from then on check nothing.
const CHECKED_READS: u32 = 64;

#[derive(Clone, Copy, Zeroable)]
struct Entry {
    /// The address of the chunk's last voxel, which is never zero.
    key: [u64; 3],
    chunk: Id,
    /// Checked reads still to come before the chunk is verified.
    checks_left: u32,
}

#[derive(Clone, Default)]
pub(super) struct ChunkCache {
    entries: Vec<Entry>,
    /// For each axis, the bits of a chunk's number that are part of the index.
    masks: U64Vec3,
    /// For each axis, where in the index its bits go.
    shifts: UVec3,
    /// The evictions since the cache last grew.
    evictions: u64,
    /// For each axis, how many of those evicted a chunk that differed on it.
    evictions_by_axis: U64Vec3,
}

impl ChunkCache {
    /// The chunk around an address, if it is known and verified. Only chunks in range are entered, so one
    /// that is found needs no check of the coordinate.
    #[inline]
    pub(super) fn trusted(&self, address: Address) -> Option<Id> {
        let [x, y, z] = key(address);
        let Entry { key: known, chunk, checks_left } = self.entries.get(self.slot(address))?;
        ((known[0] ^ x) | (known[1] ^ y) | (known[2] ^ z) | u64::from(*checks_left) == 0)
            .then_some(*chunk)
    }

    /// The chunk around an address that is not [trusted](ChunkCache::trusted), for one checked read.
    #[inline]
    pub(super) fn enter(&mut self, tree: &Tree, address: Address) -> Result<Id> {
        if self.evictions >= self.entries.len() as u64 && self.entries.len() < 1 << MAX_BITS {
            self.grow();
        }
        let slot = self.slot(address);
        let entry = &mut self.entries[slot];
        let nodes = tree.nodes();
        if entry.key != key(address) {
            let chunk = tree.id_of(Cube::around(address, Level::CHUNK))?;
            if entry.key != [0; 3] {
                self.evictions += 1;
                self.evictions_by_axis +=
                    U64Vec3::from(U64Vec3::from(entry.key).cmpne(key(address).into()));
            }
            let needs_no_check = chunk.is_bud() || nodes.file.count() == 0;
            let checks_left = if needs_no_check { 0 } else { CHECKED_READS };
            *entry = Entry { key: key(address), chunk, checks_left };
        } else {
            entry.checks_left -= 1;
            // Damage elsewhere in the chunk must not fail a read that does not touch it.
            if entry.checks_left == 0 && nodes.verify(entry.chunk, Level::CHUNK).is_err() {
                entry.checks_left = u32::MAX;
            }
        }
        Ok(entry.chunk)
    }

    #[inline]
    fn slot(&self, address: Address) -> usize {
        let parts = (address.bits() >> Level::CHUNK.get() & self.masks) << self.shifts;
        (parts.x | parts.y | parts.z) as usize
    }

    /// Starts again, twice as long on each axis that had a part in many of the evictions.
    #[cold]
    fn grow(&mut self) {
        let mut bits = self.masks.as_uvec3().map(|mask| mask.count_ones().max(INITIAL_BITS));
        for axis in [0, 2, 1] {
            let is_crowded = 4 * self.evictions_by_axis[axis] > self.evictions;
            bits[axis] += u32::from(is_crowded && bits.element_sum() < MAX_BITS);
        }
        *self = Self {
            entries: bytemuck::zeroed_vec(1 << bits.element_sum()),
            masks: (U64Vec3::ONE << bits) - 1,
            shifts: UVec3::new(0, bits.x + bits.z, bits.x),
            ..Self::default()
        };
    }
}

#[inline]
fn key(address: Address) -> [u64; 3] {
    (address.bits() | (CHUNK_SIDE as u64 - 1)).to_array()
}

#[cfg(test)]
mod tests {
    use glam::I64Vec3;

    use super::*;
    use crate::{Store, Voxel};

    #[test]
    fn it_comes_to_hold_a_box_of_any_shape_in_no_more_room_than_that_needs() {
        let tree = Store::new().empty(Voxel::AIR).pin();
        for size in [[64, 4, 128], [16, 4, 16], [4, 2048, 4], [32, 32, 32]].map(I64Vec3::from) {
            let mut chunks = ChunkCache::default();
            let count = size.element_product();
            let place = |number: i64| {
                I64Vec3::new(number, number / size.x, number / size.x / size.y) % size - 7
            };
            let addresses =
                || (0..count).map(|it| Address::of(place(it * 7919 % count) * CHUNK_SIDE));
            for address in addresses().cycle().take(8 * count as usize) {
                if chunks.trusted(address).is_none() {
                    chunks.enter(&tree, address).unwrap();
                }
            }
            assert!(addresses().all(|address| chunks.trusted(address).is_some()), "{size}");
            assert_eq!(chunks.entries.len() as i64, count);
        }
    }
}
