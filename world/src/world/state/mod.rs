//! All of a world but its store, and the one place where a change takes effect.
//!
//! | Part | Job |
//! |---|---|
//! | [`Document`] | What is saved |
//! | [`UndoLog`] | The history |
//! | [`GeneratedChunks`] | The ground that was generated in memory |
//! | [`LiveScene`] | The instances in their present poses |
//! | [`Observers`] | Who hears of changes |
//!
//! A change is a two-phase commit. [`State::prepare`] does all that can fail and touches nothing.
//! [`State::advance`] then cannot fail, so the parts never disagree.

mod generated;
mod lods;
mod observers;
mod pins;
mod scene;
mod unconfirmed;
mod undo_log;
mod withdrawn;

use std::sync::atomic::{AtomicU64, Ordering};

use budwood_octree::{Point, Region, Snapshot, Store, Transaction};

use self::generated::{ChunkUpdate, GeneratedChunks};
use self::lods::LodStack;
pub use self::observers::ObserverId;
use self::observers::Observers;
use self::scene::{AnchorRange, LiveScene};
use self::undo_log::UndoLog;
use crate::command::{Command, Origin};
use crate::document::{Catalog, Content, Document, HISTORY_SECTION, History, Journal};
use crate::error::Result;
use crate::exchange::packing::{Delta, Difference};
use crate::generate::{Gaps, Generation, Provenance};
use crate::instance::Figures;
use crate::pack::Pack;
use crate::palette::Palette;
use crate::site::Site;
use crate::storage::trees::is_same;

/// A new state that has been worked out, and has only to be put in place.
pub(super) struct Prepared {
    document: Document,
    chunks: ChunkUpdate,
    scene: LiveScene,
    /// What observers will be told.
    commands: Vec<Command>,
}

/// The parts of a world, which change together.
pub(super) struct State {
    document: Document,
    undo_log: UndoLog,
    generated: GeneratedChunks,
    scene: LiveScene,
    observers: Observers,
    /// The catalog that the store was last handed to save, or that was read from its file.
    staged: Catalog,
    /// Whether there is anything that the store has not been handed.
    is_modified: bool,
    /// Tells this world from every other in the process.
    serial: u64,
    /// How many times material ids may have come to mean something else.
    epoch: u64,
}

impl State {
    pub(super) fn new(
        store: &mut Store,
        document: Document,
        generation: Option<Generation>,
        history: Option<History>,
    ) -> Self {
        static WORLDS: AtomicU64 = AtomicU64::new(0);
        Self {
            undo_log: UndoLog::new(history),
            generated: GeneratedChunks::new(store, document.voxels(), generation),
            scene: LiveScene::new(&document.content.catalog, AnchorRange::default()),
            observers: Observers::default(),
            staged: document.content.catalog.clone(),
            document,
            is_modified: false,
            serial: WORLDS.fetch_add(1, Ordering::Relaxed),
            epoch: 0,
        }
    }

    pub(super) fn document(&self) -> &Document {
        &self.document
    }

    pub(super) fn content(&self) -> &Content {
        &self.document.content
    }

    pub(super) fn staged_catalog(&self) -> &Catalog {
        &self.staged
    }

    pub(super) fn serial(&self) -> u64 {
        self.serial
    }

    pub(super) fn epoch(&self) -> u64 {
        self.epoch
    }

    pub(super) fn undo_log(&mut self) -> &mut UndoLog {
        &mut self.undo_log
    }

    pub(super) fn history(&mut self, store: &mut Store) -> Result<&mut History> {
        self.undo_log.history(store)
    }

    pub(super) fn observers(&mut self) -> &mut Observers {
        &mut self.observers
    }

    /// Whether commands have to be worked out at all.
    #[inline]
    pub(super) fn is_observed(&self) -> bool {
        !self.observers.is_empty()
    }

    pub(super) fn generated(&mut self) -> &mut GeneratedChunks {
        &mut self.generated
    }

    pub(super) fn generation(&self) -> Option<&Generation> {
        self.generated.generation()
    }

    pub(super) fn provenance(&self) -> Option<&Provenance> {
        self.generation().map(Generation::provenance)
    }

    pub(super) fn lods(&self) -> &LodStack {
        self.generated.lods()
    }

    /// Generates, in memory, what is missing of the wanted chunks of `region`.
    pub(super) fn generate(
        &mut self,
        store: &mut Store,
        region: Region,
        lod: u8,
        is_wanted: &dyn Fn(Region) -> bool,
    ) -> Result<()> {
        self.generated.generate(store, &self.document, region, lod, is_wanted)
    }

    /// Generates a small box in full detail, even where stored voxels hide it. An edit may have bared it.
    pub(super) fn generate_under(&mut self, store: &mut Store, region: Region) -> Result<()> {
        let known = &self.lods().chunks(0).clone();
        let gaps = Gaps { known, lod: 0, region, is_wanted: &|_| true };
        self.generated.fill(store, &self.document, &gaps)
    }

    /// Has another generator make all that is not stored.
    pub(super) fn replace_generation(
        &mut self,
        store: &mut Store,
        generation: Generation,
    ) -> Result<()> {
        Document::stage_generator(store, generation.provenance())?;
        self.generated.restart(store, self.document.voxels(), generation);
        self.is_modified = true;
        self.epoch += 1;
        Ok(())
    }

    /// Changes the generated chunks of one level of detail, or nothing if it fails.
    pub(super) fn edit_chunks(
        &mut self,
        store: &mut Store,
        lod: u8,
        change: impl FnOnce(&mut Transaction<'_>) -> budwood_octree::Result<()>,
    ) -> Result<()> {
        self.generated.edit(store, &self.document, lod, change)
    }

    pub(super) fn figures(&self) -> Result<&Figures> {
        self.scene.figures(&self.document.content.catalog)
    }

    pub(super) fn figures_mut(&mut self) -> Result<&mut Figures> {
        self.scene.figures_mut(&self.document.content.catalog)
    }

    pub(super) fn anchors(&self) -> &[Site] {
        self.scene.anchors()
    }

    pub(super) fn show_anchors(&mut self, point: Point, distance: f64) {
        self.scene.look_from(&self.document.content.catalog, AnchorRange::new(point, distance));
    }

    pub(super) fn set_history_limit(&mut self, store: &mut Store, steps: usize) -> Result<()> {
        self.history(store)?.set_limit(store, steps)?;
        self.is_modified = true;
        Ok(())
    }

    pub(super) fn clear_history(&mut self, store: &mut Store) {
        self.undo_log.clear(store);
        self.is_modified = true;
    }

    /// Tells the history and the observers which materials a rollback to `next` takes away.
    pub(super) fn withdraw(&mut self, next: &Prepared) {
        let palette = &self.document.content.catalog.palette;
        let unconfirmed = self.observers.unconfirmed();
        self.undo_log.withdraw(palette, &next.document, unconfirmed);
        unconfirmed.roll_back(&next.document.content.catalog.palette);
    }

    /// A copy of the history whose material ids are those of the present palette.
    pub(super) fn renumbered_history(&mut self, store: &mut Store) -> Result<History> {
        self.undo_log.renumbered(store, &self.document.content.catalog)
    }

    /// Has the history read again when it is next needed. It must have been staged.
    pub(super) fn unload_history(&mut self) {
        self.undo_log.unload(&self.document.content.catalog);
    }

    /// Gives the history itself those ids, for the materials that rollbacks have withdrawn.
    pub(super) fn settle_withdrawn(&mut self, store: &mut Store) -> Result<()> {
        self.undo_log.settle_withdrawn(store, &self.document.content.catalog)
    }

    /// Takes a catalog that shows the same: nothing that is in use differs in it.
    pub(super) fn replace_catalog(&mut self, catalog: Catalog, has_freed_assets: bool) {
        self.document.content.catalog = catalog;
        self.is_modified = true;
        // A freed slot may come back as another material before a view has looked again.
        self.epoch += u64::from(has_freed_assets);
    }

    /// Hands the store all that its next commit is to save.
    pub(super) fn stage(&mut self, store: &mut Store) -> Result<()> {
        if self.is_modified || !Document::is_staged(store) {
            let history = self.undo_log.record_to_save(store, &self.document.content.catalog)?;
            self.document.stage(store, &self.staged)?;
            if history.is_some() {
                store.set_section(HISTORY_SECTION, history);
            }
            self.staged = self.document.content.catalog.clone();
            self.is_modified = false;
        }
        Ok(())
    }

    /// Takes the staged catalog as a new file holds it.
    pub(super) fn reload_catalog(&mut self, saved: Catalog) {
        self.document.content.catalog = saved.clone();
        self.staged = saved;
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
        // Data comes last, since writing a voxel drops what was on it.
        let (mut data, mut commands): (Vec<_>, Vec<_>) = after
            .catalog
            .commands_since(&before.catalog)?
            .into_iter()
            .partition(Command::is_of_data);
        data.extend(after.reasserted_since(before)?.into_iter().map(|[_, command]| command));
        for change in after.changes_since(store, before)? {
            // A layer that is removed takes its voxels with it.
            if let Some(layer) = after.catalog.layers.get(change.layer) {
                let trees = change.trees_at(store, layer.offset)?;
                let patch = self.patch(store, &after.catalog.palette, trees.each_ref())?;
                commands.extend(patch.map(|patch| patch.on_layer(change.layer)));
            }
        }
        commands.extend(data);
        Ok(commands)
    }

    /// The voxels that there would be in another state.
    pub(super) fn preview(&self, store: &mut Store, content: Content) -> Result<Snapshot> {
        let document = Document::new(store, content, &self.document.stack)?;
        let lods = self.lods().with_stored(store, [self.document.voxels(), document.voxels()])?;
        Ok(lods.visible().clone())
    }

    /// Does all that can fail about moving to another state.
    pub(super) fn prepare(
        &self,
        store: &mut Store,
        content: Content,
        commands: Vec<Command>,
    ) -> Result<Prepared> {
        let document = Document::new(store, content, &self.document.stack)?;
        let documents = [&self.document, &document];
        let chunks = self.generated.prepare(store, documents)?;
        let mut scene = self.scene.clone();
        scene.follow(documents.map(|it| &it.content.catalog))?;
        Ok(Prepared { document, chunks, scene, commands })
    }

    /// Adds the step to `next` to the history, or to the open group.
    pub(super) fn record(
        &mut self,
        store: &mut Store,
        label: &str,
        next: &Prepared,
        journal: &Journal,
    ) -> Result<()> {
        self.undo_log.record(store, label, [&self.document, &next.document], journal)
    }

    /// Forgets all that rests on the present document, which another is about to replace.
    pub(super) fn start_afresh(&mut self, store: &mut Store, next: &mut Prepared) {
        self.clear_history(store);
        // An instance that stays may have an entity that does not.
        next.scene = LiveScene::new(&next.document.content.catalog, self.scene.anchor_range());
        self.epoch += 1;
    }

    pub(super) fn advance(&mut self, next: Prepared, origin: Origin) {
        let [old, new] = [&self.document, &next.document].map(|it| &it.content.catalog.palette);
        self.epoch += u64::from(new.is_reassigned_since(old));
        self.undo_log.note_additions([old, new]);
        let earlier = std::mem::replace(&mut self.document, next.document);
        self.generated.advance(next.chunks);
        self.scene = next.scene;
        self.is_modified = true;
        let catalogs = [&earlier, &self.document].map(|it| &it.content.catalog);
        self.observers.notify(next.commands, origin, catalogs);
    }
}
