//! The world: one document, its file, its generator and its history, behind one type.
//!
//! [`state`] holds the data. Each other file has the methods of [`World`] and [`Edit`] for one subject.

mod blocks;
mod booleans;
mod data;
mod edit;
mod entities;
mod file;
mod frame;
mod gc;
mod generator;
mod ground;
mod history;
mod json;
mod layers;
mod loose;
mod map;
mod merge;
mod objects;
mod packs;
mod peers;
mod picks;
mod pieces;
mod reads;
mod sites;
mod smoothing;
mod solids;
mod state;
mod studio;
mod templates;
mod transients;
mod update;
mod views;

use std::fmt;
use std::sync::Arc;

use budwood_octree::{Snapshot, Store, Voxel};

pub use self::booleans::Boolean;
pub use self::edit::Edit;
pub use self::entities::Placing;
pub use self::history::Checkpoint;
pub use self::state::ObserverId;
use self::state::State;
pub use self::update::OldGround;
use crate::command::{Command, Origin};
use crate::document::{Catalog, Document};
use crate::error::Result;
use crate::generate::{Generation, Generator};
use crate::instance::Figures;
use crate::palette::Palette;
use crate::scene::Scene;
use crate::storage::lazy::or_log;

/// An unbounded voxel world that can be edited, generated, undone and saved.
///
/// It lives in memory until [`World::save_as`] gives it a file. Changes are saved only when asked:
/// dropping a world leaves its file at the last save.
pub struct World {
    store: Store,
    state: State,
}

impl World {
    /// A world of air, with the 15 predefined materials.
    pub fn new() -> Self {
        Self::blank(Store::new(), Palette::default(), None)
            .expect("only a generator can fail to be recorded")
    }

    /// A world whose voxels come from `generator` wherever nothing has been written.
    ///
    /// The generator's materials get the ids from 16 on.
    pub fn generated(generator: impl Generator + 'static) -> Result<Self> {
        let mut palette = Palette::default();
        let generation = Generation::declare(Arc::new(generator), &mut palette)?;
        Self::blank(Store::new(), palette, Some(generation))
    }

    /// The world's materials.
    pub fn palette(&self) -> &Palette {
        &self.catalog().palette
    }

    /// All the voxels that there are now: those that are stored, over those generated so far.
    /// What has not been generated reads as unset.
    pub fn snapshot(&self) -> Snapshot {
        self.state.lods().visible().clone()
    }

    /// All that a picture of the world shows now: its voxels, coarse stand-ins for those that are far
    /// away, its instances in their live poses, and the anchors of the sites nearby.
    pub fn scene(&self) -> Scene {
        let figures = or_log(self.figures().cloned());
        let scene = Scene::new(self.state.lods().drawn().clone(), self.palette().clone());
        let details = self.state.generation().map(Generation::details).unwrap_or_default();
        scene.with_figures(figures).with_details(details).with_stored(self.stored())
    }

    /// Only the voxels that a save would hold, as the visible layers show them. In a generated world the rest are unset.
    pub fn stored(&self) -> Snapshot {
        self.state.document().voxels().clone()
    }

    /// Reads all the instances, objects, data, entities, templates and blocks that are still only in the file,
    /// and checks them.
    ///
    /// They are otherwise read as they are needed. Calls that return a `Result` report any damage that
    /// they meet; the others, such as [`World::objects`], log it and leave out what they cannot read.
    /// After this has succeeded, none of them meets any.
    pub fn read_catalog(&self) -> Result<()> {
        self.catalog().validate()
    }

    /// Calls `observer` once with each command that changes the world from now on, in order, after
    /// its edit has finished. Applying them to a copy of the world as it is now keeps the two equal.
    pub fn observe(
        &mut self,
        observer: impl FnMut(&Command, Origin) + Send + Sync + 'static,
    ) -> ObserverId {
        self.state.observers().add(Box::new(observer))
    }

    /// Drops an observer.
    pub fn stop_observing(&mut self, observer: ObserverId) {
        self.state.observers().remove(observer);
    }

    /// Tells this world from every other in the process.
    pub(crate) fn serial(&self) -> u64 {
        self.state.serial()
    }

    /// Changes whenever ids may have come to mean something else, and tells this world from every other.
    pub(crate) fn incarnation(&self) -> [u64; 2] {
        [self.state.serial(), self.state.epoch()]
    }

    fn catalog(&self) -> &Catalog {
        &self.state.content().catalog
    }

    fn figures(&self) -> Result<&Figures> {
        self.state.figures()
    }

    /// A world in memory that stores no voxel.
    fn blank(mut store: Store, palette: Palette, generation: Option<Generation>) -> Result<Self> {
        let voxels = store.empty(if generation.is_some() { Voxel::UNSET } else { Voxel::AIR });
        Self::unsaved(store, Document::plain(Catalog::of(palette), voxels), generation)
    }

    /// A world of a document that came from no file.
    fn unsaved(
        mut store: Store,
        document: Document,
        generation: Option<Generation>,
    ) -> Result<Self> {
        if let Some(generation) = &generation {
            Document::stage_generator(&mut store, generation.provenance())?;
        }
        let state = State::new(&mut store, document, generation, None);
        Ok(Self { store, state })
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("path", &self.path())
            .field("recipe", &self.recipe())
            .finish_non_exhaustive()
    }
}
