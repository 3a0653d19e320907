//! Finding a layer here for each of another world's.
//!
//! Layers of one name are one layer, unless joining them would change what the other world shows: only
//! one of them is hidden, or the two worlds stack them in opposite orders. Then the other's becomes `name~2`.

use glam::I64Vec3;

use super::Merge;
use crate::command::Command;
use crate::document::LayerList;
use crate::error::Result;
use crate::id::LayerId;
use crate::item::Layer;
use crate::item::name::{Occupant, alias, find_name};
use crate::storage::trees::is_blank;

/// How far the other's layers have been matched, from the bottom up.
struct Matching<'a> {
    /// This world's layers as they are by now.
    own: LayerList,
    other: &'a LayerList,
    /// Each of the other's so far, with the one here that it goes to.
    pairs: Vec<(LayerId, LayerId)>,
    /// The layer here of the last visible one, which the next visible one must lie over.
    below: LayerId,
}

impl Matching<'_> {
    /// How many layers here lie under one.
    fn height(&self, id: LayerId) -> usize {
        self.own.bottom_up().iter().position(|&(it, _)| it == id).unwrap_or(0)
    }

    /// Whether a layer here can take one of the other's.
    fn fits(&self, id: LayerId, layer: &Layer) -> bool {
        self.own.get(id).is_some_and(|own| own.is_visible == layer.is_visible)
            && self.pairs.iter().all(|&(_, taken)| taken != id)
            && (!layer.is_visible || self.height(id) >= self.height(self.below))
    }

    /// The layer here with a name, if that can take one of the other's. The base takes only the base.
    fn fitting(&self, name: &str, layer: &Layer) -> Option<LayerId> {
        self.own.named(name).filter(|&id| id != LayerId::BASE && self.fits(id, layer))
    }

    /// The name here of one of the other's layers, be there such a layer yet or not.
    fn name_for(&self, layer: &Layer) -> Result<String> {
        let name = find_name(&layer.name, |name| {
            // The other's own layer of that name comes first.
            let is_reserved = name != layer.name && self.other.named(name).is_some();
            Ok(match self.own.named(name) {
                _ if self.fitting(name, layer).is_some() => Occupant::Itself,
                None if !is_reserved => Occupant::Nobody,
                _ => Occupant::Another,
            })
        })?;
        // The other world may have had to rename this very layer, when it took it in from here.
        let is_origin = |name: &String| {
            let namesake = self.other.named(name).and_then(|id| self.other.get(id));
            namesake.is_some_and(|it| it.is_visible != layer.is_visible)
                && self.fitting(name, layer).is_some()
        };
        let mut earlier =
            (1..=self.other.ids().len() as i64).map_while(|steps| alias(&layer.name, -steps));
        Ok(earlier.find(is_origin).filter(|_| self.own.named(&name).is_none()).unwrap_or(name))
    }

    /// The height at which a new layer goes: where its order puts it, but over the other's layers so far,
    /// and under the `later` ones.
    fn height_for(&self, id: LayerId, layer: &Layer, later: &[(LayerId, &Layer)]) -> usize {
        let is_lower = |&&(it, own): &&(LayerId, &Layer)| {
            it == LayerId::BASE || (own.order, it) < (layer.order, id)
        };
        let by_order = self.own.bottom_up().iter().filter(is_lower).count();
        if !layer.is_visible {
            return by_order;
        }
        let later = later.iter().filter(|(_, it)| it.is_visible);
        let above =
            later.filter_map(|(_, it)| self.fitting(&it.name, it)).map(|id| self.height(id));
        above.fold(by_order, usize::min).max(self.height(self.below) + 1)
    }
}

impl Merge<'_> {
    /// Each of the other's layers, with the layer here that it goes to. Those that are missing are added.
    pub(super) fn match_layers(&mut self, other: &LayerList) -> Result<Vec<(LayerId, LayerId)>> {
        let theirs = other.bottom_up();
        self.describe_blank_base(theirs[0].1)?;
        let own = self.content.catalog.layers.clone();
        let mut matching = Matching { own, other, pairs: Vec::new(), below: LayerId::BASE };
        for (index, &(id, layer)) in theirs.iter().enumerate() {
            let name = matching.name_for(layer)?;
            // A layer that was selected on purpose takes a visible base even if it is hidden itself.
            let is_chosen = self.layer != LayerId::BASE && layer.is_visible;
            let is_selected =
                id == LayerId::BASE && (is_chosen || matching.fits(self.layer, layer));
            let own = match is_selected.then_some(self.layer).or_else(|| matching.own.named(&name))
            {
                Some(own) => self.add_properties(own, layer).map(|()| own)?,
                None => {
                    let own = if matching.own.get(id).is_none() {
                        id
                    } else {
                        matching.own.free_id(&name)
                    };
                    let height = matching.height_for(own, layer, &theirs[index + 1..]);
                    self.insert_layer(own, Layer { name, ..layer.clone() }, height).map(|()| own)?
                }
            };
            matching.own = self.content.catalog.layers.clone();
            matching.pairs.push((id, own));
            if layer.is_visible {
                matching.below = own;
            }
        }
        Ok(matching.pairs)
    }

    /// Gives a layer the properties that only another has.
    fn add_properties(&mut self, id: LayerId, other: &Layer) -> Result<()> {
        let mut layer = self.content.catalog.layers.require(id)?.clone();
        layer.properties = other.properties.clone().into_iter().chain(layer.properties).collect();
        self.content.perform(self.store, &Command::Layer { id, layer })
    }

    /// Adds a layer over `height` others, and changes as few orders as that takes.
    fn insert_layer(&mut self, id: LayerId, mut layer: Layer, height: usize) -> Result<()> {
        let layers = self.content.catalog.layers.clone();
        let stack = layers.bottom_up();
        let (lower, higher) = stack.split_at(height);
        // Layers of equal order lie in order of id.
        if let Some(&(next, above)) = higher.first() {
            layer.order = layer.order.min(above.order.saturating_sub((next < id).into()));
        }
        let mut below =
            lower.last().filter(|(id, _)| *id != LayerId::BASE).map(|&(id, it)| (id, it.order));
        let higher = higher.iter().map(|&(id, it)| (id, it.clone()));
        for (id, mut layer) in [(id, layer)].into_iter().chain(higher) {
            if let Some((other, order)) = below {
                layer.order = layer.order.max(order.saturating_add((id < other).into()));
            }
            below = Some((id, layer.order));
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
