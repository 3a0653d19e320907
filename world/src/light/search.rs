//! Finding the tiles that hold a source of light.

use budwood_octree::backend::brick_masks;
use budwood_octree::{Level, Node, NodeKey, Region, Voxel};
use glam::I64Vec3;
use hashbrown::{HashMap, HashSet};

use super::flood::TILE_LEVEL;
use crate::error::Result;

/// A walk of the tree that remembers which nodes hold a source.
pub(super) struct Search<'a> {
    emits: &'a dyn Fn(Voxel) -> bool,
    known: HashMap<NodeKey, bool>,
}

impl<'a> Search<'a> {
    pub(super) fn new(emits: &'a dyn Fn(Voxel) -> bool) -> Self {
        Self { emits, known: HashMap::new() }
    }

    pub(super) fn has_source(&mut self, node: Node<'_>) -> Result<bool> {
        if let Some(voxel) = node.bud() {
            return Ok((self.emits)(voxel));
        } else if node.level().side() == 4 {
            return Ok(brick_masks(&node)?.any(|(voxel, _)| (self.emits)(voxel)));
        } else if let Some(&known) = node.key().and_then(|key| self.known.get(&key)) {
            return Ok(known);
        }
        let mut has_any = false;
        for child in node.children()? {
            has_any = has_any || self.has_source(child)?;
        }
        self.known.extend(node.key().map(|key| (key, has_any)));
        Ok(has_any)
    }

    /// Adds the corners of those in `range` that are wanted.
    pub(super) fn list(
        &mut self,
        node: Node<'_>,
        range: Region,
        is_wanted: &dyn Fn(Region) -> bool,
        corners: &mut HashSet<I64Vec3>,
    ) -> Result<()> {
        let is_cheap_to_ask = node.bud().is_some() || node.level() <= Level::CHUNK;
        if !node.region().intersection(range).is_some_and(is_wanted)
            || is_cheap_to_ask && !self.has_source(node)?
        {
            return Ok(());
        } else if node.level() == TILE_LEVEL {
            corners.insert(node.origin());
            return Ok(());
        }
        node.children()?
            .into_iter()
            .try_for_each(|child| self.list(child, range, is_wanted, corners))
    }
}
