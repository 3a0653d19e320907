//! What a ray meets in a world.

use budwood_octree::{Ray, Voxel};
use glam::I64Vec3;

use super::World;
use crate::error::Result;
use crate::id::LayerId;
use crate::render::Pick;
use crate::scene::Scene;

impl World {
    /// The first visible surface along `ray`, with its layer or its instance. Unlike
    /// [`Scene::pick`], it sees no coarse stand-ins. It generates nothing.
    pub fn pick(&self, ray: &Ray) -> Result<Option<Pick>> {
        let mut pick = Scene { voxels: self.snapshot(), ..self.scene() }.pick(ray)?;
        if let Some(pick) = pick.as_mut().filter(|pick| pick.instance.is_none()) {
            pick.layer = Some(self.layer_at(pick.hit.position)?);
        }
        Ok(pick)
    }

    /// The topmost visible layer that is not air at `position`, or else the base.
    pub fn layer_at(&self, position: impl Into<I64Vec3>) -> Result<LayerId> {
        let position = position.into();
        for (id, layer) in self.layers().into_iter().rev().filter(|(_, layer)| layer.is_visible) {
            let own = position.saturating_sub(layer.offset);
            let is_in_range = budwood_octree::Region::ALL.contains(own);
            let voxel =
                if is_in_range { self.ledger.document.trees[&id].get(own)? } else { Voxel::AIR };
            if voxel.is_visible() {
                return Ok(id);
            }
        }
        Ok(LayerId::BASE)
    }
}
