//! The one writer of a file, and the order of a commit's steps.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;

use super::appender::Appender;
use super::head::{Head, MAX_SECTIONS};
use super::mapped_file::MappedFile;
use super::record::{self, Contents, Record, RecordId};
use crate::error::{Error, Result};
use crate::node::{ForwardingTable, copy};
use crate::tree::{NodePool, Root, Tree};

/// Appends and commits. It holds the file's lock for as long as it lives.
pub(super) struct Writer {
    pub(super) appender: Appender,
    /// The last commit.
    pub(super) head: Head,
    /// The pool of the store that this writer serves, whose ids are the keys of `saved`.
    pool: Option<NodePool>,
    /// The id in the file of each saved node of `pool`. A commit leaves nodes in memory under their
    /// old ids, so that no view has to start over; the next collection swaps them for these.
    pub(super) saved: ForwardingTable,
}

/// The records that a commit wrote, each with its place.
#[derive(Default)]
pub(super) struct WrittenRecords {
    words: HashMap<RecordId, usize>,
    records: Vec<(Record, usize)>,
}

impl WrittenRecords {
    /// Points the records at the file, once the commit is sure to last.
    pub(super) fn mark_saved(self, source: &Arc<MappedFile>) {
        for (record, word) in self.records {
            record.mark_saved(source, word);
        }
    }
}

impl Writer {
    /// Takes over a locked file, to append after `blocks` blocks.
    pub(super) fn new(source: Arc<MappedFile>, head: Head, blocks: usize) -> Self {
        Self {
            appender: Appender::new(source, blocks),
            head,
            pool: None,
            saved: ForwardingTable::new(),
        }
    }

    pub(super) fn source(&self) -> &Arc<MappedFile> {
        &self.appender.source
    }

    /// Starts to serve the ids of `pool`, and gives the saved nodes of the pool before it.
    pub(super) fn switch_pool(&mut self, pool: &NodePool) -> ForwardingTable {
        self.pool = Some(pool.without_memory());
        let saved = std::mem::take(&mut self.saved);
        // After a failure, it is unknown which of them reached the disk.
        if self.appender.has_failed() { ForwardingTable::new() } else { saved }
    }

    /// Adds the nodes of `tree` that the file lacks, and gives its root there.
    pub(super) fn write_tree(&mut self, tree: &Tree) -> Result<Root> {
        let is_own = self.pool.as_ref().is_some_and(|pool| tree.pool.shares(tree.root.id, pool));
        let moves = if is_own { &mut self.saved } else { &mut ForwardingTable::new() };
        let shares_file = self.appender.source.owns(&tree.pool.file);
        let id = copy(
            tree.nodes(),
            tree.root.id,
            tree.root.level,
            shares_file,
            moves,
            &mut self.appender,
        )?;
        Ok(Root { id, ..tree.root })
    }

    /// Makes `sections` the file's content. With nothing new, it writes nothing.
    pub(super) fn commit(
        &mut self,
        sections: &BTreeMap<u32, Record>,
        live_blocks: Option<usize>,
    ) -> Result<WrittenRecords> {
        if sections.len() > MAX_SECTIONS {
            return Err(Error::InvalidNumber {
                what: "the number of sections",
                value: sections.len() as f64,
                expected: "at most 252",
            });
        }
        self.appender.guarded("write", |_| Ok(()))?;
        let mut written = WrittenRecords::default();
        let place = |(&kind, record)| Ok((kind, self.write_record(record, &mut written)?));
        let sections = sections.iter().map(place).collect::<Result<Vec<_>>>()?;
        let live_blocks = live_blocks.unwrap_or(self.head.live_blocks);
        if (&sections, live_blocks) == (&self.head.sections, self.head.live_blocks) {
            return Ok(written);
        }
        let blocks = self.appender.flush()?;
        let live_blocks = live_blocks.min(blocks);
        let head = Head {
            slot: 1 - self.head.slot,
            sequence: self.head.sequence + 1,
            blocks,
            live_blocks,
            sections,
        };
        // Without this sync, the head could reach the disk before the blocks that it names.
        self.appender.guarded("sync", |file| file.source.disk.sync())?;
        self.write_head(head)?;
        Ok(written)
    }

    pub(super) fn write_head(&mut self, head: Head) -> Result<()> {
        self.appender.guarded("write the head", |file| head.write(&*file.source.disk))?;
        self.appender.guarded("sync", |file| file.source.disk.sync())?;
        self.head = head;
        Ok(())
    }

    /// Writes `top` after all that it links. Chains can be long, so this keeps its own stack.
    fn write_record(&mut self, top: &Record, written: &mut WrittenRecords) -> Result<usize> {
        if let Some(word) = self.place_of(top, written) {
            return Ok(word);
        }
        let mut stack: Vec<(Record, Contents, Vec<usize>)> = Vec::new();
        let mut open = (top.clone(), top.load()?, Vec::new());
        loop {
            let (record, contents, links) = &mut open;
            if let Some(link) = contents.links.get(links.len()).cloned() {
                match self.place_of(&link, written) {
                    Some(word) => links.push(word),
                    None => stack.push(std::mem::replace(
                        &mut open,
                        (link.clone(), link.load()?, Vec::new()),
                    )),
                }
                continue;
            }
            let word = self.write_contents(contents, links)?;
            written.words.insert(record.identity(), word);
            written.records.push((record.clone(), word));
            let Some(parent) = stack.pop() else { return Ok(word) };
            open = parent;
        }
    }

    fn place_of(&self, record: &Record, written: &mut WrittenRecords) -> Option<usize> {
        record.word_in(self.source()).or_else(|| {
            // One stored record can have several handles, and each has to learn its new place.
            let word = *written.words.get(&record.identity())?;
            written.records.push((record.clone(), word));
            Some(word)
        })
    }

    fn write_contents(&mut self, contents: &Contents, links: &[usize]) -> Result<usize> {
        let roots = contents
            .trees
            .iter()
            .map(|tree| self.write_tree(&tree.pin()))
            .collect::<Result<Vec<_>>>()?;
        let Some(words) = record::encode(&contents.bytes, &roots, links) else {
            return Err(Error::InvalidNumber {
                what: "a record's size",
                value: contents.bytes.len() as f64,
                expected: "under 4 GiB",
            });
        };
        self.appender.append(&words)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // Records may keep the file open long after this. If unlocking fails, closing it unlocks.
        let _ = self.source().disk.unlock();
    }
}
