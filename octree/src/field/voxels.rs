//! The voxels of a tree as a solid, whose surface is that of their crossings.

use glam::{DVec3, I64Vec3};

use super::overlap::Overlap;
use crate::error::Result;
use crate::query::stored_crossing;
use crate::space::{Address, Cube, Direction, Edge, Level, Region};
use crate::tree::Tree;

pub(super) struct VoxelSolid {
    pub(super) tree: Tree,
    /// Whether the solid is all but the tree's visible voxels.
    pub(super) is_inverted: bool,
}

impl VoxelSolid {
    /// Classifies a box by the summaries of the at most 27 nodes of about its size that cover it. Damage
    /// gives `Across`, and is left for [`VoxelSolid::mask`] to report.
    pub(super) fn overlap(&self, region: Region) -> Overlap {
        let level = Level::new(region.size().max_element().ilog2() as u8).unwrap_or(Level::MAX);
        let level = level.max(Level::BRICK);
        let first = Cube::around(Address::of(region.min()), level).min();
        let steps = |axis: usize| (first[axis]..region.max()[axis]).step_by(level.side() as usize);
        let mut has_visible = false;
        let mut has_hidden = false;
        for (x, y) in steps(0).flat_map(|x| steps(1).map(move |y| (x, y))) {
            for cube in steps(2).map(|z| Cube::around(Address::of(I64Vec3::new(x, y, z)), level)) {
                let summary = self.tree.id_of(cube).and_then(|id| self.tree.summary(id, level));
                let Ok(summary) = summary else { return Overlap::Across };
                has_visible |= summary.has_visible();
                has_hidden |= !summary.is_all_visible();
                if has_visible && has_hidden {
                    return Overlap::Across;
                }
            }
        }
        if has_visible == self.is_inverted { Overlap::Outside } else { Overlap::Inside }
    }

    /// Which of a brick's voxels are inside.
    pub(super) fn mask(&self, brick: Cube) -> Result<u64> {
        let id = self.tree.id_of(brick)?;
        let visible = match id.as_bud() {
            Some(voxel) => u64::MAX * u64::from(voxel.is_visible()),
            None => self.tree.nodes().packed(id)?.visible(),
        };
        Ok(if self.is_inverted { !visible } else { visible })
    }

    /// The depth and the normal at which the solid ends, from a voxel inside towards one that is not.
    pub(super) fn exit(&self, voxel: I64Vec3, direction: Direction) -> Result<(f64, DVec3)> {
        let edge = Edge::new(voxel + direction.step().min(I64Vec3::ZERO), direction.axis());
        let Some(crossing) = stored_crossing(&self.tree, edge)? else {
            return Ok((0.5, direction.step().as_dvec3()));
        };
        let t = f64::from(crossing.t());
        let normal = crossing.normal().as_dvec3();
        Ok((
            if direction.is_forward() { t } else { 1.0 - t },
            if self.is_inverted { -normal } else { normal },
        ))
    }
}
