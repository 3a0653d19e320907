//! Records: everything in a file that is not a node.
//!
//! A record is a run of words, which may go on from one block's payload into the next:
//!
//! ```text
//! │ counts of bytes, trees and links │ two words a tree │ two words a link │ the bytes │
//! ```
//!
//! The octree gives the bytes no meaning. It knows only which trees and earlier records each one
//! refers to, and that is enough to commit, check and compact sections that it has never heard of.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use super::mapped_file::MappedFile;
use crate::error::Result;
use crate::mapped_blocks::{BLOCK_WORDS, MappedBlocks, PAYLOAD_WORDS};
use crate::node::Id;
use crate::snapshot::Snapshot;
use crate::space::Level;
use crate::tree::{NodePool, Root, Tree};
use crate::voxel::Voxel;

/// What a [`Record`] holds.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    /// Opaque data, under 4 GiB.
    pub bytes: Vec<u8>,
    /// Trees that are saved with the record.
    pub trees: Vec<Snapshot>,
    /// Other records that are saved with it.
    pub links: Vec<Record>,
}

/// An immutable piece of a world file: bytes, trees and links to other records.
///
/// A record is written once, by the first commit that reaches it, and later commits share it.
/// From then on it takes no memory, and [`Store::read`](crate::Store::read) loads it on demand.
#[derive(Clone)]
pub struct Record(Arc<Mutex<Location>>);

#[derive(Clone)]
pub(super) enum Location {
    Memory(Contents),
    File { source: Arc<MappedFile>, word: usize },
}

/// Tells records apart for as long as they are held.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RecordId(usize, usize);

impl Record {
    /// A record that has not been saved yet.
    pub fn new(contents: Contents) -> Self {
        Self(Arc::new(Mutex::new(Location::Memory(contents))))
    }

    pub(super) fn stored(source: &Arc<MappedFile>, word: usize) -> Self {
        Self(Arc::new(Mutex::new(Location::File { source: source.clone(), word })))
    }

    /// Where the record lies in `file`, if it does.
    pub(super) fn word_in(&self, file: &Arc<MappedFile>) -> Option<usize> {
        match &*self.0.lock() {
            Location::File { source, word } if Arc::ptr_eq(source, file) => Some(*word),
            _ => None,
        }
    }

    pub(super) fn identity(&self) -> RecordId {
        match &*self.0.lock() {
            Location::Memory(_) => RecordId(Arc::as_ptr(&self.0).addr(), 0),
            Location::File { source, word } => RecordId(Arc::as_ptr(source).addr(), *word),
        }
    }

    /// Drops the contents from memory, now that a commit holds them at `word`.
    pub(super) fn mark_saved(&self, source: &Arc<MappedFile>, word: usize) {
        let _contents =
            std::mem::replace(&mut *self.0.lock(), Location::File { source: source.clone(), word });
    }

    /// Loads the record's contents. The trees belong to no store, unlike those that
    /// [`Store::read`](crate::Store::read) gives.
    pub fn load(&self) -> Result<Contents> {
        let place = self.0.lock().clone();
        match place {
            Location::Memory(contents) => Ok(contents),
            Location::File { source, word } => decode(&source, &source.blocks()?, word),
        }
    }
}

impl Drop for Record {
    /// Unlinks in a loop, since dropping a long unsaved chain by recursion would overflow the stack.
    fn drop(&mut self) {
        let take_links = |record: &mut Self| match Arc::get_mut(&mut record.0).map(Mutex::get_mut) {
            Some(Location::Memory(contents)) => std::mem::take(&mut contents.links),
            _ => Vec::new(),
        };
        let mut orphans = take_links(self);
        while let Some(mut orphan) = orphans.pop() {
            orphans.append(&mut take_links(&mut orphan));
        }
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record")
            .field("is_saved", &matches!(*self.0.lock(), Location::File { .. }))
            .finish()
    }
}

/// The words of a record, or `None` if a count does not fit.
pub(super) fn encode(bytes: &[u8], roots: &[Root], links: &[usize]) -> Option<Vec<u32>> {
    let counts = [bytes.len(), roots.len(), links.len()].map(|count| u32::try_from(count).ok());
    let mut words: Vec<u32> = counts.into_iter().collect::<Option<_>>()?;
    for root in roots {
        words.extend([
            root.id.0,
            u32::from(root.background.bits()) | u32::from(root.level.get()) << 16,
        ]);
    }
    words.extend(links.iter().flat_map(|&word| bytemuck::cast::<u64, [u32; 2]>(word as u64)));
    let start = words.len();
    words.resize(start + bytes.len().div_ceil(4), 0);
    bytemuck::cast_slice_mut(&mut words[start..])[..bytes.len()].copy_from_slice(bytes);
    Some(words)
}

/// How many words a record takes.
pub(super) fn encoded_words(contents: &Contents) -> usize {
    3 + 2 * (contents.trees.len() + contents.links.len()) + contents.bytes.len().div_ceil(4)
}

pub(super) fn decode(
    source: &Arc<MappedFile>,
    blocks: &Arc<MappedBlocks>,
    start: usize,
) -> Result<Contents> {
    let mut cursor = Cursor { blocks, word: start };
    let counts = cursor.take(3)?;
    let mut pairs = |count: u32| cursor.take((count as usize).saturating_mul(2));
    let roots = pairs(counts[1])?;
    let links = pairs(counts[2])?;
    let bytes = cursor.take((counts[0] as usize).div_ceil(4))?;

    let pool = NodePool::of_file(blocks.clone());
    let tree = |pair: &[u32]| {
        let id = Id(pair[0]);
        let background = Voxel::from_bits(pair[1] as u16);
        let level = u8::try_from(pair[1] >> 16)
            .ok()
            .and_then(Level::new)
            .filter(|&level| level >= Level::CHUNK)?;
        let comes_before = id.is_bud() || (!id.is_in_memory() && id.word() < start);
        let tree =
            || Snapshot::new(Tree { pool: pool.clone(), root: Root { id, level, background } });
        (comes_before && background.is_valid()).then(tree)
    };
    let link = |pair: &[u32]| {
        let word = usize::try_from(u64::from(pair[0]) | u64::from(pair[1]) << 32).ok()?;
        (word < start).then(|| Record::stored(source, word))
    };
    let trees = roots.chunks_exact(2).map(tree).collect::<Option<_>>();
    let links = links.chunks_exact(2).map(link).collect::<Option<_>>();
    Ok(Contents {
        bytes: bytemuck::cast_slice(&bytes)[..counts[0] as usize].to_vec(),
        trees: trees.ok_or_else(|| blocks.malformed(start, "a record names an impossible root"))?,
        links: links.ok_or_else(|| {
            blocks.malformed(start, "a record does not come after those that it links")
        })?,
    })
}

struct Cursor<'a> {
    blocks: &'a MappedBlocks,
    word: usize,
}

impl Cursor<'_> {
    /// Reads `count` words. The result grows with what is really read, so a false count cannot
    /// exhaust memory.
    fn take(&mut self, count: usize) -> Result<Vec<u32>> {
        let mut words = Vec::new();
        while words.len() < count {
            if self.word % BLOCK_WORDS == PAYLOAD_WORDS {
                self.word = self.word.saturating_add(BLOCK_WORDS - PAYLOAD_WORDS);
            }
            let rest = self.blocks.starting_at(self.word)?;
            let taken = &rest[..rest.len().min(count - words.len())];
            words.extend_from_slice(taken);
            self.word += taken.len();
        }
        Ok(words)
    }
}
