//! Rapier colliders that follow a world.

use std::time::Duration;

use budwood_world::World;
use glam::I64Vec3;
use hashbrown::HashMap;
use rapier3d::prelude::{ColliderBuilder, ColliderHandle, PhysicsWorld, TriMeshFlags, Vector};

use super::arrays::ChunkMesh;
use super::mesh_view::{ChunkChange, MeshView, ViewOptions};
use super::styles::Purpose;
use crate::error::{Error, Result};

/// Keeps a fixed triangle mesh in a Rapier world for each chunk within range, of all that is
/// [collidable](budwood_world::Material::is_collidable). One of Rapier's units is a voxel.
///
/// Bodies that rest on a chunk wake when it changes.
#[derive(Debug)]
pub struct Colliders {
    view: MeshView,
    origin: I64Vec3,
    handles: HashMap<I64Vec3, ColliderHandle>,
}

impl Colliders {
    /// Rapier's origin is the corner of the voxel `origin`. Its numbers have 24 bits, so keep that near.
    pub fn new(origin: impl Into<I64Vec3>, options: ViewOptions) -> Result<Self> {
        let view = MeshView::new(ViewOptions { purpose: Purpose::Collision, ..options })?;
        Ok(Self { view, origin: origin.into(), handles: HashMap::new() })
    }

    /// Does what [`MeshView::tick`] reports.
    pub fn tick(
        &mut self,
        world: &World,
        focus: impl Into<I64Vec3>,
        budget: Duration,
        physics: &mut PhysicsWorld,
    ) -> Result<()> {
        self.view.tick(world, focus, budget)?.into_iter().try_for_each(|it| self.apply(it, physics))
    }

    /// Like [`tick`](Self::tick), but returns only once every collider is current.
    pub fn flush(
        &mut self,
        world: &World,
        focus: impl Into<I64Vec3>,
        physics: &mut PhysicsWorld,
    ) -> Result<()> {
        self.view.flush(world, focus)?.into_iter().try_for_each(|it| self.apply(it, physics))
    }

    /// The lowest corner of each chunk that has a collider, and that collider.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (I64Vec3, ColliderHandle)> {
        self.handles.iter().map(|(&origin, &handle)| (origin, handle))
    }

    fn apply(&mut self, change: ChunkChange, physics: &mut PhysicsWorld) -> Result<()> {
        let old = match change {
            ChunkChange::Removed(origin) => self.handles.remove(&origin),
            ChunkChange::Meshed(mesh) => {
                let handle = physics.insert_collider(chunk_collider(&mesh, self.origin)?, None);
                self.handles.insert(mesh.origin, handle)
            }
        };
        old.and_then(|handle| physics.remove_collider(handle));
        Ok(())
    }
}

/// A chunk's triangles, for a Rapier world whose origin is the corner of the voxel `origin`.
pub(crate) fn chunk_collider(mesh: &ChunkMesh, origin: I64Vec3) -> Result<ColliderBuilder> {
    let vertices = mesh.opaque.positions.iter().map(|&it| Vector::from(it)).collect();
    let triangles = mesh.opaque.indices.as_chunks().0.to_vec();
    // Without this a ball would bump on the edges between the triangles of a flat floor.
    let flags = TriMeshFlags::FIX_INTERNAL_EDGES | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
    let builder = ColliderBuilder::trimesh_with_flags(vertices, triangles, flags);
    let offset = mesh.origin.saturating_sub(origin).as_vec3().to_array();
    Ok(builder.map_err(|error| Error::NoCollider(error.to_string()))?.translation(offset.into()))
}
