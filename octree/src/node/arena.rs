//! The nodes that live in memory, deduplicated by hash-consing.
//!
//! A new node is looked up by its content before it is stored, so equal subtrees get one id.
//! Careil, Billeter and Eisemann edit voxel DAGs in the same way ("Interactively Modifying
//! Compressed Sparse Voxel Representations", 2020).

use fearless_simd::{Simd, dispatch};

use super::copy::NodeSink;
use super::id::Id;
use super::nodes::{BRANCH_WORDS, branch_words};
use super::packed::PackedBrick;
use super::prepared::PreparedDraft;
use super::summary::Summary;
use super::table::{Hash, InternTable};
use crate::error::{Error, Result};
use crate::mapping::{AppendOnlyVec, SharedWords};
use crate::simd;

/// The likely duplicate of a node is prefetched this many nodes ahead, and its bucket twice as
/// many.
const PREFETCH_DISTANCE: usize = 12;

/// Append-only storage, with the table that finds a node by its content.
pub(crate) struct Arena {
    words: AppendOnlyVec,
    table: InternTable,
}

impl Arena {
    pub(crate) fn new() -> Self {
        Self { words: AppendOnlyVec::with_capacity(0), table: InternTable::new() }
    }

    /// Interns a draft, and gives the id of each of its nodes.
    pub(crate) fn adopt(&mut self, prepared: &PreparedDraft<'_>) -> Result<Vec<Id>> {
        let mut ids = vec![Id::ABOVE_ROOT; prepared.draft.len()];
        if !ids.is_empty() {
            dispatch!(simd::level(), simd => self.intern_all(simd, prepared, &mut ids))?;
        }
        Ok(ids)
    }

    /// The nodes so far, for readers on any thread.
    pub(crate) fn share(&self) -> SharedWords {
        self.words.share()
    }

    pub(crate) fn words(&self) -> &[u32] {
        &self.words
    }

    /// The bytes that nodes take.
    pub(crate) fn node_bytes(&self) -> usize {
        size_of_val(&*self.words)
    }

    /// The bytes of nodes that the arena can hold without moving.
    pub(crate) fn capacity_bytes(&self) -> usize {
        4 * self.words.capacity()
    }

    /// The bytes allocated, table and spare room included.
    pub(crate) fn heap_bytes(&self) -> usize {
        self.capacity_bytes() + self.table.heap_bytes()
    }

    /// Makes room for `bytes` more of nodes like those already stored, so that adding them moves
    /// nothing.
    pub(crate) fn reserve(&mut self, bytes: usize) {
        let share = self.table.len() as f64 * bytes as f64 / self.node_bytes().max(1) as f64;
        let least = if self.node_bytes() < bytes / 8 { bytes / 32 } else { bytes / 64 };
        self.table.reserve((share as usize).clamp(least, bytes / 24));
        // This is twice the words that were asked for, since pages that are never touched cost
        // nothing.
        self.words.reallocate(bytes / 2);
    }

    /// Gives back most of the room that growth left spare.
    pub(crate) fn trim(&mut self) {
        let spare = self.words.len() / 128;
        if self.words.capacity() > self.words.len() + 2 * spare {
            self.words.reallocate(spare);
        }
        self.table.trim();
    }

    /// Gives each drafted node its id, by its number.
    #[inline(always)]
    fn intern_all<S: Simd>(
        &mut self,
        simd: S,
        prepared: &PreparedDraft<'_>,
        ids: &mut [Id],
    ) -> Result<()> {
        self.table.reserve(ids.len());
        for (step, brick) in prepared.draft.bricks.iter().enumerate() {
            let hash = self.look_ahead(simd, &prepared.hashes, step);
            ids[brick.number()] = self.intern(simd, hash, prepared.draft.words_of(brick))?;
        }
        let mut nodes = Vec::new();
        let mut hashes = Vec::new();
        // A branch's hash needs its children's ids, so branches go a level at a time. Within a
        // level all hashes are known beforehand, which lets their buckets be prefetched.
        for level in prepared.branches.chunk_by(|a, b| a.level == b.level) {
            nodes.resize(level.len(), [0; BRANCH_WORDS]);
            hashes.resize(level.len(), Hash::default());
            for ((branch, node), hash) in level.iter().zip(&mut nodes).zip(&mut hashes) {
                let (children, summary) = prepared.resolve(branch, ids);
                *node = branch_words(children, summary);
                *hash = Hash::of_branch(&children);
            }
            for (step, (branch, node)) in level.iter().zip(&nodes).enumerate() {
                let hash = self.look_ahead(simd, &hashes, step);
                ids[branch.number as usize] = self.intern(simd, hash, node)?;
            }
        }
        Ok(())
    }

    /// Gives hash number `now`, and fetches what the searches for the next ones will read.
    #[inline(always)]
    fn look_ahead<S: Simd>(&self, simd: S, hashes: &[Hash], now: usize) -> Hash {
        let from = if now == 0 { 0 } else { now + 2 * PREFETCH_DISTANCE };
        for &hash in
            hashes.get(from..hashes.len().min(now + 2 * PREFETCH_DISTANCE + 1)).unwrap_or_default()
        {
            self.table.prefetch(hash);
        }
        if let Some(&soon) = hashes.get(now + PREFETCH_DISTANCE) {
            simd::prefetch(&self.words, self.table.guess(simd, soon).map_or(0, Id::word_in_memory));
        }
        hashes[now]
    }

    #[inline(always)]
    fn intern<S: Simd>(&mut self, simd: S, hash: Hash, node: &[u32]) -> Result<Id> {
        // The first word gives a brick's length, so a matching start is a matching brick.
        match self
            .table
            .find(simd, hash, |id| starts_with(&self.words[id.word_in_memory()..], node))
        {
            Ok(id) => Ok(id),
            Err(vacancy) => {
                let Some(id) = Id::in_memory(self.words.len()) else {
                    return Err(Error::MemoryFull);
                };
                self.words.extend(node);
                self.table.insert(vacancy, hash, id);
                Ok(id)
            }
        }
    }

    fn intern_one(&mut self, hash: Hash, node: &[u32]) -> Result<Id> {
        self.table.reserve(1);
        dispatch!(simd::level(), simd => self.intern(simd, hash, node))
    }
}

impl NodeSink for Arena {
    fn brick(&mut self, brick: PackedBrick<'_>) -> Result<Id> {
        self.intern_one(Hash::of_brick(brick.words()), brick.words())
    }

    fn branch(&mut self, children: [Id; 8], summary: Summary) -> Result<Id> {
        self.intern_one(Hash::of_branch(&children), &branch_words(children, summary))
    }
}

/// Whether `words` start with `node`. Nodes are too short for a call to `memcmp` to pay.
#[inline(always)]
fn starts_with(words: &[u32], node: &[u32]) -> bool {
    let Some(words) = words.get(..node.len()) else { return false };
    if (3..=6).contains(&node.len()) {
        let differing = |at: usize| words[at] ^ node[at];
        let rest = node.len() - 3;
        return (0..3).fold(0, |all, at| all | differing(at) | differing(rest + at)) == 0;
    }
    words.iter().zip(node).fold(0, |differing, (a, b)| differing | a ^ b) == 0
}
