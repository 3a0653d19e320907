//! The list of voxel layers.

use std::collections::BTreeMap;
use std::sync::Arc;

use budwood_octree::{Region, Snapshot, Voxel};
use xxhash_rust::xxh3::xxh3_64;

use crate::command::{Command, Swap};
use crate::error::{Error, Result};
use crate::id::LayerId;
use crate::item::Layer;
use crate::item::name::require_name;

const MAX_LAYERS: usize = 256;

/// The voxel layers by id. It always has the base, and is cheap to clone.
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

    /// Whether the world shows just the base's voxels, and has no others.
    pub(crate) fn is_plain(&self) -> bool {
        self.0.len() == 1 && self.0.values().all(|layer| layer.is_visible)
    }

    /// Whether the base is still as a new world has it.
    pub(crate) fn is_base_default(&self) -> bool {
        self.get(LayerId::BASE) == Self::default().get(LayerId::BASE)
    }

    /// A free id that follows from a name, so that peers who add a layer at once agree.
    pub(crate) fn free_id(&self, name: &str) -> LayerId {
        let first = xxh3_64(name.as_bytes()) % LayerId::LIMIT;
        let mut ids = (first..).map(|number| LayerId(number % LayerId::LIMIT));
        ids.find(|&id| self.get(id).is_none()).expect("there are far more ids than layers")
    }

    /// Pairs the layers with trees that were saved in order of id. Only the base's may have another
    /// `background` than air.
    pub(crate) fn with_trees(
        &self,
        trees: Vec<Snapshot>,
        background: Voxel,
    ) -> Result<BTreeMap<LayerId, Snapshot>> {
        let expected =
            self.ids().map(|id| if id == LayerId::BASE { background } else { Voxel::AIR });
        if !trees.iter().map(Snapshot::background).eq(expected) {
            return Err(Error::malformed("layers", "its trees do not fit the catalog"));
        }
        self.0[&LayerId::BASE].require_in_place(background == Voxel::UNSET)?;
        Ok(self.ids().zip(trees).collect())
    }

    /// The ids of the layers that are new, gone or different.
    pub(crate) fn changed_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = LayerId> {
        let gone = earlier.ids().filter(|&id| self.get(id).is_none());
        gone.chain(self.ids().filter(|&id| self.get(id) != earlier.get(id)))
    }

    pub(crate) fn put(&mut self, id: LayerId, layer: &Layer) -> Result<()> {
        require_name("a layer", &layer.name)?;
        Region::voxel(layer.offset)?;
        let problem = if id.0 >= LayerId::LIMIT {
            format!("its id is {id}, but must be below 2^53")
        } else if let Some(other) = self.named(&layer.name).filter(|&other| other != id) {
            format!("layer {other} has the name {:?} already", layer.name)
        } else if self.0.len() == MAX_LAYERS && self.get(id).is_none() {
            format!("a world has room for {MAX_LAYERS} layers")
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
        let mut layers = BTreeMap::clone(&earlier.0);
        let mut swaps = Vec::new();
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
