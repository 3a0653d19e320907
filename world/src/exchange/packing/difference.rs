//! What has changed in a world, in a form that a copy of it can repeat.

use std::collections::{BTreeMap, BTreeSet};

use budwood_octree::{Blend, Conflict, Digest, MaterialId, Snapshot, Store, Voxel};

use crate::command::{Command, Swap};
use crate::document::{Asset, Catalog, Content};
use crate::error::{Error, Result};
use crate::generate::Provenance;
use crate::id::LayerId;
use crate::palette::{GENERATOR_KEY, Palette, run};
use crate::storage::trees::{edited, overlaid, restricted, unsaved, written};

/// A change to the voxels of one layer.
#[derive(Clone)]
pub(crate) struct Delta {
    /// Unset where nothing is written.
    pub(crate) written: Snapshot,
    /// Air where voxels become unset again, and unset elsewhere.
    pub(crate) erased: Snapshot,
}

/// The changes between two states of a world.
pub(crate) struct Difference {
    /// The digest of the one world that it may be applied to. Without one it is a patch, which any
    /// world takes, and whose one delta is for the selected layer.
    pub(crate) base: Option<Digest>,
    /// The digest that it leads to, if that is known.
    pub(crate) result: Option<Digest>,
    /// The assets and blocksets that it adds or uses, and nothing else.
    pub(crate) needs: Catalog,
    /// One whose two commands are equal is made whatever was there before.
    pub(crate) swaps: Vec<Swap>,
    pub(crate) deltas: BTreeMap<LayerId, Delta>,
}

impl Delta {
    pub(crate) fn between(store: &mut Store, [before, after]: [&Snapshot; 2]) -> Result<Self> {
        let air = store.empty(Voxel::AIR);
        // On air, only what the change erases comes out unset.
        let erased = unsaved(store, &air, |edit| {
            edit.replay(before, after, Conflict::Overwrite)?;
            edit.remap(|voxel| if voxel == Voxel::UNSET { Voxel::AIR } else { Voxel::UNSET })
        })?;
        Ok(Self { written: written(store, [before, after])?, erased })
    }

    /// The same change, which also writes what `tree` holds wherever `stencil` is set.
    pub(crate) fn widened(
        &self,
        store: &mut Store,
        tree: &Snapshot,
        stencil: &Snapshot,
    ) -> Result<Self> {
        let anything = unsaved(store, stencil, |edit| {
            edit.remap(|voxel| if voxel == Voxel::UNSET { voxel } else { Voxel::AIR })
        })?;
        let part = restricted(store, tree, stencil)?;
        let erased = Self::between(store, [&anything, &part])?.erased;
        Ok(Self {
            written: overlaid(store, [&self.written, &part], Blend::Over)?,
            erased: overlaid(store, [&self.erased, &erased], Blend::Over)?,
        })
    }

    pub(crate) fn applied_to(&self, store: &mut Store, tree: &Snapshot) -> Result<Snapshot> {
        let unset = store.empty(Voxel::UNSET);
        edited(store, tree, |edit| {
            // Erasing comes first, since ground that is about to go would bury new crossings.
            if tree.background() == Voxel::UNSET {
                edit.replay(&self.erased, &unset, Conflict::Overwrite)?;
            }
            edit.overlay(&self.written, Blend::Over)
        })
    }
}

impl Difference {
    /// A change of voxels alone, with the materials that it writes.
    pub(crate) fn patch(
        delta: Delta,
        palette: &Palette,
        generator: Option<&Provenance>,
    ) -> Result<Self> {
        let deltas = [(LayerId::BASE, delta)].into();
        let mut patch =
            Self { base: None, result: None, needs: Catalog::empty(), swaps: Vec::new(), deltas };
        let generated = generator.into_iter().flat_map(Provenance::materials);
        patch.need_materials(palette, patch.written_materials()?.into_iter().chain(generated))?;
        Ok(patch)
    }

    /// The change from one state of a world to another, but for its digests and [needs](Self::gather_needs).
    pub(crate) fn between(store: &mut Store, [then, now]: [&Content; 2]) -> Result<Self> {
        let mut deltas = BTreeMap::new();
        for change in now.changes_since(store, then)? {
            let last = now.catalog.layers.get(change.layer).map_or(change.offset, |it| it.offset);
            let trees = change.trees_at(store, last)?;
            deltas.insert(change.layer, Delta::between(store, trees.each_ref())?);
        }
        let swaps = [now.catalog.swaps_since(&then.catalog)?, now.reasserted_since(then)?].concat();
        Ok(Self { base: None, result: None, needs: Catalog::empty(), swaps, deltas })
    }

    /// Takes from the sender's catalog all that the difference uses, and the assets that were `added`.
    pub(crate) fn gather_needs(
        &mut self,
        catalog: &Catalog,
        mut added: BTreeSet<Asset>,
        generator: Option<&Provenance>,
    ) -> Result<()> {
        let mut materials = self.written_materials()?;
        materials.extend(generator.into_iter().flat_map(Provenance::materials));
        let mut sets = BTreeSet::new();
        added.extend(generator.map(|_| Asset::Range(GENERATOR_KEY.into())));
        for [before, after] in &self.swaps {
            match after {
                Command::Blockset(set) => sets.extend([set.name().to_owned()]),
                // The swap has the new look, and the receiver has the material or no use for it.
                Command::Restyle { .. } => {}
                _ => added.extend(catalog.assets_of(after)?),
            }
            // The receiver may have an entity under another id, and knows the item only by way of that.
            added.extend(
                catalog.assets_of(before)?.into_iter().filter(|it| matches!(it, Asset::Entity(_))),
            );
        }
        // A new set is united with any of its name, so it need not come a second time as a swap.
        self.swaps.retain(|[before, _]| !matches!(before, Command::RemoveBlockset { .. }));

        let mut ranges = Vec::new();
        for asset in added {
            match asset {
                Asset::Material(id) => materials.extend([MaterialId::new(id)?]),
                Asset::Range(key) => ranges.extend(catalog.palette.ranges().get(key)?),
                Asset::Entity(id) => catalog
                    .entities
                    .get(id)?
                    .map_or(Ok(()), |it| self.needs.entities.insert(it.clone()))?,
            }
        }
        for range in &ranges {
            materials.extend(run(range.base, range.roles.len())?);
        }
        // What a step added may have been given back since.
        materials.retain(|&id| catalog.palette.get(id).is_some());
        let linked = catalog.palette.sets()?;
        let blocks = materials.iter().flat_map(|&id| catalog.palette.blocks(id));
        sets.extend(blocks.filter_map(|block| Some(block.name.split_once(':')?.0.to_owned())));

        self.need_materials(&catalog.palette, materials)?;
        ranges.into_iter().try_for_each(|range| self.needs.palette.define_range(range))?;
        sets.iter().try_for_each(|name| self.needs.palette.link(name, linked.get(name).cloned()))
    }

    /// The materials whose ids its digest depends on.
    pub(crate) fn written_materials(&self) -> Result<BTreeSet<MaterialId>> {
        let mut ids = BTreeSet::new();
        for delta in self.deltas.values() {
            let voxels = delta.written.distinct_voxels()?.into_iter();
            ids.extend(voxels.filter(|voxel| voxel.is_visible()).filter_map(Voxel::material));
        }
        Ok(ids)
    }

    fn need_materials(
        &mut self,
        palette: &Palette,
        ids: impl IntoIterator<Item = MaterialId>,
    ) -> Result<()> {
        let material = |id| Ok((id, *palette.get(id).ok_or(Error::UnknownMaterial(id))?));
        self.needs.palette =
            Palette::from_materials(ids.into_iter().map(material).collect::<Result<Vec<_>>>()?);
        Ok(())
    }
}
