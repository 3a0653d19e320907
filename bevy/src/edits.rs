//! Reading, editing and picking, from a system or by message.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use budwood::octree::{MaterialId, Ray, Shape};
use budwood::world::render::Pick;
use budwood::world::{self, Command, Edit, Stance, Stroke};

use crate::error::{Error, Failures};
use crate::frame::{to_bevy, to_budwood};
use crate::voxel_world::VoxelWorld;

/// The voxel worlds, for a system that reads, edits or picks.
///
/// The methods that name no world mean the only one, and fail if there are several.
///
/// ```
/// use bevy::prelude::*;
/// use budwood_bevy::prelude::*;
///
/// fn dig(camera: Single<&GlobalTransform, With<VoxelFocus>>, mut voxels: Voxels) -> Result {
///     if let Some(hit) = voxels.pick(Ray3d::new(camera.translation(), camera.forward()), 40.0)? {
///         voxels.edit(|edit| edit.fill(&Shape::sphere(hit.voxel, 3.0), MaterialId::AIR))?;
///     }
///     Ok(())
/// }
/// # App::new().add_systems(Update, dig);
/// ```
#[derive(Debug, SystemParam)]
pub struct Voxels<'w, 's> {
    worlds: Query<'w, 's, (Entity, &'static mut VoxelWorld)>,
}

/// Where a ray met a world's voxels, or one of its instances.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VoxelHit {
    /// The world.
    pub world: Entity,
    /// The voxel that was hit. On an instance, it is the cell of its model.
    pub voxel: [i64; 3],
    /// The voxel in front of the face that was hit, where a new block would go.
    pub in_front: [i64; 3],
    /// The global translation of the point that was hit.
    pub translation: Vec3,
    /// The surface's normal in Bevy's space, or zero if the ray started inside.
    pub normal: Vec3,
    /// The distance along the ray, in Bevy's units.
    pub distance: f32,
    /// The hit as Budwood gives it, with its material, layer and instance.
    pub pick: Pick,
}

/// Asks for a change to a world. The edits of one frame are one step of its history.
#[derive(Clone, Debug, PartialEq, Message)]
pub struct EditVoxels {
    /// The world, or `None` for the only one.
    pub world: Option<Entity>,
    /// The change.
    pub edit: VoxelEdit,
}

/// A change to a world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum VoxelEdit {
    /// Sets one voxel.
    Set([i64; 3], MaterialId),
    /// Fills a shape with blocks. Air carves.
    Fill(Box<Shape>, MaterialId),
    /// Fills a shape with smooth ground. Air carves.
    FillSmooth(Box<Shape>, MaterialId),
    /// Puts the block with this name, such as `basic:brick`, in one voxel.
    Build([i64; 3], String, Stance),
    /// Carries out any other command.
    Apply(Box<Command>),
    /// Takes back the last step.
    Undo,
    /// Makes the step again that was last taken back.
    Redo,
}

impl Voxels<'_, '_> {
    /// A world, or with `None`, the only one.
    pub fn world(&self, entity: impl Into<Option<Entity>>) -> Result<&VoxelWorld, Error> {
        let entity = self.resolve(entity.into())?;
        self.worlds.get(entity).map(|(_, world)| world).map_err(|_| Error::NoWorld(entity))
    }

    /// The same, to change it.
    pub fn world_mut(
        &mut self,
        entity: impl Into<Option<Entity>>,
    ) -> Result<Mut<'_, VoxelWorld>, Error> {
        let entity = self.resolve(entity.into())?;
        self.worlds.get_mut(entity).map(|(_, world)| world).map_err(|_| Error::NoWorld(entity))
    }

    /// The material of a voxel, or `None` where it has not been generated yet.
    pub fn get(&self, voxel: impl Into<[i64; 3]>) -> Result<Option<MaterialId>, Error> {
        Ok(self.world(None)?.snapshot().get(voxel.into())?.material())
    }

    /// Makes one step of the history. If `change` fails, nothing has changed.
    pub fn edit<T>(
        &mut self,
        change: impl FnOnce(&mut Edit<'_>) -> world::Result<T>,
    ) -> Result<T, Error> {
        let mut world = self.world_mut(None)?;
        let mut edit = world.edit()?;
        let value = change(&mut edit)?;
        edit.finish()?;
        Ok(value)
    }

    /// The nearest surface of any world within `range` along a ray. It sees only full detail.
    pub fn pick(&self, ray: Ray3d, range: f32) -> Result<Option<VoxelHit>, Error> {
        self.pick_with(ray, range, |_, _| true)
    }

    /// The same, but the ray goes on through what `filter` refuses, such as water.
    pub fn pick_with(
        &self,
        ray: Ray3d,
        range: f32,
        mut filter: impl FnMut(&VoxelWorld, &Pick) -> bool,
    ) -> Result<Option<VoxelHit>, Error> {
        let mut nearest: Option<VoxelHit> = None;
        for (entity, world) in &self.worlds {
            let to_voxels = world.frame.global.inverse();
            let way = to_budwood(to_voxels.transform_vector3(*ray.direction));
            let range = nearest.map_or(range, |hit| hit.distance);
            let own =
                Ray::new(world.to_point(ray.origin), way)?.within(f64::from(range) * way.length());
            let Some(pick) = world.pick_with(&own, |pick| filter(world, pick))? else { continue };
            let distance = (pick.hit.distance / way.length()) as f32;
            nearest = Some(VoxelHit {
                world: entity,
                voxel: pick.hit.position.to_array(),
                in_front: (pick.hit.position + pick.hit.face.as_i64vec3()).to_array(),
                translation: ray.get_point(distance),
                normal: (to_voxels.matrix3.transpose() * to_bevy(pick.hit.normal))
                    .normalize_or_zero(),
                distance,
                pick,
            });
        }
        Ok(nearest)
    }

    fn resolve(&self, entity: Option<Entity>) -> Result<Entity, Error> {
        let only = || self.worlds.single().ok().map(|(entity, _)| entity);
        entity.or_else(only).ok_or_else(|| Error::NotOneWorld(self.worlds.iter().len()))
    }
}

impl From<VoxelEdit> for EditVoxels {
    /// An edit of the only world.
    fn from(edit: VoxelEdit) -> Self {
        Self { world: None, edit }
    }
}

impl VoxelEdit {
    fn writes(&self) -> bool {
        !matches!(self, Self::Undo | Self::Redo)
    }

    fn write(&self, edit: &mut Edit<'_>) -> world::Result<()> {
        match self {
            Self::Set(voxel, material) => edit.set(*voxel, *material),
            Self::Fill(shape, material) => edit.fill(shape, *material),
            Self::FillSmooth(shape, material) => edit.fill_smooth(shape, *material),
            Self::Build(voxel, block, stance) => {
                edit.build(block, *stance, Stroke::Set((*voxel).into()))
            }
            Self::Apply(command) => edit.apply(command),
            Self::Undo | Self::Redo => Ok(()),
        }
    }
}

/// Carries out the frame's messages in order. One that fails does not stop the others.
pub(crate) fn apply_messages(
    mut messages: MessageReader<EditVoxels>,
    mut voxels: Voxels,
    mut failures: Failures,
) {
    let mut edits = Vec::with_capacity(messages.len());
    let only = voxels.resolve(None).ok();
    for EditVoxels { world, edit } in messages.read() {
        let world = world.or(only).or_else(|| failures.check(None, voxels.resolve(None)));
        edits.extend(world.map(|world| (world, edit)));
    }
    // The sort is stable, so each world keeps its order.
    edits.sort_by_key(|&(entity, _)| entity);
    for run in edits.chunk_by(|a, b| a.0 == b.0 && a.1.writes() && b.1.writes()) {
        let (entity, first) = run[0];
        let Some(mut world) = failures.check(entity, voxels.world_mut(entity)) else { continue };
        let outcome = match first {
            VoxelEdit::Undo => world.undo().map(drop),
            VoxelEdit::Redo => world.redo().map(drop),
            _ => world.edit().and_then(|mut edit| {
                run.iter()
                    .for_each(|(_, change)| _ = failures.check(entity, change.write(&mut edit)));
                edit.finish().map(drop)
            }),
        };
        failures.check(entity, outcome);
    }
}
