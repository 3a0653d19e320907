//! The layers, composited from the bottom up.
//!
//! Each layer keeps the overlay of itself and all below it, so a change to one layer is carried upwards
//! at the cost of the change. The overlays are saved, so that holds for the first edit after opening too.

use budwood_octree::backend::TransactionExt;
use budwood_octree::{Blend, Snapshot, Store};

use super::content::Content;
use crate::error::Result;
use crate::id::LayerId;
use crate::storage::trees::edited;

/// The layers from the bottom up.
#[derive(Clone, Debug, Default)]
pub(crate) struct LayerStack(Vec<StackedLayer>);

/// One layer, with the overlay up to it.
#[derive(Clone, Debug)]
struct StackedLayer {
    id: LayerId,
    tree: Snapshot,
    /// What it was laid on, unless it is hidden or the lowest.
    below: Option<Snapshot>,
    overlay: Snapshot,
}

impl LayerStack {
    /// The stack whose [`LayerStack::overlays`] were saved. There must be one for each layer.
    pub(super) fn restored(content: &Content, overlays: Vec<Snapshot>) -> Self {
        let mut layers: Vec<StackedLayer> = Vec::new();
        for ((id, layer), overlay) in content.catalog.layers.bottom_up().into_iter().zip(overlays) {
            let below = layers.last().filter(|_| layer.is_visible).map(|it| it.overlay.clone());
            layers.push(StackedLayer { id, tree: content.trees[&id].clone(), below, overlay });
        }
        Self(layers)
    }

    /// The stack of some layers, made from this one where that saves work.
    pub(crate) fn updated(&self, store: &mut Store, content: &Content) -> Result<Self> {
        let mut layers: Vec<StackedLayer> = Vec::new();
        for (id, layer) in content.catalog.layers.bottom_up() {
            let tree = content.trees[&id].clone();
            let lower = layers.last().map(|it| it.overlay.clone());
            let overlay = match (&lower, layer.is_visible) {
                (None, true) => tree.clone(),
                (None, false) => store.empty(tree.background()),
                (Some(lower), false) => lower.clone(),
                (Some(lower), true) => self.lay(store, id, [lower, &tree])?,
            };
            layers.push(StackedLayer {
                id,
                tree,
                below: lower.filter(|_| layer.is_visible),
                overlay,
            });
        }
        Ok(Self(layers))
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
        self.0.iter().map(|stacked| &stacked.overlay)
    }

    fn lay(
        &self,
        store: &mut Store,
        id: LayerId,
        layers @ [below, tree]: [&Snapshot; 2],
    ) -> Result<Snapshot> {
        match self.0.iter().find(|stacked| stacked.id == id) {
            Some(StackedLayer { tree: old_tree, below: Some(old_below), overlay, .. }) => {
                edited(store, overlay, |edit| {
                    edit.update_overlay([old_below, old_tree], layers, Blend::Solid)
                })
            }
            _ => edited(store, below, |edit| edit.overlay(tree, Blend::Solid)),
        }
    }
}
