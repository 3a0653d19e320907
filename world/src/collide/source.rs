//! A tree that bodies collide with, and what each of its voxels does to them.

use budwood_octree::backend::Patch;
use budwood_octree::{Level, MaterialId, Node, Reader, Voxel};
use glam::{BVec3, I64Vec3};

use crate::block::Geometry;
use crate::error::Result;
use crate::palette::Palette;

/// The world's voxels, or those of an instance's model.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) reader: &'a Reader,
    pub(super) palette: &'a Palette,
    /// For a model: the material of its role 1, and how many roles it has.
    pub(super) roles: Option<(MaterialId, usize)>,
}

/// What a voxel is to a body.
#[derive(Clone, Copy)]
pub(super) enum Solidity<'a> {
    Passable,
    NotGenerated,
    /// All of its cell, unless it is smooth ground.
    Cube,
    Shaped(&'a Geometry),
}

impl<'a> Source<'a> {
    pub(super) fn voxel(self, position: I64Vec3) -> Result<Voxel> {
        Ok(self.reader.node_at(position, Level::VOXEL)?.bud().unwrap_or_default())
    }

    /// The palette's id for one of the tree's.
    #[inline]
    pub(super) fn material(self, id: MaterialId) -> MaterialId {
        self.roles.map_or(id, |(base, _)| {
            MaterialId::new(base.get() + id.get() - 1).unwrap_or(MaterialId::MAX)
        })
    }

    #[inline]
    pub(super) fn solidity(self, voxel: Voxel) -> Solidity<'a> {
        let id = match voxel.material() {
            None if self.roles.is_none() => return Solidity::NotGenerated,
            None | Some(MaterialId::AIR) => return Solidity::Passable,
            Some(id) => self.material(id),
        };
        if self.palette.get(id).is_some_and(|material| !material.is_collidable()) {
            return Solidity::Passable;
        }
        // Ground is never shaped, so it need not have the blocksets read.
        let look = if voxel.is_ground() { None } else { self.palette.look(id) };
        look.filter(|it| it.is_shaped())
            .map_or(Solidity::Cube, |it| Solidity::Shaped(it.geometry()))
    }

    /// An empty patch for the ground that collides.
    pub(super) fn patch(self) -> Patch {
        let Some((_, count)) = self.roles else {
            let passable =
                self.palette.iter().filter(|(_, it)| it.is_ground() && !it.is_collidable());
            return Patch::new().without(passable.map(|(id, _)| id));
        };
        let roles = (1..=count as u16).filter_map(|role| MaterialId::new(role).ok());
        let is_passable =
            |&id: &MaterialId| matches!(self.solidity(Voxel::ground(id)), Solidity::Passable);
        Patch::new().without(roles.filter(is_passable))
    }

    /// Whether a box may hold the ground end of a crossing. If not, it surely holds none.
    pub(super) fn may_be_smooth(self, min: I64Vec3, max: I64Vec3) -> Result<bool> {
        Ok(self.reader.root().summary()?.has_crossings()
            && self.any_node_over(min, max, |node| Ok(node.summary()?.has_crossings()))?)
    }

    /// Whether a box surely lies in air or in one plain solid, so that no surface is there.
    pub(super) fn is_featureless(self, min: I64Vec3, max: I64Vec3) -> Result<bool> {
        let voxel = self.voxel(min)?;
        Ok(matches!(self.solidity(voxel), Solidity::Passable | Solidity::Cube)
            && !self.any_node_over(min, max, |node| Ok(node.bud() != Some(voxel)))?)
    }

    /// Tests the nodes at a box's corners that are as wide as it, and so cover it together.
    fn any_node_over(
        self,
        min: I64Vec3,
        max: I64Vec3,
        test: impl Fn(Node<'_>) -> Result<bool>,
    ) -> Result<bool> {
        let side = ((max - min).max_element() as u64).next_power_of_two();
        let level = Level::new(side.ilog2() as u8).unwrap_or(Level::MAX);
        for corner in 0..8 {
            let is_high = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            if test(self.reader.node_at(I64Vec3::select(is_high, max - 1, min), level)?)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
