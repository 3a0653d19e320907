//! Edits to the list of layers, and choosing the one that is written to.

use budwood_octree::backend::TransactionExt;
use budwood_octree::{Blend, Snapshot};
use glam::I64Vec3;

use super::{Edit, World};
use crate::command::Command;
use crate::error::{Error, Result};
use crate::id::LayerId;
use crate::item::Layer;

impl World {
    /// The layers, from the bottom up.
    pub fn layers(&self) -> Vec<(LayerId, &Layer)> {
        self.catalog().layers.bottom_up()
    }

    /// The layer with this id.
    pub fn layer(&self, id: LayerId) -> Option<&Layer> {
        self.catalog().layers.get(id)
    }

    /// The id of the layer with this name.
    pub fn layer_named(&self, name: &str) -> Option<LayerId> {
        self.catalog().layers.named(name)
    }

    /// What one layer holds, hidden or not, where it lies in the world.
    pub fn layer_voxels(&self, id: LayerId) -> Result<Snapshot> {
        self.state.content().tree(id)
    }
}

impl Edit<'_> {
    /// Has all that follows write to this layer, at the world's coordinates. An edit starts on the base.
    ///
    /// ```
    /// use budwood_octree::MaterialId;
    /// use budwood_world::World;
    ///
    /// let mut world = World::new();
    /// let mut edit = world.edit()?;
    /// edit.set([0, 0, 0], MaterialId::new(1)?)?;
    /// let id = edit.add_layer("paint")?;
    /// edit.select_layer(id)?;
    /// edit.set([0, 0, 0], MaterialId::new(2)?)?;
    /// edit.finish()?;
    /// assert_eq!(world.get([0, 0, 0])?.get(), 2);
    ///
    /// let mut edit = world.edit()?;
    /// edit.change_layer(id, |layer| layer.offset.x += 5)?;
    /// edit.finish()?;
    /// assert_eq!((world.get([0, 0, 0])?.get(), world.get([5, 0, 0])?.get()), (1, 2));
    /// # Ok::<(), budwood_world::Error>(())
    /// ```
    pub fn select_layer(&mut self, id: LayerId) -> Result<()> {
        self.settle()?;
        self.open(id)
    }

    /// Adds an empty layer over all the others. Its id follows from its name, so peers who add
    /// layers at once agree.
    pub fn add_layer(&mut self, name: &str) -> Result<LayerId> {
        let layers = &self.content.catalog.layers;
        let id = layers.free_id(name);
        let top = layers.bottom_up().iter().map(|(_, layer)| layer.order).max().unwrap_or(0);
        self.set_layer(id, Layer { order: top.saturating_add(1), ..Layer::new(name) }).map(|()| id)
    }

    /// Renames, reorders, hides or moves a layer, or gives it other properties. Its voxels go with it.
    ///
    /// A generated world's base can be neither hidden nor moved.
    pub fn change_layer(&mut self, id: LayerId, change: impl FnOnce(&mut Layer)) -> Result<()> {
        let mut layer = self.content.catalog.layers.require(id)?.clone();
        change(&mut layer);
        self.set_layer(id, layer)
    }

    /// Removes a layer with its voxels, if it is there. If it was selected, the base now is.
    pub fn remove_layer(&mut self, id: LayerId) -> Result<()> {
        self.perform_on_layers(&Command::RemoveLayer { id })
    }

    /// Adds a copy of a layer over all the others. It shares all its nodes.
    pub fn clone_layer(&mut self, from: LayerId, name: &str) -> Result<LayerId> {
        self.with_layers(|this| {
            let original = this.content.catalog.layers.require(from)?.clone();
            let voxels = this.content.tree(from)?;
            let id = this.add_layer(name)?;
            this.change_layer(id, |layer| {
                *layer = Layer { name: name.into(), order: layer.order, ..original }
            })?;
            this.on_layer(id, |this| {
                this.change(None, |this| {
                    Ok::<_, Error>(this.transaction.overlay(&voxels, Blend::Solid)?)
                })
            })?;
            Ok(id)
        })
    }

    /// Puts one layer's voxels into another, and removes the first. The upper one's voxels win.
    pub fn merge_layer(&mut self, from: LayerId, into: LayerId) -> Result<()> {
        if from == into {
            return Err(Error::InvalidLayer(format!("layer {from} cannot be merged into itself")));
        }
        self.with_layers(|this| {
            let mut pair = [this.content.tree(into)?, this.content.tree(from)?];
            let place = |id| {
                this.content.catalog.layers.bottom_up().iter().position(|&(other, _)| other == id)
            };
            if place(from) < place(into) {
                pair.reverse();
            }
            let earlier = this.content.clone();
            this.remove_layer(from)?;
            this.on_layer(into, |this| {
                this.change(None, |this| {
                    this.transaction.reset(&pair[0])?;
                    Ok::<_, Error>(this.transaction.overlay(&pair[1], Blend::Solid)?)
                })
            })?;
            this.restore_data(&earlier)
        })
    }

    /// Adds or replaces a layer.
    pub(super) fn set_layer(&mut self, id: LayerId, layer: Layer) -> Result<()> {
        layer.require_in_place(id == LayerId::BASE && self.state.generation().is_some())?;
        let old = self.content.catalog.layers.get(id).map_or(layer.offset, |it| it.offset);
        let step = layer.offset.saturating_sub(old);
        let command = Command::Layer { id, layer };
        // Peers are told what becomes of the data, and do not work it out again.
        if step == I64Vec3::ZERO || !self.origin.is_outgoing() {
            return self.perform_on_layers(&command);
        }
        self.with_layers(|this| {
            let data = this.take_data_of(id, step)?;
            this.perform_on_layers(&command)?;
            data.into_iter().try_for_each(|it| this.put_data(it.at, &it.key, it.value))
        })
    }

    /// Carries out a command of the catalog that may move or rewrite voxels.
    pub(super) fn perform_on_layers(&mut self, command: &Command) -> Result<()> {
        self.with_layers(|this| {
            let is_news = this.state.is_observed() && !this.content.catalog.holds(command)?;
            let earlier = this.content.clone();
            this.transaction.with_store(|store| this.content.replay(store, command))?;
            this.content.drop_stale_data(&earlier)?;
            this.commands.extend(is_news.then(|| command.clone()));
            Ok(())
        })
    }

    /// Does an operation on another layer than the selected one.
    pub(super) fn on_layer(
        &mut self,
        id: LayerId,
        operation: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.with_layers(|this| {
            this.open(id)?;
            operation(this).and_then(|()| this.settle())
        })
    }

    /// Puts what the transaction has written into the selected layer's tree.
    pub(super) fn settle(&mut self) -> Result<()> {
        let now = self.transaction.snapshot()?;
        self.content.require_in_range(self.layer, [&self.settled, &now])?;
        self.content.trees.insert(self.layer, now.clone());
        self.settled = now;
        Ok(())
    }

    /// Does an operation wholly or not at all, with every layer settled before it. Then it takes up
    /// the selected layer again, as that now is.
    pub(super) fn with_layers<T>(
        &mut self,
        operation: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.settle()?;
        let layer = self.layer;
        let content = self.content.clone();
        let told = self.commands.len();
        let result = operation(self);
        if result.is_err() {
            self.content = content;
            self.commands.truncate(told);
        }
        self.open(if self.content.trees.contains_key(&layer) { layer } else { LayerId::BASE })?;
        result
    }

    /// Starts the transaction again, from a layer's voxels.
    pub(super) fn open(&mut self, id: LayerId) -> Result<()> {
        self.settled = self.content.tree(id)?;
        self.layer = id;
        Ok(self.transaction.reset(&self.settled)?)
    }
}
