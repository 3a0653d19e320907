//! The layers, laid on each other.
//!
//! Each storey keeps the overlay up to itself, so a change to one layer is carried upwards at the
//! cost of the change. The overlays are saved, so that holds for the first edit after opening too.

use budwood_octree::{Blend, Snapshot, Store};

use super::content::Content;
use crate::error::Result;
use crate::id::LayerId;
use crate::trees::edited;

/// From the bottom up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stack(Vec<Storey>);

#[derive(Clone, Debug)]
struct Storey {
    id: LayerId,
    tree: Snapshot,
    /// What it was laid on, unless it is hidden or the lowest.
    below: Option<Snapshot>,
    overlay: Snapshot,
}

impl Stack {
    /// The stack whose [`Stack::overlays`] were saved. There must be one for each layer.
    pub(super) fn restored(content: &Content, overlays: Vec<Snapshot>) -> Self {
        let mut storeys: Vec<Storey> = Vec::new();
        for ((id, layer), overlay) in content.catalog.layers.bottom_up().into_iter().zip(overlays) {
            let below = storeys.last().filter(|_| layer.is_visible).map(|it| it.overlay.clone());
            storeys.push(Storey { id, tree: content.trees[&id].clone(), below, overlay });
        }
        Self(storeys)
    }

    /// The stack of some layers, made from this one where that saves work.
    pub(crate) fn updated(&self, store: &mut Store, content: &Content) -> Result<Self> {
        let mut storeys: Vec<Storey> = Vec::new();
        for (id, layer) in content.catalog.layers.bottom_up() {
            let tree = content.trees[&id].clone();
            let lower = storeys.last().map(|it| it.overlay.clone());
            let overlay = match (&lower, layer.is_visible) {
                (None, true) => tree.clone(),
                (None, false) => store.empty(tree.background()),
                (Some(lower), false) => lower.clone(),
                (Some(lower), true) => self.lay(store, id, [lower, &tree])?,
            };
            storeys.push(Storey { id, tree, below: lower.filter(|_| layer.is_visible), overlay });
        }
        Ok(Self(storeys))
    }

    /// All the visible layers as one.
    ///
    /// # Panics
    ///
    /// If it has never been updated.
    pub(crate) fn overlay(&self) -> &Snapshot {
        &self.0.last().expect("there is always a base").overlay
    }

    /// For each layer from the bottom up, the overlay of it and those below it.
    pub(super) fn overlays(&self) -> impl Iterator<Item = &Snapshot> {
        self.0.iter().map(|storey| &storey.overlay)
    }

    fn lay(
        &self,
        store: &mut Store,
        id: LayerId,
        layers @ [below, tree]: [&Snapshot; 2],
    ) -> Result<Snapshot> {
        match self.0.iter().find(|storey| storey.id == id) {
            Some(Storey { tree: old_tree, below: Some(old_below), overlay, .. }) => {
                edited(store, overlay, |edit| {
                    edit.relayer([old_below, old_tree], layers, Blend::Solid)
                })
            }
            _ => edited(store, below, |edit| edit.overlay(tree, Blend::Solid)),
        }
    }
}
