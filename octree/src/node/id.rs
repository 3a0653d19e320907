//! The 32-bit name of a node.
//!
//! ```text
//! 0x0000_0000 ..  a bud: the id is its voxel, and nothing is stored
//! 0x0001_0000 ..  in the file: the id counts units from the start of the body
//! 0xC000_0000 ..  in memory: the id counts units from the start of the arena
//! ```
//!
//! A unit is 12 bytes. A branch is exactly three, and the commonest bricks are exactly one or two,
//! so little goes to padding, and ids reach 36 GiB of file. Whether an id names a brick or a
//! branch follows from the level at which it is met. A node's id is greater than its children's.

use crate::voxel::Voxel;

/// The words in a unit. Every node starts at a multiple of it.
pub(crate) const UNIT_WORDS: usize = 3;

const FIRST_IN_FILE: u32 = 1 << 16;
const FIRST_IN_MEMORY: u32 = 0xC000_0000;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(transparent)]
pub(crate) struct Id(pub(crate) u32);

impl Id {
    /// Stands for a branch above the root, which is never stored.
    pub(crate) const ABOVE_ROOT: Self = Self(u32::MAX);

    #[inline]
    pub(crate) const fn bud(voxel: Voxel) -> Self {
        Self(voxel.bits() as u32)
    }

    /// The id of the node at `word` of the file's body, if ids reach that far.
    pub(crate) fn in_file(word: usize) -> Option<Self> {
        Self::counted(word, FIRST_IN_FILE, FIRST_IN_MEMORY)
    }

    /// The id of the node at `word` of the arena, if ids reach that far.
    #[inline]
    pub(crate) fn in_memory(word: usize) -> Option<Self> {
        Self::counted(word, FIRST_IN_MEMORY, Self::ABOVE_ROOT.0)
    }

    #[inline]
    fn counted(word: usize, first: u32, end: u32) -> Option<Self> {
        let unit = word / UNIT_WORDS;
        (unit < (end - first) as usize).then(|| Self(first + unit as u32))
    }

    #[inline]
    pub(crate) const fn as_bud(self) -> Option<Voxel> {
        if self.is_bud() { Some(Voxel::from_bits(self.0 as u16)) } else { None }
    }

    #[inline]
    pub(crate) const fn is_bud(self) -> bool {
        self.0 < FIRST_IN_FILE
    }

    #[inline]
    pub(crate) const fn is_in_memory(self) -> bool {
        self.0 >= FIRST_IN_MEMORY
    }

    /// The first word of a node in the arena.
    #[inline]
    pub(crate) const fn word_in_memory(self) -> usize {
        self.0.wrapping_sub(FIRST_IN_MEMORY) as usize * UNIT_WORDS
    }

    /// The node's first word in the arena or the file's body. It means nothing for a bud.
    #[inline]
    pub(crate) const fn word(self) -> usize {
        let first = if self.is_in_memory() { FIRST_IN_MEMORY } else { FIRST_IN_FILE };
        self.0.wrapping_sub(first) as usize * UNIT_WORDS
    }
}
