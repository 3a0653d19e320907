//! Templates: boxes of a world that are kept by name, to be copied.

use std::sync::Arc;

use budwood_octree::backend::TransactionExt;
use budwood_octree::{Blend, Region, Snapshot};
use glam::I64Vec3;

use super::{Edit, World};
use crate::command::Command;
use crate::entity::{Entity, Model, require_size};
use crate::error::{Error, Result};
use crate::palette::RoleDef;
use crate::place::Orientation;
use crate::storage::trees::{clipped, overlaid};

impl World {
    /// The templates, in order of name. An entity's id is the name, and its anchor the pivot.
    pub fn templates(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.catalog().templates.readable().map(Arc::as_ref)
    }
}

impl Edit<'_> {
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
        if self.state.generation().is_some() {
            require_size(region.size())?;
        }
        let voxels = self.shown_in(region)?;
        let empty =
            || Error::InvalidModel(format!("the box of the template {name:?} holds nothing"));
        let bounds = voxels.bounds()?.ok_or_else(empty)?;
        let mut model = Model::from_snapshot(&voxels, self.palette())?;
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
        self.with_reclaimable_assets(|this| {
            this.stamp_copies(&template.model, &sites, RoleDef::slot)
        })
    }

    /// Removes a template, if it is there.
    pub fn remove_template(&mut self, name: &str) -> Result<()> {
        self.perform(&Command::RemoveTemplate { name: name.into() })
    }

    /// The visible layers with this edit's changes, over what is generated, inside `region` alone.
    fn shown_in(&mut self, region: Region) -> Result<Snapshot> {
        self.settle()?;
        self.transaction.with_store(|store| {
            self.state.generate(store, region, 0, &|_| true)?;
            let stack = self.state.document().stack.updated(store, &self.content)?;
            let generated = clipped(store, self.state.lods().chunks(0), region)?;
            let stored = clipped(store, stack.overlay(), region)?;
            overlaid(store, [&generated, &stored], Blend::Over)
        })
    }
}
