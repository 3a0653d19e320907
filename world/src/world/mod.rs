//! The world: one document, its file, its generator and its history, behind one type.

mod anchors;
mod building;
mod edit;
mod exchange;
mod furnishing;
mod generating;
mod ground;
mod layering;
mod layers;
mod ledger;
mod loading;
mod merging;
mod picking;
mod placing;
mod saving;
mod sculpting;
mod siting;
mod stack;
mod undo;
mod units;

use std::fmt;
use std::sync::Arc;

use budwood_octree::{Snapshot, Store, Voxel};

pub use self::edit::Edit;
use self::ledger::Ledger;
pub use self::ledger::ObserverId;
pub use self::placing::Placing;
pub use self::undo::Checkpoint;
pub use self::units::SourceUnits;
use crate::command::{Command, Origin};
use crate::document::{Catalog, Document};
use crate::error::Result;
use crate::generate::{Generation, Generator};
use crate::palette::Palette;
use crate::scene::Scene;

/// An unbounded voxel world that can be edited, generated, undone and saved.
///
/// It lives in memory until [`World::save_as`] gives it a file. Changes are saved only when asked:
/// dropping a world leaves its file at the last save.
pub struct World {
    store: Store,
    ledger: Ledger,
    /// The state that the store was last handed to save.
    staged: Option<Document>,
}

impl World {
    /// A world of air, with the 15 predefined materials.
    pub fn new() -> Self {
        Self::with_palette(Palette::default())
    }

    /// A world whose voxels come from `generator` wherever nothing has been written.
    ///
    /// The generator's materials get the ids from 16 on.
    pub fn generated(generator: impl Generator + 'static) -> Result<Self> {
        let mut palette = Palette::default();
        let generation = Generation::declare(Arc::new(generator), &mut palette)?;
        Self::with_generation(palette, generation)
    }

    /// The world's materials.
    pub fn palette(&self) -> &Palette {
        &self.ledger.document.catalog.palette
    }

    /// All the voxels that there are now: those that are stored, over those generated so far.
    /// What has not been generated reads as unset.
    pub fn snapshot(&self) -> Snapshot {
        self.ledger.layers.visible.clone()
    }

    /// All that a picture of the world shows now: its voxels, coarse stand-ins for those that are far
    /// away, its instances in their live poses, and the anchors of the sites nearby.
    pub fn scene(&self) -> Scene {
        let (voxels, figures) = (self.ledger.layers.drawn.clone(), self.ledger.figures.clone());
        Scene { voxels, palette: self.palette().clone(), figures }
    }

    /// Only the voxels that a save would hold, as the visible layers show them. In a generated world the rest are unset.
    pub fn stored(&self) -> Snapshot {
        self.ledger.document.voxels.clone()
    }

    /// Calls `observer` once with each command that changes the world from now on, in order, after
    /// its edit has finished. Applying them to a copy of the world as it is now keeps the two equal.
    pub fn observe(
        &mut self,
        observer: impl FnMut(&Command, Origin) + Send + Sync + 'static,
    ) -> ObserverId {
        self.ledger.add_observer(Box::new(observer))
    }

    /// Drops an observer.
    pub fn stop_observing(&mut self, observer: ObserverId) {
        self.ledger.remove_observer(observer);
    }

    /// Tells this world from every other in the process.
    pub(crate) fn serial(&self) -> u64 {
        self.ledger.serial
    }

    fn with_palette(palette: Palette) -> Self {
        let mut store = Store::new();
        let document = Document::new(Catalog::of(palette), store.empty(Voxel::AIR));
        Self::assemble(store, document, None)
    }

    fn with_generation(palette: Palette, generation: Generation) -> Result<Self> {
        let mut store = Store::new();
        Document::stage_generator(&mut store, generation.provenance())?;
        let document = Document::new(Catalog::of(palette), store.empty(Voxel::UNSET));
        Ok(Self::assemble(store, document, Some(generation)))
    }

    fn assemble(mut store: Store, document: Document, generation: Option<Generation>) -> Self {
        let ledger = Ledger::new(&mut store, document, generation);
        Self { store, ledger, staged: None }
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
