//! Materials that a rollback has taken out of the palette, while steps of the history still use their ids.
//!
//! They come back as the unconfirmed commands are repeated, but in other slots if a peer has taken theirs. The
//! steps are then renumbered, before they are next used.

use std::cell::Cell;
use std::collections::BTreeMap;

use budwood_octree::backend::TransactionExt;
use budwood_octree::{MaterialId, Snapshot, Store, Voxel};
use hashbrown::HashMap;

use super::unconfirmed::Unconfirmed;
use crate::command::{Claim, Command};
use crate::document::{Asset, Catalog, Document, Effects, Journal, LayerChange};
use crate::error::Result;
use crate::id::LayerId;
use crate::palette::{Palette, is_run, run};
use crate::storage::lazy::or_log;
use crate::storage::trees::edited;

/// What has been withdrawn since the history last agreed with the palette.
pub(super) struct Withdrawn {
    /// By the ids that the history has for them.
    materials: BTreeMap<MaterialId, Absentee>,
    /// A state from before they were added. What a step shares with it needs no renumbering.
    checkpoint: Document,
}

struct Absentee {
    /// What the commands that use it say of it.
    claim: Claim,
    /// How many edits had been recorded when it was added. No older step uses it.
    added_at: u64,
    /// Its slot when that was last restyled, after which its look no longer finds it.
    seen_in: Option<MaterialId>,
}

/// Where the withdrawn materials are in a later catalog.
pub(super) struct Renumbering<'a> {
    checkpoint: &'a Document,
    catalog: &'a Catalog,
    /// The number of roles of each entity that a step has removed.
    removed: &'a HashMap<String, usize>,
    /// For each that does not have its old slot, the new one, or `None` if it has not come back.
    slots: BTreeMap<MaterialId, Option<MaterialId>>,
    /// How many edits had been recorded when the first of those was added.
    pub(super) since: u64,
    /// Whether a step has been met that uses one which has not come back.
    is_lost: Cell<bool>,
    /// The last tree of each layer, and of their overlay, before and after it was renumbered. The next differs little.
    latest: HashMap<Option<LayerId>, [Snapshot; 2]>,
}

impl Withdrawn {
    pub(super) fn new(checkpoint: &Document) -> Self {
        Self { materials: BTreeMap::new(), checkpoint: checkpoint.clone() }
    }

    /// Adds the materials of `palette` that a rollback to `checkpoint` takes away.
    pub(super) fn extend(
        &mut self,
        palette: &Palette,
        checkpoint: &Document,
        unconfirmed: &Unconfirmed,
        added_at: impl Fn(MaterialId) -> u64,
    ) {
        let kept = &checkpoint.content.catalog.palette;
        for absentee in self.materials.values_mut() {
            absentee.seen_in.take_if(|&mut id| kept.get(id).is_none());
        }
        for id in palette.changed_slots(kept).filter(|&id| kept.get(id).is_none()) {
            let Some(&material) = palette.get(id) else { continue };
            self.materials.entry(id).or_insert(Absentee {
                claim: unconfirmed.claim(id).unwrap_or(Claim::new(id, material)),
                added_at: added_at(id),
                seen_in: None,
            });
        }
        // The older checkpoint, which has fewer materials, is kept. A later one may have a peer's under one of the ids.
        if kept.used() < self.checkpoint.content.catalog.palette.used() {
            self.checkpoint = checkpoint.clone();
        }
    }

    /// Notes which of them is in a slot that is about to be restyled, since it may be known only by its look.
    pub(super) fn track(&mut self, catalog: &Catalog, slot: MaterialId) {
        for absentee in self.materials.values_mut() {
            if absentee.slot(catalog) == Some(slot) {
                absentee.seen_in = Some(slot);
            }
        }
    }

    /// The slot of each that has come back, and how many edits had been recorded when it was first added.
    pub(super) fn returns(&self, catalog: &Catalog) -> impl Iterator<Item = (MaterialId, u64)> {
        self.materials.values().filter_map(|it| Some((it.slot(catalog)?, it.added_at)))
    }

    /// `None` if all are back in their own slots.
    pub(super) fn renumbering<'a>(
        &'a self,
        catalog: &'a Catalog,
        removed: &'a HashMap<String, usize>,
    ) -> Option<Renumbering<'a>> {
        let slots = self.materials.iter().map(|(&id, it)| (id, it.slot(catalog)));
        let slots = BTreeMap::from_iter(slots.filter(|&(id, slot)| slot != Some(id)));
        let since = slots.keys().map(|id| self.materials[id].added_at).min()?;
        Some(Renumbering {
            checkpoint: &self.checkpoint,
            catalog,
            slots,
            since,
            removed,
            is_lost: Cell::new(false),
            latest: HashMap::new(),
        })
    }
}

impl Absentee {
    /// The slot that a command with its claim would write: its ticket's, its own, or else the first with its look.
    /// If none has its look, it is the slot that had it before a restyle.
    fn slot(&self, catalog: &Catalog) -> Option<MaterialId> {
        let Claim { id, material, .. } = self.claim;
        let palette = &catalog.palette;
        let fits = |&id: &MaterialId| palette.get(id).is_some_and(|&it| material.can_become(it));
        let own = (palette.get(id) == Some(&material)).then_some(id);
        let known = or_log(catalog.redeem(&self.claim)).or(own);
        known.or_else(|| palette.equals(material).next()).or(self.seen_in.filter(fits))
    }
}

impl Renumbering<'_> {
    /// Renumbers a step. Gives `None` for one that uses a material which has not come back.
    pub(super) fn apply(
        &mut self,
        store: &mut Store,
        mut effects: Effects,
    ) -> Result<Option<Effects>> {
        effects.overlay.iter_mut().try_for_each(|tree| self.renumber_tree(store, tree, None))?;
        for LayerChange { layer, trees, .. } in &mut effects.changes {
            trees.iter_mut().try_for_each(|tree| self.renumber_tree(store, tree, Some(*layer)))?;
        }
        let mut journal = Journal::read(effects.journal)?;
        for (asset, _) in &mut journal.added {
            if let Asset::Material(number) = asset {
                *number = self.slot(MaterialId::new(*number)?).get();
            }
        }
        journal.swaps.as_flattened_mut().iter_mut().try_for_each(|it| self.renumber_command(it))?;
        effects.journal = journal.appended_to(None)?;
        Ok((!self.is_lost.get()).then_some(effects))
    }

    fn renumber_tree(
        &mut self,
        store: &mut Store,
        tree: &mut Snapshot,
        layer: Option<LayerId>,
    ) -> Result<()> {
        let known = self.latest.remove(&layer).unwrap_or_else(|| {
            let base = layer.map_or(Some(self.checkpoint.voxels()), |id| {
                self.checkpoint.content.trees.get(&id)
            });
            let base = base.cloned().unwrap_or_else(|| store.empty(Voxel::AIR));
            [base.clone(), base]
        });
        let renumbered = |voxel: Voxel| match voxel.material() {
            Some(id) if voxel.is_ground() => Voxel::ground(self.slot(id)),
            Some(id) => Voxel::open(self.slot(id)),
            None => voxel,
        };
        let new = edited(store, tree, |edit| edit.remap_changes(known.each_ref(), &renumbered))?;
        self.latest.insert(layer, [std::mem::replace(tree, new.clone()), new]);
        Ok(())
    }

    fn renumber_command(&self, command: &mut Command) -> Result<()> {
        command.visit_materials(&mut |id| *id = self.slot(*id));
        let Command::Instance { id, instance } = command else { return Ok(()) };
        let roles = self.catalog.entities.get(&instance.entity)?.map(|it| it.model.roles().len());
        let Some(count) = roles.or(self.removed.get(&instance.entity).copied()) else {
            return Ok(());
        };
        if run(instance.base, count)?.any(|id| self.slots.contains_key(&id)) {
            let palette = &self.catalog.palette;
            let slots = Vec::from_iter(run(instance.base, count)?.map(|id| self.slot(id)));
            let found = if is_run(&slots) {
                slots.first().copied()
            } else {
                let materials = slots.iter().map(|&id| palette.get(id).copied());
                materials.collect::<Option<Vec<_>>>().and_then(|it| palette.find_run(&it))
            };
            // Slots that have been parted were copied for the instance, and may have been restyled since.
            match found.or(self.catalog.instance(*id)?.map(|it| it.base)) {
                Some(base) => instance.base = base,
                None => self.is_lost.set(true),
            }
        }
        Ok(())
    }

    fn slot(&self, id: MaterialId) -> MaterialId {
        let slot = self.slots.get(&id).copied().unwrap_or(Some(id));
        self.is_lost.update(|is_lost| is_lost || slot.is_none());
        slot.unwrap_or(id)
    }
}
