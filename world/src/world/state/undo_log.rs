//! A world's history while it is open: the steps, and the group that is being gathered into one.

use budwood_octree::{MaterialId, Record, Store};
use hashbrown::HashMap;

use super::unconfirmed::Unconfirmed;
use super::withdrawn::{Renumbering, Withdrawn};
use crate::command::Command;
use crate::document::{Catalog, Document, Effects, HISTORY_SECTION, History, Journal};
use crate::error::Result;
use crate::palette::Palette;
use crate::storage::trees::is_same;

/// Edits that are being gathered into one step.
struct StepGroup {
    /// How many calls of `begin_group` have no `end_group` yet.
    depth: usize,
    label: String,
    /// What the group has done so far, unless that is nothing.
    effects: Option<Effects>,
}

/// The history, and the open group.
#[derive(Default)]
pub(in crate::world) struct UndoLog {
    /// Read from the file when it is first needed, so that opening a world reads no step.
    history: Option<History>,
    group: Option<StepGroup>,
    /// How many edits have been recorded since the world was opened.
    recorded: u64,
    /// What that count was when each new material was added.
    added_at: HashMap<MaterialId, u64>,
    /// The number of roles of each entity that those edits have removed, whose instances undo may bring back.
    removed_entities: HashMap<String, usize>,
    withdrawn: Option<Withdrawn>,
}

impl UndoLog {
    /// With `None`, the history is in the store's file, if anywhere.
    pub(super) fn new(history: Option<History>) -> Self {
        Self { history, ..Self::default() }
    }

    pub(in crate::world) fn history(&mut self, store: &mut Store) -> Result<&mut History> {
        let history = match (self.history.take(), store.section(HISTORY_SECTION).cloned()) {
            (Some(history), _) => history,
            (None, Some(record)) => History::load(store, &record)?,
            (None, None) => History::default(),
        };
        Ok(self.history.insert(history))
    }

    /// What a save has to write, or `None` if the history was never read and so has not changed.
    pub(super) fn record_to_save(
        &mut self,
        store: &mut Store,
        catalog: &Catalog,
    ) -> Result<Option<Record>> {
        if self.withdrawn.is_some() {
            return self.renumbered(store, catalog)?.to_record().map(Some);
        }
        self.history.as_ref().map(History::to_record).transpose()
    }

    /// A copy of the history, with the ids that `catalog` has for the materials that were withdrawn. The history
    /// itself waits, since between a rollback and the replay those are yet to come back.
    pub(super) fn renumbered(&mut self, store: &mut Store, catalog: &Catalog) -> Result<History> {
        let mut history = self.history(store)?.clone();
        if let Some(mut renumbering) = self.renumbering(catalog) {
            // One more, since the step that adds a material is counted before the material is noted.
            let count = (self.recorded - renumbering.since) as usize + 1;
            history
                .rewrite_newest(store, count, |store, effects| renumbering.apply(store, effects))?;
        }
        Ok(history)
    }

    /// Has the history read again when it is next needed, unless the file has only a renumbered copy. It must have been staged.
    pub(super) fn unload(&mut self, catalog: &Catalog) {
        if self.renumbering(catalog).is_none() {
            self.history = None;
        }
    }

    pub(super) fn clear(&mut self, store: &mut Store) {
        if let Err(error) = self.history(store) {
            log::warn!("revision numbers start again, because the history cannot be read: {error}");
        }
        self.history.get_or_insert_default().clear();
        self.withdrawn = None;
        self.restart_group();
    }

    pub(in crate::world) fn begin_group(&mut self, label: String) {
        self.group.get_or_insert(StepGroup { depth: 0, label, effects: None }).depth += 1;
    }

    pub(in crate::world) fn end_group(&mut self) {
        self.group.take_if(|group| {
            group.depth -= 1;
            group.depth == 0
        });
    }

    pub(in crate::world) fn has_open_group(&self) -> bool {
        self.group.is_some()
    }

    /// Has the open group go on in a new step, since its old one is no longer the latest.
    pub(in crate::world) fn restart_group(&mut self) {
        if let Some(group) = &mut self.group {
            group.effects = None;
        }
    }

    /// Adds the step between two documents to the history, or to the open group.
    pub(super) fn record(
        &mut self,
        store: &mut Store,
        label: &str,
        [before, after]: [&Document; 2],
        journal: &Journal,
    ) -> Result<()> {
        self.settle_withdrawn(store, &before.content.catalog)?;
        let label = self.group.as_ref().map_or(label, |group| &group.label).to_owned();
        let earlier = self.group.as_ref().and_then(|group| group.effects.clone());
        let amends = earlier.is_some();
        let mut effects = earlier.unwrap_or_else(|| Effects {
            overlay: [before.voxels().clone(), before.voxels().clone()],
            changes: Vec::new(),
            journal: None,
        });
        effects.overlay[1] = after.voxels().clone();
        effects.journal = journal.appended_to(effects.journal)?;
        for change in after.content.changes_since(store, &before.content)? {
            let [old, new] = &change.trees;
            match effects.changes.iter_mut().rfind(|last| last.layer == change.layer) {
                Some(last) if last.offset == change.offset && is_same(&last.trees[1], old)? => {
                    last.trees[1] = new.clone();
                }
                _ => effects.changes.push(change),
            }
        }
        self.history(store)?.push(store, &label, &effects, amends)?;
        self.recorded += 1;
        for swap in &journal.swaps {
            if let [Command::Entity(entity), _] = swap {
                self.removed_entities.insert(entity.id.clone(), entity.model.roles().len());
            }
        }
        if let Some(group) = &mut self.group {
            group.effects = Some(effects);
        }
        Ok(())
    }

    /// Notes the materials that a palette has gained.
    pub(super) fn note_additions(&mut self, [old, new]: [&Palette; 2]) {
        let added = new.changed_slots(old).filter(|&id| old.get(id).is_none());
        self.added_at.extend(added.map(|id| (id, self.recorded)));
    }

    /// Notes that a slot of `catalog` is about to get another look.
    pub(in crate::world) fn note_restyle(&mut self, catalog: &Catalog, id: MaterialId) {
        if let Some(withdrawn) = &mut self.withdrawn {
            withdrawn.track(catalog, id);
        }
    }

    /// Notes the materials of `palette` that a rollback to `checkpoint` takes away.
    pub(super) fn withdraw(
        &mut self,
        palette: &Palette,
        checkpoint: &Document,
        unconfirmed: &Unconfirmed,
    ) {
        if self.withdrawn.is_some()
            || palette.changed_slots(&checkpoint.content.catalog.palette).next().is_some()
        {
            let added_at = |id| self.added_at.get(&id).copied().unwrap_or_default();
            self.withdrawn.get_or_insert_with(|| Withdrawn::new(checkpoint)).extend(
                palette,
                checkpoint,
                unconfirmed,
                added_at,
            );
        }
    }

    /// Gives the steps the ids that `catalog` has for the materials that were withdrawn.
    pub(super) fn settle_withdrawn(&mut self, store: &mut Store, catalog: &Catalog) -> Result<()> {
        if let Some(mut renumbering) = self.renumbering(catalog) {
            let effects = self.group.as_ref().and_then(|group| group.effects.clone());
            let effects = effects.map(|it| renumbering.apply(store, it)).transpose()?.flatten();
            let history = self.renumbered(store, catalog)?;
            if let Some(group) = &mut self.group {
                // The group's step is the newest, and is forgotten if any is.
                group.effects = effects.filter(|_| {
                    self.history.as_ref().map(History::revision) == Some(history.revision())
                });
            }
            self.history = Some(history);
        }
        let withdrawn = self.withdrawn.take();
        for (id, added_at) in withdrawn.iter().flat_map(|it| it.returns(catalog)) {
            self.added_at.entry(id).and_modify(|it| *it = added_at.min(*it));
        }
        Ok(())
    }

    fn renumbering<'a>(&'a self, catalog: &'a Catalog) -> Option<Renumbering<'a>> {
        self.withdrawn.as_ref()?.renumbering(catalog, &self.removed_entities)
    }
}
