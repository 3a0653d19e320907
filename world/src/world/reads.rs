//! Reading a world in the middle of an edit.

use budwood_octree::backend::TransactionExt;
use budwood_octree::{MaterialId, Region, Snapshot};
use glam::I64Vec3;

use super::Edit;
use crate::error::Result;

impl Edit<'_> {
    /// Like [`World::get`](super::World::get), as this edit has left it.
    pub fn get(&mut self, position: impl Into<I64Vec3>) -> Result<MaterialId> {
        let at = position.into();
        let selected = self.transaction.get(at)?;
        let mut is_generated = false;
        for (id, layer) in self.content.catalog.layers.bottom_up().into_iter().rev() {
            let voxel =
                if id == self.layer { selected } else { self.content.trees[&id].get(at)? };
            match voxel.material() {
                Some(material) if layer.is_visible && voxel.is_visible() => return Ok(material),
                material => is_generated |= material.is_none(),
            }
        }
        if !is_generated {
            return Ok(MaterialId::AIR);
        }
        let region = Region::voxel(at)?;
        self.transaction.with_store(|store| self.state.generate_under(store, region))?;
        Ok(self.state.lods().chunks(0).get(at)?.material().unwrap_or(MaterialId::AIR))
    }

    /// Like [`World::snapshot`](super::World::snapshot), as this edit has left it. It costs what the edit
    /// has changed so far.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.settle()?;
        self.transaction.with_store(|store| self.state.preview(store, self.content.clone()))
    }
}
