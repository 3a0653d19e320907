//! Verifying everything that a commit refers to.

use std::sync::Arc;

use hashbrown::HashSet;

use super::head::Head;
use super::record;
use super::source::Source;
use crate::block::{BLOCK_BYTES, BODY_OFFSET, Blocks, PAYLOAD_WORDS};
use crate::error::{Attempt, Result};
use crate::node::{BRANCH_WORDS, Id, Nodes, PackedBrick, UNIT_WORDS};
use crate::query::stays_in_range;
use crate::space::Level;
use crate::voxel::Voxel;

/// Checks every live checksum and rule, and gives the number of blocks that the live data needs.
pub(super) fn check(source: &Arc<Source>, head: &Head) -> Result<usize> {
    // A mapping of its own has verified nothing yet, and ends where the commit does.
    let words = source.disk.map(BODY_OFFSET, head.blocks * BLOCK_BYTES as usize);
    let blocks =
        Arc::new(Blocks::none(&source.path).extended(words.attempt("map the file", &source.path)?));
    let mut check =
        Check { nodes: Nodes { file: &blocks, memory: &[] }, seen: Seen::new(&blocks), words: 0 };
    let mut pending: Vec<usize> = head.sections.iter().map(|&(_, word)| word).collect();
    let mut seen: HashSet<usize> = pending.iter().copied().collect();
    let mut record_words = 0;
    while let Some(word) = pending.pop() {
        let contents = record::decode(source, &blocks, word)?;
        record_words += record::encoded_words(&contents);
        if record_words > blocks.unverified().len() {
            return Err(blocks.malformed(word, "records overlap"));
        }
        for tree in &contents.trees {
            let root = tree.pin().root;
            check.node(root.id, root.level, word)?;
            if root.shrunk(check.nodes)? != root {
                return Err(blocks.malformed(word, "a root is larger than its content needs"));
            }
            if !stays_in_range(&tree.pin())? {
                return Err(
                    blocks.malformed(word, "a tree has voxels beyond the range of coordinates")
                );
            }
        }
        pending.extend(
            contents
                .links
                .iter()
                .filter_map(|link| link.word_in(source))
                .filter(|&word| seen.insert(word)),
        );
    }
    Ok((check.words + record_words).div_ceil(PAYLOAD_WORDS))
}

struct Check<'a> {
    nodes: Nodes<'a>,
    seen: Seen,
    words: usize,
}

/// The nodes that have been checked, in about a fiftieth of the file's size.
struct Seen {
    /// For each of the two lowest levels, which have nearly all the nodes: a bit for each unit.
    low: [Vec<u64>; 2],
    high: HashSet<(Id, Level)>,
}

impl Seen {
    fn new(blocks: &Blocks) -> Self {
        let units = blocks.unverified().len() / UNIT_WORDS + 1;
        Self { low: [(); 2].map(|()| vec![0; units.div_ceil(64)]), high: HashSet::new() }
    }

    /// Tells whether the node is new.
    fn insert(&mut self, id: Id, level: Level) -> bool {
        let unit = id.word() / UNIT_WORDS;
        let low = self.low.get_mut(usize::from(level.get() - Level::BRICK.get()));
        match low.and_then(|bits| bits.get_mut(unit / 64)) {
            Some(bits) => std::mem::replace(bits, *bits | 1 << (unit % 64)) != *bits,
            None => self.high.insert((id, level)),
        }
    }
}

impl Check<'_> {
    /// `parent` is the word that takes the blame for a bud, which has no place of its own.
    fn node(&mut self, id: Id, level: Level, parent: usize) -> Result<()> {
        if let Some(voxel) = id.as_bud() {
            return self.voxel(voxel, parent);
        }
        if !self.seen.insert(id, level) {
            return Ok(());
        }
        if level == Level::BRICK {
            return self.brick(id);
        }
        let children = self.nodes.children(id)?;
        children.into_iter().try_for_each(|child| self.node(child, level.below(), id.word()))?;
        self.words += BRANCH_WORDS;
        if children[0].is_bud() && children == [children[0]; 8] {
            return Err(self.nodes.malformed(id, "eight equal buds are not collapsed"));
        }
        if self.nodes.summary(id, level)? != self.nodes.summarize(children, level)? {
            return Err(self.nodes.malformed(id, "a summary does not match its children"));
        }
        Ok(())
    }

    fn brick(&mut self, id: Id) -> Result<()> {
        let stored = self.nodes.packed(id)?;
        let mut brick = stored.unpack();
        brick.masks().iter().try_for_each(|&(voxel, _)| self.voxel(voxel, id.word()))?;
        let mut words = Vec::new();
        if brick.masks().len() > 1 {
            PackedBrick::pack(&mut brick, &mut words);
        }
        self.words += words.len();
        if words == stored.words() {
            Ok(())
        } else {
            Err(self.nodes.malformed(id, "a brick is not in its one packed form"))
        }
    }

    fn voxel(&self, voxel: Voxel, word: usize) -> Result<()> {
        if voxel.is_valid() {
            Ok(())
        } else {
            Err(self.nodes.file.malformed(word, "air or unset is marked as ground"))
        }
    }
}
