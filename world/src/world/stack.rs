//! The layers, moved to their places and laid on each other. None of it is saved but the top.
//!
//! Each storey keeps the overlay up to itself, so a change to one layer is carried upwards at the
//! cost of the change.

use budwood_octree::{Blend, Conflict, Region, Snapshot, Store, Voxel};
use glam::I64Vec3;

use crate::document::{LayerList, Trees};
use crate::error::Result;
use crate::id::LayerId;

/// From the bottom up. It is empty until a world's layers are first edited.
#[derive(Clone, Default)]
pub(super) struct Stack(Vec<Storey>);

#[derive(Clone)]
struct Storey {
    id: LayerId,
    offset: I64Vec3,
    /// The layer's own voxels, and the same moved by the offset.
    own: Snapshot,
    placed: Snapshot,
    /// What it was laid on, unless it is hidden or the lowest.
    below: Option<Snapshot>,
    overlay: Snapshot,
}

impl Stack {
    /// The stack of these layers, made from this one where that saves work.
    pub(super) fn updated(
        &self,
        store: &mut Store,
        layers: &LayerList,
        trees: &Trees,
    ) -> Result<Self> {
        let mut storeys: Vec<Storey> = Vec::new();
        for (id, layer) in layers.bottom_up() {
            let (own, offset) = (trees[&id].clone(), layer.offset);
            let placed = self.place(store, id, &own, offset)?;
            let (below, overlay) =
                match (storeys.last().map(|it| it.overlay.clone()), layer.is_visible) {
                    (None, true) => (None, placed.clone()),
                    (below, false) => {
                        (None, below.unwrap_or_else(|| store.empty(own.background())))
                    }
                    (Some(below), true) => {
                        (Some(below.clone()), self.lay(store, id, [&below, &placed])?)
                    }
                };
            storeys.push(Storey { id, offset, own, placed, below, overlay });
        }
        Ok(Self(storeys))
    }

    /// All the visible layers as one.
    ///
    /// # Panics
    ///
    /// If it has never been updated.
    pub(super) fn overlay(&self) -> Snapshot {
        self.0.last().expect("there is always a base").overlay.clone()
    }

    /// A layer's own voxels, moved by `offset`.
    pub(super) fn place(
        &self,
        store: &mut Store,
        id: LayerId,
        own: &Snapshot,
        offset: I64Vec3,
    ) -> Result<Snapshot> {
        match self.storey(id).filter(|old| old.offset == offset) {
            Some(old) => follow(store, &old.placed, [&old.own, own], offset),
            None => moved(store, own, offset),
        }
    }

    fn lay(
        &self,
        store: &mut Store,
        id: LayerId,
        [below, placed]: [&Snapshot; 2],
    ) -> Result<Snapshot> {
        let old = self.storey(id).and_then(|old| Some((old, old.below.as_ref()?)));
        let mut edit = store.edit(old.map_or(below, |(old, _)| &old.overlay))?;
        match old {
            Some((old, was_below)) => {
                edit.relayer([was_below, &old.placed], [below, placed], Blend::Solid)?
            }
            None => edit.overlay(placed, Blend::Solid)?,
        }
        Ok(edit.finish()?)
    }

    fn storey(&self, id: LayerId) -> Option<&Storey> {
        self.0.iter().find(|storey| storey.id == id)
    }
}

/// Changes `copy`, which is `before` moved by `offset`, into `after` moved likewise. Unless the
/// offset is zero, nothing may become unset.
pub(super) fn follow(
    store: &mut Store,
    copy: &Snapshot,
    [before, after]: [&Snapshot; 2],
    offset: I64Vec3,
) -> Result<Snapshot> {
    if offset == I64Vec3::ZERO {
        return Ok(after.clone());
    }
    if before.diff(after, Region::ALL).is_empty()? {
        return Ok(copy.clone());
    }
    let change = moved_change(store, [before, after], offset)?;
    let mut edit = store.edit(copy)?;
    edit.overlay(&change, Blend::Over)?;
    Ok(edit.finish()?)
}

/// The voxels that a change wrote, moved by `offset`, and unset elsewhere.
pub(super) fn moved_change(
    store: &mut Store,
    [before, after]: [&Snapshot; 2],
    offset: I64Vec3,
) -> Result<Snapshot> {
    let unset = store.empty(Voxel::UNSET);
    let mut edit = store.edit(&unset)?;
    edit.keep_in_memory();
    edit.replay(before, after, Conflict::Overwrite)?;
    edit.translate(offset)?;
    Ok(edit.finish()?)
}

fn moved(store: &mut Store, voxels: &Snapshot, offset: I64Vec3) -> Result<Snapshot> {
    if offset == I64Vec3::ZERO {
        return Ok(voxels.clone());
    }
    let mut edit = store.edit(voxels)?;
    edit.translate(offset)?;
    Ok(edit.finish()?)
}
