//! Doing most of a collection on another thread.
//!
//! Nodes never change, so what is live now can be copied while edits go on. The collection then has
//! only the newer nodes left to copy, and a world that streams does not stall for a second at a time.

use std::thread::{self, JoinHandle};

use crate::node::{Arena, Moves, copy};
use crate::tree::{Pool, Root};

pub(super) struct HeadStart {
    thread: JoinHandle<(Arena, Moves)>,
    /// How many nodes it took to be in the file.
    saved: usize,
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
        let count = saved.len();
        let work = move || {
            let (mut arena, mut moves) = (Arena::new(), saved);
            for root in roots {
                // The collection itself meets any damage again, and deals with it.
                let _ = copy(pool.nodes(), (root.id, root.level), true, &mut moves, &mut arena);
            }
            arena.reserve(room(arena.node_bytes()));
            moves.reserve(moves.len() / 4);
            (arena, moves)
        };
        let thread = thread::Builder::new().name("budwood collect".into()).spawn(work).ok()?;
        Some(Self { thread, saved: count })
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
}
