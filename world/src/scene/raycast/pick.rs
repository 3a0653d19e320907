//! What a ray meets in a scene.

use budwood_octree::{Hit, Ray};

use super::blocks::{Materials, RayGoal, cast_among_blocks};
use super::filter::cast_filtered;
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

    /// The first visible surface along `ray` that `filter` accepts. The ray goes on through any other.
    ///
    /// The filter should judge by material, layer or instance. It is asked once for a whole cube of one
    /// material, and not in order of distance. Ground that lies against refused ground is hit on the face
    /// of its cell.
    ///
    /// ```
    /// use budwood_octree::{MaterialId, Ray};
    /// use budwood_world::World;
    ///
    /// let [stone, leaves] = [1, 7].map(MaterialId::from_u8);
    /// let mut world = World::new();
    /// let mut edit = world.edit()?;
    /// edit.set([0, 0, 0], stone)?;
    /// edit.set([0, 1, 0], leaves)?;
    /// edit.finish()?;
    ///
    /// let ray = Ray::new([0, 9, 0], [0.0, -1.0, 0.0])?;
    /// let pick = world.scene().pick_with(&ray, |pick| pick.hit.voxel.material() != Some(leaves))?;
    /// assert_eq!(pick.map(|pick| (pick.hit.distance, pick.hit.face.y)), Some((8.0, 1)));
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn pick_with(
        &self,
        ray: &Ray,
        mut filter: impl FnMut(&Pick) -> bool,
    ) -> Result<Option<Pick>> {
        let materials = Materials::of_world(&self.palette);
        let mut accepts = |hit: &Hit| filter(&Pick::from(*hit));
        let ground = cast_filtered(&self.voxels.reader(), materials, ray, &mut accepts)?;
        self.figures.bvh().cast_filtered(&self.palette, ray, ground.map(Pick::from), &mut filter)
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
