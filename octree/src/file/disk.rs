//! The file system interface: all that the world file asks of the operating system, so that tests
//! can stand in for it and cut the power.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use same_file::Handle;

use super::attributes::{LostAttribute, copy_attributes, is_unsupported, loss_by_replacing};
use super::lock;
use crate::mapping::SharedWords;

/// One open file.
pub(crate) trait BackingFile: Send + Sync {
    fn length(&self) -> io::Result<u64>;
    fn read(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()>;
    fn write(&self, offset: u64, bytes: &[u8]) -> io::Result<()>;
    /// Returns once every write so far, and the length, would survive a loss of power.
    fn sync(&self) -> io::Result<()>;
    fn map(&self, offset: u64, length: usize) -> io::Result<SharedWords>;
    /// Takes the writer's lock, or gives false if somebody else has it.
    fn try_lock(&self) -> io::Result<bool>;
    fn unlock(&self) -> io::Result<()>;
    /// Whether `path` still names this very file.
    fn is_at(&self, path: &Path) -> io::Result<bool>;
}

/// The operations on the names of files.
pub(crate) trait FileSystem: Send + Sync {
    fn open(&self, path: &Path, writable: bool) -> io::Result<Box<dyn BackingFile>>;
    /// Creates a file that does not exist yet, with as many as it can of the attributes of the file
    /// `like`, if given.
    fn create(&self, path: &Path, like: Option<&Path>) -> io::Result<Box<dyn BackingFile>>;
    /// What `original` would lose, besides its content, if `replacement` were renamed over it.
    fn loss_by_replacing(
        &self,
        original: &Path,
        replacement: &Path,
    ) -> io::Result<Option<LostAttribute>>;
    /// Renames atomically. Without `overwrite`, it fails if `to` exists.
    fn rename(&self, from: &Path, to: &Path, overwrite: bool) -> io::Result<()>;
    fn remove(&self, path: &Path) -> io::Result<()>;
    /// Returns once the names in the folder of `path` would survive a loss of power.
    fn sync_folder(&self, path: &Path) -> io::Result<()>;
    /// The absolute path of an existing file, with links followed.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf>;
}

/// The real file system.
pub(crate) struct OsFileSystem;

struct OsFile {
    file: File,
    /// Held from a seek to the end of its read or write.
    cursor: Mutex<()>,
}

impl OsFile {
    fn boxed(file: File) -> Box<dyn BackingFile> {
        Box::new(Self { file, cursor: Mutex::new(()) })
    }

    fn at(&self, offset: u64, transfer: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
        let _cursor = self.cursor.lock();
        (&self.file).seek(SeekFrom::Start(offset))?;
        transfer(&self.file)
    }
}

impl BackingFile for OsFile {
    fn length(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.at(offset, |mut file| file.read_exact(bytes))
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.at(offset, |mut file| file.write_all(bytes))
    }

    fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    fn map(&self, offset: u64, length: usize) -> io::Result<SharedWords> {
        SharedWords::map(&self.file, offset, length)
    }

    fn try_lock(&self) -> io::Result<bool> {
        lock::try_lock(&self.file)
    }

    fn unlock(&self) -> io::Result<()> {
        lock::unlock(&self.file)
    }

    fn is_at(&self, path: &Path) -> io::Result<bool> {
        Ok(Handle::from_file(self.file.try_clone()?)? == Handle::from_path(path)?)
    }
}

impl FileSystem for OsFileSystem {
    fn open(&self, path: &Path, writable: bool) -> io::Result<Box<dyn BackingFile>> {
        // Opening a named pipe would wait for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
        }
        OpenOptions::new().read(true).write(writable).open(path).map(OsFile::boxed)
    }

    fn create(&self, path: &Path, like: Option<&Path>) -> io::Result<Box<dyn BackingFile>> {
        let Some(like) = like else { return File::create_new(path).map(OsFile::boxed) };
        let mut options = OpenOptions::new();
        // The file starts private. Whoever opened it before it had the original's permissions could
        // read all that follows.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.read(true).write(true).create_new(true).open(path)?;
        copy_attributes(like, &file)?;
        Ok(OsFile::boxed(file))
    }

    fn loss_by_replacing(
        &self,
        original: &Path,
        replacement: &Path,
    ) -> io::Result<Option<LostAttribute>> {
        loss_by_replacing(original, replacement)
    }

    fn rename(&self, from: &Path, to: &Path, overwrite: bool) -> io::Result<()> {
        if overwrite {
            return fs::rename(from, to);
        }
        Ok(tempfile::TempPath::try_from_path(from)?.persist_noclobber(to)?)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn sync_folder(&self, path: &Path) -> io::Result<()> {
        sync_folder(path)
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }
}

/// Returns once the names in the folder of `path` would survive a loss of power, as far as its file
/// system can be asked to see to that.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    // Windows cannot open a folder this way, and journals its renames.
    match std::path::absolute(path)?.parent() {
        Some(folder) if cfg!(unix) => match File::open(folder).and_then(|it| it.sync_all()) {
            Err(error) if is_sync_refused(&error) => Ok(()),
            synced => synced,
        },
        _ => Ok(()),
    }
}

/// Whether a sync was never tried, rather than failed: shared and FUSE folders often take none, and
/// a folder that may be written but not listed cannot be opened.
pub fn is_sync_refused(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidInput, PermissionDenied};
    matches!(error.kind(), InvalidInput | PermissionDenied) || is_unsupported(error)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_takes_no_sync_is_no_error_but_a_missing_one_is() {
        assert!(File::open("/proc").unwrap().sync_all().is_err());
        sync_folder(Path::new("/proc/world.bud")).unwrap();
        assert!(sync_folder(Path::new("/proc/missing/world.bud")).is_err());
    }
}
