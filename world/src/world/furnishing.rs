//! Objects and templates.

use std::sync::Arc;

use budwood_octree::{Blend, Region, Shape, Snapshot, Transaction};
use glam::I64Vec3;

use super::{Edit, Placing, World};
use crate::command::Command;
use crate::entity::{Entity, Model};
use crate::error::{Error, Result};
use crate::object::{Object, ObjectLayer};
use crate::place::Orientation;

impl World {
    /// The object layers, in order of name.
    pub fn object_layers(&self) -> impl ExactSizeIterator<Item = (&str, &ObjectLayer)> {
        self.ledger
            .document
            .catalog
            .objects
            .layers
            .iter()
            .map(|(name, layer)| (name.as_str(), layer))
    }

    /// The objects of one layer, in order of name.
    pub fn objects<'a>(&'a self, layer: &'a str) -> impl Iterator<Item = (&'a str, &'a Object)> {
        self.ledger.document.catalog.objects.in_layer(layer)
    }

    /// The object with this name in a layer.
    pub fn object(&self, layer: &str, name: &str) -> Option<&Object> {
        self.ledger.document.catalog.objects.get(layer, name)
    }

    /// The templates, in order of name. An entity's id is the name, and its anchor the pivot.
    pub fn templates(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.ledger.document.catalog.templates.values().map(Arc::as_ref)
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
    /// the region holds. Fails if that is nothing, or is wider than a [`Model`] may be.
    pub fn save_template(
        &mut self,
        name: &str,
        region: Region,
        pivot: Option<I64Vec3>,
    ) -> Result<()> {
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
    pub fn place_template(
        &mut self,
        name: &str,
        at: impl Into<I64Vec3>,
        turn: Orientation,
    ) -> Result<()> {
        let template = self.catalog.templates.get(name).cloned();
        self.place(
            &*template.ok_or_else(|| Error::UnknownTemplate(name.into()))?,
            &[(at.into(), turn)],
            Placing::Stamp,
        )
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
            let overlay =
                self.ledger.stack.updated(store, &self.catalog.layers, &self.trees)?.overlay();
            let mut generated = store.edit(self.ledger.layers.chunks(0))?;
            generated.keep_in_memory();
            generated.overlay(&overlay, Blend::Over)?;
            clip(generated, region)
        })
    }
}

/// Ends a transaction with only its background outside `region`.
pub(super) fn clip(mut edit: Transaction<'_>, region: Region) -> Result<Snapshot> {
    let background = edit.snapshot()?.background();
    for axis in 0..3 {
        let (mut below, mut above) = (Region::ALL.max(), Region::ALL.min());
        (below[axis], above[axis]) = (region.min()[axis], region.max()[axis]);
        for outside in
            [Region::clamped(Region::ALL.min(), below), Region::clamped(above, Region::ALL.max())]
        {
            edit.fill(&Shape::cuboid(outside), background)?;
        }
    }
    Ok(edit.finish()?)
}
