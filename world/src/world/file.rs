//! A world's file.

use std::collections::BTreeSet;
use std::path::Path;

use budwood_octree::Store;

use super::World;
use super::state::State;
use crate::command::Command;
use crate::document::{Document, Opened};
use crate::error::{Error, Result};
use crate::generate::{Generation, Generator};

impl World {
    /// Opens a world file as its one writer. It takes no longer for a large world than for a small.
    ///
    /// Fails at once if another writer has the file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::load(Store::open(path)?)
    }

    /// Opens a world file's last save, beside any number of readers and a writer.
    ///
    /// The world can be edited in memory, and saved only to another path.
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self> {
        Self::load(Store::open_read_only(path)?)
    }

    /// Opens the world at `path` and hands it `generator`, or creates it there if there is no such file.
    ///
    /// Fails if the file has another generator, or another seed.
    pub fn open_or_create(
        path: impl AsRef<Path>,
        generator: impl Generator + 'static,
    ) -> Result<Self> {
        // If it cannot be told whether there is a file, opening it says why.
        if path.as_ref().try_exists().unwrap_or(true) {
            let mut world = Self::open(path)?;
            world.attach_generator(generator).map(|()| world)
        } else {
            let mut world = Self::generated(generator)?;
            world.save_as(path).map(|()| world)
        }
    }

    /// Saves what has changed, history included. Once it returns, that survives a loss of power.
    ///
    /// If it fails the file keeps a whole save, but takes no more; [`World::save_as`] still works.
    pub fn save(&mut self) -> Result<()> {
        self.state.stage(&mut self.store)?;
        Ok(self.store.commit()?)
    }

    /// Starts saving the world as it is now, on a thread of its own. Edits can go on.
    ///
    /// The result comes from [`World::wait_for_save`], or from the next save.
    pub fn save_in_background(&mut self) -> Result<()> {
        self.state.stage(&mut self.store)?;
        Ok(self.store.commit_in_background()?)
    }

    /// Whether a save is still running in the background.
    pub fn is_saving(&self) -> bool {
        self.store.is_committing()
    }

    /// Waits for the save in the background, if there is one, and gives its result.
    pub fn wait_for_save(&mut self) -> Result<()> {
        Ok(self.store.wait_for_commit()?)
    }

    /// Saves to a new file, to which later saves then go. The file appears whole or not at all, and
    /// never replaces another.
    pub fn save_as(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.rewrite(|store| store.save_as(path))
    }

    /// Saves, by replacing the file with one that holds only what is live, fully shared.
    ///
    /// Readers are not disturbed, and a failure leaves the file as it was. What nothing uses any more
    /// is [given back](World::reclaim) first.
    pub fn compact(&mut self) -> Result<()> {
        self.reclaim()?;
        self.rewrite(Store::compact)
    }

    /// Saves, compacts if most of the file has become garbage, and lets go of it.
    ///
    /// A compaction that fails has lost nothing, so it is only logged.
    pub fn close(mut self) -> Result<()> {
        self.save()?;
        let compacted = match self.store.wants_compaction() {
            Ok(true) => self.compact(),
            unwanted => unwanted.map(drop).map_err(Into::into),
        };
        if let Err(error) = compacted {
            log::warn!("the world is saved, but could not be compacted: {error}");
        }
        Ok(())
    }

    /// Verifies every checksum and rule of all that the last save holds.
    pub fn check(&mut self) -> Result<()> {
        let voxels = self.store.check()?;
        // A slot that a step has given to another kind of material has voxels of both in the history.
        let mut reassigned = BTreeSet::new();
        self.state.history(&mut self.store)?.for_each_step(&mut self.store, |step| {
            for swap in step.journal.swaps {
                if let [
                    Command::Restyle { id, material: old },
                    Command::Restyle { material: new, .. },
                ] = swap
                {
                    reassigned.extend((!old.can_become(new)).then_some(id));
                }
            }
            Ok(())
        })?;
        for voxel in voxels {
            let fits = match voxel.material() {
                Some(id) => {
                    self.state.staged_catalog().palette.voxel(id)? == voxel
                        || reassigned.contains(&id)
                }
                None => self.state.generation().is_some(),
            };
            if !fits {
                return Err(Error::malformed(
                    "voxels",
                    format!("{voxel:?} does not fit the palette or the generator"),
                ));
            }
        }
        self.read_catalog()
    }

    /// The file's path, as it was given.
    pub fn path(&self) -> Option<&Path> {
        self.store.path()
    }

    /// The file's length in bytes, if there is a file.
    pub fn file_bytes(&self) -> Result<Option<u64>> {
        Ok(self.store.file_bytes()?)
    }

    /// The version of the file's format; with no file, the version that would be written.
    pub fn format_version(&self) -> u32 {
        self.store.format_version()
    }

    /// Whether opening found one of the file's two heads damaged and took the other, which may be
    /// one save older. That is also logged as a warning.
    pub fn fell_back(&self) -> bool {
        self.store.fell_back()
    }

    pub(crate) fn load(mut store: Store) -> Result<Self> {
        let Opened { document, generator, history } = Document::open(&mut store)?;
        let restore =
            |provenance| Generation::restore(provenance, &document.content.catalog.palette);
        let generation = generator.map(restore).transpose()?;
        let state = State::new(&mut store, document, generation, history);
        let mut world = Self { store, state };
        world.admit_new_roles().map(|()| world)
    }

    fn rewrite(
        &mut self,
        write: impl FnOnce(&mut Store) -> budwood_octree::Result<()>,
    ) -> Result<()> {
        self.state.stage(&mut self.store)?;
        // Its records may be those of the old file, so it is read again from whichever file results.
        self.state.unload_history();
        write(&mut self.store)?;
        // So is the catalog, whose unread pages would keep the old file's room on the disk.
        if let Some(catalog) = Document::saved_catalog(&self.store)? {
            self.state.reload_catalog(catalog);
        }
        Ok(())
    }
}
