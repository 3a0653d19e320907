//! Filling an axis-aligned box of any size.
//!
//! At each level the box cuts nodes in at most 27 ways. The result is memoised by the old node and
//! the cut, so the cost follows the depth of the tree, and not the box's surface.

use hashbrown::HashMap;

use crate::error::Result;
use crate::node::{Draft, Id, Nodes, Part, brick_mask};
use crate::space::{Cube, Level, Region};
use crate::voxel::Voxel;

/// Drafts what the node `old`, which fills `cube`, becomes with `region` set to `voxel`.
pub(crate) fn fill_cuboid(
    nodes: Nodes<'_>,
    draft: &mut Draft,
    old: Id,
    cube: Cube,
    region: Region,
    voxel: Voxel,
) -> Result<Part> {
    CuboidFill { nodes, draft, region, voxel, memo: HashMap::new() }.node(old, cube)
}

struct CuboidFill<'a> {
    nodes: Nodes<'a>,
    draft: &'a mut Draft,
    region: Region,
    voxel: Voxel,
    memo: HashMap<(Id, Level, Region), Part>,
}

impl CuboidFill<'_> {
    fn node(&mut self, old: Id, cube: Cube) -> Result<Part> {
        let filled = Id::bud(self.voxel);
        let Some(cut) = self.region.within(cube).filter(|_| old != filled) else {
            return Ok(Part::Ready(old));
        };
        if cut.fills(cube.level) {
            return Ok(Part::Ready(filled));
        }
        if cube.level == Level::BRICK {
            let mut brick = self.nodes.brick(old)?;
            let changed = brick.paint(self.voxel, brick_mask(cut));
            return Ok(if changed { self.draft.brick(&mut brick) } else { Part::Ready(old) });
        }
        if let Some(&part) = self.memo.get(&(old, cube.level, cut)) {
            return Ok(part);
        }
        let children = self.nodes.children(old)?;
        let mut parts = children.map(Part::Ready);
        for (octant, part) in parts.iter_mut().enumerate() {
            *part = self.node(children[octant], cube.child(octant))?;
        }
        let part = self.draft.rebuilt(old, children, parts, cube.level);
        self.memo.insert((old, cube.level, cut), part);
        Ok(part)
    }
}
