//! A catalog with the voxels of its layers: all that commands change, and that travels between worlds.

use std::collections::{BTreeMap, BTreeSet};

use budwood_octree::{Conflict, MaterialId, Region, Snapshot, Store, Voxel};
use glam::I64Vec3;
use hashbrown::HashMap;

use super::catalog::Catalog;
use crate::command::{Command, Swap};
use crate::error::{Error, Result};
use crate::id::LayerId;
use crate::item::Layer;
use crate::storage::trees::{edited, is_blank, is_same, moved, written};

/// Each layer's voxels, where they lie in the world. Moving a layer rewrites its tree, so that
/// writing to it costs no more than writing to any other.
pub(crate) type Trees = BTreeMap<LayerId, Snapshot>;

/// A catalog, and a tree for each of its layers. It is cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Content {
    pub(crate) catalog: Catalog,
    pub(crate) trees: Trees,
}

/// What was written to one layer, apart from any move.
#[derive(Clone)]
pub(crate) struct LayerChange {
    pub(crate) layer: LayerId,
    /// The layer's offset at which both trees lie.
    pub(crate) offset: I64Vec3,
    /// Before and after.
    pub(crate) trees: [Snapshot; 2],
}

impl Content {
    /// With the base layer alone.
    pub(crate) fn new(catalog: Catalog, base: Snapshot) -> Self {
        Self { catalog, trees: [(LayerId::BASE, base)].into() }
    }

    /// Carries out a command that writes no voxel. A layer that it moves takes its voxels along.
    pub(crate) fn perform(&mut self, store: &mut Store, command: &Command) -> Result<()> {
        match *command {
            Command::Layer { id, ref layer } => {
                let mut layers = self.catalog.layers.clone();
                layers.put(id, layer)?;
                let tree = self.tree_at(store, id, layer.offset)?;
                self.catalog.layers = layers;
                self.trees.insert(id, tree);
            }
            Command::RemoveLayer { id } => {
                self.catalog.layers.remove(id)?;
                self.trees.remove(&id);
            }
            _ => self.catalog.perform(command)?,
        }
        Ok(())
    }

    pub(crate) fn tree(&self, id: LayerId) -> Result<Snapshot> {
        self.trees.get(&id).cloned().ok_or(Error::UnknownLayer(id))
    }

    /// A layer's voxels as they would lie at another offset, or air if there is no such layer.
    pub(crate) fn tree_at(
        &self,
        store: &mut Store,
        id: LayerId,
        offset: I64Vec3,
    ) -> Result<Snapshot> {
        match self.catalog.layers.get(id) {
            Some(layer) => moved(store, &self.trees[&id], offset - layer.offset),
            None => Ok(store.empty(Voxel::AIR)),
        }
    }

    /// What has been written since an `earlier` state, each at the offset that its layer last had.
    pub(crate) fn changes_since(
        &self,
        store: &mut Store,
        earlier: &Self,
    ) -> Result<Vec<LayerChange>> {
        let mut changes = Vec::new();
        for &layer in BTreeSet::from_iter(earlier.trees.keys().chain(self.trees.keys())) {
            let last = self.catalog.layers.get(layer).or(earlier.catalog.layers.get(layer));
            let mut change_at = |offset| {
                let trees =
                    [earlier.tree_at(store, layer, offset)?, self.tree_at(store, layer, offset)?];
                Ok::<_, Error>(LayerChange { layer, offset, trees })
            };
            // Voxels that were erased before a move may be out of range after it. At no offset, none is.
            let change = change_at(last.map(|it| it.offset).unwrap_or_default())
                .or_else(|_| change_at(I64Vec3::ZERO))?;
            if !is_same(&change.trees[0], &change.trees[1])? {
                changes.push(change);
            }
        }
        Ok(changes)
    }

    /// Makes each change and swap where this still is as that found it, which spares a peer's edits.
    pub(crate) fn repeat(
        &mut self,
        store: &mut Store,
        changes: &[LayerChange],
        swaps: &[Swap],
    ) -> Result<()> {
        let earlier = self.clone();
        // The voxels of a layer that a swap is about to bring back wait here, with their offset.
        let mut waiting = BTreeMap::new();
        for change in changes {
            let (offset, tree) = match self.catalog.layers.get(change.layer) {
                Some(layer) => (
                    layer.offset,
                    self.trees.get_mut(&change.layer).expect("each layer has a tree"),
                ),
                None => {
                    let (offset, tree) = waiting
                        .entry(change.layer)
                        .or_insert_with(|| (change.offset, store.empty(Voxel::AIR)));
                    (*offset, tree)
                }
            };
            let [from, to] = change.trees_at(store, offset)?;
            *tree = edited(store, tree, |edit| edit.replay(&from, &to, Conflict::Keep))?;
        }
        for [from, to] in &without_interim_removals(swaps) {
            // It fails only if a peer has taken a name, or a rollback has withdrawn what it needs.
            if !to.is_of_data()
                && self.catalog.still_holds(from)?
                && !self.would_drop_content(to)?
                && let Err(error) = self.replay(store, to)
            {
                log::warn!("part of the step is left out: {error}");
            }
        }
        for (id, (offset, tree)) in waiting {
            if let Some(layer) = self.catalog.layers.get(id) {
                self.trees.insert(id, moved(store, &tree, layer.offset - offset)?);
            }
        }
        self.repeat_data(&earlier, changes, swaps)
    }

    /// Like [`Content::perform`], for a command that was valid in the state that it comes from. So a slot
    /// may become a material of another kind, as it does when a difference claims it.
    pub(crate) fn replay(&mut self, store: &mut Store, command: &Command) -> Result<()> {
        let &Command::Restyle { id, material } = command else {
            return self.perform(store, command);
        };
        let old = self.catalog.palette.voxel(id)?;
        self.catalog.palette.reassign(id, material)?;
        // Each voxel says whether it is ground, and must go on agreeing with the palette.
        let new = self.catalog.palette.voxel(id)?;
        for tree in self.trees.values_mut().filter(|_| new != old) {
            *tree = edited(store, tree, |edit| {
                edit.remap(|voxel| if voxel == old { new } else { voxel })
            })?;
        }
        Ok(())
    }

    /// Whether a command removes a layer or an object layer that still has something in it.
    pub(crate) fn would_drop_content(&self, command: &Command) -> Result<bool> {
        Ok(match command {
            Command::RemoveLayer { id } => self.trees.get(id).is_some_and(|tree| !is_blank(tree)),
            Command::RemoveObjectLayer { name } => {
                self.catalog.objects_in(name).next().transpose()?.is_some()
            }
            _ => false,
        })
    }

    /// The materials of its voxels, instances and templates. This reads them all.
    pub(crate) fn shown_materials(&self) -> Result<BTreeSet<MaterialId>> {
        let mut shown = self.catalog.shown_slots()?;
        for tree in self.trees.values() {
            shown.extend(tree.distinct_voxels()?.into_iter().filter_map(Voxel::material));
        }
        Ok(shown)
    }

    /// Fails if a change to a moved layer would be out of range once the layer is moved back.
    pub(crate) fn require_in_range(
        &self,
        id: LayerId,
        [before, after]: [&Snapshot; 2],
    ) -> Result<()> {
        let offset = self.catalog.layers.require(id)?.offset;
        if offset != I64Vec3::ZERO
            && let Some(bounds) = before.diff(after, Region::ALL).totals()?.bounds
        {
            Region::new(bounds.min() - offset, bounds.max() - offset)?;
        }
        Ok(())
    }
}

/// The same swaps, but a layer that they remove and then add again stays, with its name set aside.
///
/// A step's voxels are replayed before its swaps. So at such a removal the layer already holds what
/// it should at the end, which would be taken for a peer's voxels and stop the removal.
fn without_interim_removals(swaps: &[Swap]) -> Vec<Swap> {
    let mut swaps = swaps.to_vec();
    let mut removals = HashMap::new();
    for index in 0..swaps.len() {
        match swaps[index].clone() {
            [Command::Layer { id, layer }, Command::RemoveLayer { .. }] => {
                removals.insert(id, (index, layer));
            }
            [Command::RemoveLayer { id }, Command::Layer { .. }] => {
                let Some((removal, layer)) = removals.remove(&id) else { continue };
                // Another layer may have its name in the meantime.
                let layer = Layer { name: format!("{id}~removed"), ..layer };
                swaps[removal][1] = Command::Layer { id, layer };
                swaps[index][0] = swaps[removal][1].clone();
            }
            _ => {}
        }
    }
    swaps
}

impl LayerChange {
    /// Two trees that differ as its own do, once the layer lies at `offset`. It costs the change.
    pub(crate) fn trees_at(&self, store: &mut Store, offset: I64Vec3) -> Result<[Snapshot; 2]> {
        if offset == self.offset {
            return Ok(self.trees.clone());
        }
        // Only a generated base has unset voxels, and that never moves.
        let [before, after] = &self.trees;
        let mut side =
            |pair| written(store, pair).and_then(|it| moved(store, &it, offset - self.offset));
        Ok([side([after, before])?, side([before, after])?])
    }
}
