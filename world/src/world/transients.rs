//! Transient instances: figures that are in a world's scene, and not in its document.

use budwood_octree::MaterialId;

use super::World;
use crate::entity::Model;
use crate::error::{Error, Result};
use crate::id::InstanceId;
use crate::instance::Figure;
use crate::palette::run;
use crate::place::Transform;
use crate::storage::lazy::or_log;

impl World {
    /// Shows a model as an instance, with no edit. Role `r` has the material `base + r - 1`, which must
    /// be defined, and be ground just if the role is, wherever the model uses it.
    ///
    /// It is drawn and picked like any instance, and [`World::move_instance`] and
    /// [`World::pose_instance`] change it. It is in no save, step, digest or export, and observers do not
    /// hear of it. It lasts until it is removed, or another document is loaded into the world.
    ///
    /// ```
    /// use budwood_octree::{MaterialId, Ray};
    /// use budwood_world::{Model, Role, RoleDef, Transform, World};
    ///
    /// let crumb = Model::sketch(&[RoleDef::plain("stone", [150; 3])], |it| it.set([0; 3], Role(1)))?;
    /// let mut world = World::new();
    /// let id = world.put_transient(crumb, Transform::at([0, 0, 0]), MaterialId::new(1)?)?;
    /// world.move_instance(id, Transform::at([9, 0, 0]))?;
    /// let pick = world.pick(&Ray::new([9, 5, 0], [0.0, -1.0, 0.0])?)?;
    /// assert_eq!((pick.and_then(|it| it.instance), world.revision()?), (Some(id), 0));
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn put_transient(
        &mut self,
        model: Model,
        transform: Transform,
        base: MaterialId,
    ) -> Result<InstanceId> {
        run(base, model.roles().len()).map(drop)?;
        for voxel in model.snapshot().distinct_voxels()? {
            let Some(role) = voxel.material().filter(|_| voxel.is_visible()) else { continue };
            let id = MaterialId::new(base.get() + (role.get() - 1))?;
            if self.palette().voxel(id)?.is_ground() != voxel.is_ground() {
                return Err(Error::OtherKind(id));
            }
        }
        let id = InstanceId::new_transient();
        self.state.figures_mut()?.insert(id, model, transform, base).map(|()| id)
    }

    /// Removes a transient instance, and tells whether there was one with this id.
    pub fn remove_transient(&mut self, id: InstanceId) -> bool {
        let Ok(figures) = self.state.figures_mut() else { return false };
        let is_there = id.is_transient() && figures.get(id).is_some();
        if is_there {
            figures.remove(id);
        }
        is_there
    }

    /// Every transient instance, oldest first.
    pub fn transients(&self) -> impl Iterator<Item = (InstanceId, &Figure)> {
        or_log(self.figures().map(Some)).into_iter().flat_map(|figures| figures.transients())
    }

    /// The slots that transient instances draw with.
    pub(super) fn transient_materials(&self) -> Result<Vec<MaterialId>> {
        let mut ids = Vec::new();
        for (_, figure) in self.transients() {
            ids.extend(run(figure.base, figure.model.roles().len())?);
        }
        Ok(ids)
    }
}
