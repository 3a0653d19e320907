//! Worlds to and from packs.

use budwood_octree::{Region, Snapshot};

use super::World;
use super::furnishing::clip;
use crate::command::Command;
use crate::document::Catalog;
use crate::error::{Error, Result};
use crate::generate::Generation;
use crate::pack::Pack;
use crate::palette::Palette;

impl World {
    /// Packs what is stored inside `region`, with the instances and objects that stand there. With
    /// [`Region::ALL`] the pack has the world's digest.
    ///
    /// [`World::from_pack`] gets the layers back. A merge takes only what they show together.
    pub fn pack(&mut self, region: Region) -> Result<Pack> {
        let generator = self.ledger.provenance().cloned();
        let catalog = self.ledger.document.catalog.within(region);
        let mut contents = Vec::new();
        for layer in catalog.layers.ids().filter(|_| !catalog.layers.is_plain()) {
            let voxels = self.layer_voxels(layer).and_then(|it| self.clipped(&it, region))?;
            let (empty, bare) =
                (self.store.empty(voxels.background()), Catalog::bare(&catalog.palette));
            let pack = Pack::of_difference(
                &mut self.store,
                generator.clone(),
                None,
                (&bare, &[]),
                [&empty, &voxels],
            )?;
            contents.push(Command::OnLayer { layer, command: Command::Patch(pack).into() });
        }
        let overlay = self.clipped(&self.stored(), region)?;
        Pack::of_content(&mut self.store, generator, (&catalog, &contents), &overlay)
    }

    fn clipped(&mut self, voxels: &Snapshot, region: Region) -> Result<Snapshot> {
        let mut edit = self.store.edit(voxels)?;
        edit.keep_in_memory();
        clip(edit, region)
    }

    /// Packs the difference from a revision of the history to now. Instances, sites, objects and
    /// templates go whole, and replace those of the world that takes it. Layers go as what they show.
    ///
    /// Only a world with the digest of that revision accepts it. Edits from peers make no revision:
    /// each number stands for the voxels as its own step left them.
    pub fn pack_since(&mut self, revision: u64) -> Result<Pack> {
        let (now, generator) = (self.stored(), self.ledger.provenance().cloned());
        let history = self.ledger.history(&mut self.store)?;
        let base = match history.voxels_at(&mut self.store, revision) {
            Err(Error::UnknownRevision(_)) if revision == history.revision() => now.clone(),
            found => found?,
        };
        let (restyled, catalog) =
            (history.restyled(&mut self.store)?, &self.ledger.document.catalog);
        let restyle = |id| Some(Command::Restyle { id, material: *catalog.palette.get(id)? });
        let restyles: Vec<_> = restyled.into_iter().filter_map(restyle).collect();
        Pack::of_difference(
            &mut self.store,
            generator,
            Some(base.digest()?),
            (catalog, &restyles),
            [&base, &now],
        )
    }

    /// A world in memory with a pack's generator, sites, materials and voxels, as one step.
    ///
    /// A difference from anything but an empty world is refused.
    pub fn from_pack(pack: &Pack) -> Result<Self> {
        let (provenance, materials) = pack.describe()?;
        let predefined = Palette::default();
        let palette = Palette::from_materials(
            predefined.iter().map(|(id, &material)| (id, material)).chain(materials),
        );
        let mut world = match provenance {
            Some(provenance) => {
                Self::with_generation(palette.clone(), Generation::restore(provenance, &palette)?)?
            }
            None => Self::with_palette(palette),
        };
        let mut edit = world.edit()?;
        edit.set_label("import");
        edit.take_in_pack(pack, true)?;
        edit.finish()?;
        Ok(world)
    }
}
