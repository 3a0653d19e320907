//! Worlds to and from packs.

use budwood_octree::{Region, Shape};

use super::World;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::generate::Generation;
use crate::pack::Pack;
use crate::palette::Palette;

impl World {
    /// Packs what is stored inside `region`, with the instances that stand there. With [`Region::ALL`] the pack has the world's digest.
    pub fn pack(&mut self, region: Region) -> Result<Pack> {
        let (stored, generator) = (self.stored(), self.ledger.provenance().cloned());
        let mut edit = self.store.edit(&stored)?;
        edit.keep_in_memory();
        for axis in 0..3 {
            let (mut below, mut above) = (Region::ALL.max(), Region::ALL.min());
            (below[axis], above[axis]) = (region.min()[axis], region.max()[axis]);
            for outside in [
                Region::clamped(Region::ALL.min(), below),
                Region::clamped(above, Region::ALL.max()),
            ] {
                edit.fill(&Shape::cuboid(outside), stored.background())?;
            }
        }
        let clipped = edit.finish()?;
        let catalog = self.ledger.document.catalog.within(region);
        Pack::of_content(&mut self.store, generator, &catalog, &clipped)
    }

    /// Packs the difference from a revision of the history to now. Instances and sites go whole, and
    /// replace those of the world that takes it.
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
