//! Output files that appear whole or not at all.
//!
//! An output is written beside its destination under a temporary name, synced, and renamed.
//! Dropping it at any earlier point removes it.

use std::fs;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use budwood_octree::internal::sync_folder;
use tempfile::NamedTempFile;

const PREFIX: &str = ".budwood-";

/// A file that is being written.
pub(crate) struct Output {
    writer: BufWriter<fs::File>,
    closed: ClosedOutput,
}

/// A file that is all on disk, and lacks only its name.
pub(crate) struct ClosedOutput {
    temporary: tempfile::TempPath,
    destination: PathBuf,
    /// Files that it names, which appear just before it does.
    companions: Vec<ClosedOutput>,
}

impl Output {
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        // A link stays a link: what it points to is replaced.
        let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let existing = fs::metadata(&destination).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it exists, and is not a regular file"));
        }

        // Opened here because `tempfile` would make it private, and put its name in any error.
        let create = |path: &Path| fs::File::create_new(path);
        let folder = destination.parent().unwrap_or(&destination);
        let made = tempfile::Builder::new().prefix(PREFIX).make_in(folder, create)?;
        let (file, temporary) = NamedTempFile::into_parts(made);
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        let closed = ClosedOutput { temporary, destination, companions: Vec::new() };
        Ok(Self { writer: BufWriter::new(file), closed })
    }

    pub(crate) fn writer(&mut self) -> &mut BufWriter<fs::File> {
        &mut self.writer
    }

    /// Has another file published with this one.
    pub(crate) fn accompany(&mut self, companion: ClosedOutput) {
        self.closed.companions.push(companion);
    }

    pub(crate) fn close(self) -> io::Result<ClosedOutput> {
        self.writer.into_inner()?.sync_all()?;
        Ok(self.closed)
    }
}

impl ClosedOutput {
    /// Gives the file its name, in place of any that had it.
    pub(crate) fn publish(self) -> io::Result<()> {
        self.companions.into_iter().try_for_each(Self::publish)?;
        Ok(self.temporary.persist(self.destination)?)
    }
}

/// A place for a new file that something else creates, which is removed unless it is published.
pub(crate) struct Unnamed {
    folder: tempfile::TempDir,
    destination: PathBuf,
}

impl Unnamed {
    pub(crate) fn beside(path: &Path) -> io::Result<Self> {
        let destination = std::path::absolute(path)?;
        let parent = destination.parent().unwrap_or(&destination);
        // This fails without naming the temporary folder.
        fs::metadata(parent)?;
        if destination.symlink_metadata().is_ok() {
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, "it exists already"));
        }
        Ok(Self {
            folder: tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?,
            destination,
        })
    }

    pub(crate) fn path(&self) -> PathBuf {
        self.folder.path().join(self.destination.file_name().unwrap_or_default())
    }

    /// Gives the file its name for good, unless another has that.
    pub(crate) fn publish(self) -> io::Result<()> {
        tempfile::TempPath::try_from_path(self.path())?.persist_noclobber(&self.destination)?;
        sync_folder(&self.destination)
    }
}
