//! The object layers of a document.

use std::collections::BTreeMap;
use std::sync::Arc;

use budwood_octree::{Point, Region};
use glam::I64Vec3;

use crate::command::Command;
use crate::command::Swap;
use crate::error::{Error, Result};
use crate::name::{changed_keys, free_name, require_name};
use crate::object::{Object, ObjectLayer};

/// The object layers, and what is in them. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Objects {
    pub(crate) layers: Arc<BTreeMap<String, ObjectLayer>>,
    /// By the layer's name, and then their own.
    objects: Arc<BTreeMap<[String; 2], Object>>,
}

impl Objects {
    pub(crate) fn get(&self, layer: &str, name: &str) -> Option<&Object> {
        self.objects.get(&[layer.into(), name.into()])
    }

    pub(crate) fn in_layer<'a>(
        &'a self,
        layer: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a Object)> {
        let from_first = self.objects.range([layer.into(), String::new()]..);
        from_first.map_while(move |([own, name], object)| {
            (own == layer).then_some((name.as_str(), object))
        })
    }

    /// With `None`, removes the layer and all that is in it.
    pub(crate) fn put_layer(&mut self, name: &str, layer: Option<&ObjectLayer>) -> Result<()> {
        require_name("an object layer", name)?;
        let layers = Arc::make_mut(&mut self.layers);
        if let Some(layer) = layer {
            layers.insert(name.into(), layer.clone());
        } else {
            layers.remove(name);
            Arc::make_mut(&mut self.objects).retain(|[own, _], _| own != name);
        }
        Ok(())
    }

    /// With `None`, removes the object.
    pub(crate) fn put(&mut self, layer: &str, name: &str, object: Option<&Object>) -> Result<()> {
        require_name("an object", name)?;
        object.map_or(Ok(()), Object::validate)?;
        if !self.layers.contains_key(layer) {
            return Err(Error::InvalidObject(format!("there is no object layer {layer:?}")));
        }
        let (objects, key) = (Arc::make_mut(&mut self.objects), [layer.into(), name.into()]);
        match object {
            Some(object) => objects.insert(key, object.clone()),
            None => objects.remove(&key),
        };
        Ok(())
    }

    /// The steps from `earlier` to these. Every object has its layer after each, in either direction.
    pub(crate) fn swaps_since(&self, earlier: &Self) -> Vec<Swap> {
        let layer_swap = |name: &String| {
            [earlier, self].map(|it| match it.layers.get(name) {
                Some(layer) => Command::ObjectLayer { name: name.clone(), layer: layer.clone() },
                None => Command::RemoveObjectLayer { name: name.clone() },
            })
        };
        let object_swap = |key: &[String; 2]| {
            [earlier, self].map(|it| match (key.clone(), it.objects.get(key).cloned()) {
                ([layer, name], Some(object)) => Command::Object { layer, name, object },
                ([layer, name], None) => Command::RemoveObject { layer, name },
            })
        };
        let (kept, gone): (Vec<_>, Vec<_>) = changed_keys(&self.layers, &earlier.layers)
            .partition(|name| self.layers.contains_key(*name));
        let objects = changed_keys(&self.objects, &earlier.objects).map(object_swap);
        kept.into_iter()
            .map(layer_swap)
            .chain(objects)
            .chain(gone.into_iter().map(layer_swap))
            .collect()
    }

    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.layers, &other.layers) && Arc::ptr_eq(&self.objects, &other.objects)
    }

    pub(crate) fn keep_within(&mut self, region: Region) {
        Arc::make_mut(&mut self.objects).retain(|_, it| region.contains(it.position.voxel()));
    }

    /// Adds another's, moved by `offset`. One whose name another object has becomes `name~2` or so.
    pub(crate) fn take_in(&mut self, other: &Self, offset: I64Vec3) -> Result<()> {
        for (name, layer) in other.layers.iter() {
            if !self.layers.contains_key(name) {
                self.put_layer(name, Some(layer))?;
            }
        }
        for ([layer, name], object) in other.objects.iter() {
            let position = Point::new(
                object.position.voxel().saturating_add(offset),
                object.position.fraction(),
            );
            let object = Object { position, ..object.clone() };
            let free = free_name(name, |name| self.get(layer, name).is_none_or(|it| *it == object));
            self.put(layer, &free, Some(&object))?;
        }
        Ok(())
    }
}
