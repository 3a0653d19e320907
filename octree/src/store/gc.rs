//! A copying garbage collector for the nodes in memory.
//!
//! The nodes of every live snapshot are copied to a new arena, except those that are in the file
//! by now, and each snapshot is pointed at its copy. A reader keeps the old arena until it is
//! dropped, so nothing waits for anything.

use std::sync::{Arc, Weak};

use super::Store;
use super::background_gc::{BackgroundGc, in_background};
use super::limits::BACKGROUND_SLACK;
use crate::error::Result;
use crate::file::WorldFile;
use crate::node::{Arena, ForwardingTable, copy};
use crate::snapshot::Snapshot;
use crate::tree::{NodePool, Root, Tree};

/// A background collection makes another pass if the nodes that it has missed exceed the least
/// growth divided by this. That is about a millisecond's copying.
const FINAL_PASS_DIVISOR: usize = 128;
/// An edit that makes fewer bytes than this is small, even in an empty store.
const MIN_BULK_BYTES: usize = 64 << 10;

/// The unstable methods of a [`Store`], for a caller who streams against a deadline.
pub trait StoreExt {
    /// Makes room for all the nodes that can pile up before the next collection, so that no edit
    /// has to wait while the store grows.
    fn reserve(&mut self);

    /// Whether another thread is at work on a collection.
    fn is_collecting(&self) -> bool;
}

impl StoreExt for Store {
    fn reserve(&mut self) {
        let limit = self.surviving_bytes + self.limits.room(self.surviving_bytes);
        if self.arena.capacity_bytes() < limit {
            self.arena.reserve(limit.saturating_sub(self.arena.node_bytes()));
            self.release_old_buffers();
        }
    }

    fn is_collecting(&self) -> bool {
        self.background_gc.as_ref().is_some_and(|background_gc| !background_gc.is_done())
    }
}

impl Store {
    /// Frees, now, the nodes that no snapshot needs and those that the file has taken over.
    pub fn collect(&mut self) -> Result<()> {
        // What a background collection has copied may have become garbage since.
        self.background_gc = None;
        self.start_epoch()
    }

    fn live_roots(&self) -> Vec<Root> {
        self.snapshots.iter().filter_map(Weak::upgrade).map(|tree| tree.read().root).collect()
    }

    fn start_epoch(&mut self) -> Result<()> {
        let next = NodePool::of_file(self.blocks.clone());
        let Some(file) = self.file.take() else {
            self.move_snapshots(next, ForwardingTable::new());
            return Ok(());
        };
        let result = file.collect(next, |next, saved| self.move_snapshots(next, saved));
        self.file = Some(file);
        result
    }

    /// Collects if that is due, and is called after each edit. `spillable` is the edit's result, if
    /// that may go to the file early.
    pub(super) fn collect_if_due(&mut self, spillable: Option<&Snapshot>) -> Result<()> {
        let bytes = self.arena.node_bytes();
        let limits = self.limits;
        // The growth since the last collection, as a share of what is allowed: 1 is due.
        let overdue =
            (bytes - self.surviving_bytes) as f64 / limits.growth(self.surviving_bytes) as f64;
        // A collection has to wait for a commit in the background, so it is put off. But only so
        // far, since on a slow disk one may always be running.
        let patience = if self.is_committing() { 3.0 } else { 1.0 };
        let is_behind = |it: &mut BackgroundGc| {
            it.is_done() && bytes > it.covered + limits.collect_after / FINAL_PASS_DIVISOR
        };
        if overdue <= patience + BACKGROUND_SLACK
            && let Some(pass) = self.background_gc.take_if(is_behind)
        {
            self.background_gc = pass.catch_up(self.pool(), self.live_roots());
            self.release_old_buffers();
            return Ok(());
        }
        let is_due = match &self.background_gc {
            Some(background_gc) if background_gc.is_done() && !self.is_committing() => true,
            Some(_) => overdue > patience + BACKGROUND_SLACK,
            // A tree that will not be saved is usually being streamed, by a caller with a deadline.
            None if spillable.is_none()
                && overdue > 1.0 - BACKGROUND_SLACK
                && !self.is_committing() =>
            {
                let saved = self.file.as_ref().map(WorldFile::saved_nodes).unwrap_or_default();
                let room = move |bytes| limits.room(bytes);
                self.background_gc =
                    BackgroundGc::begin(self.pool(), self.live_roots(), saved, room);
                self.background_gc.is_none()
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

    /// Counts the nodes of a bulk edit as live, which puts off a collection that would free little.
    ///
    /// It is called during an edit that began with `earlier_bytes` in the arena and replaces
    /// nothing twice. The edit is bulk once it has made a third of the arena. The nodes that it
    /// replaces are held until it ends.
    pub(crate) fn count_as_live(&mut self, earlier_bytes: usize, may_spill: bool) {
        let bytes = self.arena.node_bytes();
        if bytes > earlier_bytes / 2 * 3 + MIN_BULK_BYTES {
            // Only a collection spills, so one must still fall due soon after the spill limit.
            let most = if may_spill && self.file.is_some() {
                self.limits.spill_after / 3 * 2
            } else {
                usize::MAX
            };
            let live = (bytes - earlier_bytes).max(bytes.div_ceil(2)).min(most);
            self.surviving_bytes = self.surviving_bytes.max(live);
        }
    }

    /// Gives back the arena's spare room, after a transaction that began with `earlier_bytes` and
    /// made most of the arena. No more like it may follow.
    pub(crate) fn trim_after(&mut self, earlier_bytes: usize) {
        if self.arena.node_bytes() > 2 * earlier_bytes + MIN_BULK_BYTES {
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
    fn move_snapshots(&mut self, mut next: NodePool, saved: ForwardingTable) {
        let old = self.pool();
        let shares_file = old.file.is_same_file(&next.file);
        let copied =
            self.background_gc.take().filter(|_| shares_file).and_then(|it| it.finish(&saved));
        let was_in_background = copied.is_some();
        let (mut arena, mut moves) = copied.unwrap_or((Arena::new(), saved));
        let mut moved = Vec::new();
        for tree in self.snapshots.iter().filter_map(Weak::upgrade) {
            let root = tree.read().root;
            // Copying fails only on damage in a file that is being left. That snapshot keeps the
            // old file, and reports the damage to whoever reads it.
            if let Ok(id) =
                copy(old.nodes(), root.id, root.level, shares_file, &mut moves, &mut arena)
            {
                moved.push((tree, Root { id, ..root }));
            }
        }
        if !was_in_background {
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
        self.blocks = next.file;
        self.epoch = next.epoch;
        if was_in_background {
            // Freeing this much memory takes milliseconds too.
            in_background(move || drop(garbage));
        }
    }
}
