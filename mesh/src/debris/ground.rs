//! Fixed colliders for just the chunks that falling pieces are near.

use budwood_octree::backend::are_clones;
use budwood_octree::{CHUNK_SIDE, Region, Snapshot};
use budwood_world::World;
use budwood_world::backend::incarnation;
use glam::I64Vec3;
use hashbrown::{HashMap, HashSet};
use rapier3d::prelude::{ColliderHandle, PhysicsWorld};

use crate::error::Result;
use crate::view::{ChunkMesher, Purpose, chunk_collider};

/// A chunk's mesh depends on the voxels this far beyond it.
const MESH_REACH: i64 = 2;

/// The colliders of a world's voxels in one Rapier world.
pub(super) struct Ground {
    /// The voxel at Rapier's origin.
    origin: I64Vec3,
    /// By each chunk's lowest voxel. A chunk with no surface has no collider.
    chunks: HashMap<I64Vec3, Option<ColliderHandle>>,
    /// The voxels that the colliders are of.
    voxels: Snapshot,
    mesher: ChunkMesher,
    /// The world's incarnation, and the revision of the palette that `mesher` is of.
    materials: ([u64; 2], u64),
}

impl Ground {
    pub(super) fn new(world: &World, origin: I64Vec3) -> Self {
        Self {
            origin,
            chunks: HashMap::new(),
            voxels: world.snapshot(),
            mesher: ChunkMesher::new(world.palette(), Purpose::Collision),
            materials: materials_of(world),
        }
    }

    /// Drops the colliders that the world's changes have made stale, and tells whether there were any.
    pub(super) fn follow(&mut self, world: &World, physics: &mut PhysicsWorld) -> Result<bool> {
        if self.materials != materials_of(world) {
            self.keep_only(&HashSet::new(), physics);
            *self = Self::new(world, self.origin);
            return Ok(true);
        }
        let voxels = world.snapshot();
        if are_clones(&voxels, &self.voxels) {
            return Ok(false);
        }
        let mut current = HashSet::new();
        for &corner in self.chunks.keys() {
            if self.voxels.diff(&voxels, surroundings(corner)).is_empty()? {
                current.insert(corner);
            }
        }
        let has_changed = current.len() < self.chunks.len();
        self.keep_only(&current, physics);
        self.voxels = voxels;
        Ok(has_changed)
    }

    /// Makes the colliders that are missing in a box of whole chunks, and generates what they need.
    pub(super) fn cover(
        &mut self,
        world: &mut World,
        region: Region,
        physics: &mut PhysicsWorld,
    ) -> Result<()> {
        for corner in chunks_in(region) {
            if self.chunks.contains_key(&corner) {
                continue;
            }
            world.generate(surroundings(corner))?;
            let mesh = self.mesher.mesh(&world.snapshot().reader(), corner)?;
            let mesh = mesh.filter(|mesh| !mesh.is_empty());
            let collider = mesh.map(|mesh| chunk_collider(&mesh, self.origin)).transpose()?;
            // What was just generated is no change to the chunks that are here, so they stay.
            self.chunks.insert(corner, collider.map(|it| physics.insert_collider(it, None)));
        }
        Ok(())
    }

    pub(super) fn keep_only(&mut self, wanted: &HashSet<I64Vec3>, physics: &mut PhysicsWorld) {
        let gone = self.chunks.extract_if(|corner, _| !wanted.contains(corner));
        let mut gone = Vec::from_iter(gone.filter_map(|(_, handle)| handle));
        // The order decides which handles are used again, and so the order of Rapier's contacts.
        gone.sort_unstable_by_key(|handle| handle.into_raw_parts());
        gone.into_iter().for_each(|handle| drop(physics.remove_collider(handle)));
    }
}

/// The lowest voxel of each chunk in a box of whole chunks.
pub(super) fn chunks_in(region: Region) -> impl Iterator<Item = I64Vec3> {
    let along = move |axis| (region.min()[axis]..region.max()[axis]).step_by(CHUNK_SIDE as usize);
    along(0)
        .flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| I64Vec3::new(x, y, z))))
}

fn surroundings(corner: I64Vec3) -> Region {
    Region::clamped(corner - MESH_REACH, corner + CHUNK_SIDE + MESH_REACH)
}

fn materials_of(world: &World) -> ([u64; 2], u64) {
    (incarnation(world), world.palette().revision())
}
