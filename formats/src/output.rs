//! Output files that appear whole or not at all.
//!
//! An output is written beside its destination under a temporary name, synced, and renamed.
//! Dropping it at any earlier point removes it.

use std::fs;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file that is being written.
pub(crate) struct Output {
    writer: BufWriter<fs::File>,
    closed: ClosedOutput,
}

/// A file that is all on disk, and lacks only its name.
pub(crate) struct ClosedOutput {
    temporary: tempfile::TempPath,
    destination: PathBuf,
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
        let made = tempfile::Builder::new().prefix(".budwood-").make_in(folder, create)?;
        let (file, temporary) = NamedTempFile::into_parts(made);
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self { writer: BufWriter::new(file), closed: ClosedOutput { temporary, destination } })
    }

    pub(crate) fn writer(&mut self) -> &mut BufWriter<fs::File> {
        &mut self.writer
    }

    pub(crate) fn close(self) -> io::Result<ClosedOutput> {
        self.writer.into_inner()?.sync_all()?;
        Ok(self.closed)
    }
}

impl ClosedOutput {
    /// Gives the file its name, in place of any that had it.
    pub(crate) fn publish(self) -> io::Result<()> {
        Ok(self.temporary.persist(self.destination)?)
    }
}
