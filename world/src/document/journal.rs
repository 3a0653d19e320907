//! What a step did to the catalog.
//!
//! It is a chain of records, one for each edit of the step, so that a long group costs each edit only
//! its own change. A record is JSON Lines: an array of the assets that the edit added, if it added
//! any, and then two commands for each swap.

use budwood_octree::{Contents, Record};

use super::asset::Asset;
use crate::command::{Swap, from_lines, to_lines};
use crate::error::{Error, Result};

/// The assets that a step added, and the swaps that it made.
#[derive(Default)]
pub(crate) struct Journal {
    /// The new assets, each with whether it was reclaimable from the start.
    pub(crate) added: Vec<(Asset, bool)>,
    pub(crate) swaps: Vec<Swap>,
}

impl Journal {
    pub(crate) fn is_empty(&self) -> bool {
        self.added.is_empty() && self.swaps.is_empty()
    }

    /// The chain of `earlier`, with this at its end.
    pub(crate) fn appended_to(&self, earlier: Option<Record>) -> Result<Option<Record>> {
        if self.is_empty() {
            return Ok(earlier);
        }
        let mut bytes = Vec::new();
        if !self.added.is_empty() {
            serde_json::to_writer(&mut bytes, &self.added).map_err(malformed)?;
            bytes.push(b'\n');
        }
        bytes.extend(to_lines(self.swaps.as_flattened()));
        Ok(Some(Record::new(Contents {
            bytes,
            links: Vec::from_iter(earlier),
            ..Contents::default()
        })))
    }

    /// A whole chain, oldest first.
    pub(crate) fn read(mut last: Option<Record>) -> Result<Self> {
        let mut parts = Vec::new();
        while let Some(record) = last {
            let Contents { bytes, mut links, .. } = record.load()?;
            parts.push(bytes);
            last = links.pop();
        }
        let mut journal = Self::default();
        for bytes in parts.iter().rev() {
            let mut lines = &bytes[..];
            if lines.starts_with(b"[") {
                let end = lines.iter().position(|&byte| byte == b'\n').unwrap_or(lines.len() - 1);
                journal
                    .added
                    .extend(serde_json::from_slice::<Vec<_>>(&lines[..=end]).map_err(malformed)?);
                lines = &lines[end + 1..];
            }
            let mut commands = from_lines(lines).map_err(malformed)?.into_iter();
            while let Some(before) = commands.next() {
                journal.swaps.push([
                    before,
                    commands.next().ok_or_else(|| malformed("a swap lacks its second command"))?,
                ]);
            }
        }
        Ok(journal)
    }
}

fn malformed(reason: impl ToString) -> Error {
    Error::malformed("history", reason)
}
