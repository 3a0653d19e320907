//! A box of blocks as every format here stores one: a palette, and an index into it for each block.

use fastnbt::borrow::LongArray;
use glam::USizeVec3;

use super::state::BlockState;
use crate::error::{Problem, Result, check_limit};

const MAX_PALETTE: u64 = 1 << 16;

pub(super) struct BlockArray {
    pub(super) palette: Vec<BlockState>,
    /// How many blocks have each state of the palette.
    pub(super) counts: Vec<u32>,
    /// In `[x][y][z]` order. A section of a single state has none.
    pub(super) indices: Vec<u16>,
    /// The number of the game's release that saved it.
    pub(super) data_version: i32,
}

impl BlockArray {
    /// Takes an index from `next` for each block, in the files' order of `[y][z][x]`.
    #[inline]
    pub(super) fn read(
        palette: Vec<BlockState>,
        size: USizeVec3,
        data_version: i32,
        mut next: impl FnMut() -> Result<usize>,
    ) -> Result<Self> {
        check_limit("block states in a palette", palette.len() as u128, MAX_PALETTE)?;
        let mut counts = vec![0; palette.len()];
        let mut indices = vec![0; size.element_product()];
        // An empty box may still be very long.
        let layers = if indices.is_empty() { 0 } else { size.y };
        for y in 0..layers {
            for z in 0..size.z {
                for slot in indices[y * size.z + z..].iter_mut().step_by(size.y * size.z) {
                    let index = next()?;
                    *counts.get_mut(index).ok_or_else(|| not_in_palette(index))? += 1;
                    *slot = index as u16;
                }
            }
        }
        Ok(Self { palette, counts, indices, data_version })
    }

    /// The states that some block has, with how many do.
    pub(super) fn used(&self) -> impl Iterator<Item = (&BlockState, u32)> + Clone {
        self.palette.iter().zip(self.counts.iter().copied()).filter(|&(_, count)| count > 0)
    }
}

#[cold]
pub(super) fn not_in_palette(index: usize) -> Problem {
    Problem::Invalid(format!("a block has the index {index}, which its palette lacks"))
}

/// Indices of a few bits each, in 64-bit words from their lowest bits up.
pub(super) struct PackedIndices {
    words: Vec<u64>,
    width: usize,
    /// Whether an index that would run into the next word starts there instead, as from Minecraft 1.16 on.
    is_padded: bool,
    /// The bit at which the next index starts.
    position: usize,
}

impl PackedIndices {
    /// `count` indices into a palette of `states`, each at least `min_width` bits wide. Their length tells
    /// whether they are padded: where both ways take as many words, they are the same.
    pub(super) fn new(
        words: LongArray,
        count: usize,
        states: usize,
        min_width: usize,
    ) -> Result<Self> {
        let width = (states.next_power_of_two().ilog2() as usize).max(min_width);
        let mut words = Vec::from_iter(words.iter().map(i64::cast_unsigned));
        let tight = (count * width).div_ceil(64);
        let is_padded = words.len() != tight && words.len() == count.div_ceil(64 / width);
        if words.len() != tight && !is_padded {
            return Err(Problem::Invalid(format!(
                "{count} blocks of {width} bits cannot take {} words of 64",
                words.len()
            )));
        }
        // So that the last index has a next word to look into.
        words.push(0);
        Ok(Self { words, width, is_padded, position: 0 })
    }

    #[inline]
    pub(super) fn next_index(&mut self) -> usize {
        if self.is_padded && self.position % 64 + self.width > 64 {
            self.position = self.position.next_multiple_of(64);
        }
        let word = self.position / 64;
        let pair = u128::from(self.words[word + 1]) << 64 | u128::from(self.words[word]);
        let index = (pair >> (self.position % 64)) as usize & ((1 << self.width) - 1);
        self.position += self.width;
        index
    }
}
