//! Laying nodes and records out in new blocks at the end of the file.

use std::io;
use std::sync::Arc;

use hashbrown::HashTable;

use super::source::Source;
use crate::block::{BLOCK_WORDS, PAYLOAD_WORDS, checksum, file_offset};
use crate::error::{Attempt, FileProblem, Result};
use crate::node::{Hash, Id, PackedBrick, Sink, Summary, UNIT_WORDS, branch_words};

/// Full blocks are written once this many words wait.
const BUFFER_WORDS: usize = 1 << 20;

/// How many written nodes are remembered for sharing, outside compaction: 9 MiB of table.
pub(super) const REMEMBERED_NODES: usize = 7 << 17;

pub(super) struct Appender {
    pub(super) source: Arc<Source>,
    /// The word of the body at which `waiting` starts: the end of the file.
    end: usize,
    waiting: Vec<u32>,
    /// Nodes that this appender has written, with part of their hash. In the file, unlike in the
    /// arena, a brick may share equal words with a branch: nothing there relies on an id's kind.
    written: HashTable<(Id, u32)>,
    pub(super) most_remembered: usize,
    failed: bool,
}

impl Appender {
    /// Appends after `blocks` blocks.
    pub(super) fn new(source: Arc<Source>, blocks: usize) -> Self {
        let end = blocks * BLOCK_WORDS;
        Self {
            source,
            end,
            waiting: Vec::new(),
            written: HashTable::new(),
            most_remembered: REMEMBERED_NODES,
            failed: false,
        }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.failed
    }

    /// Does something to the file. After one failure nothing more is tried: the system may have
    /// dropped the data and marked it clean, so that a second sync would report a false success.
    pub(super) fn guarded<T>(
        &mut self,
        action: &'static str,
        operation: impl FnOnce(&Self) -> io::Result<T>,
    ) -> Result<T> {
        if self.failed {
            return Err(FileProblem::Failed.at(&self.source.path));
        }
        let result = operation(self);
        self.failed = result.is_err();
        result.attempt(action, &self.source.path)
    }

    /// Adds words that may go on across blocks, and gives the place of the first.
    pub(super) fn append(&mut self, mut words: &[u32]) -> Result<usize> {
        if self.room() == 0 {
            self.seal()?;
        }
        let start = self.end + self.waiting.len();
        loop {
            let (now, later) = words.split_at(words.len().min(self.room()));
            self.waiting.extend_from_slice(now);
            if later.is_empty() {
                return Ok(start);
            }
            self.seal()?;
            words = later;
        }
    }

    /// Writes all that waits, padded to a whole block, and gives the body's number of blocks.
    pub(super) fn flush(&mut self) -> Result<usize> {
        if !self.waiting.len().is_multiple_of(BLOCK_WORDS) {
            self.seal()?;
        }
        self.write_waiting()?;
        self.waiting = Vec::new();
        if self.written.len() > self.most_remembered {
            self.written = HashTable::new();
        }
        // Not `end`, which before the first write may lie beyond a torn tail.
        Ok(self.source.block_count())
    }

    fn room(&self) -> usize {
        PAYLOAD_WORDS - self.waiting.len() % BLOCK_WORDS
    }

    /// Pads the open block and ends it with its checksum.
    fn seal(&mut self) -> Result<()> {
        let start = self.waiting.len() / BLOCK_WORDS * BLOCK_WORDS;
        self.waiting.resize(start + PAYLOAD_WORDS, 0);
        let checksum = checksum(&self.waiting[start..], (self.end + start) / BLOCK_WORDS);
        self.waiting.extend(checksum);
        if self.waiting.len() >= BUFFER_WORDS { self.write_waiting() } else { Ok(()) }
    }

    fn write_waiting(&mut self) -> Result<()> {
        if !self.waiting.is_empty() {
            self.guarded("write", |this| {
                this.source.disk.write(file_offset(this.end), bytemuck::cast_slice(&this.waiting))
            })?;
            self.end += self.waiting.len();
            self.waiting.clear();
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
            |this: &Self| (UNIT_WORDS - (this.end + this.waiting.len()) % UNIT_WORDS) % UNIT_WORDS;
        if padding(self) + words.len() > self.room() {
            self.seal()?;
        }
        let start = self.waiting.len() + padding(self);
        let id =
            Id::in_file(self.end + start).ok_or_else(|| FileProblem::Full.at(&self.source.path))?;
        self.waiting.resize(start, 0);
        self.waiting.extend_from_slice(words);
        if self.written.len() >= self.most_remembered {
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
            return self.waiting[start..].starts_with(words);
        }
        let mut stored = vec![0; words.len()];
        self.source.disk.read(file_offset(id.word()), bytemuck::cast_slice_mut(&mut stored)).is_ok()
            && stored == words
    }
}

/// The table takes its buckets from a hash's low bits, and its tags from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Sink for Appender {
    fn brick(&mut self, brick: PackedBrick<'_>) -> Result<Id> {
        self.node(brick.words(), &[])
    }

    fn branch(&mut self, children: [Id; 8], summary: Summary) -> Result<Id> {
        self.node(&branch_words(children, summary), &children)
    }
}
