//! The methods of a store that open, commit, compact and check its file.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::Store;
use crate::error::{Error, Result};
use crate::file::{Access, Contents, FORMAT_VERSION, FileSystem, OsFileSystem, Record, WorldFile};
use crate::voxel::Voxel;

impl Store {
    /// Opens a file as its one writer. It reads only the head, so it takes no longer for a large file.
    ///
    /// Fails at once if another writer has the file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_on(Arc::new(OsFileSystem), path.as_ref(), Access::Write)
    }

    /// Opens a file's last commit, beside any number of readers and a writer. Edits stay in memory.
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_on(Arc::new(OsFileSystem), path.as_ref(), Access::Read)
    }

    pub(crate) fn open_on(
        volume: Arc<dyn FileSystem>,
        path: &Path,
        access: Access,
    ) -> Result<Self> {
        let file = WorldFile::open(volume, path, access)?;
        if let Some(offset) = file.damaged_slot() {
            log::warn!(
                "{}: the head slot at byte {offset} is damaged; opened the other, which may be one commit older",
                path.display()
            );
        }
        let mut store = Self { sections: file.sections(), file: Some(file), ..Self::new() };
        store.collect()?;
        Ok(store)
    }

    /// The record of a section, if there is one of that kind.
    pub fn section(&self, kind: u32) -> Option<&Record> {
        self.sections.get(&kind)
    }

    /// Sets or removes a section, for the next commit. A file has room for 252.
    pub fn set_section(&mut self, kind: u32, record: Option<Record>) {
        match record {
            Some(record) => self.sections.insert(kind, record),
            None => self.sections.remove(&kind),
        };
    }

    /// What a record holds, with its trees as snapshots of this store.
    pub fn read(&mut self, record: &Record) -> Result<Contents> {
        let mut contents = record.load()?;
        for tree in &mut contents.trees {
            *tree = self.adopt(tree)?;
        }
        Ok(contents)
    }

    /// Saves the sections. Once it returns, they survive a crash or a loss of power.
    ///
    /// It appends only what is new. If a write or sync fails, the file keeps a whole commit but
    /// takes no more; [`Store::save_as`] still works.
    pub fn commit(&mut self) -> Result<()> {
        self.file.as_mut().ok_or(Error::NoFile)?.commit(&self.sections)
    }

    /// Starts a commit of the sections as they are now, on a thread of its own. Edits can go on.
    ///
    /// Its result comes from [`Store::wait_for_commit`], or from the next commit.
    pub fn commit_in_background(&mut self) -> Result<()> {
        self.file.as_mut().ok_or(Error::NoFile)?.commit_in_background(self.sections.clone())
    }

    /// Whether a commit is still running in the background.
    pub fn is_committing(&self) -> bool {
        self.file.as_ref().is_some_and(WorldFile::is_committing)
    }

    /// Waits for the commit in the background, if there is one, and gives its result.
    pub fn wait_for_commit(&mut self) -> Result<()> {
        self.file.as_mut().map_or(Ok(()), WorldFile::wait)
    }

    /// Saves the sections to a new file, to which later commits then go. It never overwrites.
    pub fn save_as(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.save_on(Arc::new(OsFileSystem), path.as_ref())
    }

    pub(crate) fn save_on(&mut self, volume: Arc<dyn FileSystem>, path: &Path) -> Result<()> {
        // Saving elsewhere is the way out of a failed commit, so that failure must not stop it.
        if let Err(error) = self.wait_for_commit() {
            log::warn!("a save in the background failed: {error}");
        }
        let file = WorldFile::create(volume, path, &self.sections, &self.pool())?;
        self.switch_to(file)
    }

    /// Commits, by replacing the file with one that holds only what is live, fully shared.
    ///
    /// Readers of the old file are not disturbed, and a failure leaves it as it was. It takes room
    /// on the disk for both files, and about 50 bytes of memory for each distinct node.
    ///
    /// The new file has the old one's owner, group, permissions and extended attributes, as far as
    /// this user may set them. Other hard links keep the old file. Any loss is logged as a warning.
    pub fn compact(&mut self) -> Result<()> {
        let pool = self.pool();
        let file = self.file.as_mut().ok_or(Error::NoFile)?.compacted(&self.sections, &pool)?;
        self.switch_to(file)
    }

    /// Whether this store's writes have left most of its file garbage, and [`Store::compact`] would
    /// keep the file's owner, group, permissions, extended attributes and hard links.
    ///
    /// On Windows, where that cannot be told, it is always false.
    pub fn wants_compaction(&mut self) -> Result<bool> {
        self.file.as_mut().map_or(Ok(false), WorldFile::wants_compaction)
    }

    /// Verifies both head slots, and every checksum and rule of all that the last commit holds.
    ///
    /// Gives the distinct voxels of all its trees, for the caller to check against what they mean.
    pub fn check(&self) -> Result<BTreeSet<Voxel>> {
        self.file.as_ref().ok_or(Error::NoFile)?.check()
    }

    /// The file's path, as it was given.
    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(WorldFile::path)
    }

    /// The file's length in bytes.
    pub fn file_bytes(&self) -> Result<Option<u64>> {
        self.file.as_ref().map(WorldFile::length).transpose()
    }

    /// The format version of the file's last commit; with no file, the version that would be written.
    pub fn format_version(&self) -> u32 {
        self.file.as_ref().map_or(FORMAT_VERSION, WorldFile::version)
    }

    /// Whether opening found one head slot damaged and took the other, which may be one commit older.
    pub fn fell_back(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.damaged_slot().is_some())
    }

    fn switch_to(&mut self, file: WorldFile) -> Result<()> {
        let synced = self.file.insert(file).sync_name();
        self.collect().and(synced)
    }
}
