//! Atomic output files, which appear whole or not at all.
//!
//! `atomic-write-file` writes an output beside its destination, and its `commit` syncs the file,
//! renames it and syncs the folder. On Linux the file has no name until then. Dropping an output
//! at any earlier point removes it, and so does an interrupt that the program handles.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use budwood_octree::backend::{
    Temporary, copy_attributes, is_sync_refused, sync_folder, uninterrupted,
};
use same_file::Handle;
use tempfile::TempDir;

/// A file that is being written.
pub(crate) struct Output {
    writer: BufWriter<File>,
    atomic: Temporary<AtomicWriteFile>,
    destination: PathBuf,
}

/// A file that is all on disk, and lacks only its name.
pub(crate) struct ClosedOutput {
    file: Handle,
    atomic: Temporary<AtomicWriteFile>,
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

        let (file, atomic) = uninterrupted(|| {
            let atomic = open(&destination)?;
            io::Result::Ok((atomic.as_file().try_clone()?, Temporary::new(atomic)))
        })?;
        if existing.is_some() {
            copy_attributes(&destination, &file)?;
        }
        Ok(Self { writer: BufWriter::new(file), atomic, destination })
    }

    pub(crate) fn writer(&mut self) -> &mut BufWriter<File> {
        &mut self.writer
    }

    pub(crate) fn close(self) -> io::Result<ClosedOutput> {
        let file = self.writer.into_inner()?;
        // Now, so that a full disk shows before any file of a set is replaced, and an interrupt does
        // not have to wait for it.
        file.sync_all()?;
        let Self { atomic, destination, .. } = self;
        Ok(ClosedOutput { file: Handle::from_file(file)?, atomic, destination })
    }
}

fn open(destination: &Path) -> io::Result<AtomicWriteFile> {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut options = AtomicWriteFile::options();
    // The crate would fail where it may not set these, and knows no ACLs.
    #[cfg(unix)]
    {
        use atomic_write_file::unix::OpenOptionsExt;
        options.preserve_mode(false).preserve_owner(false);
    }
    options.open(destination)
}

impl ClosedOutput {
    /// Gives the file its name, in place of any that had it.
    pub(crate) fn publish(self) -> io::Result<()> {
        let Self { file, atomic, destination } = self;
        let is_output =
            |path: &Path| path.is_file() && Handle::from_path(path).is_ok_and(|it| it == file);
        uninterrupted(|| match atomic.into_inner().commit() {
            // The file is in place, in a folder that takes no sync.
            Err(error) if is_sync_refused(&error) && is_output(&destination) => Ok(()),
            Err(error) => {
                // A rename that fails leaves the temporary name, which the crate does not tell.
                let folder = destination.parent().and_then(|folder| fs::read_dir(folder).ok());
                let names = folder.into_iter().flatten().flatten().map(|entry| entry.path());
                for name in names.filter(|name| *name != destination && is_output(name)) {
                    _ = fs::remove_file(name);
                }
                Err(error)
            }
            Ok(()) => Ok(()),
        })
    }
}

/// A place for a new file that something else creates, which is removed unless it is published.
pub(crate) struct StagedFile {
    _folder: Temporary<TempDir>,
    path: PathBuf,
    destination: PathBuf,
}

impl StagedFile {
    pub(crate) fn beside(path: &Path) -> io::Result<Self> {
        let destination = std::path::absolute(path)?;
        let parent = destination.parent().unwrap_or(&destination);
        // This fails without naming the temporary folder.
        fs::metadata(parent)?;
        if destination.symlink_metadata().is_ok() {
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, "it exists already"));
        }
        uninterrupted(|| {
            let folder = tempfile::Builder::new().prefix(".budwood-").tempdir_in(parent)?;
            let path = folder.path().join(destination.file_name().unwrap_or_default());
            Ok(Self { _folder: Temporary::new(folder), path, destination: destination.clone() })
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Gives the file its name for good, unless another has that.
    pub(crate) fn publish(self) -> io::Result<()> {
        let file = tempfile::TempPath::try_from_path(&self.path)?;
        uninterrupted(|| file.persist_noclobber(&self.destination))?;
        sync_folder(&self.destination)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_rename_that_fails_leaves_no_temporary_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.stl");
        let mut output = Output::create(&path).unwrap();
        output.writer().write_all(b"triangles").unwrap();
        fs::create_dir(&path).unwrap();
        output.close().unwrap().publish().unwrap_err();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
