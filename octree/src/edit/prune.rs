//! Removing the crossings that an edit has buried.
//!
//! A crossing survives only while its far end is not ground. That end may lie in another node, so
//! edits leave the rule to this one walk after them. It skips every node that stands among the same
//! neighbours as in a tree that is known to be sound, and so costs no more than the edit did.

use hashbrown::HashMap;

use super::around::Around;
use crate::error::Result;
use crate::node::{Draft, Nodes, Part, looking};
use crate::space::{Direction, Level};
use crate::tree::Root;

/// Drafts `root` without its buried crossings. The `sound` roots, of the same level, have none.
pub(crate) fn prune<const N: usize>(
    nodes: Nodes<'_>,
    draft: &mut Draft,
    root: Root,
    sound: [Root; N],
) -> Result<Part> {
    let mut walk = Prune { nodes, draft, known: HashMap::new() };
    walk.node(Around::root(root), sound.map(Around::root), root.level)
}

struct Prune<'a> {
    nodes: Nodes<'a>,
    draft: &'a mut Draft,
    /// Only chunks and larger nodes, so that it stays small in the largest import.
    known: HashMap<(Around, Level), Part>,
}

impl Prune<'_> {
    fn node<const N: usize>(
        &mut self,
        this: Around,
        sound: [Around; N],
        level: Level,
    ) -> Result<Part> {
        if sound.contains(&this) || !self.nodes.has_crossings(this.middle, level)? {
            return Ok(Part::Ready(this.middle));
        }
        if level == Level::BRICK {
            return self.brick(this);
        }
        let is_remembered = level >= Level::CHUNK;
        if is_remembered && let Some(&part) = self.known.get(&(this, level)) {
            return Ok(part);
        }
        let children = this.children(self.nodes)?;
        let mut sound_children = [children; N];
        for (children, sound) in sound_children.iter_mut().zip(sound) {
            *children = sound.children(self.nodes)?;
        }
        let old = children.map(|child| child.middle);
        let mut parts = old.map(Part::Ready);
        for (octant, part) in parts.iter_mut().enumerate() {
            let sound = std::array::from_fn::<_, N, _>(|tree| sound_children[tree][octant]);
            *part = self.node(children[octant], sound, level.below())?;
        }
        let part = self.draft.rebuilt((this.middle, old), parts, level);
        if is_remembered {
            self.known.insert((this, level), part);
        }
        Ok(part)
    }

    /// Packing has already settled the crossings that end inside the brick.
    fn brick(&mut self, this: Around) -> Result<Part> {
        let crossings = self.nodes.crossings(this.middle)?;
        let mut buried = [0; 6];
        for direction in Direction::ALL {
            let leaving = crossings.mask(direction) & looking(direction, 0, u64::MAX);
            if leaving != 0 {
                let ground = self.nodes.ground(this.beside[direction.index()])?;
                buried[direction.index()] = leaving & looking(direction, 0, ground);
            }
        }
        if buried == [0; 6] {
            return Ok(Part::Ready(this.middle));
        }
        let mut brick = self.nodes.brick(this.middle)?;
        for (direction, voxels) in Direction::ALL.into_iter().zip(buried) {
            brick.remove_crossings(direction, voxels);
        }
        Ok(self.draft.brick(&mut brick))
    }
}
