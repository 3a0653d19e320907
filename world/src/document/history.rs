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

use std::collections::VecDeque;

use budwood_octree::{Contents, Record, Region, Snapshot, Store, Voxel};
use glam::I64Vec3;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::content::LayerChange;
use super::journal::Journal;
use crate::error::{Error, Result};
use crate::id::LayerId;

const PAGE: usize = 256;
const DEFAULT_LIMIT: usize = 10_000;
/// Keeps the head's list of pages under 8 KiB.
const MAX_LIMIT: usize = 250_000;
/// Labels are cut to this many characters.
const MAX_LABEL_LENGTH: usize = 200;

/// All that a step did.
#[derive(Clone)]
pub(crate) struct Effects {
    /// The overlay of the layers, before and after.
    pub(crate) overlay: [Snapshot; 2],
    /// A layer has more than one only where it moved, or a peer's edit came in between.
    pub(crate) changes: Vec<LayerChange>,
    /// The end of its [`Journal`]'s chain.
    pub(crate) journal: Option<Record>,
}

/// A step's changes and swaps, in the order and direction in which to make them.
pub(crate) struct Replay {
    pub(crate) is_undo: bool,
    /// The overlay before and after the step, whichever the direction.
    pub(crate) overlay: [Snapshot; 2],
    pub(crate) changes: Vec<LayerChange>,
    pub(crate) journal: Journal,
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

/// A step's own bytes, as JSON. Its trees and its journal are the record's links.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredStep {
    revision: u64,
    /// The revision that it started from.
    parent: u64,
    label: String,
    /// The layer of each pair of trees after the first.
    layers: Vec<u64>,
    /// The offset at which each of those pairs lies. Any that are left out are zero.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    offsets: Vec<[i64; 3]>,
}

/// The history's own bytes, as JSON.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct HistoryHeader {
    /// How many steps at the start of the first page have passed the limit.
    forgotten: usize,
    /// How many of the newest steps are undone.
    undone: usize,
    limit: usize,
    /// The present state's.
    revision: u64,
    highest_revision: u64,
}

/// The undo and redo stacks as one list, with the undone steps at its end.
#[derive(Clone)]
pub(crate) struct History {
    head: HistoryHeader,
    full_pages: VecDeque<Record>,
    last_page: Vec<Record>,
}

impl Default for History {
    fn default() -> Self {
        let head = HistoryHeader {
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
        let HistoryHeader { forgotten, undone, limit, highest_revision, .. } = history.head;
        let fits = forgotten < PAGE
            && history.last_page.len() < PAGE
            && limit <= MAX_LIMIT
            && highest_revision < 1 << 62;
        let steps = history.stored_steps().checked_sub(forgotten);
        if fits && steps.is_some_and(|steps| undone <= steps && steps <= MAX_LIMIT) {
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
        *self = Self {
            head: HistoryHeader { forgotten: 0, undone: 0, ..self.head },
            ..Self::default()
        };
    }

    /// Keeps at most `limit` steps from now on. Undone steps go last.
    pub(crate) fn set_limit(&mut self, store: &mut Store, limit: usize) -> Result<()> {
        let limit = limit.min(MAX_LIMIT);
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
        effects: &Effects,
        amends: bool,
    ) -> Result<()> {
        let amended = self.done().checked_sub(1).filter(|_| amends);
        let parent = amended.map_or(Ok(self.head.revision), |index| {
            let record = self.record(store, index)?;
            read_step(store, &record).map(|(step, _)| step.parent)
        })?;
        let revision = self.head.highest_revision + 1;
        let changes = &effects.changes;
        let moved = changes.iter().rposition(|change| change.offset != I64Vec3::ZERO);
        let moved = &changes[..moved.map_or(0, |last| last + 1)];
        let bytes = to_json(&StoredStep {
            revision,
            parent,
            label: label.chars().take(MAX_LABEL_LENGTH).collect(),
            layers: changes.iter().map(|change| change.layer.0).collect(),
            offsets: moved.iter().map(|change| change.offset.into()).collect(),
        })?;
        self.drop_newest(store, self.head.undone + usize::from(amended.is_some()))?;
        self.append(bytes, effects);
        self.head = HistoryHeader { undone: 0, revision, highest_revision: revision, ..self.head };
        self.forget_oldest();
        Ok(())
    }

    /// Adds to the journal of a step, counted from the oldest.
    pub(crate) fn extend_step(
        &mut self,
        store: &mut Store,
        index: usize,
        more: &Journal,
    ) -> Result<()> {
        let record = self.record(store, index)?;
        let mut step = store.read(&record)?;
        step.links = Vec::from_iter(more.appended_to(step.links.pop())?);
        let place = index + self.head.forgotten;
        match self.full_pages.get_mut(place / PAGE) {
            Some(full) => {
                let mut steps = read_page(store, full)?;
                steps[place % PAGE] = Record::new(step);
                *full = page(steps);
            }
            None => self.last_page[place % PAGE] = Record::new(step),
        }
        Ok(())
    }

    /// Passes the newest `count` steps through `change`, which must keep their layers. The first for which it gives
    /// `None` is forgotten, with all after it. If it fails, the history stays as it was.
    pub(crate) fn rewrite_newest(
        &mut self,
        store: &mut Store,
        count: usize,
        mut change: impl FnMut(&mut Store, Effects) -> Result<Option<Effects>>,
    ) -> Result<()> {
        let end = self.stored_steps() - self.head.forgotten;
        let start = end.saturating_sub(count);
        let mut next = self.clone();
        next.drop_newest(store, end - start)?;
        for index in start..end {
            let record = self.record(store, index)?;
            let (step, Replay { overlay, changes, .. }) = read_replay(store, &record, false)?;
            let journal = record.load()?.links.pop();
            let Some(effects) = change(store, Effects { overlay, changes, journal })? else {
                next.head.undone = index.saturating_sub(self.done());
                if index < self.done() {
                    next.head.revision = step.parent;
                }
                break;
            };
            next.append(to_json(&step)?, &effects);
        }
        *self = next;
        Ok(())
    }

    /// Undoes or redoes one step, if there is one. If `apply` fails, the history stays as it was.
    pub(crate) fn travel<T>(
        &mut self,
        store: &mut Store,
        undo: bool,
        apply: impl FnOnce(&mut Store, Replay) -> Result<T>,
    ) -> Result<Option<(Step, T)>> {
        let index = if undo {
            self.done().checked_sub(1)
        } else {
            (self.head.undone > 0).then(|| self.done())
        };
        let Some(index) = index else { return Ok(None) };
        let record = self.record(store, index)?;
        let (step, replay) = read_replay(store, &record, undo)?;
        let result = apply(store, replay)?;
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

    /// The overlay as it was at a revision, and the replays that lead there from the present state.
    /// `None` for the present revision, if no step tells of it.
    pub(crate) fn way_to(
        &self,
        store: &mut Store,
        revision: u64,
    ) -> Result<Option<(Snapshot, Vec<Replay>)>> {
        let records = self.records(store)?;
        for (index, record) in records.iter().enumerate() {
            let (step, mut trees) = read_step(store, record)?;
            let Some(side) = [step.parent, step.revision].iter().position(|&it| it == revision)
            else {
                continue;
            };
            let target = index + side;
            let backwards =
                records[target.min(self.done())..self.done()].iter().rev().map(|it| (it, true));
            let forwards =
                records[self.done()..target.max(self.done())].iter().map(|it| (it, false));
            let replay =
                |(record, undo)| read_replay(store, record, undo).map(|(_, replay)| replay);
            let replays = backwards.chain(forwards).map(replay).collect::<Result<_>>()?;
            return Ok(Some((trees.swap_remove(side), replays)));
        }
        if revision == self.revision() { Ok(None) } else { Err(Error::UnknownRevision(revision)) }
    }

    /// Hands `visit` the replay that would take back each step that is done, and repeat each that is not.
    pub(crate) fn for_each_step(
        &self,
        store: &mut Store,
        mut visit: impl FnMut(Replay) -> Result<()>,
    ) -> Result<()> {
        for (index, record) in self.records(store)?.iter().enumerate() {
            visit(read_replay(store, record, index < self.done())?.1)?;
        }
        Ok(())
    }

    fn stored_steps(&self) -> usize {
        self.full_pages.len() * PAGE + self.last_page.len()
    }

    /// The index of the newest step, unless that is undone.
    pub(crate) fn latest(&self) -> Option<usize> {
        self.done().checked_sub(1).filter(|_| self.head.undone == 0)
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

    fn append(&mut self, bytes: Vec<u8>, Effects { overlay, changes, journal }: &Effects) {
        // The journal has records of its own, so that listing the steps does not read it.
        let links = Vec::from_iter(journal.clone());
        let trees = overlay
            .iter()
            .chain(changes.iter().flat_map(|change| &change.trees))
            .cloned()
            .collect();
        self.last_page.push(Record::new(Contents { bytes, trees, links }));
        if self.last_page.len() == PAGE {
            self.full_pages.push_back(page(std::mem::take(&mut self.last_page)));
        }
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

fn read_replay(store: &mut Store, record: &Record, is_undo: bool) -> Result<(StoredStep, Replay)> {
    let (step, trees) = read_step(store, record)?;
    let pairs = trees.as_chunks::<2>().0;
    let mut changes = Vec::new();
    for (index, (&layer, pair)) in step.layers.iter().zip(&pairs[1..]).enumerate() {
        let offset = step.offsets.get(index).copied().unwrap_or_default();
        let offset =
            Region::voxel(offset).map_err(|error| Error::malformed("history", error))?.min();
        changes.push(LayerChange { layer: LayerId(layer), offset, trees: pair.clone() });
    }
    let mut journal = Journal::read(record.load()?.links.pop())?;
    if is_undo {
        changes.reverse();
        changes.iter_mut().for_each(|change| change.trees.reverse());
        journal.swaps.as_flattened_mut().reverse();
    }
    Ok((step, Replay { is_undo, overlay: pairs[0].clone(), changes, journal }))
}

fn from_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|error| Error::malformed("history", error))
}

fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|error| Error::malformed("history", error))
}
