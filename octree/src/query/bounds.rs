//! The tight box around what is visible, found one face at a time.

use glam::I64Vec3;
use hashbrown::HashMap;

use crate::error::Result;
use crate::node::{Id, Nodes, mask_bounds};
use crate::space::{Level, Region};
use crate::tree::Tree;

pub(crate) fn bounds(tree: &Tree) -> Result<Option<Region>> {
    let cube = tree.root.cube();
    let mut gaps = [I64Vec3::ZERO; 2];
    for (high, axis) in [0, 1].into_iter().flat_map(|high| (0..3).map(move |axis| (high, axis))) {
        let mut face = FaceSearch { nodes: tree.nodes(), axis, high, memo: HashMap::new() };
        let Some(gap) = face.gap(tree.root.id, cube.level)? else { return Ok(None) };
        gaps[high][axis] = gap;
    }
    let bounds = Region::clamped(cube.min() + gaps[0], cube.min() + cube.level.side() - gaps[1]);
    Ok(Some(bounds).filter(|bounds| !bounds.is_empty()))
}

/// The search for the visible voxel that is nearest to one face of the root.
struct FaceSearch<'a> {
    nodes: Nodes<'a>,
    axis: usize,
    /// 0 for the low end of the axis, 1 for the high.
    high: usize,
    memo: HashMap<(Id, Level), Option<i64>>,
}

impl FaceSearch<'_> {
    /// The distance from this face of a node to its nearest visible voxel.
    fn gap(&mut self, id: Id, level: Level) -> Result<Option<i64>> {
        if level == Level::BRICK && !id.is_bud() {
            let bounds = mask_bounds(self.nodes.packed(id)?.visible());
            return Ok(bounds
                .map(|bounds| [bounds.min(), level.side() - bounds.max()][self.high][self.axis]));
        }
        let summary = self.nodes.summary(id, level)?;
        if !summary.has_visible() {
            return Ok(None);
        }
        if summary.is_all_visible() {
            return Ok(Some(0));
        }
        if let Some(&gap) = self.memo.get(&(id, level)) {
            return Ok(gap);
        }
        let children = self.nodes.children(id)?;
        let gap = match self.gap_in_half(children, level, self.high)? {
            None => self
                .gap_in_half(children, level, 1 - self.high)?
                .map(|gap| gap + level.below().side()),
            near => near,
        };
        self.memo.insert((id, level), gap);
        Ok(gap)
    }

    fn gap_in_half(&mut self, children: [Id; 8], level: Level, half: usize) -> Result<Option<i64>> {
        let mut least = None;
        for (octant, child) in children.into_iter().enumerate() {
            if octant >> self.axis & 1 == half && least != Some(0) {
                least = self.gap(child, level.below())?.into_iter().chain(least).min();
            }
        }
        Ok(least)
    }
}
