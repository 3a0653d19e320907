//! What a ray meets in a world.

use budwood_octree::Ray;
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
        let figures = self.figures()?.clone();
        let mut pick =
            Scene::new(self.snapshot(), self.palette().clone()).with_figures(figures).pick(ray)?;
        if let Some(pick) = pick.as_mut().filter(|pick| pick.instance.is_none()) {
            pick.layer = Some(self.layer_at(pick.hit.position)?);
        }
        Ok(pick)
    }

    /// The topmost visible layer that is not air at `position`, or else the base.
    pub fn layer_at(&self, position: impl Into<I64Vec3>) -> Result<LayerId> {
        let position = position.into();
        for (id, _) in self.layers().into_iter().rev().filter(|(_, layer)| layer.is_visible) {
            if self.layer_voxels(id)?.get(position)?.is_visible() {
                return Ok(id);
            }
        }
        Ok(LayerId::BASE)
    }
}
