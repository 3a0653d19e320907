//! A world's history while it is open: the steps, and the group that is being gathered into one.

use budwood_octree::{MaterialId, Record, Store};

use crate::document::{Document, Effects, HISTORY_SECTION, History, Journal};
use crate::error::Result;
use crate::palette::{Material, Palette};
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
    /// Materials that rollbacks took out of the palette, and that the steps may still use.
    withdrawn: Vec<(MaterialId, Material)>,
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
    pub(super) fn to_record(&self) -> Result<Option<Record>> {
        self.history.as_ref().map(History::to_record).transpose()
    }

    /// Has the history read again when it is next needed. It must have been staged.
    pub(in crate::world) fn unload(&mut self) {
        self.history = None;
    }

    pub(super) fn clear(&mut self, store: &mut Store) {
        if let Err(error) = self.history(store) {
            log::warn!("revision numbers start again, because the history cannot be read: {error}");
        }
        self.history.get_or_insert_default().clear();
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
        if let Some(group) = &mut self.group {
            group.effects = Some(effects);
        }
        Ok(())
    }

    /// Notes the materials of `palette` that a rollback to `kept` takes away.
    pub(in crate::world) fn withdraw(&mut self, palette: &Palette, kept: &Palette) {
        let slots = palette.changed_slots(kept).filter(|&id| kept.get(id).is_none());
        self.withdrawn.extend(slots.filter_map(|id| Some((id, *palette.get(id)?))));
    }

    /// Forgets the withdrawn materials, and tells whether `palette` has them all back.
    pub(super) fn settle_withdrawn(&mut self, palette: &Palette) -> bool {
        self.withdrawn.drain(..).all(|(id, material)| palette.get(id) == Some(&material))
    }
}
