//! Finding a layer here for each of another world's.
//!
//! Layers of one name are one layer, unless only one of them is hidden: joining those would show or
//! hide voxels, so the other's becomes `name~2`.

use glam::I64Vec3;

use super::Merge;
use crate::command::Command;
use crate::document::Content;
use crate::error::Result;
use crate::id::LayerId;
use crate::layer::Layer;
use crate::name::aliases;
use crate::trees::is_blank;

impl Merge<'_> {
    /// Each of the other's layers, with the layer here that it goes to. Those that are missing are added.
    pub(super) fn match_layers(&mut self, other: &Content) -> Result<Vec<(LayerId, LayerId)>> {
        let mut pairs: Vec<(LayerId, LayerId)> = Vec::new();
        for (id, layer) in other.catalog.layers.bottom_up() {
            if id == LayerId::BASE {
                self.describe_blank_base(layer)?;
            }
            let layers = &self.content.catalog.layers;
            let fits = |own: LayerId| {
                layers.get(own).is_some_and(|it| it.is_visible == layer.is_visible)
                    && pairs.iter().all(|it| it.1 != own)
            };
            let is_usable = |name: &String| match layers.named(name) {
                Some(own) => own != LayerId::BASE && fits(own),
                None => *name == layer.name || other.catalog.layers.named(name).is_none(),
            };
            let name = aliases(&layer.name).find(is_usable).unwrap_or_default();
            // A layer that was selected on purpose takes the base even if it is hidden.
            let is_selected = id == LayerId::BASE
                && (fits(self.layer) || self.layer != LayerId::BASE && layer.is_visible);
            let (own, layer) =
                match is_selected.then_some(self.layer).or_else(|| layers.named(&name)) {
                    Some(own) => {
                        let mut known = layers.require(own)?.clone();
                        known.properties =
                            layer.properties.clone().into_iter().chain(known.properties).collect();
                        (own, known)
                    }
                    None => {
                        let own = if layers.get(id).is_none() { id } else { layers.free_id(&name) };
                        let below = pairs.last().map(|it| it.1).filter(|&it| it != LayerId::BASE);
                        // It must stay over the layer that it was over, whatever their ids are here.
                        let least = below.and_then(|it| {
                            Some(layers.get(it)?.order.saturating_add((own < it).into()))
                        });
                        (
                            own,
                            Layer {
                                name,
                                order: layer.order.max(least.unwrap_or(i64::MIN)),
                                ..layer.clone()
                            },
                        )
                    }
                };
            self.content.perform(self.store, &Command::Layer { id: own, layer })?;
            pairs.push((id, own));
        }
        Ok(pairs)
    }

    /// A base that has never been touched becomes like the other's, so that a new world ends up its equal.
    fn describe_blank_base(&mut self, other: &Layer) -> Result<()> {
        let layers = &self.content.catalog.layers;
        let is_generated = self.generation.is_some();
        let is_untouched =
            layers.is_base_default() && is_blank(&self.content.trees[&LayerId::BASE]);
        let is_name_free = layers.named(&other.name).is_none_or(|id| id == LayerId::BASE);
        if self.layer == LayerId::BASE
            && is_untouched
            && is_name_free
            && (other.is_visible || !is_generated)
        {
            let offset = if is_generated { I64Vec3::ZERO } else { other.offset };
            let layer = Layer { offset, ..other.clone() };
            self.content.perform(self.store, &Command::Layer { id: LayerId::BASE, layer })?;
        }
        Ok(())
    }
}
