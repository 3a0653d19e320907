//! Finding a layer here for each of another world's.
//!
//! Layers of one name are one layer, unless joining them would change what the other world shows: only
//! one of them is hidden, or the two worlds stack them in opposite orders. Then the other's becomes `name~2`.

use glam::I64Vec3;

use super::Merge;
use crate::command::Command;
use crate::document::Content;
use crate::error::Result;
use crate::id::LayerId;
use crate::layer::Layer;
use crate::name::{Occupant, find_name};
use crate::trees::is_blank;

impl Merge<'_> {
    /// Each of the other's layers, with the layer here that it goes to. Those that are missing are added.
    pub(super) fn match_layers(&mut self, other: &Content) -> Result<Vec<(LayerId, LayerId)>> {
        let theirs = other.catalog.layers.bottom_up();
        self.describe_blank_base(theirs[0].1)?;
        let mut pairs: Vec<(LayerId, LayerId)> = Vec::new();
        // The layer here of the last visible one, which the next visible one must lie over.
        let mut below = LayerId::BASE;
        for (index, &(id, layer)) in theirs.iter().enumerate() {
            let layers = self.content.catalog.layers.clone();
            let stack = Vec::from_iter(layers.bottom_up().into_iter().map(|(id, _)| id));
            let height = |id| stack.iter().position(|&it| it == id).unwrap_or(0);
            let fits = |own: LayerId, layer: &Layer| {
                layers.get(own).is_some_and(|it| it.is_visible == layer.is_visible)
                    && pairs.iter().all(|&(_, taken)| taken != own)
                    && (!layer.is_visible || height(own) >= height(below))
            };
            let name = find_name(&layer.name, |name| {
                // The other's own layer of that name comes first.
                let is_reserved = name != layer.name && other.catalog.layers.named(name).is_some();
                let occupant = Occupant::of(layers.named(name), |own| {
                    own != LayerId::BASE && fits(own, layer)
                });
                Ok(if is_reserved && occupant == Occupant::Nobody {
                    Occupant::Another
                } else {
                    occupant
                })
            })?;
            // A layer that was selected on purpose takes the base even if it is hidden.
            let is_selected = id == LayerId::BASE
                && (fits(self.layer, layer) || self.layer != LayerId::BASE && layer.is_visible);
            let own = match is_selected.then_some(self.layer).or_else(|| layers.named(&name)) {
                Some(own) => {
                    let mut known = layers.require(own)?.clone();
                    known.properties =
                        layer.properties.clone().into_iter().chain(known.properties).collect();
                    self.content.perform(self.store, &Command::Layer { id: own, layer: known })?;
                    own
                }
                None => {
                    let own = if layers.get(id).is_none() { id } else { layers.free_id(&name) };
                    let is_lower = |&&it: &&LayerId| {
                        it == LayerId::BASE
                            || layers
                                .get(it)
                                .is_some_and(|known| (known.order, it) < (layer.order, own))
                    };
                    let mut place = stack.iter().filter(is_lower).count();
                    if layer.is_visible {
                        let later = theirs[index + 1..].iter().filter(|(_, it)| it.is_visible);
                        let above = later.filter_map(|(_, it)| {
                            layers.named(&it.name).filter(|&own| fits(own, it))
                        });
                        place = above.map(height).fold(place, usize::min).max(height(below) + 1);
                    }
                    self.insert_layer(own, Layer { name, ..layer.clone() }, stack.split_at(place))?;
                    own
                }
            };
            below = if layer.is_visible { own } else { below };
            pairs.push((id, own));
        }
        Ok(pairs)
    }

    /// Adds a layer between some lower and some higher ones, and changes as few orders as that takes.
    fn insert_layer(
        &mut self,
        id: LayerId,
        mut layer: Layer,
        (lower, higher): (&[LayerId], &[LayerId]),
    ) -> Result<()> {
        let layers = self.content.catalog.layers.clone();
        if let Some(&next) = higher.first() {
            layer.order =
                layer.order.min(layers.require(next)?.order.saturating_sub((next < id).into()));
        }
        let last = lower.last().copied().filter(|&it| it != LayerId::BASE);
        let mut below = last.and_then(|it| Some((layers.get(it)?.order, it)));
        let higher = higher.iter().filter_map(|&it| Some((it, layers.get(it)?.clone())));
        for (id, mut layer) in [(id, layer)].into_iter().chain(higher) {
            if let Some((order, other)) = below {
                layer.order = layer.order.max(order.saturating_add((id < other).into()));
            }
            below = Some((layer.order, id));
            self.content.perform(self.store, &Command::Layer { id, layer })?;
        }
        Ok(())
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
