//! A whole new file, under a temporary name until it is complete.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::attributes::Loss;
use super::disk::{Disk, Volume};
use super::temporary::{Temporary, uninterrupted};

/// The file is removed unless it is published, even if the process is interrupted.
pub(super) struct DraftFile {
    volume: Arc<dyn Volume>,
    path: PathBuf,
    destination: PathBuf,
    replaces: bool,
    removal: Temporary<Removal>,
}

struct Removal {
    volume: Arc<dyn Volume>,
    /// `None` once the file has its name.
    path: Option<PathBuf>,
}

impl DraftFile {
    /// Creates the file whose name is `destination` with `suffix`. One that `replaces` the file at
    /// its destination takes on that file's attributes.
    pub(super) fn create(
        volume: &Arc<dyn Volume>,
        destination: &Path,
        suffix: &str,
        replaces: bool,
    ) -> io::Result<(Self, Box<dyn Disk>)> {
        let mut path = destination.as_os_str().to_owned();
        path.push(suffix);
        let path = PathBuf::from(path);
        // Only a process that died can have left a file of this name.
        _ = volume.remove(&path);
        uninterrupted(|| {
            let removal =
                Temporary::new(Removal { volume: volume.clone(), path: Some(path.clone()) });
            let disk = volume.create(&path, replaces.then_some(destination))?;
            let destination = destination.to_owned();
            Ok((Self { volume: volume.clone(), path, destination, replaces, removal }, disk))
        })
    }

    /// What the file at the destination would lose besides its content.
    pub(super) fn loss_by_replacing(&self) -> io::Result<Option<Loss>> {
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

impl Drop for Removal {
    fn drop(&mut self) {
        if let Some(path) = &self.path {
            _ = self.volume.remove(path);
        }
    }
}
