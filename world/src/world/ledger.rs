//! A world's state apart from its store, and the one place where a change takes effect.

use std::sync::atomic::{AtomicU64, Ordering};

use budwood_octree::{Blend, MaterialId, Region, Snapshot, Store, Transaction};

use super::layers::Layers;
use super::live::{LiveScene, Sight};
use crate::command::{Command, Origin};
use crate::document::{Catalog, Content, Document, Effects, HISTORY_SECTION, History, Journal};
use crate::error::Result;
use crate::generate::{Generation, Provenance};
use crate::pack::Pack;
use crate::packing::{Delta, Difference};
use crate::palette::{Material, Palette};
use crate::site::{Site, Sites};
use crate::trees::is_same;

/// More boxes than this that have to be generated again are taken as one.
const MOST_OUTDATED: usize = 256;

type Observer = Box<dyn FnMut(&Command, Origin) + Send + Sync>;

/// Names an observer, so that it can be dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObserverId(u64);

/// Edits that are being gathered into one step.
pub(super) struct Group {
    pub(super) depth: usize,
    pub(super) label: String,
    /// What it has done so far, unless that is nothing.
    pub(super) effects: Option<Effects>,
}

impl Group {
    /// Goes on in a new step.
    pub(super) fn restart(&mut self) {
        self.effects = None;
    }
}

/// A new state that has been worked out, and has only to be put in place.
pub(super) struct Next {
    document: Document,
    layers: Layers,
    live: LiveScene,
    commands: Vec<Command>,
    outdated: Vec<Region>,
}

pub(super) struct Ledger {
    pub(super) document: Document,
    pub(super) generation: Option<Generation>,
    pub(super) layers: Layers,
    pub(super) live: LiveScene,
    /// Where sites have changed, and generated voxels were dropped, since a streamer last asked.
    pub(super) outdated: Vec<Region>,
    /// Read from the file when it is first needed.
    pub(super) history: Option<History>,
    pub(super) group: Option<Group>,
    /// Whether there is anything that the store has not been handed.
    pub(super) is_modified: bool,
    /// Tells this world from every other in the process.
    pub(super) serial: u64,
    /// How many times ids may have come to mean something else.
    pub(super) loads: u64,
    /// Materials that rollbacks took out of the palette, and that the history may still use.
    pub(super) withdrawn: Vec<(MaterialId, Material)>,
    /// Whether an edit has come from a peer.
    has_heard_peer: bool,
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
            layers: Layers::new(store, document.voxels()),
            live: LiveScene::new(&document.content.catalog, Sight::default()),
            outdated: Vec::new(),
            document,
            generation,
            history: None,
            group: None,
            is_modified: false,
            serial: WORLDS.fetch_add(1, Ordering::Relaxed),
            loads: 0,
            withdrawn: Vec::new(),
            has_heard_peer: false,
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

    pub(super) fn clear_history(&mut self, store: &mut Store) {
        if let Err(error) = self.history(store) {
            log::warn!("revision numbers start again, because the history cannot be read: {error}");
        }
        self.history.get_or_insert_default().clear();
        self.group.iter_mut().for_each(Group::restart);
        self.is_modified = true;
    }

    /// Forgets all that rests on the present document, which another is about to replace.
    pub(super) fn start_afresh(&mut self, store: &mut Store, next: &mut Next) {
        self.clear_history(store);
        // An instance that stays may have an entity that does not.
        next.live = LiveScene::new(&next.document.content.catalog, self.live.sight());
        self.loads += 1;
    }

    /// Takes a catalog that shows the same: nothing that is in use differs in it.
    pub(super) fn replace_catalog(&mut self, catalog: Catalog) {
        self.document.content.catalog = catalog;
        self.is_modified = true;
    }

    /// Whether other worlds may be following this one, or it them.
    pub(super) fn has_peers(&self) -> bool {
        self.is_observed() || self.has_heard_peer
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
        if !self.is_observed() || is_same(before, after)? {
            return Ok(None);
        }
        let patch =
            Difference::patch(Delta::between(store, [before, after])?, palette, self.provenance())?;
        Pack::of_difference(&patch, self.provenance()).map(|pack| Some(Command::Patch(pack)))
    }

    /// The commands that make one state into another, if anybody wants them.
    pub(super) fn commands_between(
        &self,
        store: &mut Store,
        [before, after]: [&Content; 2],
    ) -> Result<Vec<Command>> {
        if !self.is_observed() {
            return Ok(Vec::new());
        }
        let mut commands = after.catalog.commands_since(&before.catalog)?;
        for change in after.changes_since(store, before)? {
            // A layer that is removed takes its voxels with it.
            if let Some(layer) = after.catalog.layers.get(change.layer) {
                let trees = change.trees_at(store, layer.offset)?;
                let patch = self.patch(store, &after.catalog.palette, trees.each_ref())?;
                commands.extend(patch.map(|patch| patch.on_layer(change.layer)));
            }
        }
        Ok(commands)
    }

    /// Generates, in memory, what is missing of the wanted chunks of `region`.
    pub(super) fn generate(
        &mut self,
        store: &mut Store,
        (region, lod): (Region, u8),
        is_wanted: &dyn Fn(Region) -> bool,
    ) -> Result<()> {
        let Some(generation) = &self.generation else { return Ok(()) };
        let known = if lod == 0 { &self.layers.visible } else { self.layers.chunks(lod) };
        let sites = &self.document.content.catalog.sites;
        let wanted = (region, is_wanted);
        let Some(chunks) = generation.fill_gaps(store, sites, (known, lod), wanted, None)? else {
            return Ok(());
        };
        let underlay = |edit: &mut Transaction<'_>| edit.overlay(&chunks, Blend::Under);
        self.layers.edit_chunks(store, self.document.voxels(), lod, underlay)
    }

    /// Does all that can fail about moving to another state.
    pub(super) fn prepare(
        &self,
        store: &mut Store,
        content: Content,
        commands: Vec<Command>,
    ) -> Result<Next> {
        let before = &self.document;
        let document = Document::new(store, content, &before.stack)?;
        let catalogs = [before, &document].map(|it| &it.content.catalog);
        let mut layers = self.layers.with_stored(store, [before.voxels(), document.voxels()])?;
        let mut outdated = Vec::new();
        if self.generation.is_some() {
            outdated = remasked(&catalogs[0].sites, &catalogs[1].sites);
            layers.forget(store, document.voxels(), &outdated)?;
        }
        let mut live = self.live.clone();
        live.follow(catalogs)?;
        Ok(Next { document, layers, live, commands, outdated })
    }

    /// Adds the step to `next` to the history, or to the open group.
    pub(super) fn remember(
        &mut self,
        store: &mut Store,
        label: &str,
        next: &Next,
        journal: &Journal,
    ) -> Result<()> {
        let before = &self.document;
        let label = self.group.as_ref().map_or(label, |group| &group.label).to_owned();
        let earlier = self.group.as_ref().and_then(|group| group.effects.clone());
        let amends = earlier.is_some();
        let mut effects = earlier.unwrap_or_else(|| Effects {
            overlay: [before.voxels().clone(), before.voxels().clone()],
            changes: Vec::new(),
            journal: None,
        });
        effects.overlay[1] = next.document.voxels().clone();
        effects.journal = journal.appended_to(effects.journal)?;
        for change in next.document.content.changes_since(store, &before.content)? {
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

    pub(super) fn advance(&mut self, next: Next, origin: Origin) {
        self.outdated.extend(next.outdated);
        limit(&mut self.outdated);
        let [old, new] = [&self.document, &next.document].map(|it| &it.content.catalog.palette);
        self.loads += u64::from(new.is_reassigned_since(old));
        self.document = next.document;
        self.layers = next.layers;
        self.live = next.live;
        self.is_modified = true;
        self.has_heard_peer |= origin == Origin::Remote;
        for command in &next.commands {
            self.observers.iter_mut().for_each(|(_, observer)| observer(command, origin));
        }
    }
}

/// Boxes that hold every cell whose mask may differ.
fn remasked(before: &Sites, after: &Sites) -> Vec<Region> {
    let regions = |id| [before, after].map(|sites| sites.get(id).map(Site::region));
    let moved = after.changed_since(before).map(regions).filter(|[old, new]| old != new);
    let mut regions = moved.flatten().flatten().collect();
    limit(&mut regions);
    regions
}

fn limit(regions: &mut Vec<Region>) {
    if regions.len() > MOST_OUTDATED {
        *regions = regions.iter().copied().reduce(Region::union).into_iter().collect();
    }
}
