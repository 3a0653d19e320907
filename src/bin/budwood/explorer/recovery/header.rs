//! The world that a journal's edits were made to.

use std::fs;
use std::path::Path;

use budwood::world::World;
use serde::{Deserialize, Serialize};

use crate::failure::Result;

/// The first line of a journal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::explorer) struct JournalHeader {
    /// The full path of the world's file or of the imported one, or the recipe of a new world. A
    /// journal is offered to a session with the same source.
    pub(super) source: String,
    /// A revision or a digest, which differs if the source now gives another world.
    pub(super) state: String,
}

impl JournalHeader {
    /// A world as it has just been opened, imported from `source`, or made.
    pub(in crate::explorer) fn of(world: &mut World, source: Option<&Path>) -> Result<Self> {
        // A digest would read all of a file. A world in memory has just cost more than that to make.
        if let Some(path) = world.path().map(Path::to_owned) {
            return Ok(Self::of_save(&path, world.revision().ok()));
        }
        let source = match (source, world.recipe()) {
            (Some(path), _) => full_name(path),
            (None, Some(recipe)) => format!("a new {} world of seed {}", recipe.name, recipe.seed),
            (None, None) => "a new empty world".to_owned(),
        };
        let state = format!("digest {}, {} sites", world.stored().digest()?, world.sites().len());
        Ok(Self { source, state })
    }

    /// A world as it was saved at a revision.
    pub(in crate::explorer) fn of_save(path: &Path, revision: Option<u64>) -> Self {
        Self { source: full_name(path), state: format!("revision {}", revision.unwrap_or(0)) }
    }
}

fn full_name(path: &Path) -> String {
    fs::canonicalize(path).as_deref().unwrap_or(path).display().to_string()
}
