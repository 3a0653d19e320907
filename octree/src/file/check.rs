//! Verifying everything that a commit refers to.

use std::sync::Arc;

use hashbrown::HashSet;

use super::head::Head;
use super::record;
use super::source::Source;
use crate::block::{BLOCK_BYTES, BODY_OFFSET, Blocks, PAYLOAD_WORDS};
use crate::error::{Attempt, Result};
use crate::node::{BRANCH_WORDS, Id, Nodes, PackedBrick, Seen};
use crate::query::stays_in_range;
use crate::space::Level;
use crate::voxel::Voxel;

/// What a commit refers to.
pub(super) struct Live {
    /// How many blocks it would need.
    pub(super) blocks: usize,
    /// Every distinct voxel of its trees.
    pub(super) voxels: HashSet<Voxel>,
}

/// Checks every live checksum and rule.
pub(super) fn check(source: &Arc<Source>, head: &Head) -> Result<Live> {
    // A mapping of its own has verified nothing yet, and ends where the commit does.
    let words = source.disk.map(BODY_OFFSET, head.blocks * BLOCK_BYTES as usize);
    let blocks =
        Arc::new(Blocks::none(&source.path).extended(words.attempt("map the file", &source.path)?));
    let nodes = Nodes { file: &blocks, memory: &[] };
    let mut check = Check { nodes, seen: Seen::new(nodes), words: 0, voxels: HashSet::new() };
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
    Ok(Live { blocks: (check.words + record_words).div_ceil(PAYLOAD_WORDS), voxels: check.voxels })
}

struct Check<'a> {
    nodes: Nodes<'a>,
    seen: Seen,
    words: usize,
    voxels: HashSet<Voxel>,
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

    fn voxel(&mut self, voxel: Voxel, word: usize) -> Result<()> {
        self.voxels.insert(voxel);
        if voxel.is_valid() {
            Ok(())
        } else {
            Err(self.nodes.file.malformed(word, "air or unset is marked as ground"))
        }
    }
}
