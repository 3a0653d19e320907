//! The list of voxel layers.

use std::collections::BTreeMap;
use std::sync::Arc;

use budwood_octree::Region;
use glam::I64Vec3;

use crate::command::Command;
use crate::command::Swap;
use crate::error::{Error, Result};
use crate::id::LayerId;
use crate::layer::Layer;
use crate::name::require_name;

const MOST_LAYERS: usize = 256;

/// It always has the base, and is cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LayerList(Arc<BTreeMap<LayerId, Layer>>);

impl Default for LayerList {
    fn default() -> Self {
        Self(Arc::new([(LayerId::BASE, Layer::new("base"))].into()))
    }
}

impl LayerList {
    pub(crate) fn get(&self, id: LayerId) -> Option<&Layer> {
        self.0.get(&id)
    }

    pub(crate) fn require(&self, id: LayerId) -> Result<&Layer> {
        self.get(id).ok_or(Error::UnknownLayer(id))
    }

    pub(crate) fn ids(&self) -> impl ExactSizeIterator<Item = LayerId> {
        self.0.keys().copied()
    }

    pub(crate) fn named(&self, name: &str) -> Option<LayerId> {
        self.0.iter().find(|(_, layer)| layer.name == name).map(|(&id, _)| id)
    }

    pub(crate) fn bottom_up(&self) -> Vec<(LayerId, &Layer)> {
        let mut layers: Vec<_> = self.0.iter().map(|(&id, layer)| (id, layer)).collect();
        layers.sort_by_key(|&(id, layer)| (id != LayerId::BASE, layer.order));
        layers
    }

    /// Whether the world is just the base's own voxels.
    pub(crate) fn is_plain(&self) -> bool {
        self.0
            .values()
            .all(|layer| self.0.len() == 1 && layer.is_visible && layer.offset == I64Vec3::ZERO)
    }

    pub(crate) fn put(&mut self, id: LayerId, layer: &Layer) -> Result<()> {
        require_name("a layer", &layer.name)?;
        Region::voxel(layer.offset)?;
        let problem = if id.0 >= LayerId::LIMIT {
            format!("its id is {id}, but must be below 2^53")
        } else if let Some(other) = self.named(&layer.name).filter(|&other| other != id) {
            format!("layer {other} has the name {:?} already", layer.name)
        } else if self.0.len() == MOST_LAYERS && self.get(id).is_none() {
            format!("a world has room for {MOST_LAYERS} layers")
        } else {
            Arc::make_mut(&mut self.0).insert(id, layer.clone());
            return Ok(());
        };
        Err(Error::InvalidLayer(problem))
    }

    pub(crate) fn remove(&mut self, id: LayerId) -> Result<()> {
        if id == LayerId::BASE {
            return Err(Error::InvalidLayer("the base cannot be removed".into()));
        }
        Arc::make_mut(&mut self.0).remove(&id);
        Ok(())
    }

    /// The steps from an `earlier` list to this one. Names are unique after each, in either direction.
    pub(crate) fn swaps_since(&self, earlier: &Self) -> Vec<Swap> {
        if Arc::ptr_eq(&self.0, &earlier.0) {
            return Vec::new();
        }
        let (mut layers, mut swaps) = (BTreeMap::clone(&earlier.0), Vec::new());
        let mut step = |id, next: Option<Layer>| {
            let last = match next.clone() {
                Some(layer) => layers.insert(id, layer),
                None => layers.remove(&id),
            };
            let command = |layer: Option<Layer>| {
                layer.map_or(Command::RemoveLayer { id }, |layer| Command::Layer { id, layer })
            };
            swaps.extend((last != next).then(|| [last, next].map(command)));
        };
        for (&id, old) in earlier.0.iter() {
            if self.get(id).is_none() {
                step(id, None);
            } else if self.named(&old.name).is_some_and(|heir| heir != id) {
                let mut spares = (0..).map(|number| format!("{id}~{number}"));
                let name = spares.find(|name| self.named(name).or(earlier.named(name)).is_none());
                step(id, Some(Layer { name: name.unwrap_or_default(), ..old.clone() }));
            }
        }
        self.0.iter().for_each(|(&id, layer)| step(id, Some(layer.clone())));
        swaps
    }
}
