//! The steps that can be undone and redone.
//!
//! Each step is a record with its voxels before and after, which share all that it did not change.
//! Steps are gathered in pages, and a full page is written once, so a commit costs the same however
//! long the history is:
//!
//! ```text
//! head ─┬─ full page ── 256 steps
//!       ├─ full page ── 256 steps
//!       └─ last page ── the newest steps
//! ```

use std::collections::{BTreeSet, VecDeque};

use budwood_octree::{Contents, MaterialId, Record, Snapshot, Store, Voxel};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::command::Swap;
use crate::command::{Command, from_lines, to_lines};
use crate::error::{Error, Result};
use crate::id::LayerId;

const PAGE: usize = 256;
const DEFAULT_LIMIT: usize = 10_000;
/// Keeps the head's list of pages under 8 KiB.
const HIGHEST_LIMIT: usize = 250_000;
/// Labels are cut to this many characters.
const LONGEST_LABEL: usize = 200;

/// A layer, and its own voxels before and after.
pub(crate) type Change = (LayerId, [Snapshot; 2]);

/// All that a step did.
#[derive(Clone)]
pub(crate) struct Effects {
    /// The overlay of the layers, before and after.
    pub(crate) overlay: [Snapshot; 2],
    /// A layer has more than one only where a peer's edit came in between.
    pub(crate) changes: Vec<Change>,
    pub(crate) swaps: Vec<Swap>,
}

/// One step of a world's history.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The number of the state after this step. Numbers rise, and are never used twice.
    pub revision: u64,
    /// What the step was.
    pub label: String,
    /// Whether it has been undone, and can be redone.
    pub is_undone: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredStep {
    revision: u64,
    /// The revision that it started from.
    parent: u64,
    label: String,
    /// The layer of each pair of trees after the first.
    layers: Vec<u64>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Head {
    /// How many steps at the start of the first page have passed the limit.
    forgotten: usize,
    /// How many of the newest steps are undone.
    undone: usize,
    limit: usize,
    /// The present state's.
    revision: u64,
    highest_revision: u64,
}

pub(crate) struct History {
    head: Head,
    full_pages: VecDeque<Record>,
    last_page: Vec<Record>,
}

impl Default for History {
    fn default() -> Self {
        let head = Head {
            forgotten: 0,
            undone: 0,
            limit: DEFAULT_LIMIT,
            revision: 0,
            highest_revision: 0,
        };
        Self { head, full_pages: VecDeque::new(), last_page: Vec::new() }
    }
}

impl History {
    pub(crate) fn load(store: &mut Store, record: &Record) -> Result<Self> {
        let Contents { bytes, mut links, .. } = store.read(record)?;
        let last_page =
            links.pop().map(|page| store.read(&page)).transpose()?.unwrap_or_default().links;
        let history = Self { head: from_json(&bytes)?, full_pages: links.into(), last_page };
        let Head { forgotten, undone, limit, highest_revision, .. } = history.head;
        let fits = forgotten < PAGE
            && history.last_page.len() < PAGE
            && limit <= HIGHEST_LIMIT
            && highest_revision < 1 << 62;
        let steps = history.stored_steps().checked_sub(forgotten);
        if fits && steps.is_some_and(|steps| undone <= steps && steps <= HIGHEST_LIMIT) {
            Ok(history)
        } else {
            Err(Error::malformed("history", "its counts do not fit its steps"))
        }
    }

    pub(crate) fn to_record(&self) -> Result<Record> {
        let links = self.full_pages.iter().cloned().chain([page(self.last_page.clone())]).collect();
        Ok(Record::new(Contents { bytes: to_json(&self.head)?, links, ..Contents::default() }))
    }

    pub(crate) fn revision(&self) -> u64 {
        self.head.revision
    }

    /// Forgets every step, but not which revision numbers have been used.
    pub(crate) fn clear(&mut self) {
        *self = Self { head: Head { forgotten: 0, undone: 0, ..self.head }, ..Self::default() };
    }

    /// Keeps at most `limit` steps from now on. Undone steps go last.
    pub(crate) fn set_limit(&mut self, store: &mut Store, limit: usize) -> Result<()> {
        let limit = limit.min(HIGHEST_LIMIT);
        self.drop_newest(store, self.head.undone.saturating_sub(limit))?;
        self.head.undone = self.head.undone.min(limit);
        self.head.limit = limit;
        self.forget_oldest();
        Ok(())
    }

    /// Adds a step, in place of those that are undone. With `amends`, it replaces the newest too.
    pub(crate) fn push(
        &mut self,
        store: &mut Store,
        label: &str,
        Effects { overlay, changes, swaps }: &Effects,
        amends: bool,
    ) -> Result<()> {
        let amended = self.done().checked_sub(1).filter(|_| amends);
        let parent = amended.map_or(Ok(self.head.revision), |index| {
            let record = self.record(store, index)?;
            read_step(store, &record).map(|(step, _)| step.parent)
        })?;
        let revision = self.head.highest_revision + 1;
        let bytes = to_json(&StoredStep {
            revision,
            parent,
            label: label.chars().take(LONGEST_LABEL).collect(),
            layers: changes.iter().map(|(layer, _)| layer.0).collect(),
        })?;
        self.drop_newest(store, self.head.undone + usize::from(amended.is_some()))?;
        // Swaps have a record of their own, so that listing the steps does not read them.
        let lines = Some(to_lines(swaps.as_flattened())).filter(|lines| !lines.is_empty());
        let links = Vec::from_iter(
            lines.map(|bytes| Record::new(Contents { bytes, ..Contents::default() })),
        );
        let trees =
            overlay.iter().chain(changes.iter().flat_map(|(_, pair)| pair)).cloned().collect();
        self.last_page.push(Record::new(Contents { bytes, trees, links }));
        if self.last_page.len() == PAGE {
            self.full_pages.push_back(page(std::mem::take(&mut self.last_page)));
        }
        self.head = Head { undone: 0, revision, highest_revision: revision, ..self.head };
        self.forget_oldest();
        Ok(())
    }

    /// Undoes or redoes one step, if there is one. `apply` gets its changes and swaps in the order and
    /// direction in which to make them; if that fails, the history stays as it was.
    pub(crate) fn travel<T>(
        &mut self,
        store: &mut Store,
        undo: bool,
        apply: impl FnOnce(&mut Store, &[Change], &[Swap]) -> Result<T>,
    ) -> Result<Option<(Step, T)>> {
        let index = if undo {
            self.done().checked_sub(1)
        } else {
            (self.head.undone > 0).then(|| self.done())
        };
        let Some(index) = index else { return Ok(None) };
        let record = self.record(store, index)?;
        let ((step, trees), mut swaps) = (read_step(store, &record)?, read_swaps(store, &record)?);
        let layers = step.layers.iter().copied().map(LayerId);
        let mut changes: Vec<Change> =
            layers.zip(trees[2..].as_chunks().0.iter().cloned()).collect();
        if undo {
            changes.reverse();
            changes.iter_mut().for_each(|(_, pair)| pair.reverse());
            swaps.reverse();
        }
        let result = apply(store, &changes, swaps.as_chunks().0)?;
        (self.head.undone, self.head.revision) = if undo {
            (self.head.undone + 1, step.parent)
        } else {
            (self.head.undone - 1, step.revision)
        };
        Ok(Some((Step { revision: step.revision, label: step.label, is_undone: undo }, result)))
    }

    /// Every step, oldest first.
    pub(crate) fn steps(&self, store: &mut Store) -> Result<Vec<Step>> {
        let records = self.records(store)?;
        let describe = |(index, record)| {
            let (step, _) = read_step(store, &record)?;
            Ok(Step { revision: step.revision, label: step.label, is_undone: index >= self.done() })
        };
        records.into_iter().enumerate().map(describe).collect()
    }

    /// The voxels as they were at a revision.
    pub(crate) fn voxels_at(&self, store: &mut Store, revision: u64) -> Result<Snapshot> {
        for record in self.records(store)? {
            match read_step(store, &record)? {
                (step, mut trees) if step.parent == revision => return Ok(trees.swap_remove(0)),
                (step, mut trees) if step.revision == revision => {
                    return Ok(trees.swap_remove(1));
                }
                _ => {}
            }
        }
        Err(Error::UnknownRevision(revision))
    }

    /// The materials that any step restyles.
    pub(crate) fn restyled(&self, store: &mut Store) -> Result<BTreeSet<MaterialId>> {
        let mut ids = BTreeSet::new();
        for record in self.records(store)? {
            for command in read_swaps(store, &record)? {
                if let Command::Restyle { id, .. } = command {
                    ids.insert(id);
                }
            }
        }
        Ok(ids)
    }

    fn stored_steps(&self) -> usize {
        self.full_pages.len() * PAGE + self.last_page.len()
    }

    fn done(&self) -> usize {
        self.stored_steps() - self.head.forgotten - self.head.undone
    }

    fn records(&self, store: &mut Store) -> Result<Vec<Record>> {
        let pages = self
            .full_pages
            .iter()
            .map(|page| read_page(store, page))
            .collect::<Result<Vec<_>>>()?;
        Ok(pages
            .into_iter()
            .flatten()
            .chain(self.last_page.iter().cloned())
            .skip(self.head.forgotten)
            .collect())
    }

    fn record(&self, store: &mut Store, index: usize) -> Result<Record> {
        let place = index + self.head.forgotten;
        Ok(match self.full_pages.get(place / PAGE) {
            Some(page) => read_page(store, page)?.swap_remove(place % PAGE),
            None => self.last_page[place % PAGE].clone(),
        })
    }

    fn drop_newest(&mut self, store: &mut Store, count: usize) -> Result<()> {
        let kept = self.stored_steps() - count;
        if let Some(page) = self.full_pages.get(kept / PAGE) {
            self.last_page = read_page(store, page)?;
            self.full_pages.truncate(kept / PAGE);
        }
        self.last_page.truncate(kept % PAGE);
        Ok(())
    }

    fn forget_oldest(&mut self) {
        let forgotten =
            self.head.forgotten.max(self.stored_steps().saturating_sub(self.head.limit));
        self.full_pages.drain(..forgotten / PAGE);
        self.head.forgotten = forgotten % PAGE;
        if self.full_pages.is_empty() {
            self.last_page.drain(..std::mem::take(&mut self.head.forgotten));
        }
    }
}

fn page(links: Vec<Record>) -> Record {
    Record::new(Contents { links, ..Contents::default() })
}

fn read_page(store: &mut Store, page: &Record) -> Result<Vec<Record>> {
    let steps = store.read(page)?.links;
    if steps.len() == PAGE {
        Ok(steps)
    } else {
        Err(Error::malformed("history", "a page is not full"))
    }
}

fn read_step(store: &mut Store, record: &Record) -> Result<(StoredStep, Vec<Snapshot>)> {
    let Contents { bytes, trees, .. } = store.read(record)?;
    let step: StoredStep = from_json(&bytes)?;
    // The base has the overlay's background, and every other layer has air.
    let fits = |(pair, &layer): (&[Snapshot], &u64)| {
        let background =
            if LayerId(layer) == LayerId::BASE { trees[0].background() } else { Voxel::AIR };
        pair.iter().all(|tree| tree.background() == background)
    };
    let layers = [LayerId::BASE.0].iter().chain(&step.layers);
    if trees.len() != 2 + 2 * step.layers.len() || !trees.chunks(2).zip(layers).all(fits) {
        return Err(Error::malformed("history", "a step lacks its states before and after"));
    }
    Ok((step, trees))
}

/// The two commands of each swap, one after the other.
fn read_swaps(store: &mut Store, step: &Record) -> Result<Vec<Command>> {
    let Some(record) = store.read(step)?.links.pop() else { return Ok(Vec::new()) };
    from_lines(&store.read(&record)?.bytes).map_err(|error| Error::malformed("history", error))
}

fn from_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|error| Error::malformed("history", error))
}

fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|error| Error::malformed("history", error))
}
