//! Crash recovery: a write-behind journal of the edits since the last save.
//!
//! The world hands each of its commands to a thread, which appends them to a file. So the copy costs
//! what the edits do, whatever the size of the world, and no frame waits for the disk. The next
//! session on the same world finds the file, and offers to apply it.

mod file;
mod header;
mod journal;
mod offer;
#[cfg(test)]
mod tests;

use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use budwood::world::World;
use etcetera::BaseStrategy;

pub(super) use self::header::JournalHeader;
use self::journal::{JournalEvent, RecoveryJournal};
pub(super) use self::offer::RecoveryOffer;
use crate::failure::{Failure, Result};

/// Edits wait this long for others, to share one sync with them.
const DELAY: Duration = Duration::from_secs(1);
/// After a failure, as on a full disk, writing is tried again this often.
const RETRY: Duration = Duration::from_secs(10);

/// The user's folder of journals. It is not beside the world, whose folder may be shared or read only.
pub(super) fn folder() -> Result<PathBuf> {
    let places = etcetera::choose_base_strategy()?;
    // Only Windows has no folder for state, and its cache folder is the local application data.
    Ok(places.state_dir().unwrap_or_else(|| places.cache_dir()).join("budwood").join("recovery"))
}

/// Keeps the journal of one session. Dropping it writes what is left, and keeps the file if the edits
/// are still unsaved.
pub(super) struct Recovery {
    /// `None` stops the thread, since the world's observer keeps the channel open.
    events: Sender<Option<JournalEvent>>,
    failures: Receiver<io::Error>,
    thread: Option<JoinHandle<()>>,
    folder: PathBuf,
    is_needed: bool,
}

impl Recovery {
    /// Follows the edits of `world`, which is now as `base` describes.
    pub(super) fn start(world: &mut World, base: JournalHeader, folder: PathBuf) -> Result<Self> {
        let (events, inbox) = channel();
        let (outbox, failures) = channel();
        let journal = RecoveryJournal::new(folder.clone(), base);
        let thread = thread::Builder::new().name("budwood recovery".into());
        let thread = thread.spawn(move || write_journal(journal, &inbox, &outbox))?;
        let edits = events.clone();
        world.observe(move |command, _| {
            _ = edits.send(Some(JournalEvent::Edit(command.clone().into())))
        });
        Ok(Self { events, failures, thread: Some(thread), folder, is_needed: false })
    }

    /// Says whether the world has anything to lose. While it has not, there is no file.
    pub(super) fn set_needed(&mut self, is_needed: bool) {
        if std::mem::replace(&mut self.is_needed, is_needed) != is_needed {
            self.send(JournalEvent::Needed(is_needed));
        }
    }

    /// Says that the world is being saved as it is now.
    pub(super) fn start_save(&self) {
        self.send(JournalEvent::SaveStarted);
    }

    /// Says that the save has succeeded, and is what later edits are to be applied to.
    pub(super) fn finish_save(&self, base: JournalHeader) {
        self.send(JournalEvent::Saved(base));
    }

    /// Applies an earlier session's edits as one step. Its file goes once this session's holds them.
    pub(super) fn restore(&mut self, world: &mut World, mut offer: RecoveryOffer) -> Result {
        let revision = world.revision()?;
        let applied = offer.apply(world);
        self.set_needed(self.is_needed || world.revision()? != revision);
        applied.map(|()| self.send(JournalEvent::Superseded(offer.into_file())))
    }

    /// Fails once each time that writing has begun to fail.
    pub(super) fn check(&self) -> Result {
        let Ok(error) = self.failures.try_recv() else { return Ok(()) };
        let folder = self.folder.display();
        Err(Failure::new(format!("no recovery copy can be written in {folder}: {error}")))
    }

    fn send(&self, event: JournalEvent) {
        // Only a panic ends the thread early, and that has been reported.
        _ = self.events.send(Some(event));
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        _ = self.events.send(None);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// The thread's loop.
fn write_journal(
    mut journal: RecoveryJournal,
    events: &Receiver<Option<JournalEvent>>,
    failures: &Sender<io::Error>,
) {
    let mut due: Option<Instant> = None;
    let mut is_failing = false;
    loop {
        let event = match due {
            Some(due) => events.recv_timeout(due.saturating_duration_since(Instant::now())),
            None => events.recv().map_err(RecvTimeoutError::from),
        };
        match event {
            Ok(Some(event)) => {
                journal.record(event);
                due.get_or_insert(Instant::now() + DELAY);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Ok(None) | Err(RecvTimeoutError::Disconnected) => break,
        }
        if due.is_some_and(|due| due <= Instant::now()) {
            let failure = journal.flush().err();
            due = failure.is_some().then(|| Instant::now() + RETRY);
            let was_failing = std::mem::replace(&mut is_failing, failure.is_some());
            if let Some(error) = failure.filter(|_| !was_failing) {
                _ = failures.send(error);
            }
        }
    }
    if let Err(error) = journal.flush() {
        log::warn!("the recovery copy could not be brought up to date: {error}");
    }
}
