//! Colliders for Avian.

use std::fmt;
use std::time::Duration;

use avian3d::dynamics::solver::islands::WakeBody;
use avian3d::prelude::{
    Collider, ColliderAabb, Position, RigidBody, RigidBodyColliders, Sleeping, TrimeshFlags,
};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use budwood::mesh::{ChunkId, ModelId, Purpose, RingMesh, RingOptions, RingView, ViewChange};
use budwood::octree::Point;
use budwood::world::{Focus, InstanceId};

use crate::display::located;
use crate::error::Failures;
use crate::frame::{VoxelPosition, to_bevy};
use crate::origin::OriginShifted;
use crate::schedule::VoxelSystems;
use crate::voxel_world::VoxelWorld;

/// Gives a [`VoxelWorld`] on the same entity static colliders around each focus, for all that stops a
/// body: its blocks of any shape, its smooth ground and its instances, but not water or tall grass.
///
/// Colliders are built on other threads, and each stays until its replacement is there. Bodies that
/// sleep near one wake when it changes.
#[derive(Component)]
pub struct VoxelColliders {
    radius: f64,
    view: Option<RingView>,
    chunks: HashMap<ChunkId, Entity>,
    /// The latest meshes of chunks whose earlier colliders are still being built.
    unbuilt: HashMap<ChunkId, RingMesh>,
    building: HashMap<ChunkId, Task<Option<Collider>>>,
    models: HashMap<ModelId, Option<Collider>>,
    instances: HashMap<InstanceId, Entity>,
}

/// Marks the entities that a [`VoxelColliders`] has spawned.
#[derive(Component)]
#[require(RigidBody::Static)]
struct VoxelBody;

impl VoxelColliders {
    /// Colliders for the chunks whose centres lie within `radius` voxels of a focus, and within its own
    /// radius. A chunk's corners are 56 voxels from its centre.
    pub fn new(radius: f64) -> Self {
        let (chunks, unbuilt, building, models, instances) = default();
        Self { radius, view: None, chunks, unbuilt, building, models, instances }
    }

    /// Whether every collider is that of the voxels that have been generated. Let bodies go after this
    /// holds together with [`VoxelWorld::is_ready_around`].
    pub fn is_settled(&self) -> bool {
        self.building.is_empty() && self.view.as_ref().is_some_and(|view| view.pending() == 0)
    }

    fn tick(&mut self, world: &VoxelWorld) -> budwood::mesh::Result<Vec<ViewChange>> {
        let view = match &mut self.view {
            Some(view) => view,
            none => {
                let mut options = RingOptions::default();
                options.horizon = 0.0;
                options.workers = 1;
                options.purpose = Purpose::Collision;
                none.insert(RingView::new(options)?)
            }
        };
        let narrowed = |focus: &Focus| Focus::new(focus.point, focus.radius.min(self.radius));
        view.tick(world, &Vec::from_iter(world.foci.iter().map(narrowed)), Duration::ZERO)
    }
}

impl Default for VoxelColliders {
    /// Colliders within 128 voxels.
    fn default() -> Self {
        Self::new(128.0)
    }
}

impl fmt::Debug for VoxelColliders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut colliders = f.debug_struct("VoxelColliders");
        colliders
            .field("radius", &self.radius)
            .field("chunks", &self.chunks.len())
            .finish_non_exhaustive()
    }
}

pub(crate) fn add_to(app: &mut App) {
    app.add_systems(
        PostUpdate,
        (shift_bodies, clear_old, follow).chain().in_set(VoxelSystems::Dress),
    );
}

/// Avian keeps a global position beside each transform.
fn shift_bodies(mut shifts: MessageReader<OriginShifted>, mut positions: Query<&mut Position>) {
    for shift in shifts.read() {
        positions.iter_mut().for_each(|mut position| position.0 += shift.offset);
    }
}

/// Despawns the bodies of worlds that have lost their colliders, or have new ones.
fn clear_old(
    mut without_colliders: RemovedComponents<VoxelColliders>,
    mut without_world: RemovedComponents<VoxelWorld>,
    mut colliders: Query<(Entity, &mut VoxelColliders)>,
    children: Query<&Children>,
    bodies: Query<(), With<VoxelBody>>,
    mut commands: Commands,
) {
    let mut worlds = Vec::from_iter(without_world.read());
    for (entity, mut colliders) in &mut colliders {
        if worlds.contains(&entity) {
            *colliders = VoxelColliders::new(colliders.radius);
        }
        worlds.extend(colliders.view.is_none().then_some(entity));
    }
    worlds.extend(without_colliders.read());
    for &child in children.iter_many(worlds).flatten().filter(|&&it| bodies.contains(it)) {
        commands.entity(child).try_despawn();
    }
}

fn follow(
    mut worlds: Query<(Entity, &VoxelWorld, &mut VoxelColliders)>,
    sleepers: Query<(Entity, &RigidBodyColliders), With<Sleeping>>,
    bounds: Query<&ColliderAabb>,
    mut commands: Commands,
    mut failures: Failures,
) {
    let mut gone = Vec::new();
    for (parent, world, mut colliders) in &mut worlds {
        let changes = failures.check(parent, colliders.tick(world)).unwrap_or_default();
        let VoxelColliders { chunks, unbuilt, building, models, instances, .. } = &mut *colliders;
        building.retain(|&chunk, task| {
            let Some(collider) = check_ready(task) else { return true };
            let position = Point::from(chunk.origin);
            let transform = Transform::from_translation(world.frame.to_local(position));
            gone.extend(chunks.remove(&chunk));
            chunks.extend(collider.map(|collider| {
                let body =
                    (VoxelBody, collider, VoxelPosition(position), transform, ChildOf(parent));
                (chunk, commands.spawn(body).id())
            }));
            false
        });
        for change in changes {
            match change {
                ViewChange::Meshed(mesh) => _ = unbuilt.insert(mesh.id(), *mesh),
                ViewChange::Removed(chunk) => {
                    unbuilt.remove(&chunk);
                    building.remove(&chunk);
                    gone.extend(chunks.remove(&chunk));
                }
                ViewChange::ModelMeshed(model, meshes) => {
                    models.insert(model, collider_of(&meshes, Point::from([0; 3])));
                }
                ViewChange::ModelRemoved(model) => _ = models.remove(&model),
                ViewChange::Placed(id, placement) => {
                    gone.extend(instances.remove(&id));
                    instances.extend(models.get(&placement.model).cloned().flatten().map(
                        |collider| {
                            let body = (
                                VoxelBody,
                                collider,
                                located(placement, world.frame),
                                ChildOf(parent),
                            );
                            (id, commands.spawn(body).id())
                        },
                    ));
                }
                ViewChange::Unplaced(id) => gone.extend(instances.remove(&id)),
            }
        }
        // A task is never replaced, or a chunk that is edited in every frame would keep its first collider.
        for (chunk, mesh) in
            Vec::from_iter(unbuilt.extract_if(|chunk, _| !building.contains_key(chunk)))
        {
            let build = async move { collider_of(&[mesh], Point::from(chunk.origin)) };
            building.insert(chunk, AsyncComputeTaskPool::get().spawn(build));
        }
    }

    let emptied = Vec::from_iter(bounds.iter_many(&gone).map(|aabb| aabb.grow(Vec3::ONE)));
    for (body, parts) in sleepers.iter().filter(|_| !emptied.is_empty()) {
        if bounds.iter_many(parts.iter()).any(|own| emptied.iter().any(|it| it.intersects(own))) {
            commands.queue_silenced(WakeBody(body));
        }
    }
    for entity in gone {
        if let Ok(mut entity) = commands.get_entity(entity) {
            entity.try_despawn();
        }
    }
}

/// One triangle mesh of some meshes, from `origin`, unless none of their triangles has any area.
fn collider_of(meshes: &[RingMesh], origin: Point) -> Option<Collider> {
    let mut vertices = Vec::new();
    let mut triangles = Vec::new();
    for mesh in meshes {
        let first = vertices.len() as u32;
        let offset = to_bevy(Point::from(mesh.origin) - origin);
        let cell = mesh.id().cell_side() as f32;
        let positions = mesh.opaque.vertices.iter().map(|it| Vec3::from(it.position().to_array()));
        vertices.extend(positions.map(|position| offset + cell * position));
        triangles.extend(
            mesh.opaque.indices.as_chunks().0.iter().map(|it| it.map(|index| first + index)),
        );
    }
    // Without this a ball would bump on the edges between the triangles of a flat floor.
    let flags = TrimeshFlags::FIX_INTERNAL_EDGES | TrimeshFlags::DELETE_DEGENERATE_TRIANGLES;
    Collider::try_trimesh_with_config(vertices, triangles, flags).ok()
}
