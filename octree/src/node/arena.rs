//! The nodes that live in memory, each stored once.

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

use super::copy::Sink;
use super::draft::{Draft, Drafted, Part};
use super::id::Id;
use super::nodes::{Nodes, branch_words};
use super::packed::PackedBrick;
use super::summary::Summary;
use crate::block::Blocks;
use crate::error::{Error, Result};
use crate::mapping::{AppendOnly, Words};

/// A table that reaches this many nodes starts again, which costs sharing but never content.
const TABLE_LIMIT: usize = 7 << 21;

/// The hash of a node's content. It only finds candidates: a hit is confirmed word by word.
#[inline]
pub(crate) fn content_hash(words: &[u32]) -> u64 {
    let hash = xxh3_64(bytemuck::cast_slice(words));
    // Unit tests of this crate run with a hash so weak that collisions are the rule.
    if cfg!(test) { hash & 0xFF } else { hash }
}

/// Append-only storage, with the tables that find a node by its content.
pub(crate) struct Arena {
    words: AppendOnly,
    // A brick's words could equal a branch's by chance, and must not be taken for one.
    bricks: HashTable<Id>,
    branches: HashTable<Id>,
}

impl Arena {
    pub(crate) fn new() -> Self {
        Self {
            words: AppendOnly::with_capacity(0),
            bricks: HashTable::new(),
            branches: HashTable::new(),
        }
    }

    /// Interns a draft, whose ready parts name nodes here or in `file`, and gives the id of `top`.
    pub(crate) fn adopt(&mut self, file: &Blocks, draft: &Draft, top: Part) -> Result<Id> {
        let mut ids = Vec::with_capacity(draft.nodes.len());
        let resolve = |part, ids: &[Id]| match part {
            Part::Ready(id) => id,
            Part::Drafted(number) => ids[number as usize],
        };
        for node in &draft.nodes {
            ids.push(match *node {
                Drafted::Brick(start) => self.brick(PackedBrick::trusted(&draft.words[start..]))?,
                Drafted::Branch(parts, level) => {
                    let mut children = [Id::ABOVE_ROOT; 8];
                    for (child, part) in children.iter_mut().zip(parts) {
                        *child = resolve(part, &ids);
                    }
                    self.intern_branch(children, |memory| {
                        Nodes { file, memory }.summarize(children, level)
                    })?
                }
            });
        }
        Ok(resolve(top, &ids))
    }

    /// The nodes so far, for readers on any thread.
    pub(crate) fn share(&self) -> Words {
        self.words.share()
    }

    pub(crate) fn words(&self) -> &[u32] {
        &self.words
    }

    /// The bytes that nodes take.
    pub(crate) fn node_bytes(&self) -> usize {
        size_of_val(&*self.words)
    }

    /// The bytes of nodes that it can hold without moving.
    pub(crate) fn capacity_bytes(&self) -> usize {
        4 * self.words.capacity()
    }

    /// The bytes allocated, tables and spare room included.
    pub(crate) fn heap_bytes(&self) -> usize {
        self.capacity_bytes() + self.bricks.allocation_size() + self.branches.allocation_size()
    }

    /// Makes room for `bytes` more of nodes like those that it has, so that adding them moves nothing.
    pub(crate) fn reserve(&mut self, bytes: usize) {
        // The mix of bricks and branches changes from place to place, so each gets more than its share.
        let more = |nodes: usize| {
            let share = nodes as f64 * bytes as f64 / self.node_bytes().max(1) as f64;
            let least = if self.node_bytes() < bytes / 8 { bytes / 48 } else { bytes / 96 };
            ((1.5 * share) as usize).clamp(least, bytes / 32)
        };
        let (bricks, branches) = (more(self.bricks.len()), more(self.branches.len()));
        // Twice the words, since pages that are never touched cost nothing.
        self.words.reallocate(bytes / 2);
        self.bricks.reserve(bricks, |&id| content_hash(brick_content(&self.words, id)));
        self.branches.reserve(branches, |&id| content_hash(branch_content(&self.words, id)));
    }

    /// Gives back most of the room that growth left spare.
    pub(crate) fn trim(&mut self) {
        let spare = self.words.len() / 32;
        if self.words.capacity() > self.words.len() + 2 * spare {
            self.words.reallocate(spare);
        }
    }

    /// The summary follows from the children, so it is only worked out for a branch that is new.
    #[inline]
    fn intern_branch(
        &mut self,
        children: [Id; 8],
        summary: impl FnOnce(&[u32]) -> Result<Summary>,
    ) -> Result<Id> {
        let content: &[u32] = bytemuck::cast_slice(&children);
        let hash = content_hash(content);
        if let Some(&id) =
            self.branches.find(hash, |id| starts_with(&self.words[id.word()..], content))
        {
            return Ok(id);
        }
        let words = branch_words(children, summary(&self.words)?);
        insert(&mut self.words, &mut self.branches, &words, hash, branch_content)
    }
}

impl Sink for Arena {
    #[inline]
    fn brick(&mut self, brick: PackedBrick<'_>) -> Result<Id> {
        let hash = content_hash(brick.words());
        // The first word gives a brick's length, so a matching start is a matching brick.
        match self.bricks.find(hash, |id| starts_with(&self.words[id.word()..], brick.words())) {
            Some(&id) => Ok(id),
            None => insert(&mut self.words, &mut self.bricks, brick.words(), hash, brick_content),
        }
    }

    fn branch(&mut self, children: [Id; 8], summary: Summary) -> Result<Id> {
        self.intern_branch(children, |_| Ok(summary))
    }
}

#[inline]
fn insert(
    words: &mut AppendOnly,
    table: &mut HashTable<Id>,
    node: &[u32],
    hash: u64,
    content: impl Fn(&[u32], Id) -> &[u32],
) -> Result<Id> {
    let Some(id) = Id::in_memory(words.len()) else { return Err(Error::MemoryFull) };
    words.extend(node);
    if table.len() == TABLE_LIMIT {
        table.clear();
    }
    let hash_of = |id: &Id| content_hash(content(words, *id));
    if table.len() == table.capacity() {
        grow(table, hash_of);
    }
    table.insert_unique(hash, id, hash_of);
    Ok(id)
}

/// Doubles a table. Each hash needs its node from memory, and the table's own growth would wait
/// for them one by one; a loop that does nothing else has many on their way at once.
#[cold]
fn grow(table: &mut HashTable<Id>, hash_of: impl Fn(&Id) -> u64 + Copy) {
    let mut ids =
        std::mem::replace(table, HashTable::with_capacity((2 * table.len()).max(14))).into_iter();
    let mut batch = Vec::with_capacity(256);
    while ids.len() > 0 {
        batch.extend(ids.by_ref().take(256).map(|id| (id, 0)));
        batch.iter_mut().for_each(|(id, hash)| *hash = hash_of(id));
        for (id, hash) in batch.drain(..) {
            table.insert_unique(hash, id, hash_of);
        }
    }
}

/// Nodes are too short for a call to `memcmp` to pay.
#[inline]
fn starts_with(words: &[u32], node: &[u32]) -> bool {
    words.get(..node.len()).is_some_and(|words| {
        words.iter().zip(node).fold(0, |differing, (a, b)| differing | a ^ b) == 0
    })
}

#[inline]
fn branch_content(words: &[u32], id: Id) -> &[u32] {
    &words[id.word()..][..8]
}

#[inline]
fn brick_content(words: &[u32], id: Id) -> &[u32] {
    PackedBrick::trusted(&words[id.word()..]).words()
}
