//! The entities and meshes of a world's chunks and instances.

use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::ecs::system::SystemParam;
use bevy::mesh::{
    Indices, MeshTag, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues, VertexFormat,
};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use budwood::mesh::{ChunkId, ModelId, Placement, RingMesh, Triangles, ViewChange};
use budwood::octree::{CHUNK_SIDE, Point};
use budwood::world::InstanceId;

use crate::frame::{Frame, VoxelPosition, to_bevy};

/// The only attribute of a voxel mesh: a [`PackedVertex`](budwood::mesh::PackedVertex).
pub const ATTRIBUTE_PACKED: MeshVertexAttribute =
    MeshVertexAttribute::new("Budwood_Packed", 0x6275_6477_6F6F_6401, VertexFormat::Uint32x4);

/// However small the budget, this many new instances are spawned in a frame.
const MIN_INSTANCES_PER_FRAME: usize = 64;

/// Marks the entity of a chunk's opaque or transparent mesh. It is a child of its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Component)]
pub struct VoxelChunk(pub ChunkId);

/// Marks the entity of one of a world's instances. It is a child of its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Component)]
pub struct VoxelInstance(pub InstanceId);

/// Marks every entity that has a voxel mesh, of a chunk or of an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Component)]
#[require(NoAutoAabb, Visibility)]
#[non_exhaustive]
pub struct VoxelSurface {
    /// The world whose palette it has.
    pub world: Entity,
    /// Whether it is of water and glass.
    pub is_transparent: bool,
}

/// What entities and meshes are made with.
#[derive(SystemParam)]
pub(crate) struct Stage<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
}

/// What has been spawned for one world.
#[derive(Default)]
pub(crate) struct Display {
    /// Whether the entities of any world that was there before have been despawned.
    pub(crate) has_started: bool,
    /// By their chunk, and by whether they are transparent.
    chunks: HashMap<(ChunkId, bool), ShownChunk>,
    models: HashMap<ModelId, Arc<[ModelPart]>>,
    instances: HashMap<InstanceId, ShownInstance>,
    /// New instances that the budget has had no room for yet.
    unspawned: HashMap<InstanceId, Placement>,
}

struct ShownChunk {
    entity: Entity,
    mesh: Handle<Mesh>,
    triangles: usize,
}

struct ShownInstance {
    entity: Entity,
    model: Arc<[ModelPart]>,
    /// The entities of the parts. The program may have given the instance other children.
    parts: Vec<Entity>,
}

struct ModelPart {
    mesh: Handle<Mesh>,
    aabb: Aabb,
    transform: Transform,
    is_transparent: bool,
}

impl Display {
    pub(crate) fn pending(&self) -> usize {
        self.unspawned.len()
    }

    pub(crate) fn triangles(&self) -> usize {
        self.chunks.values().map(|chunk| chunk.triangles).sum()
    }

    /// Does all that a view has reported, but for spawning new instances.
    pub(crate) fn apply(
        &mut self,
        changes: Vec<ViewChange>,
        world: Entity,
        frame: Frame,
        stage: &mut Stage,
    ) {
        for change in changes {
            match change {
                ViewChange::Meshed(mesh) => {
                    let chunk = mesh.id();
                    for (triangles, is_transparent) in halves(*mesh) {
                        self.show(
                            chunk,
                            triangles,
                            VoxelSurface { world, is_transparent },
                            frame,
                            stage,
                        );
                    }
                }
                ViewChange::Removed(chunk) => {
                    [false, true].into_iter().for_each(|it| self.hide(chunk, it, stage))
                }
                ViewChange::ModelMeshed(model, meshes) => {
                    let parts =
                        meshes.into_iter().flat_map(|mesh| model_parts(mesh, &mut stage.meshes));
                    self.models.insert(model, parts.collect());
                }
                ViewChange::ModelRemoved(model) => _ = self.models.remove(&model),
                ViewChange::Placed(id, placement) if self.instances.contains_key(&id) => {
                    self.place(id, placement, world, frame, stage);
                }
                ViewChange::Placed(id, placement) => _ = self.unspawned.insert(id, placement),
                ViewChange::Unplaced(id) => {
                    self.unspawned.remove(&id);
                    self.instances.remove(&id).into_iter().for_each(|it| stage.despawn(it.entity));
                }
            }
        }
    }

    /// Spawns new instances until the budget `is_spent`.
    pub(crate) fn spawn_instances(
        &mut self,
        world: Entity,
        frame: Frame,
        stage: &mut Stage,
        is_spent: impl Fn() -> bool,
    ) {
        while !self.unspawned.is_empty() {
            let next = Vec::from_iter(
                self.unspawned.extract_if(|_, _| true).take(MIN_INSTANCES_PER_FRAME),
            );
            next.into_iter().for_each(|(id, it)| self.place(id, it, world, frame, stage));
            if is_spent() {
                break;
            }
        }
    }

    fn show(
        &mut self,
        chunk: ChunkId,
        triangles: Triangles,
        surface: VoxelSurface,
        frame: Frame,
        stage: &mut Stage,
    ) {
        let count = triangles.indices.len() / 3;
        let Some((mesh, aabb)) = to_mesh(triangles) else {
            return self.hide(chunk, surface.is_transparent, stage);
        };
        let shown = self.chunks.entry((chunk, surface.is_transparent)).or_insert_with(|| {
            let position = Point::from(chunk.origin);
            let scale = Vec3::splat(chunk.cell_side() as f32);
            let mesh = stage.meshes.reserve_handle();
            let entity = stage.commands.spawn((
                (VoxelChunk(chunk), surface, ChildOf(surface.world)),
                (
                    VoxelPosition(position),
                    Transform::from_translation(frame.to_local(position)).with_scale(scale),
                ),
                (Mesh3d(mesh.clone()), tag_of(chunk)),
            ));
            ShownChunk { entity: entity.id(), mesh, triangles: 0 }
        });
        shown.triangles = count;
        stage.meshes.insert(&shown.mesh, mesh).expect("the handle is strong, so its slot is alive");
        stage.insert(shown.entity, aabb);
    }

    fn hide(&mut self, chunk: ChunkId, is_transparent: bool, stage: &mut Stage) {
        self.chunks
            .remove(&(chunk, is_transparent))
            .into_iter()
            .for_each(|it| stage.despawn(it.entity));
    }

    fn place(
        &mut self,
        id: InstanceId,
        placement: Placement,
        world: Entity,
        frame: Frame,
        stage: &mut Stage,
    ) {
        let model = self.models.get(&placement.model).cloned().unwrap_or_default();
        let shown = self.instances.entry(id).or_insert_with(|| {
            let entity =
                stage.commands.spawn((VoxelInstance(id), Visibility::default(), ChildOf(world)));
            ShownInstance { entity: entity.id(), model: Arc::default(), parts: Vec::new() }
        });
        stage.insert(shown.entity, located(placement, frame));
        if !Arc::ptr_eq(&shown.model, &model) {
            shown.parts.drain(..).for_each(|part| stage.despawn(part));
            shown.parts.extend(model.iter().map(|part| {
                let surface = VoxelSurface { world, is_transparent: part.is_transparent };
                let mesh = (Mesh3d(part.mesh.clone()), part.aabb, part.transform);
                stage.commands.spawn((surface, mesh, ChildOf(shown.entity))).id()
            }));
            shown.model = model;
        }
    }
}

// The program may have despawned any of these entities itself.
impl Stage<'_, '_> {
    fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        if let Ok(mut entity) = self.commands.get_entity(entity) {
            entity.try_insert(bundle);
        }
    }

    fn despawn(&mut self, entity: Entity) {
        if let Ok(mut entity) = self.commands.get_entity(entity) {
            entity.try_despawn();
        }
    }
}

/// The components that put an instance in its place.
pub(crate) fn located(placement: Placement, frame: Frame) -> (VoxelPosition, Transform) {
    let transform = Transform {
        translation: frame.to_local(placement.origin),
        rotation: Quat::from_array(placement.rotation.as_quat().to_array()),
        scale: Vec3::splat(placement.scale as f32),
    };
    (VoxelPosition(placement.origin), transform)
}

/// A mesh's triangles, and whether they are transparent.
fn halves(mesh: RingMesh) -> [(Triangles, bool); 2] {
    [(mesh.opaque, false), (mesh.transparent, true)]
}

fn model_parts(mesh: RingMesh, meshes: &mut Assets<Mesh>) -> Vec<ModelPart> {
    let scale = Vec3::splat(mesh.id().cell_side() as f32);
    let transform = Transform::from_translation(to_bevy(mesh.origin.as_dvec3())).with_scale(scale);
    let part = |(triangles, is_transparent)| {
        let (mesh, aabb) = to_mesh(triangles)?;
        Some(ModelPart { mesh: meshes.add(mesh), aabb, transform, is_transparent })
    };
    halves(mesh).into_iter().filter_map(part).collect()
}

/// A mesh that is freed here once the GPU has it, unless there are no triangles.
fn to_mesh(triangles: Triangles) -> Option<(Mesh, Aabb)> {
    let [min, max] = triangles.bounds()?.map(|corner| Vec3::from(corner.to_array()));
    let Triangles { vertices, indices, .. } = triangles;
    // The highest index restarts a strip on some devices, so it is not used.
    let indices = match vertices.len() <= usize::from(u16::MAX) {
        true => Indices::U16(indices.iter().map(|&index| index as u16).collect()),
        false => Indices::U32(indices),
    };
    let words = VertexAttributeValues::Uint32x4(vertices.into_iter().map(|it| it.0).collect());
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(ATTRIBUTE_PACKED, words)
        .with_inserted_indices(indices);
    Some((mesh, Aabb::from_min_max(min, max)))
}

/// Tells the shader a chunk's place in the world, in a byte for each axis, and above those its level of
/// detail. Textures go by that, and so stay put when the origin floats.
fn tag_of(chunk: ChunkId) -> MeshTag {
    let [x, y, z] = chunk.origin.to_array().map(|it| it.div_euclid(CHUNK_SIDE) as u8);
    MeshTag(u32::from_le_bytes([x, y, z, chunk.lod]))
}
