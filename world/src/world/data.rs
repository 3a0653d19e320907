//! Data on voxels. Stale data is dropped by each operation, and not once for
//! the edit, so that it makes no difference how a peer groups the commands that it is sent.

use budwood_octree::backend::TransactionExt;
use budwood_octree::{Region, Snapshot, Voxel};
use glam::I64Vec3;
use serde::{Deserialize, Serialize};

use super::{Edit, World};
use crate::command::Command;
use crate::document::{Catalog, Content, data_key};
use crate::error::Result;
use crate::id::LayerId;
use crate::item::{Datum, Json};

impl World {
    /// The value that a voxel has under a key, as any type that Serde can read, or as a
    /// `serde_json::Value`.
    ///
    /// ```
    /// use budwood_octree::MaterialId;
    /// use budwood_world::World;
    ///
    /// let mut world = World::new();
    /// let mut edit = world.edit()?;
    /// edit.set([3, 0, 0], MaterialId::new(1)?)?;
    /// edit.set_data([3, 0, 0], "chest", &["rope", "lamp"])?;
    /// edit.finish()?;
    /// assert_eq!(world.data([3, 0, 0], "chest")?, Some(vec!["rope", "lamp"]));
    ///
    /// let mut edit = world.edit()?;
    /// edit.set([3, 0, 0], MaterialId::AIR)?;
    /// edit.finish()?;
    /// assert_eq!(world.data_at([3, 0, 0]).count(), 0);
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn data<'a, T: Deserialize<'a>>(
        &'a self,
        position: impl Into<I64Vec3>,
        key: &str,
    ) -> Result<Option<T>> {
        value_of(self.catalog(), position.into(), key)
    }

    /// All the values of one voxel, in order of key.
    pub fn data_at(&self, position: impl Into<I64Vec3>) -> impl Iterator<Item = Result<&Datum>> {
        self.catalog().data.starting_with(data_key(position.into(), ""))
    }

    /// All the values in a box, in order of x, y, z and key.
    pub fn data_in(&self, region: Region) -> impl Iterator<Item = Result<&Datum>> {
        self.catalog().data.inside(region)
    }
}

impl Edit<'_> {
    /// Keeps a value on a voxel, until that is dug or replaced. The voxel may be air.
    ///
    /// A key has from 1 to 200 characters, and a value up to [`Json::MAX_BYTES`] of JSON.
    pub fn set_data(
        &mut self,
        position: impl Into<I64Vec3>,
        key: &str,
        value: &(impl Serialize + ?Sized),
    ) -> Result<()> {
        self.put_data(position.into(), key, Json::of(value)?)
    }

    /// Removes a value from a voxel, if it is there.
    pub fn remove_data(&mut self, position: impl Into<I64Vec3>, key: &str) -> Result<()> {
        self.perform(&Command::RemoveData { at: position.into(), key: key.into() })
    }

    /// Like [`World::data`], as this edit has left it.
    pub fn data<'a, T: Deserialize<'a>>(
        &'a self,
        position: impl Into<I64Vec3>,
        key: &str,
    ) -> Result<Option<T>> {
        value_of(&self.content.catalog, position.into(), key)
    }

    pub(super) fn put_data(&mut self, at: I64Vec3, key: &str, value: Json) -> Result<()> {
        let command = Command::Data { at, key: key.into(), value };
        if self.state.generation().is_none() {
            return self.perform(&command);
        }
        self.with_layers(|this| this.pin(at).and_then(|()| this.perform(&command)))
    }

    /// Stores the generated voxel that is to have data, so that digging it can be told from baking it.
    /// The layers must be settled.
    pub(super) fn pin(&mut self, at: I64Vec3) -> Result<()> {
        if self.content.holder(at)?.1 != Voxel::UNSET {
            return Ok(());
        }
        let voxel = self.transaction.with_store(|store| self.state.generated_at(store, &[at]))?;
        self.on_layer(LayerId::BASE, |this| this.underlay(&voxel))
    }

    /// Whether writing this voxel may cost any data.
    #[inline]
    pub(super) fn has_data_at(&self, at: I64Vec3) -> bool {
        let data = &self.content.catalog.data;
        data.len() > 0 && data.starting_with(data_key(at, "")).next().is_some()
    }

    /// Drops the data that the transaction has made stale since it held `before`.
    pub(super) fn drop_data_written_over(&mut self, before: &Snapshot) -> Result<()> {
        if self.content.catalog.data.len() == 0 {
            return Ok(());
        }
        let trees = [before.clone(), self.transaction.snapshot()?];
        let [earlier, mut now] = trees.map(|tree| {
            let mut content = self.content.clone();
            content.trees.insert(self.layer, tree);
            content
        });
        now.drop_stale_data(&earlier)?;
        self.content.catalog.data = now.catalog.data;
        Ok(())
    }

    /// Takes the data off a layer's voxels, as it is to lie once they have moved by `step`.
    pub(super) fn take_data_of(&mut self, layer: LayerId, step: I64Vec3) -> Result<Vec<Datum>> {
        let mut taken = Vec::new();
        for datum in self.content.catalog.data.clone().iter() {
            let datum = datum?;
            if self.content.holder(datum.at)?.0 == layer {
                self.remove_data(datum.at, &datum.key)?;
                taken.push(Datum { at: datum.at.saturating_add(step), ..datum.clone() });
            }
        }
        Ok(taken)
    }

    /// Puts back the data of an `earlier` state whose voxels have gone and come again.
    pub(super) fn restore_data(&mut self, earlier: &Content) -> Result<()> {
        let data = self.content.catalog.data.clone();
        for [old, _] in data.changes_since(&earlier.catalog.data)? {
            if let Some(Datum { at, key, value }) = old
                && self.content.has_kept(*at, earlier)?
            {
                self.put_data(*at, key, value.clone())?;
            }
        }
        Ok(())
    }
}

fn value_of<'a, T: Deserialize<'a>>(
    catalog: &'a Catalog,
    at: I64Vec3,
    key: &str,
) -> Result<Option<T>> {
    catalog.data.get(data_key(at, key))?.map(|datum| datum.value.to()).transpose()
}
