//! What a ray meets in a scene.

use budwood_octree::{Hit, Ray};

use super::blocks::{Materials, RayGoal, cast_among_blocks};
use crate::error::Result;
use crate::id::{InstanceId, LayerId};
use crate::scene::snapshot::Scene;

/// Where a ray met a scene's voxels, or one of its figures.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The surface. Its distance, normal and material are the scene's. On a figure, its position
    /// and face are those of the model's cell.
    pub hit: Hit,
    /// The instance, if the surface is a figure's.
    pub instance: Option<InstanceId>,
    /// The layer, if it is a voxel's and [`World::pick`](crate::World::pick) found it.
    pub layer: Option<LayerId>,
}

impl From<Hit> for Pick {
    /// A hit on the scene's own voxels.
    fn from(hit: Hit) -> Self {
        Self { hit, instance: None, layer: None }
    }
}

impl Scene {
    /// The first visible surface along `ray`, among the voxels and the figures. Blocks are hit on their
    /// shapes. The point is `ray.at(pick.hit.distance)`.
    ///
    /// ```
    /// use budwood_octree::Ray;
    /// use budwood_world::{Color, InstanceId, Material, Model, Role, RoleDef, Transform, World};
    ///
    /// let roles = [RoleDef::new("wood", "Wood", Material::new(Color::from_srgb([150, 90, 40])))];
    /// let post = Model::sketch(&roles, |sketch| (0..8).try_for_each(|y| sketch.set([0, y, 0], Role(1))))?;
    /// let mut scene = World::new().scene();
    /// let base = scene.palette.allocate("post", &roles)?;
    /// scene.figures.insert(InstanceId(7), post, Transform::at([0, 0, 0]), base)?;
    ///
    /// let pick = scene.pick(&Ray::new([0, 20, 0], [0.0, -1.0, 0.0])?)?.unwrap();
    /// assert_eq!((pick.instance, pick.hit.distance), (Some(InstanceId(7)), 12.0));
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn pick(&self, ray: &Ray) -> Result<Option<Pick>> {
        self.pick_for(ray, RayGoal::FirstVisible)
    }

    /// The same, but through water and glass.
    pub fn pick_opaque(&self, ray: &Ray) -> Result<Option<Pick>> {
        self.pick_for(ray, RayGoal::FirstGround)
    }

    fn pick_for(&self, ray: &Ray, goal: RayGoal) -> Result<Option<Pick>> {
        let ground = cast_among_blocks(
            &self.voxels.reader(),
            Materials::of_world(&self.palette),
            ray,
            goal,
        )?;
        self.figures.bvh().cast(&self.palette, ray, goal, ground.map(Pick::from))
    }
}
