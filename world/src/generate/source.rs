//! A world's generator, and the voxels that it has made so far.

use std::sync::Arc;

use budwood_octree::{Level, MaterialId, Region, Shape, Snapshot, Store, Voxel};
use serde::{Deserialize, Serialize};

use super::generator::{Generator, Recipe};
use super::maker::Maker;
use super::megastructure::Megastructure;
use super::plan::{Planner, Shard};
use super::smooth::Smooth;
use super::terrain::Terrain;
use crate::error::{Error, Result};
use crate::palette::{GENERATOR_KEY, Palette, run};
use crate::site::Sites;
use crate::whole::whole;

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

pub(crate) struct Generation {
    provenance: Provenance,
    /// `None` for a program's own generator, until the program hands it over.
    generator: Option<Arc<dyn Generator>>,
    /// The voxel of each role, from air.
    voxels: Arc<[Voxel]>,
}

impl Generation {
    /// Gives a new world's generator its slots in the palette.
    pub(crate) fn declare(generator: Arc<dyn Generator>, palette: &mut Palette) -> Result<Self> {
        let Recipe { name, version, seed, settings } = generator.recipe();
        let roles = generator.roles();
        let materials = run(palette.allocate(GENERATOR_KEY, &roles)?, roles.len())?;
        let provenance = Provenance {
            name,
            version,
            seed,
            settings,
            materials: materials.map(MaterialId::get).collect(),
        };
        Ok(Self { generator: Some(generator), ..Self::restore(provenance, palette)? })
    }

    /// For a saved world. A generator that comes with this crate is found by its recipe.
    pub(crate) fn restore(provenance: Provenance, palette: &Palette) -> Result<Self> {
        let voxels =
            [0].iter().chain(&provenance.materials).map(|&id| palette.voxel(MaterialId::new(id)?));
        let voxels = voxels.collect::<Result<_>>()?;
        let seed = provenance.seed;
        let mega = Megastructure::from_recipe(&provenance.recipe());
        let built_in: [Arc<dyn Generator>; 3] = [
            Arc::new(Terrain::new(seed)),
            Arc::new(Smooth::new(seed)),
            Arc::new(mega.unwrap_or(Megastructure::new(seed))),
        ];
        let generator = built_in.into_iter().find(|it| it.recipe() == provenance.recipe());
        Ok(Self { provenance, generator, voxels })
    }

    pub(crate) fn attach(&mut self, generator: Arc<dyn Generator>) -> Result<()> {
        let (this, other) = (self.provenance.recipe(), generator.recipe());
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

    pub(crate) fn maker(&self, sites: &Sites) -> Result<Maker> {
        let generator = self.generator.clone().ok_or_else(|| self.missing())?;
        let (voxels, sites) = (self.voxels.clone(), sites.clone());
        Ok(Maker { generator, seed: self.provenance.seed, voxels, sites })
    }

    /// Generates the wanted chunks of `region` in which `known` has something unset, and gives
    /// them in a tree that is unset elsewhere. With a shard, they are meant to be saved.
    pub(crate) fn fill_gaps(
        &self,
        store: &mut Store,
        sites: &Sites,
        (known, lod): (&Snapshot, u8),
        (region, is_wanted): (Region, &dyn Fn(Region) -> bool),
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
        let (maker, plan) = (self.maker(sites)?, plan?);

        let unset = store.empty(Voxel::UNSET);
        let mut edit = store.edit(&unset)?;
        if shard.is_none() {
            edit.keep_in_memory();
        }
        for (region, role) in plan.uniform {
            edit.fill(&Shape::cuboid(region), maker.voxel(role)?)?;
        }
        maker.write(&mut edit, lod, plan.chunks)?;
        Ok(Some(edit.finish()?))
    }

    fn missing(&self) -> Error {
        Error::MissingGenerator(self.provenance.recipe().to_string())
    }
}
