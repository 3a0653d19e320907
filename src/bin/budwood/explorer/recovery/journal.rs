//! Which commands a session's journal must hold, as edits and saves come and go.

use std::io;
use std::path::PathBuf;

use budwood::world::Command;

use super::file::JournalFile;
use super::header::JournalHeader;

pub(super) enum JournalEvent {
    Edit(Box<Command>),
    /// Whether the world differs from its last save.
    Needed(bool),
    SaveStarted,
    Saved(JournalHeader),
    /// An earlier session's journal, whose edits have been made again.
    Superseded(JournalFile),
}

/// The file's lines and then the pending ones always lead from the base to the world as it is.
pub(super) struct RecoveryJournal {
    folder: PathBuf,
    base: JournalHeader,
    file: Option<JournalFile>,
    pending: Vec<u8>,
    /// The lines since a save began, which are all that is left once it has succeeded.
    since_save: Option<Vec<u8>>,
    is_needed: bool,
    /// Files to remove, once nothing is pending that only they hold.
    superseded: Vec<JournalFile>,
}

impl RecoveryJournal {
    pub(super) fn new(folder: PathBuf, base: JournalHeader) -> Self {
        Self {
            folder,
            base,
            file: None,
            pending: Vec::new(),
            since_save: None,
            is_needed: false,
            superseded: Vec::new(),
        }
    }

    /// Changes nothing on disk.
    pub(super) fn record(&mut self, event: JournalEvent) {
        match event {
            JournalEvent::Edit(command) => {
                let line = format!("{command}\n");
                self.pending.extend(line.as_bytes());
                self.since_save.iter_mut().for_each(|lines| lines.extend(line.as_bytes()));
            }
            JournalEvent::Needed(is_needed) => self.is_needed = is_needed,
            JournalEvent::SaveStarted => self.since_save = Some(Vec::new()),
            JournalEvent::Saved(base) => {
                self.base = base;
                self.pending = self.since_save.take().unwrap_or_default();
                self.superseded.extend(self.file.take());
            }
            JournalEvent::Superseded(file) => self.superseded.push(file),
        }
    }

    /// Brings the disk up to date. After a failure it can be called again.
    pub(super) fn flush(&mut self) -> io::Result<()> {
        if self.is_needed && !self.pending.is_empty() {
            let file = match &mut self.file {
                Some(file) => file,
                none => none.insert(JournalFile::create(&self.folder, &self.base)?),
            };
            file.append(&self.pending)?;
            self.pending = Vec::new();
        } else if let Some(file) = self.file.as_mut().filter(|_| !self.is_needed) {
            // Edits that are all undone may still have defined materials, which later ones use.
            self.pending.splice(..0, file.lines()?);
            self.superseded.extend(self.file.take());
        }
        self.superseded.iter().try_for_each(JournalFile::remove)?;
        self.superseded.clear();
        Ok(())
    }
}
