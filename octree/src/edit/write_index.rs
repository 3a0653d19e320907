//! The bricks of one chunk in which an edit both reads and writes, held as plain arrays.
//!
//! A read or a write there is one access. Such a brick is packed again only when the edit's writes are applied.

use fearless_simd::{dispatch, mask16x32, prelude::*, u16x32};

use super::queue::VoxelEdit;
use crate::error::Result;
use crate::node::{Id, Nodes};
use crate::simd;
use crate::space::Cube;
use crate::voxel::Voxel;

const CHUNK_BRICKS: usize = 4096;

/// The voxels that have been written in one brick and, once one that has not is read, all the others too.
#[derive(Clone, Copy)]
pub(super) struct OpenBrick {
    voxels: [[u16; 32]; 2],
    /// The voxels that are in the array.
    known: u64,
    written: u64,
    /// Those that have been set to ground at any time.
    buried: u64,
}

impl OpenBrick {
    pub(super) const UNWRITTEN: Self =
        Self { voxels: [[0; _]; _], known: 0, written: 0, buried: 0 };

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Option<Voxel> {
        let bits = self.voxels.as_flattened()[index % 64];
        (self.known >> index & 1 == 1).then_some(Voxel::from_bits(bits))
    }

    #[inline(always)]
    pub(super) fn set(&mut self, index: usize, voxel: Voxel) {
        self.voxels.as_flattened_mut()[index % 64] = voxel.bits();
        self.known |= 1 << index;
        self.written |= 1 << index;
        self.buried |= u64::from(voxel.is_ground()) << index;
    }

    /// Takes the voxels that have not been written from a node of brick level.
    pub(super) fn load(&mut self, nodes: Nodes<'_>, id: Id) -> Result<()> {
        let packed = (!id.is_bud()).then(|| nodes.packed(id)).transpose()?;
        dispatch!(simd::level(), simd => {
            let mut halves = self.voxels.map(|half| u16x32::load_array(simd, half));
            let mut fill = |voxel: Voxel, mask: u64| {
                for (half, lanes) in halves.iter_mut().enumerate() {
                    let missing = mask16x32::from_bitmask(simd, (mask & !self.known) >> (32 * half));
                    *lanes = missing.select(u16x32::splat(simd, voxel.bits()), *lanes);
                }
            };
            match packed {
                Some(brick) => brick.for_each_mask(fill),
                None => fill(Voxel::from_bits(id.0 as u16), u64::MAX),
            }
            self.voxels = halves.map(|lanes| lanes.to_array());
        });
        self.known = u64::MAX;
        Ok(())
    }

    /// The voxels that have been ground, whatever they are now.
    pub(super) fn buried(&self) -> u64 {
        self.buried
    }

    /// Calls `visit` with each distinct voxel that has been written, and the mask of where.
    #[inline]
    pub(super) fn for_each_written(&self, mut visit: impl FnMut(Voxel, u64)) {
        dispatch!(simd::level(), simd => {
            let low = u16x32::load_array_ref(simd, &self.voxels[0]);
            let high = u16x32::load_array_ref(simd, &self.voxels[1]);
            let mut left = self.written;
            while left != 0 {
                let bits = self.voxels.as_flattened()[left.trailing_zeros() as usize];
                let equal = low.simd_eq(bits).to_bitmask() | high.simd_eq(bits).to_bitmask() << 32;
                visit(Voxel::from_bits(bits), equal & left);
                left &= !equal;
            }
        });
    }
}

#[derive(Clone)]
pub(super) struct WriteIndex {
    /// One more than the place in `bricks` of each of the chunk's bricks, or 0 if it is not open.
    slots: [u16; CHUNK_BRICKS],
    /// A bit for each that is open.
    open: [u64; CHUNK_BRICKS / 64],
    bricks: Vec<OpenBrick>,
}

impl WriteIndex {
    pub(super) fn new() -> Self {
        Self { slots: [0; _], open: [0; _], bricks: Vec::new() }
    }

    /// The brick of this number in the chunk, if it is open.
    #[inline(always)]
    pub(super) fn brick(&self, number: usize) -> Option<&OpenBrick> {
        self.bricks.get(self.place(number))
    }

    #[inline(always)]
    pub(super) fn brick_mut(&mut self, number: usize) -> Option<&mut OpenBrick> {
        let place = self.place(number);
        self.bricks.get_mut(place)
    }

    /// The same, which it opens if need be.
    #[inline]
    pub(super) fn open(&mut self, number: usize) -> &mut OpenBrick {
        let number = number % CHUNK_BRICKS;
        if self.slots[number] == 0 {
            self.bricks.push(OpenBrick::UNWRITTEN);
            self.slots[number] = self.bricks.len() as u16;
            self.open[number / 64] |= 1 << (number % 64);
        }
        let place = self.place(number);
        &mut self.bricks[place]
    }

    #[inline]
    pub(super) fn apply(&mut self, write: VoxelEdit<Voxel>) {
        self.open(write.brick()).set(write.index() as usize, write.value);
    }

    /// Whether any brick is open in a node of the chunk.
    #[inline]
    pub(super) fn reaches(&self, cube: Cube) -> bool {
        let first = cube.corner.brick_in_chunk();
        let words = &self.open[first / 64..];
        match cube.bricks() {
            count @ ..64 => words[0] >> (first % 64) & ((1 << count) - 1) != 0,
            count => words[..count / 64].iter().any(|&word| word != 0),
        }
    }

    pub(super) fn brick_bytes(&self) -> usize {
        size_of_val(&*self.bricks)
    }

    #[inline(always)]
    fn place(&self, number: usize) -> usize {
        usize::from(self.slots[number % CHUNK_BRICKS]).wrapping_sub(1)
    }
}
