//! Collecting garbage in memory.
//!
//! The nodes of every live snapshot are copied to a new arena, except those that are in the file
//! by now, and each snapshot is pointed at its copy. A reader keeps the old arena until it is
//! dropped, so nothing waits for anything.

use std::sync::{Arc, Weak};

use super::Store;
use super::head_start::{HeadStart, in_background};
use super::limits::LEEWAY;
use crate::error::Result;
use crate::file::WorldFile;
use crate::node::{Arena, Moves, copy};
use crate::snapshot::Snapshot;
use crate::tree::{Pool, Root, Tree};

/// It takes another lap if it has missed more than this share of the least growth: about a millisecond's
/// copying.
const LAST_LAP: usize = 128;
/// An edit that makes fewer bytes than this is small, even in an empty store.
const LEAST_BULK: usize = 64 << 10;

impl Store {
    /// Frees, now, the nodes that no snapshot needs and those that the file has taken over.
    pub fn collect(&mut self) -> Result<()> {
        // What it has copied may have become garbage since.
        self.head_start = None;
        self.start_epoch()
    }

    /// Makes room for all the nodes that can pile up before the next collection, so that no edit has to
    /// wait while the store grows. It is for a caller who adds nodes against a deadline.
    #[doc(hidden)]
    pub fn reserve(&mut self) {
        let limit = self.surviving_bytes + self.limits.room(self.surviving_bytes);
        if self.arena.capacity_bytes() < limit {
            self.arena.reserve(limit.saturating_sub(self.arena.node_bytes()));
            self.release_old_buffers();
        }
    }

    /// Whether another thread is at work on a collection.
    #[doc(hidden)]
    pub fn is_collecting(&self) -> bool {
        self.head_start.as_ref().is_some_and(|head_start| !head_start.is_done())
    }

    fn live_roots(&self) -> Vec<Root> {
        self.snapshots.iter().filter_map(Weak::upgrade).map(|tree| tree.read().root).collect()
    }

    fn start_epoch(&mut self) -> Result<()> {
        let next = Pool::of_file(self.blocks.clone());
        let Some(file) = self.file.take() else {
            self.move_snapshots(next, Moves::new());
            return Ok(());
        };
        let result = file.collect(next, |next, saved| self.move_snapshots(next, saved));
        self.file = Some(file);
        result
    }

    /// Called after each edit. `spillable` is its result, if that may go to the file early.
    pub(super) fn tidy(&mut self, spillable: Option<&Snapshot>) -> Result<()> {
        let bytes = self.arena.node_bytes();
        let limits = self.limits;
        let overdue =
            (bytes - self.surviving_bytes) as f64 / limits.growth(self.surviving_bytes) as f64;
        // A collection has to wait for a commit in the background, so it is put off. But only so
        // far, since on a slow disk one may always be running.
        let patience = if self.is_committing() { 3.0 } else { 1.0 };
        let is_behind = |it: &mut HeadStart| {
            it.is_done() && bytes > it.covered + limits.collect_after / LAST_LAP
        };
        if overdue <= patience + LEEWAY
            && let Some(lap) = self.head_start.take_if(is_behind)
        {
            self.head_start = lap.catch_up(self.pool(), self.live_roots());
            self.release_old_buffers();
            return Ok(());
        }
        let is_due = match &self.head_start {
            Some(head_start) if head_start.is_done() && !self.is_committing() => true,
            Some(_) => overdue > patience + LEEWAY,
            // What is not to be saved is usually being streamed, by a caller who is in a hurry.
            None if spillable.is_none() && overdue > 1.0 - LEEWAY && !self.is_committing() => {
                let saved = self.file.as_ref().map(WorldFile::saved_nodes).unwrap_or_default();
                let room = move |bytes| limits.room(bytes);
                self.head_start = HeadStart::begin(self.pool(), self.live_roots(), saved, room);
                self.head_start.is_none()
            }
            None => overdue > patience,
        };
        if is_due {
            if let Some((file, snapshot)) =
                self.file.as_ref().zip(spillable).filter(|_| bytes > limits.spill_after)
            {
                file.spill(&snapshot.pin())?;
            }
            self.start_epoch()?;
        }
        self.release_old_buffers();
        Ok(())
    }

    /// Called during an edit that began with `earlier_bytes` in the arena, and replaces nothing twice.
    /// If it has made a third of what is there, a collection is put off: what it replaces is held until it ends.
    pub(crate) fn count_as_live(&mut self, earlier_bytes: usize, may_spill: bool) {
        let bytes = self.arena.node_bytes();
        if bytes > earlier_bytes / 2 * 3 + LEAST_BULK {
            // It is a collection that spills, so one must still fall due soon after that limit.
            let most = if may_spill && self.file.is_some() {
                self.limits.spill_after / 3 * 2
            } else {
                usize::MAX
            };
            let live = (bytes - earlier_bytes).max(bytes.div_ceil(2)).min(most);
            self.surviving_bytes = self.surviving_bytes.max(live);
        }
    }

    /// Called after a transaction that began with `earlier_bytes`. If it made most of what is there, no
    /// more like it may follow, so the room for them is given back.
    pub(crate) fn trim_after(&mut self, earlier_bytes: usize) {
        if self.arena.node_bytes() > 2 * earlier_bytes + LEAST_BULK {
            self.arena.trim();
            self.release_old_buffers();
        }
    }

    /// If the arena has moved, points every snapshot at its new place, so that the old one is freed.
    fn release_old_buffers(&mut self) {
        let address = self.arena.words().as_ptr().addr();
        if std::mem::replace(&mut self.shared_address, address) != address {
            let pool = self.pool();
            self.snapshots
                .iter()
                .filter_map(Weak::upgrade)
                .for_each(|tree| tree.write().pool = pool.clone());
        }
    }

    /// Starts the epoch of `next`. The nodes in `saved` are in its file.
    fn move_snapshots(&mut self, mut next: Pool, saved: Moves) {
        let old = self.pool();
        let shares_file = old.file.is_same_file(&next.file);
        let ahead = self.head_start.take().filter(|_| shares_file).and_then(|it| it.finish(&saved));
        let is_ahead = ahead.is_some();
        let (mut arena, mut moves) = ahead.unwrap_or((Arena::new(), saved));
        let mut moved = Vec::new();
        for tree in self.snapshots.iter().filter_map(Weak::upgrade) {
            let root = tree.read().root;
            // Copying fails only on damage in a file that is being left. That snapshot keeps the
            // old file, and reports the damage to whoever reads it.
            if let Ok(id) =
                copy(old.nodes(), (root.id, root.level), shares_file, &mut moves, &mut arena)
            {
                moved.push((tree, Root { id, ..root }));
            }
        }
        if !is_ahead {
            arena.trim();
        }
        next.memory = arena.share();
        old.epoch.end.get_or_init(|| (Arc::downgrade(&next.epoch), moves));
        self.snapshots.clear();
        for (tree, root) in moved {
            *tree.write() = Tree { pool: next.clone(), root };
            self.snapshots.push(Arc::downgrade(&tree));
        }
        self.surviving_bytes = arena.node_bytes();
        let garbage = (std::mem::replace(&mut self.arena, arena), old.memory, old.epoch);
        (self.blocks, self.epoch) = (next.file, next.epoch);
        if is_ahead {
            // Handing this much memory back takes milliseconds too.
            in_background(move || drop(garbage));
        }
    }
}
