//! Concurrent garbage collection: most of the copying is done on another thread.
//!
//! Nodes never change, so what is live now can be copied while edits go on, with no write barrier.
//! Each further pass copies what was added during the one before, and is shorter. The collection
//! then has only the last few nodes left to copy, and a world that streams does not stall.

use std::thread::{self, JoinHandle};

use crate::node::{Arena, ForwardingTable, copy};
use crate::tree::{NodePool, Root};

pub(super) struct BackgroundGc {
    thread: JoinHandle<(Arena, ForwardingTable)>,
    /// How many nodes were in the file when the copying began.
    saved: usize,
    /// The bytes that the old arena had when this pass began.
    pub(super) covered: usize,
}

impl BackgroundGc {
    /// Starts to copy `roots`, except the nodes that are `saved`. `room` maps the bytes copied to
    /// the bytes to reserve beyond them. Gives `None` if no thread can be started.
    pub(super) fn begin(
        pool: NodePool,
        roots: Vec<Root>,
        saved: ForwardingTable,
        room: impl FnOnce(usize) -> usize + Send + 'static,
    ) -> Option<Self> {
        Self::pass(saved.len(), Arena::new(), saved, pool, roots, |arena| {
            arena.reserve(room(arena.node_bytes()));
        })
    }

    /// Waits for this pass, and starts another for the roots that are live by now.
    pub(super) fn catch_up(self, pool: NodePool, roots: Vec<Root>) -> Option<Self> {
        let (arena, moves) = self.thread.join().ok()?;
        Self::pass(self.saved, arena, moves, pool, roots, |_| {})
    }

    pub(super) fn is_done(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the pass, and adds the nodes that are `saved` by now. Gives `None` if those have
    /// become fewer, as they do after a failed write.
    pub(super) fn finish(self, saved: &ForwardingTable) -> Option<(Arena, ForwardingTable)> {
        let (arena, mut moves) = self.thread.join().ok().filter(|_| saved.len() >= self.saved)?;
        moves.extend(saved);
        Some((arena, moves))
    }

    fn pass(
        saved: usize,
        mut arena: Arena,
        mut moves: ForwardingTable,
        pool: NodePool,
        roots: Vec<Root>,
        then: impl FnOnce(&mut Arena) + Send + 'static,
    ) -> Option<Self> {
        let covered = size_of_val(&*pool.memory);
        let thread = in_background(move || {
            for root in roots {
                // The collection itself meets any damage again, and deals with it.
                let _ = copy(pool.nodes(), root.id, root.level, true, &mut moves, &mut arena);
            }
            then(&mut arena);
            moves.reserve(moves.len() / 16);
            (arena, moves)
        })?;
        Some(Self { thread, saved, covered })
    }
}

/// Runs `work` on a new thread. If none can be started, `work` is dropped here.
pub(super) fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<JoinHandle<T>> {
    thread::Builder::new().name("budwood collect".into()).spawn(work).ok()
}
