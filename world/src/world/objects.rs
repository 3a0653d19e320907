//! Objects: named boxes with properties, such as triggers and spawn points, in object layers.

use super::{Edit, World};
use crate::command::Command;
use crate::error::Result;
use crate::item::{Object, ObjectLayer};
use crate::storage::lazy::or_log;

impl World {
    /// The object layers, in order of name.
    pub fn object_layers(&self) -> impl ExactSizeIterator<Item = (&str, &ObjectLayer)> {
        self.catalog().object_layers.readable().map(|(name, layer)| (name.as_str(), layer))
    }

    /// The objects of one layer, in order of name.
    pub fn objects<'a>(&'a self, layer: &'a str) -> impl Iterator<Item = (&'a str, &'a Object)> {
        let rows = self.catalog().objects_in(layer).map_while(|row| or_log(row.map(Some)));
        rows.map(|row| (row.name.as_str(), &row.object))
    }

    /// The object with this name in a layer.
    pub fn object(&self, layer: &str, name: &str) -> Option<&Object> {
        or_log(self.catalog().object(layer, name))
    }
}

impl Edit<'_> {
    /// Adds an object layer, or changes one and keeps its objects.
    pub fn set_object_layer(&mut self, name: &str, layer: ObjectLayer) -> Result<()> {
        self.perform(&Command::ObjectLayer { name: name.into(), layer })
    }

    /// Removes an object layer with its objects, if it is there.
    pub fn remove_object_layer(&mut self, name: &str) -> Result<()> {
        self.perform(&Command::RemoveObjectLayer { name: name.into() })
    }

    /// Adds or replaces an object, in a layer that the world has.
    pub fn set_object(&mut self, layer: &str, name: &str, object: Object) -> Result<()> {
        self.perform(&Command::Object { layer: layer.into(), name: name.into(), object })
    }

    /// Removes an object, if it is there.
    pub fn remove_object(&mut self, layer: &str, name: &str) -> Result<()> {
        self.perform(&Command::RemoveObject { layer: layer.into(), name: name.into() })
    }
}
