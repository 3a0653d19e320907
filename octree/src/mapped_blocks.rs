//! The body of a world file: 4 KiB blocks, each verified the first time that it is touched.
//!
//! ```text
//! │ 1,022 words of nodes and records │ xxh3 of those, seeded with the block's number │
//! ```

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::{Error, FileProblem, Result};
use crate::mapping::SharedWords;

pub(crate) const BLOCK_BYTES: u64 = 4096;
pub(crate) const BLOCK_WORDS: usize = 1024;
/// The words of a block that its checksum leaves free.
pub(crate) const PAYLOAD_WORDS: usize = BLOCK_WORDS - 2;
/// Where in the file block 0 starts: after the two head slots.
pub(crate) const BODY_OFFSET: u64 = 2 * BLOCK_BYTES;

/// The two words that end block `number`. The seed exposes a block written to the wrong place.
pub(crate) fn checksum(payload: &[u32], number: usize) -> [u32; 2] {
    bytemuck::cast(xxh3_64_with_seed(bytemuck::cast_slice(payload), number as u64))
}

/// Where in the file the body's word number `word` lies.
pub(crate) fn file_offset(word: usize) -> u64 {
    (word as u64).saturating_mul(4).saturating_add(BODY_OFFSET)
}

/// A mapping of the blocks that a file had at some moment.
pub(crate) struct MappedBlocks {
    words: SharedWords,
    /// One bit for each block whose checksum is known to hold.
    verified: Vec<AtomicU64>,
    /// Shared by all mappings of one open file, so its address tells files apart.
    path: Arc<Path>,
}

impl MappedBlocks {
    /// An empty mapping, of a file that is distinct from every other.
    pub(crate) fn none(path: &Path) -> Self {
        Self { words: SharedWords::EMPTY, verified: Vec::new(), path: path.into() }
    }

    /// A longer mapping of the same file, which remembers what has been verified.
    pub(crate) fn extended(&self, words: SharedWords) -> Self {
        let verified: Vec<AtomicU64> = bytemuck::zeroed_vec(words.len().div_ceil(64 * BLOCK_WORDS));
        for (new, old) in verified.iter().zip(&self.verified) {
            new.store(old.load(Relaxed), Relaxed);
        }
        Self { words, verified, path: self.path.clone() }
    }

    pub(crate) fn count(&self) -> usize {
        self.words.len() / BLOCK_WORDS
    }

    pub(crate) fn is_same_file(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.path, &other.path)
    }

    /// Every word, verified or not.
    #[inline]
    pub(crate) fn unverified(&self) -> &[u32] {
        &self.words
    }

    /// The verified words from number `word` to the end of its block's payload.
    #[inline]
    pub(crate) fn starting_at(&self, word: usize) -> Result<&[u32]> {
        let number = word / BLOCK_WORDS;
        let Some(words) = self.words.get(word..number * BLOCK_WORDS + PAYLOAD_WORDS) else {
            return Err(self.malformed(word, "a reference points outside the committed blocks"));
        };
        if self.verified[number / 64].load(Relaxed) >> (number % 64) & 1 == 0 {
            self.verify(number)?;
        }
        Ok(words)
    }

    #[cold]
    fn verify(&self, number: usize) -> Result<()> {
        let start = number * BLOCK_WORDS;
        let (payload, stored) = self.words[start..start + BLOCK_WORDS].split_at(PAYLOAD_WORDS);
        if checksum(payload, number) != stored {
            return Err(FileProblem::Damaged { offset: file_offset(start) }.at(&self.path));
        }
        self.verified[number / 64].fetch_or(1 << (number % 64), Relaxed);
        Ok(())
    }

    #[cold]
    pub(crate) fn malformed(&self, word: usize, reason: &'static str) -> Error {
        FileProblem::Malformed { offset: file_offset(word), reason }.at(&self.path)
    }
}
