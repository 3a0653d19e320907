//! Finding the bricks in which an edit may have taken something away.

use budwood_octree::{Node, Reader, Voxel};

use super::mask::BRICK;
use crate::error::{Error, Result};

/// The search costs the volume that was removed, which a box of air can make as large as the world.
const MAX_BRICKS: usize = 1 << 20;

/// Each brick that differs between two trees of one store, as it is in both. It leaves out the nodes
/// that were air, and those that have become solid throughout.
pub(crate) fn emptied_bricks<'a>(
    [before, after]: [&'a Reader; 2],
    is_solid: impl Fn(Voxel) -> bool,
) -> Result<Vec<[Node<'a>; 2]>> {
    assert!(before.same_keys(after), "readers that are taken together share their keys");
    let level = before.root().level().max(after.root().level());
    let may_have_lost = |old: &Node<'_>, new: &Node<'_>| {
        (old.key() != new.key() || old.key().is_none())
            && old.bud() != Some(Voxel::AIR)
            && !new.bud().is_some_and(&is_solid)
    };
    let mut found = Vec::new();
    let mut pending = vec![[before.node_at([0; 3], level)?, after.node_at([0; 3], level)?]];
    while let Some([old, new]) = pending.pop() {
        let list = if old.level().get() == BRICK.get() + 1 { &mut found } else { &mut pending };
        for (old, new) in old.children()?.iter().zip(&new.children()?) {
            if may_have_lost(old, new) {
                list.push([*old, *new]);
            }
        }
        if found.len() > MAX_BRICKS {
            return Err(Error::TooMuchRemoved { limit: MAX_BRICKS });
        }
    }
    Ok(found)
}
