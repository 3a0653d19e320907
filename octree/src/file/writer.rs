//! The one writer of a file, and the order of a commit's steps.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;

use super::appender::Appender;
use super::head::{Head, MOST_SECTIONS};
use super::record::{self, Contents, Identity, Record};
use super::source::Source;
use crate::error::{Error, Result};
use crate::node::{Moves, copy};
use crate::tree::{Pool, Root, Tree};

/// Holds the file's lock for as long as it lives.
pub(super) struct Writer {
    pub(super) appender: Appender,
    /// The last commit.
    pub(super) head: Head,
    /// The ids of the store that this writer serves.
    home: Option<Pool>,
    /// Where in the file the home's nodes are. A commit leaves them in memory under their old ids,
    /// so that no view has to start over; the next collection swaps them for these.
    pub(super) saved: Moves,
}

/// The records that a commit wrote, each with its place.
#[derive(Default)]
pub(super) struct Written {
    words: HashMap<Identity, usize>,
    records: Vec<(Record, usize)>,
}

impl Written {
    /// Points the records at the file, once the commit is sure to last.
    pub(super) fn settle(self, source: &Arc<Source>) {
        for (record, word) in self.records {
            record.settle(source, word);
        }
    }
}

impl Writer {
    /// Takes over a locked file, to append after `blocks` blocks.
    pub(super) fn new(source: Arc<Source>, head: Head, blocks: usize) -> Self {
        Self { appender: Appender::new(source, blocks), head, home: None, saved: Moves::new() }
    }

    pub(super) fn source(&self) -> &Arc<Source> {
        &self.appender.source
    }

    /// Starts to serve the ids of `home`, and gives the saved nodes of the home before it.
    pub(super) fn rehome(&mut self, home: &Pool) -> Moves {
        self.home = Some(home.without_memory());
        let saved = std::mem::take(&mut self.saved);
        // After a failure, nobody knows which of them reached the disk.
        if self.appender.has_failed() { Moves::new() } else { saved }
    }

    /// Adds the nodes of `tree` that the file lacks, and gives its root there.
    pub(super) fn write_tree(&mut self, tree: &Tree) -> Result<Root> {
        let is_home = self.home.as_ref().is_some_and(|home| tree.pool.shares(tree.root.id, home));
        let moves = if is_home { &mut self.saved } else { &mut Moves::new() };
        let shares_file = self.appender.source.owns(&tree.pool.file);
        let id = copy(
            tree.nodes(),
            (tree.root.id, tree.root.level),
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
    ) -> Result<Written> {
        if sections.len() > MOST_SECTIONS {
            return Err(Error::InvalidNumber {
                what: "the number of sections",
                value: sections.len() as f64,
                expected: "at most 252",
            });
        }
        self.appender.guarded("write", |_| Ok(()))?;
        let mut written = Written::default();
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
    fn write_record(&mut self, top: &Record, written: &mut Written) -> Result<usize> {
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

    fn place_of(&self, record: &Record, written: &mut Written) -> Option<usize> {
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
