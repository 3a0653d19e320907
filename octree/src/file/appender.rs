//! Laying nodes and records out in new blocks at the end of the file.

use std::io;
use std::sync::Arc;

use hashbrown::HashTable;

use super::mapped_file::MappedFile;
use crate::error::{FileProblem, IoContext, Result};
use crate::mapped_blocks::{BLOCK_WORDS, PAYLOAD_WORDS, checksum, file_offset};
use crate::node::{Hash, Id, NodeSink, PackedBrick, Summary, UNIT_WORDS, branch_words};

/// Full blocks are written once the buffer holds this many words (4 MiB).
const BUFFER_WORDS: usize = 1 << 20;

/// How many written nodes are remembered for deduplication, outside compaction: 9 MiB of table.
pub(super) const MAX_DEDUP_NODES: usize = 7 << 17;

pub(super) struct Appender {
    pub(super) source: Arc<MappedFile>,
    /// The word of the body at which `buffer` starts: the end of the file.
    end: usize,
    buffer: Vec<u32>,
    /// Nodes that this appender has written, with part of their hash. In the file, unlike in the
    /// arena, a brick may share equal words with a branch: nothing there relies on an id's kind.
    written: HashTable<(Id, u32)>,
    pub(super) max_dedup_nodes: usize,
    has_failed: bool,
}

impl Appender {
    /// Appends after `blocks` blocks.
    pub(super) fn new(source: Arc<MappedFile>, blocks: usize) -> Self {
        let end = blocks * BLOCK_WORDS;
        Self {
            source,
            end,
            buffer: Vec::new(),
            written: HashTable::new(),
            max_dedup_nodes: MAX_DEDUP_NODES,
            has_failed: false,
        }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Runs an operation on the file, unless an earlier one has failed. After a failure the system
    /// may have dropped the data and marked it clean, so that a second sync would report a false
    /// success.
    pub(super) fn guarded<T>(
        &mut self,
        action: &'static str,
        operation: impl FnOnce(&Self) -> io::Result<T>,
    ) -> Result<T> {
        if self.has_failed {
            return Err(FileProblem::Failed.at(&self.source.path));
        }
        let result = operation(self);
        self.has_failed = result.is_err();
        result.context(action, &self.source.path)
    }

    /// Adds words that may go on across blocks, and gives the place of the first.
    pub(super) fn append(&mut self, mut words: &[u32]) -> Result<usize> {
        if self.room() == 0 {
            self.seal()?;
        }
        let start = self.end + self.buffer.len();
        loop {
            let (now, later) = words.split_at(words.len().min(self.room()));
            self.buffer.extend_from_slice(now);
            if later.is_empty() {
                return Ok(start);
            }
            self.seal()?;
            words = later;
        }
    }

    /// Writes the buffer, padded to a whole block, and gives the body's number of blocks.
    pub(super) fn flush(&mut self) -> Result<usize> {
        if !self.buffer.len().is_multiple_of(BLOCK_WORDS) {
            self.seal()?;
        }
        self.write_buffer()?;
        self.buffer = Vec::new();
        if self.written.len() > self.max_dedup_nodes {
            self.written = HashTable::new();
        }
        // Not `end`, which before the first write may lie beyond a torn tail.
        Ok(self.source.block_count())
    }

    fn room(&self) -> usize {
        PAYLOAD_WORDS - self.buffer.len() % BLOCK_WORDS
    }

    /// Pads the open block and ends it with its checksum.
    fn seal(&mut self) -> Result<()> {
        let start = self.buffer.len() / BLOCK_WORDS * BLOCK_WORDS;
        self.buffer.resize(start + PAYLOAD_WORDS, 0);
        let checksum = checksum(&self.buffer[start..], (self.end + start) / BLOCK_WORDS);
        self.buffer.extend(checksum);
        if self.buffer.len() >= BUFFER_WORDS { self.write_buffer() } else { Ok(()) }
    }

    fn write_buffer(&mut self) -> Result<()> {
        if !self.buffer.is_empty() {
            self.guarded("write", |this| {
                this.source.disk.write(file_offset(this.end), bytemuck::cast_slice(&this.buffer))
            })?;
            self.end += self.buffer.len();
            self.buffer.clear();
            self.source.grew_to(self.end / BLOCK_WORDS);
        }
        Ok(())
    }

    /// Adds a node, unless it has been written before. A node never straddles two blocks, and
    /// comes after its `children`.
    fn node(&mut self, words: &[u32], children: &[Id]) -> Result<Id> {
        let hash = Hash::of_brick(words).0;
        let is_equal = |&(id, known): &(Id, u32)| {
            known == hash && children.iter().all(|&child| child < id) && self.holds(id, words)
        };
        if let Some(&(id, _)) = self.written.find(widen(hash), is_equal) {
            return Ok(id);
        }
        let padding =
            |this: &Self| (UNIT_WORDS - (this.end + this.buffer.len()) % UNIT_WORDS) % UNIT_WORDS;
        if padding(self) + words.len() > self.room() {
            self.seal()?;
        }
        let start = self.buffer.len() + padding(self);
        let id =
            Id::in_file(self.end + start).ok_or_else(|| FileProblem::Full.at(&self.source.path))?;
        self.buffer.resize(start, 0);
        self.buffer.extend_from_slice(words);
        if self.written.len() >= self.max_dedup_nodes {
            self.written.clear();
        }
        self.written.insert_unique(widen(hash), (id, hash), |&(_, hash)| widen(hash));
        Ok(id)
    }

    /// Whether these very words are at `id`, inside one block. If they cannot be read back, they
    /// are not worth sharing.
    fn holds(&self, id: Id, words: &[u32]) -> bool {
        if id.word() % BLOCK_WORDS + words.len() > PAYLOAD_WORDS {
            return false;
        }
        if let Some(start) = id.word().checked_sub(self.end) {
            return self.buffer[start..].starts_with(words);
        }
        let mut stored = vec![0; words.len()];
        self.source.disk.read(file_offset(id.word()), bytemuck::cast_slice_mut(&mut stored)).is_ok()
            && stored == words
    }
}

/// Spreads a hash over 64 bits, because the table takes its buckets from the low bits, and its tags
/// from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl NodeSink for Appender {
    fn brick(&mut self, brick: PackedBrick<'_>) -> Result<Id> {
        self.node(brick.words(), &[])
    }

    fn branch(&mut self, children: [Id; 8], summary: Summary) -> Result<Id> {
        self.node(&branch_words(children, summary), &children)
    }
}
