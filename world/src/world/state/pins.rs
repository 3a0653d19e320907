//! Keeping the generated voxels that have data stored, so that digging one can be told from baking it.

use budwood_octree::{Blend, Region, Snapshot, Store, Voxel};
use glam::I64Vec3;

use super::State;
use crate::document::{Content, data_key};
use crate::error::Result;
use crate::id::LayerId;
use crate::storage::trees::{edited, restricted, unsaved};

impl State {
    /// What the generator makes at some places, and nothing else.
    pub(in crate::world) fn generated_at(
        &mut self,
        store: &mut Store,
        places: &[I64Vec3],
    ) -> Result<Snapshot> {
        for &at in places {
            self.generate_under(store, Region::voxel(at)?)?;
        }
        let unset = store.empty(Voxel::UNSET);
        let stencil = unsaved(store, &unset, |edit| {
            places.iter().try_for_each(|&at| edit.set(at, Voxel::AIR))
        })?;
        restricted(store, self.lods().chunks(0), &stencil)
    }

    /// Decides on the data whose voxels the `next` state no longer stores, as after an undo. It stays if the
    /// generator has the same material there, and its voxel is then stored again.
    pub(in crate::world) fn settle_unstored_data(
        &mut self,
        store: &mut Store,
        next: &mut Content,
    ) -> Result<()> {
        if self.generation().is_none() {
            return Ok(());
        }
        let mut kept = Vec::new();
        for datum in next.data_on_unstored(self.content())? {
            self.generate_under(store, Region::voxel(datum.at)?)?;
            let (_, old) = self.content().holder(datum.at)?;
            if self.lods().chunks(0).get(datum.at)?.material() == old.material() {
                kept.push(datum.at);
            } else {
                next.catalog.data.remove(data_key(datum.at, &datum.key))?;
            }
        }
        if !kept.is_empty() {
            let pins = self.generated_at(store, &kept)?;
            let base = next.tree(LayerId::BASE)?;
            let base = edited(store, &base, |edit| edit.overlay(&pins, Blend::Under))?;
            next.trees.insert(LayerId::BASE, base);
        }
        Ok(())
    }
}
