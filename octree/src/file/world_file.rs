//! A world file's life: opening, committing, and rewriting it whole.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

use super::appender::MAX_DEDUP_NODES;
use super::attributes::LostAttribute;
use super::check::{check, live_blocks};
use super::disk::{BackingFile, FileSystem};
use super::head::{FORMAT_VERSION, Head};
use super::mapped_file::MappedFile;
use super::record::Record;
use super::staged_file::StagedFile;
use super::writer::Writer;
use crate::error::{FileProblem, IoContext, Result};
use crate::mapped_blocks::{BLOCK_BYTES, BODY_OFFSET, MappedBlocks};
use crate::node::ForwardingTable;
use crate::tree::{NodePool, Root, Tree};
use crate::voxel::Voxel;

/// Less garbage than this many blocks (1 MiB) is never worth a compaction.
const NEGLIGIBLE_BLOCKS: usize = 256;
/// The suffix of a file's name while its compacted form is written.
const COMPACTING_SUFFIX: &str = ".compacting";

/// A record for each kind of section.
pub(crate) type Sections = BTreeMap<u32, Record>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

pub(crate) struct WorldFile {
    volume: Arc<dyn FileSystem>,
    source: Arc<MappedFile>,
    /// The commit that was opened.
    opened: Head,
    /// The format version of the last commit. It is shared because a commit in the background may
    /// raise it.
    version: Arc<AtomicU32>,
    damaged_slot: Option<u64>,
    writing: Option<WriteState>,
}

/// What only a file that is open for writing has.
struct WriteState {
    /// The file's true path, which neither a link nor a change of working folder affects.
    location: PathBuf,
    /// A commit in the background holds this lock throughout.
    writer: Arc<Mutex<Writer>>,
    background: Option<JoinHandle<Result<()>>>,
}

impl WorldFile {
    pub(crate) fn open(volume: Arc<dyn FileSystem>, path: &Path, access: Access) -> Result<Self> {
        let disk = match access {
            Access::Read => volume.open(path, false).context("open", path)?,
            Access::Write => open_locked(&*volume, path)?,
        };
        let found = Head::read(&*disk, path)?;
        let source = MappedFile::new(disk, path, found.head.blocks);
        let mut writing = None;
        if access == Access::Write {
            if found.optional_features != 0 {
                return Err(FileProblem::UnknownFeatures {
                    action: "writing",
                    bits: found.optional_features,
                }
                .at(path));
            }
            // What a crash left beyond the commit is skipped, not reused: if the newer slot is only
            // damaged, a reader may have those blocks mapped.
            let end = (found.file_length - BODY_OFFSET).div_ceil(BLOCK_BYTES) as usize;
            let writer = Writer::new(source.clone(), found.head.clone(), end);
            writing = Some(WriteState::new(volume.resolve(path).context("find", path)?, writer));
        }
        Ok(Self {
            volume,
            source,
            opened: found.head,
            version: Arc::new(found.version.into()),
            damaged_slot: found.damaged_slot,
            writing,
        })
    }

    /// Writes `sections` to a new file, which appears whole or not at all. The caller must then
    /// call [`WorldFile::sync_name`].
    pub(crate) fn create(
        volume: Arc<dyn FileSystem>,
        path: &Path,
        sections: &Sections,
        pool: &NodePool,
    ) -> Result<Self> {
        static CREATED: AtomicU64 = AtomicU64::new(0);
        if volume.resolve(path).is_ok() {
            return Err(FileProblem::Exists.at(path));
        }
        let suffix =
            format!(".{}-{}.creating", std::process::id(), CREATED.fetch_add(1, Ordering::Relaxed));
        Self::write_whole(
            volume,
            Destination { name: path, location: path, suffix: &suffix, replaces: false },
            sections,
            pool,
        )
    }

    /// Writes `sections` to a new file, and renames it over this one. Readers keep the old one.
    ///
    /// The caller must switch to the result, and then call [`WorldFile::sync_name`] on it.
    pub(crate) fn compacted(&mut self, sections: &Sections, pool: &NodePool) -> Result<Self> {
        let location = &self.ready_to_commit()?.location.clone();
        let name = &self.source.path;
        Self::write_whole(
            self.volume.clone(),
            Destination { name, location, suffix: COMPACTING_SUFFIX, replaces: true },
            sections,
            pool,
        )
    }

    fn write_whole(
        volume: Arc<dyn FileSystem>,
        target: Destination<'_>,
        sections: &Sections,
        pool: &NodePool,
    ) -> Result<Self> {
        let writer = target.write(&volume, sections, pool)?;
        let location =
            volume.resolve(target.location).unwrap_or_else(|_| target.location.to_owned());
        let source = writer.source().clone();
        let opened = writer.head.clone();
        Ok(Self {
            volume,
            source,
            opened,
            version: Arc::new(FORMAT_VERSION.into()),
            damaged_slot: None,
            writing: Some(WriteState::new(location, writer)),
        })
    }

    /// Makes a new file's name durable. If that fails the file takes no commits, since a crash
    /// could bring back the file that it replaced.
    pub(crate) fn sync_name(&mut self) -> Result<()> {
        let writing = self.writing()?;
        writing
            .writer
            .lock()
            .appender
            .guarded("sync the folder", |_| self.volume.sync_folder(&writing.location))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.source.path
    }

    pub(crate) fn version(&self) -> u32 {
        self.version.load(Ordering::Relaxed)
    }

    pub(crate) fn damaged_slot(&self) -> Option<u64> {
        self.damaged_slot
    }

    pub(crate) fn length(&self) -> Result<u64> {
        self.source.disk.length().context("read the file's length", self.path())
    }

    pub(crate) fn blocks(&self) -> Result<Arc<MappedBlocks>> {
        self.source.blocks()
    }

    /// The sections of the commit that was opened.
    pub(crate) fn sections(&self) -> Sections {
        self.opened
            .sections
            .iter()
            .map(|&(kind, word)| (kind, Record::stored(&self.source, word)))
            .collect()
    }

    pub(crate) fn commit(&mut self, sections: &Sections) -> Result<()> {
        let writer = self.ready_to_commit()?.writer.clone();
        commit(&writer, &self.version, sections, None)
    }

    pub(crate) fn commit_in_background(&mut self, sections: Sections) -> Result<()> {
        let writer = self.ready_to_commit()?.writer.clone();
        let version = self.version.clone();
        let thread = thread::Builder::new()
            .name("budwood commit".into())
            .spawn(move || commit(&writer, &version, &sections, None));
        let thread = thread.context("start a thread to commit", &self.source.path)?;
        if let Some(writing) = &mut self.writing {
            writing.background = Some(thread);
        }
        Ok(())
    }

    pub(crate) fn is_committing(&self) -> bool {
        self.writing
            .iter()
            .flat_map(|writing| &writing.background)
            .any(|thread| !thread.is_finished())
    }

    /// Waits for the commit in the background, if any, and gives its result.
    pub(crate) fn wait(&mut self) -> Result<()> {
        match self.writing.as_mut().and_then(|writing| writing.background.take()) {
            Some(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => Ok(()),
        }
    }

    /// Writes a tree's nodes ahead of any commit, and gives its root in the file. Gives `None` if
    /// the file takes no writes.
    pub(crate) fn spill(&self, tree: &Tree) -> Result<Option<Root>> {
        let Some(writing) = &self.writing else { return Ok(None) };
        let mut writer = writing.writer.lock();
        if writer.appender.has_failed() {
            return Ok(None);
        }
        let root = writer.write_tree(tree)?;
        writer.appender.flush()?;
        Ok(Some(root))
    }

    /// The ids in the file of the nodes that have been saved since the last collection.
    pub(crate) fn saved_nodes(&self) -> ForwardingTable {
        self.writing.as_ref().map(|writing| writing.writer.lock().saved.clone()).unwrap_or_default()
    }

    /// Runs a collection, which starts the epoch of `next`, while no commit can look at a snapshot.
    ///
    /// `collect` gets the pool with all blocks mapped, and where the saved nodes are in them.
    pub(crate) fn collect(
        &self,
        mut next: NodePool,
        collect: impl FnOnce(NodePool, ForwardingTable),
    ) -> Result<()> {
        let mut writer = self.writing.as_ref().map(|writing| writing.writer.lock());
        if let Some(writer) = writer.as_mut().filter(|writer| !writer.appender.has_failed()) {
            writer.appender.flush()?;
        }
        next.file = self.blocks()?;
        let saved = writer.as_mut().map(|writer| writer.switch_pool(&next)).unwrap_or_default();
        collect(next, saved);
        Ok(())
    }

    /// Verifies the last commit, and both slots, and gives the distinct voxels of its trees.
    pub(crate) fn check(&self) -> Result<BTreeSet<Voxel>> {
        let _no_commit = self.writing.as_ref().map(|writing| writing.writer.lock());
        let found = Head::read(&*self.source.disk, self.path())?;
        if let Some(offset) = found.damaged_slot {
            return Err(FileProblem::Damaged { offset }.at(self.path()));
        }
        check(&self.source, &found.head)
    }

    /// Whether what was written here has left most of the file garbage, and a compaction would
    /// change nothing but the file's content.
    ///
    /// Measuring reads all that is live, so it is done only once the file has doubled since the
    /// last time, and the result is kept in the head.
    pub(crate) fn wants_compaction(&mut self) -> Result<bool> {
        self.wait()?;
        let Some(writing) = &self.writing else { return Ok(false) };
        let head = writing.writer.lock().head.clone();
        // Spills that no commit followed count too.
        let blocks = self.source.block_count();
        let outgrows = |live: usize| blocks > 2 * live + NEGLIGIBLE_BLOCKS;
        if blocks == self.opened.blocks || !outgrows(head.live_blocks) {
            return Ok(false);
        }
        // This is asked before measuring. Otherwise a file that cannot be replaced would be
        // measured again each time that it is closed.
        if !self.can_be_replaced(&writing.location) {
            return Ok(false);
        }
        let live = live_blocks(&self.source, &head)?;
        if !outgrows(live) {
            let sections = head
                .sections
                .iter()
                .map(|&(kind, word)| (kind, Record::stored(&self.source, word)));
            commit(&writing.writer, &self.version, &sections.collect(), Some(live))?;
        }
        Ok(outgrows(live))
    }

    /// Whether a new file can have all of this one's attributes. Only trying tells, since that
    /// depends on the user's privileges and on the file system.
    fn can_be_replaced(&self, location: &Path) -> bool {
        let trial = StagedFile::create(&self.volume, location, COMPACTING_SUFFIX, true);
        matches!(trial.and_then(|(staged, _)| staged.loss_by_replacing()), Ok(None))
    }

    /// Waits for any commit before, and makes sure that the path still names this file. The lock is
    /// on the file and not on its name, so it does not stop anybody from putting another there.
    fn ready_to_commit(&mut self) -> Result<&WriteState> {
        self.wait()?;
        let writing = self.writing()?;
        match self.source.disk.is_at(&writing.location) {
            Ok(true) => Ok(writing),
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(error).context("find", self.path())
            }
            _ => Err(FileProblem::Moved.at(self.path())),
        }
    }

    fn writing(&self) -> Result<&WriteState> {
        self.writing.as_ref().ok_or_else(|| FileProblem::ReadOnly.at(self.path()))
    }
}

impl WriteState {
    fn new(location: PathBuf, writer: Writer) -> Self {
        Self { location, writer: Arc::new(Mutex::new(writer)), background: None }
    }
}

impl Drop for WriteState {
    /// Waits for a commit in the background, since the process may be about to exit.
    fn drop(&mut self) {
        if let Some(Ok(Err(error))) = self.background.take().map(JoinHandle::join) {
            log::error!("a save in the background failed: {error}");
        }
    }
}

fn commit(
    writer: &Mutex<Writer>,
    version: &AtomicU32,
    sections: &Sections,
    live_blocks: Option<usize>,
) -> Result<()> {
    let mut writer = writer.lock();
    let sequence = writer.head.sequence;
    writer.commit(sections, live_blocks)?.mark_saved(writer.source());
    // A commit with nothing new writes no head, and leaves an old file old.
    if writer.head.sequence != sequence {
        version.store(FORMAT_VERSION, Ordering::Relaxed);
    }
    Ok(())
}

fn open_locked(volume: &dyn FileSystem, path: &Path) -> Result<Box<dyn BackingFile>> {
    loop {
        let disk = volume.open(path, true).context("open for writing", path)?;
        if !disk.try_lock().context("lock", path)? {
            return Err(FileProblem::InUse.at(path));
        }
        // A compaction may have replaced the file between opening and locking. Commits to the old
        // one would be lost.
        if disk.is_at(path).context("open for writing", path)? {
            return Ok(disk);
        }
    }
}

/// Where a whole new file is to go.
struct Destination<'a> {
    /// The path as the caller gave it, for messages.
    name: &'a Path,
    location: &'a Path,
    /// The suffix of the name while the file is incomplete.
    suffix: &'a str,
    replaces: bool,
}

impl Destination<'_> {
    fn write(
        &self,
        volume: &Arc<dyn FileSystem>,
        sections: &Sections,
        pool: &NodePool,
    ) -> Result<Writer> {
        let (staged, disk) = StagedFile::create(volume, self.location, self.suffix, self.replaces)
            .context("create", self.name)?;
        // The file is locked before it has its name, so that no other writer gets in between.
        if !disk.try_lock().context("lock", self.name)? {
            return Err(FileProblem::InUse.at(self.name));
        }
        let mut writer = Writer::new(
            MappedFile::new(disk, self.name, 0),
            Head { slot: 1, ..Head::default() },
            0,
        );
        writer.switch_pool(pool);
        writer.appender.max_dedup_nodes = usize::MAX;
        let written = writer.commit(sections, Some(usize::MAX))?;
        writer.appender.max_dedup_nodes = MAX_DEDUP_NODES;
        // Both slots are filled, so that a slot which fails its checksum always means damage.
        writer.write_head(Head { slot: 1, sequence: 0, ..writer.head.clone() })?;
        writer.head = Head { slot: 0, sequence: 1, ..writer.head.clone() };
        let loss = if self.replaces { staged.loss_by_replacing().ok().flatten() } else { None };
        match staged.publish() {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                return Err(FileProblem::Exists.at(self.name));
            }
            renamed => renamed.context("rename into place", self.name)?,
        }
        if let Some(loss) = loss.filter(|&loss| loss != LostAttribute::Unknown) {
            log::warn!("{} is compacted, but {loss}", self.name.display());
        }
        written.mark_saved(writer.source());
        Ok(writer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::file::{Contents, OsFileSystem};
    use crate::store::Store;

    #[test]
    fn the_version_is_that_of_the_last_head_written() {
        const OLDER: u32 = FORMAT_VERSION - 1;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("w.bud");
        Store::new().save_as(&path).unwrap();
        for (kind, is_in_background) in [(7, false), (8, true)] {
            let mut file = WorldFile::open(Arc::new(OsFileSystem), &path, Access::Write).unwrap();
            file.version.store(OLDER, Ordering::Relaxed);
            let mut sections = file.sections();
            file.commit(&sections).unwrap();
            assert_eq!(file.version(), OLDER);

            sections.insert(kind, Record::new(Contents::default()));
            if is_in_background {
                file.commit_in_background(sections).unwrap();
                file.wait().unwrap();
            } else {
                file.commit(&sections).unwrap();
            }
            assert_eq!(file.version(), FORMAT_VERSION);
        }
    }
}
