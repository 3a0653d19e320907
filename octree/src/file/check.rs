//! Walking everything that a commit refers to, to verify it or to measure it.

use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashSet;

use super::head::Head;
use super::mapped_file::MappedFile;
use super::record;
use crate::error::{IoContext, Result};
use crate::mapped_blocks::{BLOCK_BYTES, BODY_OFFSET, MappedBlocks, PAYLOAD_WORDS};
use crate::node::{BRANCH_WORDS, Id, Nodes, PackedBrick, VisitedSet};
use crate::query::stays_in_range;
use crate::space::Level;
use crate::tree::Tree;
use crate::voxel::Voxel;

/// Checks every live checksum and rule, and gives the distinct voxels of all the trees.
pub(super) fn check(source: &Arc<MappedFile>, head: &Head) -> Result<BTreeSet<Voxel>> {
    let live = LiveSet::of(source, head)?;
    let mut validator =
        Validator { nodes: live.nodes(), voxels: HashSet::new(), words: Vec::new() };
    let mut seen = VisitedSet::new(live.nodes());
    for (tree, record) in &live.trees {
        let root = tree.root;
        root.id.as_bud().map_or(Ok(()), |voxel| validator.voxel(voxel, *record))?;
        seen.visit(live.nodes(), root.id, root.level, |id, level| validator.node(id, level))?;
        if root.shrunk(live.nodes())? != root {
            return Err(live.blocks.malformed(*record, "a root is larger than its content needs"));
        }
        if !stays_in_range(tree)? {
            return Err(live
                .blocks
                .malformed(*record, "a tree has voxels beyond the range of coordinates"));
        }
    }
    Ok(validator.voxels.into_iter().collect())
}

/// How many blocks the commit would need with no garbage.
pub(super) fn live_blocks(source: &Arc<MappedFile>, head: &Head) -> Result<usize> {
    let live = LiveSet::of(source, head)?;
    let nodes = live.nodes();
    let mut words = live.record_words;
    let mut seen = VisitedSet::new(nodes);
    for (tree, _) in &live.trees {
        seen.visit(nodes, tree.root.id, tree.root.level, |id, level| {
            words +=
                if level == Level::BRICK { nodes.packed(id)?.words().len() } else { BRANCH_WORDS };
            Ok(())
        })?;
    }
    Ok(words.div_ceil(PAYLOAD_WORDS))
}

/// The trees and records that a commit refers to.
struct LiveSet {
    /// A fresh mapping, which has verified nothing yet, and ends where the commit does.
    blocks: Arc<MappedBlocks>,
    /// Each tree, with the word at which its record starts.
    trees: Vec<(Tree, usize)>,
    record_words: usize,
}

impl LiveSet {
    fn of(source: &Arc<MappedFile>, head: &Head) -> Result<Self> {
        let words = source.disk.map(BODY_OFFSET, head.blocks * BLOCK_BYTES as usize);
        let blocks =
            MappedBlocks::none(&source.path).extended(words.context("map the file", &source.path)?);
        let mut live = Self { blocks: Arc::new(blocks), trees: Vec::new(), record_words: 0 };
        let mut seen = HashSet::new();
        let mut pending: Vec<usize> = head.sections.iter().map(|&(_, word)| word).collect();
        while let Some(word) = pending.pop() {
            if !seen.insert(word) {
                continue;
            }
            let contents = record::decode(source, &live.blocks, word)?;
            live.record_words += record::encoded_words(&contents);
            if live.record_words > live.blocks.unverified().len() {
                return Err(live.blocks.malformed(word, "records overlap"));
            }
            live.trees.extend(contents.trees.iter().map(|tree| (tree.pin(), word)));
            pending.extend(contents.links.iter().filter_map(|link| link.word_in(source)));
        }
        Ok(live)
    }

    fn nodes(&self) -> Nodes<'_> {
        Nodes { file: &self.blocks, memory: &[] }
    }
}

/// Checks nodes against the format's invariants, and gathers their voxels.
struct Validator<'a> {
    nodes: Nodes<'a>,
    voxels: HashSet<Voxel>,
    /// Scratch space to pack a brick in.
    words: Vec<u32>,
}

impl Validator<'_> {
    fn node(&mut self, id: Id, level: Level) -> Result<()> {
        if level == Level::BRICK {
            return self.brick(id);
        }
        let children = self.nodes.children(id)?;
        children
            .into_iter()
            .filter_map(Id::as_bud)
            .try_for_each(|voxel| self.voxel(voxel, id.word()))?;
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
        let mut brick = self.nodes.brick(id)?;
        brick.masks().iter().try_for_each(|&(voxel, _)| self.voxel(voxel, id.word()))?;
        if !self.nodes.crossings(id)?.are_valid() {
            return Err(self.nodes.malformed(id, "a crossing is out of range"));
        }
        self.words.clear();
        PackedBrick::pack(&mut brick, &mut self.words);
        if self.words == stored.words() {
            Ok(())
        } else {
            Err(self.nodes.malformed(id, "a brick is not in its one packed form"))
        }
    }

    /// Checks a voxel. An error points at `word`, since a bud has no place of its own in the file.
    fn voxel(&mut self, voxel: Voxel, word: usize) -> Result<()> {
        self.voxels.insert(voxel);
        if voxel.is_valid() {
            Ok(())
        } else {
            Err(self.nodes.file.malformed(word, "air or unset is marked as ground"))
        }
    }
}
