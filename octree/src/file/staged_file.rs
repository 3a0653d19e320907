//! A whole new file, under a temporary name until it is complete.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::attributes::LostAttribute;
use super::disk::{BackingFile, FileSystem};
use super::temporary::{Temporary, uninterrupted};

/// A new file under a temporary name. It is removed unless it is published, even if the process is
/// interrupted.
pub(super) struct StagedFile {
    volume: Arc<dyn FileSystem>,
    path: PathBuf,
    destination: PathBuf,
    replaces: bool,
    removal: Temporary<RemoveOnDrop>,
}

struct RemoveOnDrop {
    volume: Arc<dyn FileSystem>,
    /// The file to remove, or `None` once it has its final name.
    path: Option<PathBuf>,
}

impl StagedFile {
    /// Creates the file whose name is `destination` with `suffix`. One that `replaces` the file at
    /// its destination takes on that file's attributes.
    pub(super) fn create(
        volume: &Arc<dyn FileSystem>,
        destination: &Path,
        suffix: &str,
        replaces: bool,
    ) -> io::Result<(Self, Box<dyn BackingFile>)> {
        let mut path = destination.as_os_str().to_owned();
        path.push(suffix);
        let path = PathBuf::from(path);
        // Only a process that died can have left a file of this name.
        _ = volume.remove(&path);
        uninterrupted(|| {
            let removal =
                Temporary::new(RemoveOnDrop { volume: volume.clone(), path: Some(path.clone()) });
            let disk = volume.create(&path, replaces.then_some(destination))?;
            let destination = destination.to_owned();
            Ok((Self { volume: volume.clone(), path, destination, replaces, removal }, disk))
        })
    }

    /// What the file at the destination would lose besides its content.
    pub(super) fn loss_by_replacing(&self) -> io::Result<Option<LostAttribute>> {
        self.volume.loss_by_replacing(&self.destination, &self.path)
    }

    /// Renames the file to its destination.
    pub(super) fn publish(self) -> io::Result<()> {
        uninterrupted(|| {
            self.volume.rename(&self.path, &self.destination, self.replaces)?;
            self.removal.into_inner().path = None;
            Ok(())
        })
    }
}

impl Drop for RemoveOnDrop {
    fn drop(&mut self) {
        if let Some(path) = &self.path {
            _ = self.volume.remove(path);
        }
    }
}
