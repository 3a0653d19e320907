//! Repeating another world's changes in a copy of it.

use std::collections::BTreeSet;

use budwood_octree::{Digest, MaterialId, Snapshot, Voxel};
use glam::I64Vec3;
use hashbrown::HashMap;

use super::items::Renumbering;
use super::{Merge, renumbered};
use crate::command::{Command, Swap};
use crate::document::{Asset, LayerStack, Ticket};
use crate::error::{Error, Result};
use crate::exchange::packing::{Delta, Difference};
use crate::generate::Provenance;
use crate::id::LayerId;
use crate::instance::Instance;
use crate::palette::{Palette, PaletteRelation, Remapping, RoleDef, run};
use crate::storage::trees::edited;

impl Merge<'_> {
    /// Repeats a difference. `stack` is that of a recent state of this world. For a patch from a peer,
    /// `claimed` says where this world has put the peer's new materials.
    pub(crate) fn difference(
        &mut self,
        difference: &Difference,
        generator: Option<&Provenance>,
        stack: &LayerStack,
        claimed: Remapping,
    ) -> Result<()> {
        Provenance::require_same(self.generation.map(|it| it.provenance()), generator)?;
        let Some(base) = difference.base else {
            return self.repeat(difference, claimed, &BTreeSet::new());
        };
        let stack = stack.updated(self.store, self.content)?;
        let found = stack.overlay().digest()?;
        if found != base {
            return Err(Error::WrongBase { base, found });
        }
        let expected = self.result_of(difference, stack.overlay())?;

        difference.swaps.iter().try_for_each(|swap| self.repeat_in_palette(swap))?;
        let materials =
            Remapping::begin(&mut self.content.catalog.palette, &difference.needs.palette)?;
        let pinned = self.pin(difference, &materials, stack.overlay())?;
        self.repeat(difference, materials, &pinned)?;
        if difference.result.is_none() {
            self.warn_of_leftovers(difference);
        }

        let found = stack.updated(self.store, self.content)?.overlay().digest()?;
        if found != expected {
            return Err(Error::Diverged(format!(
                "its layers differ from the sender's, so that it would end at the digest {found} and not at {expected}"
            )));
        }
        Ok(())
    }

    /// A pack of version 1 names no result, but its one delta is that of the overlay.
    fn result_of(&mut self, difference: &Difference, overlay: &Snapshot) -> Result<Digest> {
        if let Some(result) = difference.result {
            return Ok(result);
        }
        let apply = |tree: Snapshot, delta: &Delta| delta.applied_to(self.store, &tree);
        Ok(difference.deltas.values().try_fold(overlay.clone(), apply)?.digest()?)
    }

    /// A pack of version 1 lists every item, and does not say why this world has more.
    fn warn_of_leftovers(&self, difference: &Difference) {
        let [own, theirs] = [&self.content.catalog, &difference.needs]
            .map(|it| it.instances.len() + it.objects.len() + it.templates.len() + it.sites.len());
        if own > theirs {
            log::warn!(
                "the pack is of version 1, which cannot tell what its sender removed from what this world \
                 added: {} instances, objects, templates or sites that it lacks are kept",
                own - theirs
            );
        }
    }

    fn repeat(
        &mut self,
        difference: &Difference,
        materials: Remapping,
        pinned: &BTreeSet<MaterialId>,
    ) -> Result<()> {
        let Difference { needs, swaps, .. } = difference;
        let earlier = self.content.clone();
        let relation = PaletteRelation::Difference { pinned };
        let renumbering =
            Renumbering::new(&mut self.content.catalog, needs, materials, swaps, relation)?;
        let mut deltas = difference.deltas.clone();
        for delta in deltas.values_mut() {
            delta.written =
                renumbered(self.store, &delta.written, renumbering.materials(), I64Vec3::ZERO)?;
        }
        for swap @ [before, after] in swaps {
            match *after {
                Command::Layer { id, .. } => {
                    let catalog = &self.content.catalog;
                    if before.is_removal() && !catalog.holds(before)? && !catalog.holds(after)? {
                        return Err(Error::Diverged(format!("both have added a layer {id}")));
                    }
                    self.content.perform(self.store, after)?;
                }
                Command::RemoveLayer { id } if self.content.trees.contains_key(&id) => {
                    // What is left once the sender's voxels are gone is this world's own, and stays.
                    deltas.remove(&id).map_or(Ok(()), |delta| self.write(id, &delta))?;
                    if !self.content.would_drop_content(after)? {
                        self.content.perform(self.store, after)?;
                    }
                }
                Command::RemoveLayer { id } => drop(deltas.remove(&id)),
                _ => renumbering.repeat(&mut self.content.catalog, swap)?,
            }
        }
        let selected = difference.base.is_none().then_some(self.layer);
        deltas.iter().try_for_each(|(&id, delta)| self.write(selected.unwrap_or(id), delta))?;
        self.take_data(&earlier, swaps, I64Vec3::ZERO)
    }

    fn write(&mut self, id: LayerId, delta: &Delta) -> Result<()> {
        let missing = || Error::Diverged(format!("it has no layer {id}"));
        let old = self.content.trees.get(&id).ok_or_else(missing)?.clone();
        let new = delta.applied_to(self.store, &old)?;
        self.content.require_in_range(id, [&old, &new])?;
        self.content.trees.insert(id, new);
        Ok(())
    }

    /// Makes a swap if it is of a material or a blockset that is still as the sender had it.
    fn repeat_in_palette(&mut self, [before, after]: &Swap) -> Result<()> {
        let catalog = &mut self.content.catalog;
        if let (Command::Blockset(old), Command::Blockset(new)) = (before, after)
            && let Some(own) = catalog.palette.sets()?.get(new.name()).filter(|own| *own != old)
            && let Some(set) = own.rebased([old, new])?
        {
            return catalog.perform(&Command::Blockset(set.into()));
        }
        let is_possible = match after {
            Command::Restyle { id, material } => {
                catalog.palette.get(*id).is_some_and(|it| it.can_become(*material))
            }
            Command::Blockset(_) | Command::RemoveBlockset { .. } => true,
            Command::Block { blockset, .. }
            | Command::RemoveBlock { blockset, .. }
            | Command::Group { blockset, .. }
            | Command::RemoveGroup { blockset, .. } => {
                catalog.palette.sets()?.contains_key(blockset)
            }
            _ => false,
        };
        if is_possible && (before == after || catalog.holds(before)?) {
            catalog.perform(after)
        } else {
            Ok(())
        }
    }

    /// Makes the sender's materials keep their ids, on which the digest depends, and by which later
    /// differences will name them. This world's own give way. Gives the ids for which that was possible.
    fn pin(
        &mut self,
        difference: &Difference,
        materials: &Remapping,
        overlay: &Snapshot,
    ) -> Result<BTreeSet<MaterialId>> {
        let theirs = &difference.needs.palette;
        let palette = &mut self.content.catalog.palette;
        let mut pinned = BTreeSet::from_iter(theirs.iter().map(|(id, _)| id));
        let mut clashes = Vec::new();
        for (id, material) in theirs.materials().map(|(id, it)| (id, materials.look(it))) {
            match palette.get(id) {
                Some(own) => clashes.extend((*own != material).then_some((id, material))),
                None => palette.define(id, material)?,
            }
        }
        if clashes.is_empty() {
            return Ok(pinned);
        }
        // Where both had the slot at the base, it is one material, which this world has restyled.
        let mut common: BTreeSet<_> =
            overlay.distinct_voxels()?.into_iter().filter_map(Voxel::material).collect();
        common.extend(Palette::default().iter().map(|(id, _)| id));
        // A program holds the base of a range, so that cannot move.
        let mut fixed = BTreeSet::new();
        for range in palette.ranges().iter() {
            let range = range?;
            let is_shared = theirs
                .ranges()
                .get(&range.key)?
                .is_some_and(|it| it.base == range.base && it.has_roles(&range.roles));
            if is_shared { &mut common } else { &mut fixed }
                .extend(run(range.base, range.roles.len())?);
        }

        let written = difference.written_materials()?;
        let before = palette.clone();
        let mut evicted = BTreeSet::new();
        for (id, material) in clashes {
            if common.contains(&id) && before.voxel(id)? == theirs.voxel(id)? {
                continue;
            } else if !common.contains(&id) && !fixed.contains(&id) {
                palette.reassign(id, material)?;
                evicted.insert(id);
            } else if written.contains(&id) {
                return Err(Error::Diverged(format!(
                    "it needs material {id}, which this world has in use as another"
                )));
            } else {
                pinned.remove(&id);
            }
        }
        self.evict(&before, &evicted).map(|()| pinned)
    }

    /// Gives the looks that some slots had `before` other slots, and moves all that showed them there.
    fn evict(&mut self, before: &Palette, ids: &BTreeSet<MaterialId>) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let catalog = &mut self.content.catalog;
        for row in catalog.instances.clone().iter() {
            let (id, instance) = row?;
            let slots = Vec::from_iter(catalog.slots_of(instance)?);
            if slots.iter().any(|slot| ids.contains(slot)) {
                let base =
                    catalog.palette.add_run(&before.materials_from(instance.base, slots.len())?)?;
                catalog.instances.insert((*id, Instance { base, ..instance.clone() }))?;
            }
        }
        let mut places = HashMap::new();
        for &id in ids {
            let material = *before.get(id).ok_or(Error::UnknownMaterial(id))?;
            let used = catalog.palette.used();
            let place = catalog.palette.add(material)?;
            if catalog.palette.used() > used && catalog.is_reclaimable(&id.into())? {
                catalog.set_reclaimable(Asset::from(place), true)?;
            }
            places.insert(id, place);
        }
        for ticket in catalog.tickets.clone().iter() {
            let ticket = *ticket?;
            let moved = |&slot| catalog.tickets.insert(Ticket { slot, ..ticket });
            places.get(&ticket.slot).map_or(Ok(()), moved)?;
        }
        for template in catalog.templates.clone().iter() {
            let moved =
                |role: &RoleDef| Some(RoleDef::of_slot(*places.get(&role.slot()?)?, role.material));
            catalog
                .templates
                .insert(template?.with_roles(|role| moved(role).unwrap_or(role.clone())).into())?;
        }
        let moved = |voxel: Voxel| catalog.palette.voxel(*places.get(&voxel.material()?)?).ok();
        for tree in self.content.trees.values_mut() {
            *tree =
                edited(self.store, tree, |edit| edit.remap(|voxel| moved(voxel).unwrap_or(voxel)))?;
        }
        Ok(())
    }
}
