//! Which voxels each of the two roots holds.

use budwood_octree::{Node, Voxel};
use budwood_render::backend::Filling;

use super::fillings::Fillings;
use crate::error::Result;

/// Which voxels a tree holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Filter {
    Visible,
    /// With opaque blocks of any shape.
    Ground,
}

impl Filter {
    pub(super) fn keeps(self, voxel: Voxel, fillings: &Fillings) -> bool {
        match self {
            Self::Visible => voxel.is_visible(),
            Self::Ground => voxel.is_ground() || fillings.get(voxel) == Some(Filling::Partial),
        }
    }

    /// The voxel that stands for `node` from afar, or `None` if it has none that is kept.
    pub(super) fn representative(
        self,
        mut node: Node<'_>,
        fillings: &Fillings,
    ) -> Result<Option<Voxel>> {
        loop {
            let summary = node.summary()?;
            if self.keeps(summary.voxel(), fillings) {
                return Ok(Some(summary.voxel()));
            }
            if !summary.has_ground() || node.bud().is_some() {
                return Ok(None);
            }
            // Water or glass lies on top: follow the ground below it, by the upper octants first.
            let children = node.children()?;
            let mut upper_first =
                [2, 3, 6, 7, 0, 1, 4, 5].into_iter().map(|octant| children[octant]);
            node = loop {
                match upper_first.next() {
                    Some(child) if child.summary()?.has_ground() => break child,
                    Some(_) => {}
                    None => return Ok(None),
                }
            };
        }
    }
}
