//! An index of one chunk's waiting writes, so that an edit can read them back without applying them.

use super::queue::VoxelEdit;
use crate::space::Address;
use crate::voxel::Voxel;

const CHUNK_BRICKS: usize = 4096;

/// The voxels that have been written in one brick.
#[derive(Clone, Copy)]
struct WrittenBrick {
    mask: u64,
    voxels: [Voxel; 64],
}

const UNWRITTEN: WrittenBrick = WrittenBrick { mask: 0, voxels: [Voxel::AIR; 64] };

pub(super) struct WriteIndex {
    /// Where each brick of the chunk is in `bricks`.
    slots: [u16; CHUNK_BRICKS],
    /// The first stands for every brick that has no write.
    bricks: Vec<WrittenBrick>,
    /// How many of the chunk's writes it knows.
    known: usize,
}

impl WriteIndex {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self { slots: [0; _], bricks: vec![UNWRITTEN], known: 0 })
    }

    /// Takes in those of the chunk's writes that are new, and gives the bytes by which it has grown.
    #[inline]
    pub(super) fn catch_up(&mut self, writes: &[VoxelEdit<Voxel>]) -> usize {
        let before = self.bricks.len();
        for write in &writes[self.known..] {
            let slot = &mut self.slots[write.brick() % CHUNK_BRICKS];
            if *slot == 0 {
                *slot = self.bricks.len() as u16;
                self.bricks.push(UNWRITTEN);
            }
            let brick = &mut self.bricks[usize::from(*slot)];
            brick.mask |= 1 << write.index();
            brick.voxels[write.index() as usize % 64] = write.value;
        }
        self.known = writes.len();
        (self.bricks.len() - before) * size_of::<WrittenBrick>()
    }

    /// The last voxel that was written at an address in the chunk.
    #[inline]
    pub(super) fn get(&self, address: Address) -> Option<Voxel> {
        let brick = &self.bricks[usize::from(self.slots[address.brick_in_chunk()])];
        let index = address.brick_index();
        (brick.mask >> index & 1 == 1).then_some(brick.voxels[index])
    }
}
