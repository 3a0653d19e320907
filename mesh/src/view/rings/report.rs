//! What a ring view tells an engine.

use budwood_octree::{MaterialId, Point};
use budwood_world::backend::model_key;
use budwood_world::{Figure, InstanceId, Transform};
use glam::DQuat;

use super::chunk_id::ChunkId;
use super::vertex::RingMesh;

/// What an engine must do to stay in step. Do all that one call reports, in order, before the next frame.
#[derive(Clone, Debug, PartialEq)]
pub enum ViewChange {
    /// Show this, in place of any mesh with its [id](RingMesh::id).
    Meshed(Box<RingMesh>),
    /// Drop the mesh of this chunk.
    Removed(ChunkId),
    /// Keep these meshes for a model, in place of any that it has. Their origins are in its cells.
    ModelMeshed(ModelId, Vec<RingMesh>),
    /// Drop the meshes of this model, which no instance shows any more.
    ModelRemoved(ModelId),
    /// Show an instance, which may be shown already with another model or in another place.
    Placed(InstanceId, Placement),
    /// Stop showing this instance.
    Unplaced(InstanceId),
}

/// Names a model's meshes, in one run of the palette and one handedness. Many instances share them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModelId {
    key: u64,
    base: MaterialId,
    is_mirrored: bool,
}

/// Where an instance stands: a point of its model is scaled, turned, and added to `origin`.
///
/// A mirrored instance has mirrored meshes, so no triangle turns inside out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// Its meshes, which have been reported.
    pub model: ModelId,
    /// Where the model's origin is.
    pub origin: Point,
    /// The turn, normalised.
    pub rotation: DQuat,
    /// The width of one of the model's cells, in voxels.
    pub scale: f64,
}

impl Placement {
    pub(super) fn of(Figure { model, transform, base, .. }: &Figure) -> Self {
        let foot = model.anchor().as_dvec3() + Transform::FOOT;
        Self {
            model: ModelId {
                key: model_key(model),
                base: *base,
                is_mirrored: transform.is_mirrored,
            },
            origin: transform.position + transform.matrix() * -foot,
            rotation: transform.rotation.normalize(),
            scale: transform.scale,
        }
    }
}
