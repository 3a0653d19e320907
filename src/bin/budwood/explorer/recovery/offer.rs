//! The edits that an earlier session left unsaved.

use std::path::Path;

use budwood::world::{self, World};

use super::file::JournalFile;
use super::header::JournalHeader;
use crate::failure::{FileContext, Result};

/// A journal for the world that is open. No other session is offered it meanwhile, and dropping
/// this keeps it for the next.
pub(in crate::explorer) struct RecoveryOffer {
    file: JournalFile,
    /// Whether the world is no longer the one that the edits were made to.
    pub(in crate::explorer) has_world_changed: bool,
}

impl RecoveryOffer {
    /// The newest journal in `folder` for a source, and a sentence about each of the others.
    pub(in crate::explorer) fn find(
        folder: &Path,
        base: &JournalHeader,
    ) -> (Option<Self>, Vec<String>) {
        let mut files = JournalFile::abandoned(folder);
        let newest = files.iter().position(|file| file.base.source == base.source);
        let offer = newest.map(|index| files.remove(index));
        let offer = offer.map(|file| Self { has_world_changed: file.base != *base, file });
        let describe = |file: &JournalFile| {
            format!(
                "unsaved edits to {} will be offered when that is next explored; they are in {}",
                file.base.source,
                file.path.display()
            )
        };
        (offer, files.iter().map(describe).collect())
    }

    /// How long ago the last edit was made, as in `3 hours`.
    pub(in crate::explorer) fn age(&self) -> String {
        let age = self.file.modified().and_then(|time| time.elapsed().ok());
        indicatif::HumanDuration(age.unwrap_or_default()).to_string()
    }

    pub(in crate::explorer) fn discard(self) -> Result {
        self.file.remove().in_file(&self.file.path)
    }

    /// Makes the edits as one step. If one of them fails, none is made. If a line is damaged, those
    /// before it are made, and it is an error all the same.
    pub(super) fn apply(&mut self, world: &mut World) -> Result {
        let lines = self.file.lines().in_file(&self.file.path)?;
        let path = &self.file.path;
        let mut edit = world.edit()?;
        edit.set_label("recover");
        let mut damage = Ok(());
        for command in world::commands(lines.as_slice()) {
            match command {
                Ok((_, command)) => {
                    let refusal = |error| format!("the edits do not fit this world: {error}");
                    edit.apply(&command).map_err(refusal).in_file(path)?;
                }
                Err(error) => damage = Err(format!("edits are restored only up to {error}")),
            }
        }
        edit.finish()?;
        damage.in_file(path)
    }

    pub(super) fn into_file(self) -> JournalFile {
        self.file
    }
}
