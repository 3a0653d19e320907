//! Removing the crossings that an edit has buried.
//!
//! A crossing survives only while its far end is not ground. That end may lie in another node, so
//! edits leave the rule to this one walk after them. The walk skips every node that has the same
//! six neighbours as in a tree with no buried crossings, and so costs no more than the edit did.

use hashbrown::HashMap;

use super::neighborhood::Neighborhood;
use crate::error::Result;
use crate::node::{Draft, Nodes, Part, with_neighbor};
use crate::space::{Direction, Level};
use crate::tree::Root;

/// Drafts `root` without its buried crossings. The `sound` roots, of the same level, have none.
pub(crate) fn prune<const N: usize>(
    nodes: Nodes<'_>,
    draft: &mut Draft,
    root: Root,
    sound: [Root; N],
) -> Result<Part> {
    let mut walk = Prune { nodes, draft, memo: HashMap::new() };
    walk.node(Neighborhood::root(root), sound.map(Neighborhood::root), root.level)
}

struct Prune<'a> {
    nodes: Nodes<'a>,
    draft: &'a mut Draft,
    /// Results for chunks and larger nodes only, so that the table stays small in the largest
    /// import.
    memo: HashMap<(Neighborhood, Level), Part>,
}

impl Prune<'_> {
    fn node<const N: usize>(
        &mut self,
        this: Neighborhood,
        sound: [Neighborhood; N],
        level: Level,
    ) -> Result<Part> {
        if sound.contains(&this) || !self.nodes.has_crossings(this.center, level)? {
            return Ok(Part::Ready(this.center));
        }
        if level == Level::BRICK {
            return self.brick(this);
        }
        let is_remembered = level >= Level::CHUNK;
        if is_remembered && let Some(&part) = self.memo.get(&(this, level)) {
            return Ok(part);
        }
        let children = this.children(self.nodes)?;
        let mut sound_children = [children; N];
        for (children, sound) in sound_children.iter_mut().zip(sound) {
            *children = sound.children(self.nodes)?;
        }
        let old = children.map(|child| child.center);
        let mut parts = old.map(Part::Ready);
        for (octant, part) in parts.iter_mut().enumerate() {
            let sound = std::array::from_fn::<_, N, _>(|tree| sound_children[tree][octant]);
            *part = self.node(children[octant], sound, level.below())?;
        }
        let part = self.draft.rebuilt(this.center, old, parts, level);
        if is_remembered {
            self.memo.insert((this, level), part);
        }
        Ok(part)
    }

    /// Prunes the crossings that leave a brick. Packing has already pruned those that end inside
    /// it.
    fn brick(&mut self, this: Neighborhood) -> Result<Part> {
        let crossings = self.nodes.crossings(this.center)?;
        let mut buried = [0; 6];
        for direction in Direction::ALL {
            let leaving = crossings.mask(direction) & with_neighbor(direction, 0, u64::MAX);
            if leaving != 0 {
                let ground = self.nodes.ground(this.neighbors[direction.index()])?;
                buried[direction.index()] = leaving & with_neighbor(direction, 0, ground);
            }
        }
        if buried == [0; 6] {
            return Ok(Part::Ready(this.center));
        }
        let mut brick = self.nodes.brick(this.center)?;
        for (direction, voxels) in Direction::ALL.into_iter().zip(buried) {
            brick.remove_crossings(direction, voxels);
        }
        Ok(self.draft.brick(&mut brick))
    }
}
