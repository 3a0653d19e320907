//! A world's generator, and the voxels that it makes: in memory for reading, or baked for good.

use std::sync::Arc;

use budwood_octree::backend::TransactionExt;
use budwood_octree::{Level, MaterialId, Region, Snapshot, Store};
use glam::I64Vec3;

use super::World;
use crate::document::Content;
use crate::error::{Error, Result};
use crate::generate::{ChunkSource, Gaps, Generator, Provenance, Recipe, STREAM_RADIUS, Shard};
use crate::id::LayerId;

impl World {
    /// What generates the world, if anything does.
    pub fn recipe(&self) -> Option<Recipe> {
        self.state.provenance().map(Provenance::recipe)
    }

    /// Hands an opened world the program's own generator, which must have the world's recipe.
    ///
    /// Without it, stored voxels still read, and whatever needs more fails by naming it.
    pub fn attach_generator(&mut self, generator: impl Generator + 'static) -> Result<()> {
        self.state.generated().attach(Arc::new(generator))?;
        self.admit_new_roles()
    }

    /// The material at `position`, which is generated first if need be.
    ///
    /// For many reads, call [`World::generate`] and use a reader of [`World::snapshot`].
    pub fn get(&mut self, position: impl Into<I64Vec3>) -> Result<MaterialId> {
        let position = position.into();
        if let Some(material) = self.state.lods().visible().get(position)?.material() {
            return Ok(material);
        }
        self.generate(Region::voxel(position)?)?;
        let material = self.state.lods().visible().get(position)?.material();
        material.ok_or_else(|| {
            Error::malformed(
                "voxels",
                format!("the voxel at {position} is unset, and there is no generator"),
            )
        })
    }

    /// Generates, in memory, what is missing of the chunks that touch `region`: at most 2^19 of them.
    /// It is no edit, and nothing of it is saved.
    pub fn generate(&mut self, region: Region) -> Result<()> {
        self.state.generate(&mut self.store, region, 0, &|_| true)
    }

    /// The generator's [radius for streaming](Generator::stream_radius), or else 256.
    pub fn stream_radius(&self) -> f64 {
        self.generator().map_or(STREAM_RADIUS, Generator::stream_radius)
    }

    /// `None` if there is none, or the program lacks it.
    pub(super) fn generator(&self) -> Option<&dyn Generator> {
        self.state.generation()?.generator().ok()
    }

    pub(crate) fn chunk_source(&self) -> Result<Option<ChunkSource>> {
        self.state.generation().map(|it| it.chunk_source(self.sites())).transpose()
    }

    pub(crate) fn generated_chunks(&self, lod: u8) -> Snapshot {
        self.state.lods().chunks(lod).clone()
    }

    /// The boxes in which sites have changed since the last call. What was generated there is gone.
    pub(crate) fn take_outdated(&mut self) -> Vec<Region> {
        self.state.generated().take_outdated()
    }

    pub(crate) fn store(&mut self) -> &mut Store {
        &mut self.store
    }

    /// Replaces generated chunks of one level of detail by what some snapshots have there.
    pub(crate) fn graft_generated<'a>(
        &mut self,
        lod: u8,
        pieces: impl IntoIterator<Item = (I64Vec3, &'a Snapshot)>,
    ) -> Result<()> {
        let level = Level::of_chunk(lod)?;
        self.state.edit_chunks(&mut self.store, lod, |edit| edit.graft(level, pieces))
    }

    /// Stores a shard's share of the chunks that touch `region`, under any edits, as one undo step.
    /// Tells whether that changed anything. All shards together may cover at most 2^24 chunks.
    pub fn bake(&mut self, region: Region, shard: Shard) -> Result<bool> {
        let Some(generation) = self.state.generation() else { return Ok(false) };
        let Content { catalog, trees } = self.state.content();
        let gaps = Gaps { known: &trees[&LayerId::BASE], lod: 0, region, is_wanted: &|_| true };
        let Some(chunks) =
            generation.fill_gaps(&mut self.store, &catalog.sites, &gaps, Some(shard))?
        else {
            return Ok(false);
        };
        let mut edit = self.edit()?;
        edit.set_label("generate");
        edit.underlay(&chunks)?;
        edit.finish()
    }
}
