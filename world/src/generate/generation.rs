//! A world's generator, and the voxels that it has made so far.

use std::sync::{Arc, OnceLock};

use budwood_octree::backend::TransactionExt;
use budwood_octree::{Level, MaterialId, Region, Shape, Snapshot, Store, Voxel};
use serde::{Deserialize, Serialize};

use super::chunk_source::ChunkSource;
use super::generator::{Generator, Recipe};
use super::plan::{Planner, Shard};
use super::registry::Registration;
use crate::error::{Error, Result};
use crate::palette::{Detail, GENERATOR_KEY, Palette, Remapping, RoleDef, run};
use crate::site::Sites;
use crate::text::whole;

/// The most chunks that one call generates into memory: a view of about 13,000 voxels.
const MEMORY_LIMIT: usize = 1 << 19;
/// The most chunks that one bake covers, all shards together.
const BAKE_LIMIT: usize = 1 << 24;

/// What a world saves of its generator.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Provenance {
    name: String,
    #[serde(deserialize_with = "whole")]
    version: u32,
    #[serde(deserialize_with = "whole")]
    seed: u64,
    settings: String,
    /// The material of each role, from role 1.
    #[serde(deserialize_with = "whole")]
    materials: Vec<u16>,
}

impl Provenance {
    pub(crate) fn recipe(&self) -> Recipe {
        Recipe {
            settings: self.settings.clone(),
            ..Recipe::new(&self.name, self.version, self.seed)
        }
    }

    pub(crate) fn materials(&self) -> impl Iterator<Item = MaterialId> {
        self.materials.iter().filter_map(|&id| MaterialId::new(id).ok())
    }

    /// Fails unless both worlds have the same generator, or both have none.
    pub(crate) fn require_same(this: Option<&Self>, other: Option<&Self>) -> Result<()> {
        let recipes = [this, other].map(|provenance| provenance.map(Self::recipe));
        if recipes[0] == recipes[1] {
            return Ok(());
        }
        let [this, other] =
            recipes.map(|recipe| recipe.map_or("nothing".into(), |recipe| recipe.to_string()));
        Err(Error::OtherGenerator { this, other })
    }
}

/// The chunks to generate: those of `region` that are wanted, and in which `known` has something unset.
pub(crate) struct Gaps<'a> {
    pub(crate) known: &'a Snapshot,
    /// The level of detail of the chunks.
    pub(crate) lod: u8,
    pub(crate) region: Region,
    /// Whether any chunk in a box is wanted.
    pub(crate) is_wanted: &'a dyn Fn(Region) -> bool,
}

/// A world's generator, with the materials that its roles have there.
#[derive(Clone)]
pub(crate) struct Generation {
    provenance: Provenance,
    /// `None` for a generator that is not registered, until the program hands it over.
    generator: Option<Arc<dyn Generator>>,
    /// The voxel of each role, from air.
    voxels: Arc<[Voxel]>,
    /// Asked of the generator when a scene first needs them.
    details: OnceLock<Arc<[(MaterialId, Detail)]>>,
}

impl Generation {
    /// Gives a new world's generator its slots in the palette.
    pub(crate) fn declare(generator: Arc<dyn Generator>, palette: &mut Palette) -> Result<Self> {
        link_blocksets(&*generator, palette)?;
        let roles = generator.roles();
        let materials = run(palette.allocate(GENERATOR_KEY, &roles)?, roles.len())?;
        Self::with_materials(generator, materials, palette)
    }

    /// For a generator that takes over from this one. Its roles keep the slots that they have: by their
    /// places if the recipe is the same, and else by their ids. The others get a further range.
    pub(crate) fn succeeded_by(
        &self,
        generator: Arc<dyn Generator>,
        palette: &mut Palette,
    ) -> Result<Self> {
        link_blocksets(&*generator, palette)?;
        let mut roles = generator.roles();
        let is_same = generator.recipe() == self.provenance.recipe();
        let mut materials = Vec::from_iter(self.provenance.materials().filter(|_| is_same));
        let roles = roles.split_off(materials.len().min(roles.len()));
        let slot = |role: &RoleDef| {
            let id = palette.slot_of(GENERATOR_KEY, &role.id).ok()?;
            palette.get(id)?.can_become(role.material).then_some(id)
        };
        let known = Vec::from_iter(roles.iter().map(slot));
        let added = roles.into_iter().zip(&known).filter(|(_, slot)| slot.is_none());
        let mut slots = palette.extend_range(GENERATOR_KEY, added.map(|it| it.0).collect())?;
        materials.extend(known.into_iter().filter_map(|slot| slot.or_else(|| slots.next())));
        Self::with_materials(generator, materials.into_iter(), palette)
    }

    /// The generator, if it has more roles than the world has slots for.
    pub(crate) fn outgrown(&self) -> Option<Arc<dyn Generator>> {
        self.generator.clone().filter(|it| it.roles().len() > self.provenance.materials.len())
    }

    fn with_materials(
        generator: Arc<dyn Generator>,
        materials: impl Iterator<Item = MaterialId>,
        palette: &Palette,
    ) -> Result<Self> {
        let Recipe { name, version, seed, settings } = generator.recipe();
        let materials = materials.map(MaterialId::get).collect();
        let provenance = Provenance { name, version, seed, settings, materials };
        Ok(Self { generator: Some(generator), ..Self::restore(provenance, palette)? })
    }

    /// For a saved world. A registered generator is found by its recipe.
    pub(crate) fn restore(provenance: Provenance, palette: &Palette) -> Result<Self> {
        let voxels =
            [0].iter().chain(&provenance.materials).map(|&id| palette.voxel(MaterialId::new(id)?));
        let voxels = voxels.collect::<Result<_>>()?;
        let generator = Registration::find(&provenance.recipe());
        Ok(Self { provenance, generator, voxels, details: OnceLock::new() })
    }

    pub(crate) fn attach(&mut self, generator: Arc<dyn Generator>) -> Result<()> {
        let this = self.provenance.recipe();
        let other = generator.recipe();
        if this != other {
            return Err(Error::OtherGenerator { this: this.to_string(), other: other.to_string() });
        }
        self.generator = Some(generator);
        Ok(())
    }

    pub(crate) fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    pub(crate) fn generator(&self) -> Result<&dyn Generator> {
        self.generator.as_deref().ok_or_else(|| self.missing())
    }

    /// The materials that the generator has a texture for.
    pub(crate) fn details(&self) -> Arc<[(MaterialId, Detail)]> {
        let Some(generator) = &self.generator else { return Arc::default() };
        let ask = || {
            let roles = self.provenance.materials().zip(generator.roles());
            roles.filter_map(|(id, role)| Some((id, generator.detail(&role)?))).collect()
        };
        self.details.get_or_init(ask).clone()
    }

    pub(crate) fn chunk_source(&self, sites: &Sites) -> Result<ChunkSource> {
        let generator = self.generator.clone().ok_or_else(|| self.missing())?;
        let voxels = self.voxels.clone();
        let sites = sites.clone();
        Ok(ChunkSource { generator, seed: self.provenance.seed, voxels, sites })
    }

    /// Whether the generator has a role for this voxel.
    pub(crate) fn can_write(&self, voxel: Voxel) -> bool {
        self.voxels.contains(&voxel)
    }

    /// A copy that runs the generator of `other`, if that has the same recipe and this one lacks it.
    pub(crate) fn sharing_generator_of(&self, other: Option<&Self>) -> Self {
        let twin = other.filter(|it| it.provenance.recipe() == self.provenance.recipe());
        let generator = self.generator.clone().or_else(|| twin?.generator.clone());
        Self { generator, ..self.clone() }
    }

    /// Generates chunks, and gives them in a tree that is unset elsewhere. With a shard, they are
    /// meant to be saved.
    pub(crate) fn fill_gaps(
        &self,
        store: &mut Store,
        sites: &Sites,
        &Gaps { known, lod, region, is_wanted }: &Gaps<'_>,
        shard: Option<Shard>,
    ) -> Result<Option<Snapshot>> {
        let planner = Planner {
            generator: self.generator.as_deref(),
            region: region.rounded_to_chunks(),
            level: Level::of_chunk(lod)?,
            is_wanted,
            shard: shard.unwrap_or(Shard::ALL),
            limit: if shard.is_some() { BAKE_LIMIT } else { MEMORY_LIMIT },
        };
        let plan = planner.plan(known.reader().node_at([0; 3], Level::MAX)?);
        if plan.as_ref().is_ok_and(|plan| plan.uniform.is_empty() && plan.chunks.is_empty()) {
            return Ok(None);
        }
        let chunk_source = self.chunk_source(sites)?;
        let plan = plan?;

        let unset = store.empty(Voxel::UNSET);
        let mut edit = store.edit(&unset)?;
        if shard.is_none() {
            edit.keep_in_memory();
        }
        for (region, role) in plan.uniform {
            edit.fill(&Shape::cuboid(region), chunk_source.voxel(role)?)?;
        }
        chunk_source.write(&mut edit, lod, &plan.chunks)?;
        Ok(Some(edit.finish()?))
    }

    fn missing(&self) -> Error {
        Error::MissingGenerator(self.provenance.recipe().to_string())
    }
}

/// Links the generator's sets, and adds to those that are linked already the blocks that they lack.
fn link_blocksets(generator: &dyn Generator, palette: &mut Palette) -> Result<()> {
    for set in generator.blocksets() {
        let own = palette.sets()?.get(set.name());
        let lacks_blocks =
            own.is_none_or(|own| set.blocks().any(|(id, _)| own.block(id).is_none()));
        if lacks_blocks {
            let mut theirs = Palette::from_materials([]);
            theirs.link(set.name(), Some(set.clone()))?;
            Remapping::begin(palette, &theirs)?;
        }
    }
    Ok(())
}
