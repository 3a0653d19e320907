//! Doing most of a collection on another thread.
//!
//! Nodes never change, so what is live now can be copied while edits go on. Each further lap copies
//! what was added during the one before, and is shorter. The collection then has only the last few nodes
//! left to copy, and a world that streams does not stall.

use std::thread::{self, JoinHandle};

use crate::node::{Arena, Moves, copy};
use crate::tree::{Pool, Root};

pub(super) struct HeadStart {
    thread: JoinHandle<(Arena, Moves)>,
    /// How many nodes it took to be in the file.
    saved: usize,
    /// The bytes that the old arena had when this lap began.
    pub(super) covered: usize,
}

impl HeadStart {
    /// Starts to copy `roots`, but for the nodes that are `saved`, to an arena with the `room` that its
    /// bytes then call for. Gives `None` if there is no thread to be had.
    pub(super) fn begin(
        pool: Pool,
        roots: Vec<Root>,
        saved: Moves,
        room: impl FnOnce(usize) -> usize + Send + 'static,
    ) -> Option<Self> {
        Self::lap(saved.len(), (Arena::new(), saved), pool, roots, |arena| {
            arena.reserve(room(arena.node_bytes()));
        })
    }

    /// Waits for this lap, and starts another for the roots that are live by now.
    pub(super) fn catch_up(self, pool: Pool, roots: Vec<Root>) -> Option<Self> {
        Self::lap(self.saved, self.thread.join().ok()?, pool, roots, |_| {})
    }

    pub(super) fn is_done(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for it, and adds the nodes that are `saved` by now. Gives `None` if those have become
    /// fewer, as they do after a failed write.
    pub(super) fn finish(self, saved: &Moves) -> Option<(Arena, Moves)> {
        let (arena, mut moves) = self.thread.join().ok().filter(|_| saved.len() >= self.saved)?;
        moves.extend(saved);
        Some((arena, moves))
    }

    fn lap(
        saved: usize,
        (mut arena, mut moves): (Arena, Moves),
        pool: Pool,
        roots: Vec<Root>,
        then: impl FnOnce(&mut Arena) + Send + 'static,
    ) -> Option<Self> {
        let covered = size_of_val(&*pool.memory);
        let thread = in_background(move || {
            for root in roots {
                // The collection itself meets any damage again, and deals with it.
                let _ = copy(pool.nodes(), (root.id, root.level), true, &mut moves, &mut arena);
            }
            then(&mut arena);
            moves.reserve(moves.len() / 16);
            (arena, moves)
        })?;
        Some(Self { thread, saved, covered })
    }
}

/// If there is no thread to be had, `work` is dropped here.
pub(super) fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<JoinHandle<T>> {
    thread::Builder::new().name("budwood collect".into()).spawn(work).ok()
}
