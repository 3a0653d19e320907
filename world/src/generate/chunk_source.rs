//! Running a generator, on any thread.

use std::sync::Arc;

use budwood_octree::backend::TransactionExt;
use budwood_octree::{COARSEST_LOD, Transaction, Voxel};
use glam::I64Vec3;

use super::chunk::Chunk;
use super::generator::Generator;
use crate::error::{Error, Result};
use crate::palette::Role;
use crate::site::Sites;

/// A generator, with what its roles and sites are in one world.
#[derive(Clone)]
pub(crate) struct ChunkSource {
    pub(super) generator: Arc<dyn Generator>,
    pub(super) seed: u64,
    /// The voxel of each role, from air.
    pub(super) voxels: Arc<[Voxel]>,
    pub(super) sites: Sites,
}

impl ChunkSource {
    pub(crate) fn coarsest_lod(&self) -> u8 {
        self.generator.coarsest_lod().min(COARSEST_LOD)
    }

    /// Generates the chunks that hold `positions`.
    pub(crate) fn write(
        &self,
        edit: &mut Transaction<'_>,
        lod: u8,
        positions: &[I64Vec3],
    ) -> Result<()> {
        let produce = |cells: &mut budwood_octree::Chunk<Role>| match self
            .generator
            .uniform(cells.region())
        {
            Some(role) => {
                cells.fill(cells.region(), role);
                Ok(())
            }
            None => self.generator.fill(&mut Chunk::new(cells, self.seed, &self.sites)),
        };
        edit.write_coarse_chunks(lod, positions.iter().copied(), produce, |role| {
            self.voxel(role).map(Some)
        })
    }

    #[inline]
    pub(super) fn voxel(&self, Role(role): Role) -> Result<Voxel> {
        match self.voxels.get(usize::from(role)) {
            Some(&voxel) => Ok(voxel),
            None => Err(Error::UndeclaredRole { role, declared: self.voxels.len() - 1 }),
        }
    }
}
