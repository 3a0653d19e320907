//! The crossings of one brick. Each is kept with its ground end, so that whatever moves, hides or
//! restores a voxel does the same to the surface around it.
//!
//! As stored, they are a 64-bit mask of ground voxels for each direction that has any, and then
//! one word for each bit of those masks.

use super::mask::{set_bits, with_neighbor};
use crate::crossing::Crossing;
use crate::space::Direction;

/// A brick's crossings, unpacked for editing.
#[derive(Clone, Debug)]
pub(crate) struct Crossings {
    masks: [u64; 6],
    /// The crossings by direction and voxel. Only those that the masks name mean anything.
    values: [[Crossing; 64]; 6],
}

impl Crossings {
    pub(super) fn none() -> Box<Self> {
        Box::new(Self { masks: [0; 6], values: [[Crossing::from_bits(0); 64]; 6] })
    }

    /// The voxels with any crossing.
    #[inline]
    pub(super) fn owners(&self) -> u64 {
        self.masks.iter().fold(0, |owners, mask| owners | mask)
    }

    #[inline]
    pub(super) fn get(&self, index: u32, direction: Direction) -> Option<Crossing> {
        let direction = direction.index();
        (self.masks[direction] >> index & 1 == 1).then(|| self.values[direction][index as usize])
    }

    #[inline]
    pub(super) fn insert(&mut self, index: u32, direction: Direction, crossing: Crossing) {
        self.masks[direction.index()] |= 1 << index;
        self.values[direction.index()][index as usize] = crossing;
    }

    #[inline]
    pub(super) fn remove(&mut self, direction: Direction, voxels: u64) {
        self.masks[direction.index()] &= !voxels;
    }

    /// Removes the crossings that do not lead out of `ground`, as far as the brick itself can tell.
    #[inline]
    pub(super) fn prune(&mut self, ground: u64) {
        for direction in Direction::ALL {
            self.remove(direction, !ground | with_neighbor(direction, ground, 0));
        }
    }

    /// Appends the stored form, and gives a bit for each direction in it.
    pub(super) fn pack(&self, out: &mut Vec<u32>) -> u32 {
        let mut directions = 0;
        for (direction, &mask) in self.masks.iter().enumerate().filter(|(_, mask)| **mask != 0) {
            directions |= 1 << direction;
            out.extend([mask as u32, (mask >> 32) as u32]);
        }
        for (values, mask) in self.values.iter().zip(self.masks) {
            out.extend(set_bits(mask).map(|index| values[index as usize].bits()));
        }
        directions
    }
}

/// A brick's crossings as they are stored.
#[derive(Clone, Copy, Default)]
pub(crate) struct PackedCrossings<'a> {
    masks: [u64; 6],
    values: &'a [u32],
}

impl<'a> PackedCrossings<'a> {
    /// The crossings that `words` start with, or `None` if there are too few words.
    #[inline]
    pub(super) fn parse(directions: u32, mut words: &'a [u32]) -> Option<Self> {
        let mut masks = [0; 6];
        let mut count = 0;
        for direction in set_bits(directions.into()) {
            let (&[low, high], rest) = words.split_first_chunk()?;
            let mask = u64::from(low) | u64::from(high) << 32;
            masks[direction as usize] = mask;
            words = rest;
            count += mask.count_ones() as usize;
        }
        Some(Self { masks, values: words.get(..count)? })
    }

    pub(crate) fn count(&self) -> usize {
        self.values.len()
    }

    /// Whether a constructor could have made every crossing. Only a malformed file holds any other.
    pub(crate) fn are_valid(&self) -> bool {
        self.values.iter().all(|&bits| Crossing::from_bits(bits).is_valid())
    }

    /// The voxels that have a crossing in `direction`.
    #[inline]
    pub(crate) fn mask(&self, direction: Direction) -> u64 {
        self.masks[direction.index()]
    }

    /// Calls `visit` with each crossing, its direction, and the bit of its ground end.
    #[inline]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(u32, Direction, Crossing)) {
        let mut values = self.values.iter();
        for direction in Direction::ALL {
            for (index, &bits) in set_bits(self.mask(direction)).zip(&mut values) {
                visit(index, direction, Crossing::from_bits(bits));
            }
        }
    }
}
