//! A world's state apart from its store, and the one place where a change takes effect.

use std::sync::atomic::{AtomicU64, Ordering};

use budwood_octree::{Blend, MaterialId, Region, Snapshot, Store, Transaction, Voxel};
use glam::I64Vec3;

use super::anchors::Anchors;
use super::layers::Layers;
use super::stack::{Stack, moved_change};
use crate::command::{Command, Origin};
use crate::document::{Catalog, Document, Effects, HISTORY_SECTION, History, Trees};
use crate::error::Result;
use crate::generate::{Generation, Provenance};
use crate::instance::Figures;
use crate::pack::Pack;
use crate::palette::{Material, Palette};
use crate::site::{Site, Sites};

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
    stack: Stack,
    layers: Layers,
    commands: Vec<Command>,
    outdated: Vec<Region>,
}

pub(super) struct Ledger {
    pub(super) document: Document,
    pub(super) generation: Option<Generation>,
    pub(super) stack: Stack,
    pub(super) layers: Layers,
    /// The instances in their live poses, and the anchors.
    pub(super) figures: Figures,
    pub(super) anchors: Anchors,
    /// Where sites have changed, and generated voxels were dropped, since a streamer last asked.
    pub(super) outdated: Vec<Region>,
    /// Read from the file when it is first needed.
    pub(super) history: Option<History>,
    pub(super) group: Option<Group>,
    /// Whether there is anything that the store has not been handed.
    pub(super) is_modified: bool,
    /// Tells this world from every other in the process.
    pub(super) serial: u64,
    /// How many times the whole document has been replaced.
    pub(super) loads: u64,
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
        let (mut figures, empty) =
            (Figures::default(), Catalog::of(document.catalog.palette.clone()));
        follow(&mut figures, &empty, &document.catalog);
        let mut anchors = Anchors::new();
        anchors.follow(&mut figures, &empty, &document.catalog);
        Self {
            layers: Layers::new(store, &document.voxels),
            stack: Stack::default(),
            figures,
            anchors,
            outdated: Vec::new(),
            document,
            generation,
            history: None,
            group: None,
            is_modified: false,
            serial: WORLDS.fetch_add(1, Ordering::Relaxed),
            loads: 0,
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

    pub(super) fn clear_history(&mut self, store: &mut Store) {
        if let Err(error) = self.history(store) {
            log::warn!("revision numbers start again, because the history cannot be read: {error}");
        }
        self.history.get_or_insert_default().clear();
        self.group.iter_mut().for_each(Group::restart);
        self.is_modified = true;
    }

    /// Forgets all that rests on the present document, which another is about to replace.
    pub(super) fn start_afresh(&mut self, store: &mut Store) {
        self.clear_history(store);
        self.loads += 1;
        // An instance that stays may have an entity that does not.
        self.document.catalog.instances.keys().for_each(|&id| self.figures.remove(id));
        self.document.catalog.instances = Default::default();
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
        let bare = Catalog::bare(palette);
        Pack::of_difference(store, self.provenance().cloned(), None, (&bare, &[]), [before, after])
            .map(|pack| Some(Command::Patch(pack)))
    }

    /// The commands that make the present state into another, if anybody wants them.
    pub(super) fn commands_to(
        &self,
        store: &mut Store,
        catalog: &Catalog,
        trees: &Trees,
    ) -> Result<Vec<Command>> {
        if !self.is_observed() {
            return Ok(Vec::new());
        }
        let mut commands = catalog.commands_since(&self.document.catalog);
        let [air, unset] = [Voxel::AIR, Voxel::UNSET].map(|voxel| store.empty(voxel));
        for (id, layer) in catalog.layers.bottom_up() {
            let change = [self.document.trees.get(&id).unwrap_or(&air), &trees[&id]];
            let patch = if layer.offset == I64Vec3::ZERO {
                self.patch(store, &catalog.palette, change)?
            } else {
                let moved = moved_change(store, change, layer.offset)?;
                self.patch(store, &catalog.palette, [&unset, &moved])?
            };
            commands.extend(patch.map(|patch| patch.on_layer(id)));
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
        let (sites, wanted) = (&self.document.catalog.sites, (region, is_wanted));
        let Some(chunks) = generation.fill_gaps(store, sites, (known, lod), wanted, None)? else {
            return Ok(());
        };
        let underlay = |edit: &mut Transaction<'_>| edit.overlay(&chunks, Blend::Under);
        self.layers.edit_chunks(store, &self.document.voxels, lod, underlay)
    }

    /// Does all that can fail about moving to another state.
    pub(super) fn prepare(
        &self,
        store: &mut Store,
        (catalog, trees): (Catalog, Trees),
        commands: Vec<Command>,
    ) -> Result<Next> {
        let stack = self.stack.updated(store, &catalog.layers, &trees)?;
        let document = Document { catalog, trees, voxels: stack.overlay() };
        let mut layers =
            self.layers.with_stored(store, [&self.document.voxels, &document.voxels])?;
        let mut outdated = Vec::new();
        if self.generation.is_some() {
            outdated = remasked(&self.document.catalog.sites, &document.catalog.sites);
            layers.forget(store, &document.voxels, &outdated)?;
        }
        Ok(Next { stack, layers, document, commands, outdated })
    }

    /// Adds the step to `next` to the history, or to the open group.
    pub(super) fn remember(&mut self, store: &mut Store, label: &str, next: &Next) -> Result<()> {
        let (before, after) = (&self.document, &next.document);
        let label = self.group.as_ref().map_or(label, |group| &group.label).to_owned();
        let earlier = self.group.as_ref().and_then(|group| group.effects.clone());
        let amends = earlier.is_some();
        let mut effects = earlier.unwrap_or_else(|| Effects {
            overlay: [before.voxels.clone(), before.voxels.clone()],
            changes: Vec::new(),
            swaps: Vec::new(),
        });
        effects.overlay[1] = after.voxels.clone();
        effects.swaps.extend(after.catalog.swaps_since(&before.catalog));
        let air = store.empty(Voxel::AIR);
        let added = after.trees.keys().filter(|id| !before.trees.contains_key(id));
        for &id in before.trees.keys().chain(added) {
            let [old, new] = [before, after].map(|it| it.trees.get(&id).unwrap_or(&air).clone());
            match effects.changes.iter_mut().rfind(|(layer, _)| *layer == id) {
                _ if is_same(&old, &new)? => {}
                Some((_, [_, end])) if is_same(end, &old)? => *end = new,
                _ => effects.changes.push((id, [old, new])),
            }
        }
        self.history(store)?.push(store, &label, &effects, amends)?;
        if let Some(group) = &mut self.group {
            group.effects = Some(effects);
        }
        Ok(())
    }

    pub(super) fn advance(&mut self, next: Next, origin: Origin) {
        follow(&mut self.figures, &self.document.catalog, &next.document.catalog);
        self.anchors.follow(&mut self.figures, &self.document.catalog, &next.document.catalog);
        self.stack = next.stack;
        self.outdated.extend(next.outdated);
        limit(&mut self.outdated);
        (self.document, self.layers, self.is_modified) = (next.document, next.layers, true);
        for command in &next.commands {
            self.observers.iter_mut().for_each(|(_, observer)| observer(command, origin));
        }
    }
}

pub(super) fn is_same(a: &Snapshot, b: &Snapshot) -> Result<bool> {
    Ok(a.diff(b, Region::ALL).is_empty()?)
}

/// Shows each instance that has changed as it now is.
fn follow(figures: &mut Figures, before: &Catalog, after: &Catalog) {
    for id in after.changed_instances(before) {
        let shown = after.instances.get(&id).and_then(|instance| {
            let model = after.entity(&instance.entity).ok()?.model.clone();
            figures.insert(id, model, instance.transform, instance.base).ok()
        });
        if shown.is_none() {
            figures.remove(id);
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
