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
        self.fine_scene()?.pick(ray)?.map(|pick| self.with_layer(pick)).transpose()
    }

    /// The same, but the ray goes on through what `filter` refuses, as in [`Scene::pick_with`]. The
    /// filter is told the layer too.
    pub fn pick_with(
        &self,
        ray: &Ray,
        mut filter: impl FnMut(&Pick) -> bool,
    ) -> Result<Option<Pick>> {
        let mut failure = None;
        let pick = self.fine_scene()?.pick_with(ray, |&pick| {
            // A failure accepts the hit, which ends the ray.
            let pick = self.with_layer(pick).map_err(|error| failure = Some(error));
            pick.ok().is_none_or(|pick| filter(&pick))
        })?;
        failure.map_or(Ok(()), Err)?;
        pick.map(|pick| self.with_layer(pick)).transpose()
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

    /// The scene without its coarse stand-ins.
    fn fine_scene(&self) -> Result<Scene> {
        let figures = self.figures()?.clone();
        Ok(Scene::new(self.snapshot(), self.palette().clone()).with_figures(figures))
    }

    fn with_layer(&self, mut pick: Pick) -> Result<Pick> {
        if pick.instance.is_none() {
            pick.layer = Some(self.layer_at(pick.hit.position)?);
        }
        Ok(pick)
    }
}
