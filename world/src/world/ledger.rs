//! A world's state apart from its store, and the one place where a change takes effect.

use std::sync::atomic::{AtomicU64, Ordering};

use budwood_octree::{Blend, MaterialId, Region, Snapshot, Store, Voxel};

use crate::command::{Command, Origin};
use crate::document::{Change, Document, HISTORY_SECTION, History};
use crate::error::Result;
use crate::generate::{Generation, Provenance};
use crate::pack::Pack;
use crate::palette::{Material, Palette};

type Observer = Box<dyn FnMut(&Command, Origin) + Send + Sync>;

/// Names an observer, so that it can be dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObserverId(u64);

/// Edits that are being gathered into one step.
pub(super) struct Group {
    pub(super) depth: usize,
    pub(super) label: String,
    /// More than one only where a peer's edit came in between.
    pub(super) changes: Vec<Change>,
}

/// A new state that has been worked out, and has only to be put in place.
pub(super) struct Next {
    document: Document,
    visible: Snapshot,
    commands: Vec<Command>,
}

pub(super) struct Ledger {
    pub(super) document: Document,
    pub(super) generation: Option<Generation>,
    /// What has been generated but not baked. It is never saved.
    pub(super) generated: Snapshot,
    /// The document's voxels over the generated ones.
    pub(super) visible: Snapshot,
    /// Read from the file when it is first needed.
    pub(super) history: Option<History>,
    pub(super) group: Option<Group>,
    /// Whether there is anything that the store has not been handed.
    pub(super) is_modified: bool,
    /// Tells this world from every other in the process.
    pub(super) serial: u64,
    /// Materials that rollbacks took out of the palette, and that the history may still use.
    pub(super) withdrawn: Vec<(MaterialId, Material)>,
    observers: Vec<(ObserverId, Observer)>,
    observers_added: u64,
}

impl Ledger {
    pub(super) fn new(
        store: &mut Store,
        document: Document,
        generation: Option<Generation>,
    ) -> Self {
        static WORLDS: AtomicU64 = AtomicU64::new(0);
        Self {
            visible: document.voxels.clone(),
            document,
            generation,
            generated: store.empty(Voxel::UNSET),
            history: None,
            group: None,
            is_modified: false,
            serial: WORLDS.fetch_add(1, Ordering::Relaxed),
            withdrawn: Vec::new(),
            observers: Vec::new(),
            observers_added: 0,
        }
    }

    pub(super) fn provenance(&self) -> Option<&Provenance> {
        self.generation.as_ref().map(Generation::provenance)
    }

    pub(super) fn history(&mut self, store: &mut Store) -> Result<&mut History> {
        let history = match (self.history.take(), store.section(HISTORY_SECTION).cloned()) {
            (Some(history), _) => history,
            (None, Some(record)) => History::load(store, &record)?,
            (None, None) => History::default(),
        };
        Ok(self.history.insert(history))
    }

    pub(super) fn add_observer(&mut self, observer: Observer) -> ObserverId {
        self.observers_added += 1;
        self.observers.push((ObserverId(self.observers_added), observer));
        ObserverId(self.observers_added)
    }

    pub(super) fn remove_observer(&mut self, id: ObserverId) {
        self.observers.retain(|(other, _)| *other != id);
    }

    /// Whether commands have to be worked out at all.
    pub(super) fn is_observed(&self) -> bool {
        !self.observers.is_empty()
    }

    /// The command that makes a change of voxels, if anybody wants it and there is a change.
    pub(super) fn patch(
        &self,
        store: &mut Store,
        palette: &Palette,
        [before, after]: [&Snapshot; 2],
    ) -> Result<Option<Command>> {
        if !self.is_observed() || before.diff(after, Region::ALL).is_empty()? {
            return Ok(None);
        }
        Pack::of_difference(store, self.provenance().cloned(), None, palette, [before, after])
            .map(|pack| Some(Command::Patch(pack)))
    }

    /// Generates, in memory, what is missing of the wanted chunks of `region`.
    pub(super) fn generate(
        &mut self,
        store: &mut Store,
        region: Region,
        is_wanted: &dyn Fn(Region) -> bool,
    ) -> Result<()> {
        let Some(generation) = &self.generation else { return Ok(()) };
        let Some(chunks) = generation.fill_gaps(store, &self.visible, region, is_wanted, None)?
        else {
            return Ok(());
        };
        let mut underlay = |tree| {
            let mut edit = store.edit(tree)?;
            edit.keep_in_memory();
            edit.overlay(&chunks, Blend::Under)?;
            edit.finish()
        };
        (self.generated, self.visible) = (underlay(&self.generated)?, underlay(&self.visible)?);
        Ok(())
    }

    /// Does all that can fail about moving to `document`.
    pub(super) fn prepare(
        &self,
        store: &mut Store,
        document: Document,
        commands: Vec<Command>,
    ) -> Result<Next> {
        if self.generation.is_none() {
            return Ok(Next { visible: document.voxels.clone(), document, commands });
        }
        let mut edit = store.edit(&self.visible)?;
        edit.keep_in_memory();
        edit.relayer(&self.document.voxels, &document.voxels, &self.generated)?;
        Ok(Next { visible: edit.finish()?, document, commands })
    }

    /// Adds the step to `next` to the history, or to the open group.
    pub(super) fn remember(&mut self, store: &mut Store, label: &str, next: &Next) -> Result<()> {
        let (before, after) = (self.document.voxels.clone(), next.document.voxels.clone());
        let (label, mut changes) =
            self.group.as_ref().map_or((label.into(), Vec::new()), |group| {
                (group.label.clone(), group.changes.clone())
            });
        let amends = !changes.is_empty();
        match changes.last_mut() {
            Some([_, end]) if end.diff(&before, Region::ALL).is_empty()? => *end = after,
            _ => changes.push([before, after]),
        }
        self.history(store)?.push(store, &label, &changes, amends)?;
        if let Some(group) = &mut self.group {
            group.changes = changes;
        }
        Ok(())
    }

    pub(super) fn advance(&mut self, next: Next, origin: Origin) {
        (self.document, self.visible, self.is_modified) = (next.document, next.visible, true);
        for command in &next.commands {
            self.observers.iter_mut().for_each(|(_, observer)| observer(command, origin));
        }
    }
}
