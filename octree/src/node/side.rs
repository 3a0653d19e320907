//! The voxel that a node shows to one side, for level of detail.
//!
//! A [`Summary`](super::Summary) stores only the view from above. The other five are found when they
//! are needed, along one path from the node down to a brick, so they take no room in the file.

use glam::IVec3;

use super::{Id, Nodes};
use crate::error::Result;
use crate::space::Level;
use crate::voxel::Voxel;

/// The voxels that can stand for a side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// All but air and unset voxels.
    Visible,
    /// Only ground.
    Ground,
}

impl Shown {
    fn has(self, voxel: Voxel) -> bool {
        if self == Self::Ground { voxel.is_ground() } else { voxel.is_visible() }
    }
}

impl Nodes<'_> {
    /// The voxel that a node of brick level or above shows where `face`, a unit step, is its normal.
    pub(crate) fn side_voxel(
        self,
        mut id: Id,
        mut level: Level,
        face: IVec3,
        shown: Shown,
    ) -> Result<Option<Voxel>> {
        let axis = face.abs().max_position();
        let is_positive = face[axis] > 0;
        while !id.is_bud() && level > Level::BRICK {
            let children = self.children(id)?;
            level = level.below();
            let Some(child) = self.front_child(children, level, axis, is_positive, shown)? else {
                return Ok(None);
            };
            id = child;
        }
        if let Some(voxel) = id.as_bud() {
            return Ok(shown.has(voxel).then_some(voxel));
        }
        let brick = self.packed(id)?;
        let front = front_cells(self.shown_cells(id, shown)?, axis, is_positive);
        let mut best = (0, Voxel::AIR);
        brick.for_each_mask(|voxel, mask| {
            let votes = (mask & front).count_ones();
            best = if votes > best.0 { (votes, voxel) } else { best };
        });
        Ok((best.0 > 0).then_some(best.1))
    }

    /// The first child that a line along the axis meets, in the first of the four rows that has any.
    fn front_child(
        self,
        children: [Id; 8],
        level: Level,
        axis: usize,
        is_positive: bool,
        shown: Shown,
    ) -> Result<Option<Id>> {
        let [first, second] = [1, 2].map(|turn| 1 << ((axis + turn) % 3));
        // Starting from opposite corners by turns leads to the middle of the face, and not to its rim.
        let start = if level.get() % 2 == 1 { first | second } else { 0 };
        let front = usize::from(is_positive) << axis;
        for row in [0, first, second, first | second] {
            for depth in [front, front ^ 1 << axis] {
                let child = children[row ^ start | depth];
                if self.shows_any(child, level, shown)? {
                    return Ok(Some(child));
                }
            }
        }
        Ok(None)
    }

    fn shows_any(self, id: Id, level: Level, shown: Shown) -> Result<bool> {
        Ok(match id.as_bud() {
            Some(voxel) => shown.has(voxel),
            None if level == Level::BRICK => self.shown_cells(id, shown)? != 0,
            None if shown == Shown::Ground => self.summary(id, level)?.has_ground(),
            None => self.summary(id, level)?.has_visible(),
        })
    }

    fn shown_cells(self, brick: Id, shown: Shown) -> Result<u64> {
        let brick = self.packed(brick)?;
        Ok(if shown == Shown::Ground { brick.ground() } else { brick.visible() })
    }
}

/// The cells of a brick's mask that no other hides from one end of an axis.
fn front_cells(cells: u64, axis: usize, is_positive: bool) -> u64 {
    const FIRST_LAYERS: [u64; 3] = [0x1111_1111_1111_1111, 0x000F_000F_000F_000F, 0xFFFF];
    let stride = 1 << (2 * axis);
    let mut covered = 0;
    let mut front = 0;
    for depth in 0..4 {
        let shift = stride * if is_positive { 3 - depth } else { depth };
        let layer = cells >> shift & FIRST_LAYERS[axis];
        front |= (layer & !covered) << shift;
        covered |= layer;
    }
    front
}
