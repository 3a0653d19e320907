//! A journal on disk: a line with its [`JournalHeader`], and then a line for each command.
//!
//! Its session holds a lock on it. So a file that can be locked is one whose session has died.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use budwood::octree::backend::sync_folder;

use super::header::JournalHeader;

const EXTENSION: &str = "jsonl";
/// No base is longer, in bytes, even if its path is all escapes.
const MAX_HEADER_BYTES: u64 = 1 << 18;

pub(super) struct JournalFile {
    file: File,
    pub(super) path: PathBuf,
    pub(super) base: JournalHeader,
    /// The offset of the first command.
    start: u64,
    /// The offset up to which lines are whole and synced.
    end: u64,
}

impl JournalFile {
    /// Creates a file that only this user can read, with no commands.
    pub(super) fn create(folder: &Path, base: &JournalHeader) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let suffix = format!(".{EXTENSION}");
        let mut new =
            tempfile::Builder::new().prefix("edits-").suffix(&suffix).tempfile_in(folder)?;
        // Before it has a header, so that no other session takes it for abandoned.
        new.as_file().lock()?;
        let header = serde_json::to_string(base)? + "\n";
        new.write_all(header.as_bytes())?;
        // The folders may be as new as the file.
        new.path().ancestors().take(3).try_for_each(sync_folder)?;
        let (file, path) = new.keep()?;
        let start = header.len() as u64;
        Ok(Self { file, path, base: base.clone(), start, end: start })
    }

    /// The journals in `folder` whose sessions have died, locked, and newest first.
    pub(super) fn abandoned(folder: &Path) -> Vec<Self> {
        let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let paths = paths.filter(|path| path.extension() == Some(EXTENSION.as_ref()));
        let mut found: Vec<_> = paths.filter_map(Self::take_over).collect();
        found.sort_by_cached_key(|file| std::cmp::Reverse(file.modified()));
        found
    }

    fn take_over(path: PathBuf) -> Option<Self> {
        let file = File::options().read(true).write(true).open(&path).ok()?;
        file.try_lock().ok()?;
        let mut header = String::new();
        let start =
            BufReader::new((&file).take(MAX_HEADER_BYTES)).read_line(&mut header).ok()? as u64;
        let base = serde_json::from_str(&header).ok()?;
        // By its path, since its session may have removed it just before the lock was taken.
        let end = fs::metadata(&path).ok()?.len();
        Some(Self { file, path, base, start, end })
    }

    /// Adds whole lines, and returns once they would survive a loss of power.
    pub(super) fn append(&mut self, lines: &[u8]) -> io::Result<()> {
        // What a failed attempt left is overwritten, since the same lines come first again.
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(lines)?;
        self.file.sync_data()?;
        self.end += lines.len() as u64;
        Ok(())
    }

    /// The lines of commands, less one that a crash has cut short.
    pub(super) fn lines(&mut self) -> io::Result<Vec<u8>> {
        let mut lines = Vec::new();
        self.file.seek(SeekFrom::Start(self.start))?;
        (&self.file).take(self.end.saturating_sub(self.start)).read_to_end(&mut lines)?;
        lines.truncate(lines.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1));
        Ok(lines)
    }

    pub(super) fn modified(&self) -> Option<SystemTime> {
        self.file.metadata().and_then(|metadata| metadata.modified()).ok()
    }

    /// Removes it, while it is still locked.
    pub(super) fn remove(&self) -> io::Result<()> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }
}
