//! Worlds to and from packs.

use std::collections::BTreeSet;

use budwood_octree::{Blend, Region, Snapshot, Store, Voxel};

use super::World;
use crate::document::Content;
use crate::error::Result;
use crate::exchange::packing::{Delta, Difference, Payload};
use crate::generate::Generation;
use crate::pack::Pack;
use crate::palette::{Palette, Remapping};
use crate::storage::trees::{clipped, is_same, overlaid, written};

impl World {
    /// Packs all that the world saves but its history, without the voxels, instances and objects that
    /// lie outside `region`. With [`Region::ALL`] the pack has the world's digest.
    pub fn pack(&mut self, region: Region) -> Result<Pack> {
        let Content { catalog, trees } = self.state.content();
        let mut part = Content { catalog: catalog.within(region)?, trees: trees.clone() };
        for tree in part.trees.values_mut() {
            *tree = clipped(&mut self.store, tree, region)?;
        }
        Pack::of_content(&part, self.state.provenance())
    }

    /// Packs what has changed since a revision of the history: in each layer, and in all else that the
    /// world saves. It costs that change, and the two digests.
    ///
    /// Only a world with the digest of that revision accepts it. Edits from peers make no revision:
    /// each number stands for the voxels as its own step left them.
    pub fn pack_since(&mut self, revision: u64) -> Result<Pack> {
        let store = &mut self.store;
        let way = self.state.renumbered_history(store)?.way_to(store, revision)?;
        let document = self.state.document();
        let (base, replays) = way.unwrap_or_else(|| (document.voxels().clone(), Vec::new()));
        let mut then = document.content.clone();
        let mut added = BTreeSet::new();
        for replay in replays {
            then.repeat(store, &replay.changes, &replay.journal.swaps)?;
            added.extend(replay.journal.added.into_iter().map(|(asset, _)| asset));
        }

        let mut difference = Difference::between(store, [&then, &document.content])?;
        // Going back has spared the edits of peers, which the receiver lacks too.
        let reached = document.stack.updated(store, &then)?;
        if !is_same(&base, reached.overlay())? {
            widen(store, &mut difference, &document.content, [&base, document.voxels()])?;
        }
        let generator = self.state.provenance();
        difference.gather_needs(&document.content.catalog, added, generator)?;
        difference.base = Some(base.digest()?);
        difference.result = Some(document.voxels().digest()?);
        Pack::of_difference(&difference, generator)
    }

    /// A world in memory with all that a pack holds, as one step.
    ///
    /// A difference from anything but an empty world is refused.
    pub fn from_pack(pack: &Pack) -> Result<Self> {
        let mut store = Store::new();
        let unpacked = pack.unpack(&mut store)?;
        // The materials are there before the step, as a generator's must be.
        let palette = match &unpacked.payload {
            Payload::Content(content) => {
                Palette::from_materials(content.catalog.palette.materials())
            }
            Payload::Difference(difference) => difference.needs.palette.over_predefined(),
        };
        let generation =
            unpacked.generator.clone().map(|it| Generation::restore(it, &palette)).transpose()?;
        let mut world = Self::blank(store, palette, generation)?;
        let mut edit = world.edit()?;
        edit.set_label("import");
        edit.take_in_pack(&unpacked, Remapping::default())?;
        if let Payload::Content(content) = unpacked.payload {
            // Every material has kept its slot.
            edit.content.catalog.tickets = content.catalog.tickets;
        }
        edit.finish()?;
        Ok(world)
    }
}

/// Has a difference also write every layer's voxels wherever two overlays differ.
fn widen(
    store: &mut Store,
    difference: &mut Difference,
    now: &Content,
    [a, b]: [&Snapshot; 2],
) -> Result<()> {
    let sides = [written(store, [a, b])?, written(store, [b, a])?];
    let stencil = overlaid(store, sides.each_ref(), Blend::Under)?;
    let unset = store.empty(Voxel::UNSET);
    for (&id, tree) in &now.trees {
        let nothing = Delta { written: unset.clone(), erased: unset.clone() };
        let delta = difference.deltas.entry(id).or_insert(nothing);
        *delta = delta.widened(store, tree, &stencil)?;
    }
    Ok(())
}
