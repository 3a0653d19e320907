//! Objects and templates.

use std::sync::Arc;

use budwood_octree::{Blend, Region, Snapshot};
use glam::I64Vec3;

use super::{Edit, World};
use crate::command::Command;
use crate::entity::{Entity, Model, require_size};
use crate::error::{Error, Result};
use crate::lazy::or_log;
use crate::object::{Object, ObjectLayer};
use crate::palette::RoleDef;
use crate::place::Orientation;
use crate::trees::{clipped, overlaid};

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

    /// The templates, in order of name. An entity's id is the name, and its anchor the pivot.
    pub fn templates(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.catalog().templates.readable().map(Arc::as_ref)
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

    /// Keeps what the world now shows in `region` as a template, in place of any of that name.
    ///
    /// `pivot` is the voxel of the world that placing aligns: by default the bottom centre of what
    /// the region holds. Fails if that is nothing, or is wider than a [`Model`] may be. Generated ground fills
    /// any region, so there the region itself must not be wider.
    pub fn save_template(
        &mut self,
        name: &str,
        region: Region,
        pivot: Option<I64Vec3>,
    ) -> Result<()> {
        if self.ledger.generation.is_some() {
            require_size(region.size())?;
        }
        let voxels = self.shown_in(region)?;
        let empty =
            || Error::InvalidModel(format!("the box of the template {name:?} holds nothing"));
        let (bounds, mut model) =
            (voxels.bounds()?.ok_or_else(empty)?, Model::from_snapshot(&voxels, self.palette())?);
        if let Some(pivot) = pivot {
            model = model.with_anchor(pivot.saturating_sub(bounds.min()))?;
        }
        self.perform(&Command::Template(Entity::new(name, "template", model).into()))
    }

    /// Writes a copy of a template, with its pivot at `at`. Nothing links the copy to it.
    ///
    /// The copy has the material ids that the template was saved with, however those look by now.
    pub fn place_template(
        &mut self,
        name: &str,
        at: impl Into<I64Vec3>,
        turn: Orientation,
    ) -> Result<()> {
        let template = self.content.catalog.templates.get(name)?.cloned();
        let template = template.ok_or_else(|| Error::UnknownTemplate(name.into()))?;
        let sites = [(at.into(), turn)];
        self.lending(|this| this.stamp_copies(&template.model, &sites, RoleDef::slot))
    }

    /// Removes a template, if it is there.
    pub fn remove_template(&mut self, name: &str) -> Result<()> {
        self.perform(&Command::RemoveTemplate { name: name.into() })
    }

    /// The visible layers with this edit's changes, over what is generated, inside `region` alone.
    fn shown_in(&mut self, region: Region) -> Result<Snapshot> {
        self.settle()?;
        self.transaction.with_store(|store| {
            self.ledger.generate(store, (region, 0), &|_| true)?;
            let stack = self.ledger.document.stack.updated(store, &self.content)?;
            let generated = clipped(store, self.ledger.layers.chunks(0), region)?;
            let stored = clipped(store, stack.overlay(), region)?;
            overlaid(store, [&generated, &stored], Blend::Over)
        })
    }
}
