//! Taking in other worlds and packs.

use budwood_octree::{Blend, Conflict, Digest, Snapshot, Transaction, Voxel};
use glam::I64Vec3;

use super::{Edit, World};
use crate::command::Command;
use crate::document::Catalog;
use crate::error::{Error, Result};
use crate::generate::Provenance;
use crate::id::LayerId;
use crate::pack::Pack;
use crate::packing::{Unpacked, materials_of};
use crate::palette::Remapping;

impl Edit<'_> {
    /// Lays what another world stores over this one. Its air replaces only what is unset.
    ///
    /// Its materials, entities and instances are taken in, under other ids if theirs are taken. A world with another
    /// generator, seed or sites is refused.
    pub fn merge(&mut self, other: &World) -> Result<()> {
        Provenance::require_same(self.ledger.provenance(), other.ledger.provenance())?;
        self.catalog.require_same_sites(&other.ledger.document.catalog)?;
        let materials = materials_of(&other.stored(), other.palette(), [])?;
        self.change(None, |this| {
            let remapping = this.catalog.palette.take_in(&materials, false)?;
            this.catalog.take_in(&other.ledger.document.catalog, I64Vec3::ZERO)?;
            this.lay(&other.stored(), &remapping, Blend::Visible, |_| Ok(()))
        })
    }

    /// Like [`Edit::merge`], for a pack. A difference erases too, and one from
    /// [`World::pack_since`] is refused by any world but the one that it is a difference from.
    pub fn merge_pack(&mut self, pack: &Pack) -> Result<()> {
        self.take_in_pack(pack, false)
    }

    /// A world that `is_new` takes the pack's sites, where any other must have them already.
    pub(super) fn take_in_pack(&mut self, pack: &Pack, is_new: bool) -> Result<()> {
        let Unpacked { header, materials, voxels, erased, catalog, restyles, layers } =
            self.transaction.with_store(|store| pack.unpack(store))?;
        Provenance::require_same(self.ledger.provenance(), header.generator.as_ref())?;
        if !is_new && !header.is_difference {
            self.catalog.require_same_sites(&catalog)?;
        }
        if let Some(base) = header.base.map(Digest::from_bytes) {
            let found = self.transaction.snapshot()?.digest()?;
            if found != base {
                return Err(Error::WrongBase { base, found });
            }
        }
        let is_layered = is_new && layers.iter().any(|it| matches!(it, Command::OnLayer { .. }));
        self.change(None, |this| {
            let blend = if header.is_difference { Blend::Over } else { Blend::Visible };
            if header.base.is_some() {
                let Catalog { instances, objects, templates, .. } = &mut this.catalog;
                (*instances, *objects, *templates) = Default::default();
                for (name, set) in &catalog.palette.linked.sets {
                    this.catalog.palette.link(name, Some(set.clone()))?;
                }
                // A material that is new here, or is another altogether, is dealt with below.
                restyles.iter().for_each(|restyle| drop(this.catalog.perform(restyle)));
            }
            let remapping = this.catalog.palette.take_in(&materials, false)?;
            this.catalog.take_in(&catalog, I64Vec3::ZERO)?;
            if is_new || header.base.is_some() {
                this.catalog.sites = catalog.sites.clone();
            }
            if !is_layered {
                this.lay(&voxels, &remapping, blend, |_| Ok(()))?;
            }
            if header.is_difference && header.generator.is_some() && this.layer == LayerId::BASE {
                let unset = this.transaction.with_store(|store| store.empty(Voxel::UNSET));
                this.transaction.replay(&erased, &unset, Conflict::Overwrite)?;
            }
            Ok::<_, Error>(())
        })?;
        layers.iter().filter(|_| is_layered).try_for_each(|command| self.apply(command))
    }

    /// Adds the visible voxels and the instances that another world stores, moved by `offset`, whatever generated it.
    pub fn paste(&mut self, other: &World, offset: impl Into<I64Vec3>) -> Result<()> {
        let offset = offset.into();
        let materials = materials_of(&other.stored(), other.palette(), [])?;
        self.change(None, |this| {
            let remapping = this.catalog.palette.take_in(&materials, true)?;
            this.catalog.take_in(&other.ledger.document.catalog, offset)?;
            this.lay(&other.stored(), &remapping, Blend::Over, |copy| {
                copy.remap(|voxel| if voxel.is_visible() { voxel } else { Voxel::UNSET })?;
                Ok(copy.translate(offset)?)
            })
        })
    }

    /// Overlays another world's voxels, after `adjust` has had its way with a copy of them.
    fn lay(
        &mut self,
        voxels: &Snapshot,
        remapping: &Remapping,
        blend: Blend,
        adjust: impl FnOnce(&mut Transaction<'_>) -> Result<()>,
    ) -> Result<()> {
        let copy = self.transaction.with_store(|store| {
            let mut copy = store.edit(voxels)?;
            if !remapping.is_identity() {
                copy.remap(|voxel| remapping.voxel(voxel))?;
            }
            adjust(&mut copy)?;
            Ok::<_, Error>(copy.finish()?)
        })?;
        Ok(self.transaction.overlay(&copy, blend)?)
    }
}
