//! Single writes, held back and applied a chunk at a time.
//!
//! Interning at each write would rebuild a path of nodes for every voxel.

use hashbrown::HashMap;

use super::brush::{Brush, Cover};
use crate::node::{Brick, Id};
use crate::space::{Address, Cube, Level};
use crate::voxel::Voxel;

#[derive(Clone, Copy, Default)]
pub(crate) struct Write {
    brick: u16,
    index: u8,
    voxel: Voxel,
}

/// The writes still to be applied, by chunk, oldest first.
#[derive(Default)]
pub(crate) struct Writes {
    chunks: HashMap<Address, Vec<Write>>,
    count: usize,
}

impl Writes {
    #[inline]
    pub(crate) fn push(&mut self, address: Address, voxel: Voxel) {
        let write = Write {
            brick: address.brick_in_chunk() as u16,
            index: address.brick_index() as u8,
            voxel,
        };
        self.chunks.entry(Cube::around(address, Level::CHUNK).corner).or_default().push(write);
        self.count += 1;
    }

    #[inline]
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn in_chunk(&self, chunk: Cube) -> &[Write] {
        self.chunks.get(&chunk.corner).map_or(&[], Vec::as_slice)
    }

    /// The last voxel written at `address`, found by a scan of its chunk's writes.
    pub(crate) fn latest(&self, address: Address) -> Option<Voxel> {
        let place = (address.brick_in_chunk() as u16, address.brick_index() as u8);
        let writes = self.in_chunk(Cube::around(address, Level::CHUNK));
        writes.iter().rfind(|write| (write.brick, write.index) == place).map(|write| write.voxel)
    }

    /// The chunks that have writes, in the order of a walk.
    pub(crate) fn chunks(&self) -> Vec<Cube> {
        let mut chunks: Vec<_> =
            self.chunks.keys().map(|&corner| Cube { corner, level: Level::CHUNK }).collect();
        chunks.sort_unstable_by(|a, b| a.corner.walk_order(b.corner));
        chunks
    }

    pub(crate) fn remove(&mut self, chunks: &[Cube]) {
        for chunk in chunks {
            self.count -= self.chunks.remove(&chunk.corner).map_or(0, |writes| writes.len());
        }
    }
}

/// The brush that applies one chunk's writes.
pub(crate) struct SortedWrites {
    /// By brick, and within a brick oldest first, so that the last write to a voxel wins.
    writes: Vec<Write>,
    done: usize,
}

impl SortedWrites {
    pub(crate) fn new(writes: &[Write]) -> Self {
        let mut sorted = writes.to_vec();
        if writes.len() < 32 {
            sorted.sort_by_key(|write| write.brick);
        } else {
            let mut half_sorted = writes.to_vec();
            sort_by_six_bits(writes, &mut half_sorted, 0);
            sort_by_six_bits(&half_sorted, &mut sorted, 6);
        }
        Self { writes: sorted, done: 0 }
    }
}

/// One stable pass of a radix sort on the brick number.
fn sort_by_six_bits(from: &[Write], to: &mut [Write], shift: u32) {
    let digit = |write: &Write| usize::from(write.brick >> shift & 63);
    let mut next = [0usize; 64];
    from.iter().for_each(|write| next[digit(write)] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for write in from {
        to[next[digit(write)]] = *write;
        next[digit(write)] += 1;
    }
}

impl Brush for SortedWrites {
    #[inline]
    fn cover(&mut self, _: Id, cube: Cube) -> Cover {
        match self.writes.get(self.done) {
            Some(next)
                if usize::from(next.brick) < cube.corner.brick_in_chunk() + cube.bricks() =>
            {
                Cover::Partly
            }
            _ => Cover::Nothing,
        }
    }

    #[inline]
    fn paint(&mut self, brick: &mut Brick, _: Cube) -> bool {
        let (number, mut changed) = (self.writes[self.done].brick, false);
        while let Some(write) = self.writes.get(self.done).filter(|write| write.brick == number) {
            changed |= brick.paint(write.voxel, 1 << write.index);
            self.done += 1;
        }
        changed
    }
}
