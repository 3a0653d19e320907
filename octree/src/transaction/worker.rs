//! One thread's share of an edit.

use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::node::{Arena, Draft, Id, Nodes, Part, PreparedDraft};
use crate::space::{Cube, Run};
use crate::tree::Tree;

/// A draft is interned once it has the first number of nodes, if no other thread holds the arena,
/// and at the second number in any case.
const NODES_TO_INTERN: [usize; 2] = [1024, 16_384];

/// Work-stealing queues of runs, one for each thread.
///
/// Neighbouring runs often share work, such as a column's heights, and would wait for each other.
/// So each thread takes a contiguous stretch, and then steals from the far ends of the others'.
pub(super) struct WorkQueues<'a>(Vec<Mutex<&'a [Run]>>);

impl<'a> WorkQueues<'a> {
    pub(super) fn new(runs: &'a [Run], threads: usize) -> Self {
        let start = |thread: usize| runs.len() * thread / threads;
        Self((0..threads).map(|it| Mutex::new(&runs[start(it)..start(it + 1)])).collect())
    }

    pub(super) fn take(&self, thread: usize) -> impl Iterator<Item = Run> {
        let own = std::iter::from_fn(move || self.0[thread].lock().split_off_first());
        let others = self.0[thread + 1..].iter().chain(&self.0[..thread]);
        own.chain(others.flat_map(|share| std::iter::from_fn(|| share.lock().split_off_last())))
            .copied()
    }

    pub(super) fn cancel(&self) {
        self.0.iter().for_each(|share| *share.lock() = &[]);
    }
}

pub(super) struct Worker<'a> {
    tree: &'a Tree,
    arena: &'a Mutex<&'a mut Arena>,
    draft: Draft,
    drafted: Vec<(Cube, Part)>,
    grafts: Vec<(Cube, Id)>,
}

impl<'a> Worker<'a> {
    pub(super) fn new(tree: &'a Tree, arena: &'a Mutex<&'a mut Arena>) -> Self {
        Self {
            tree,
            arena,
            draft: Draft::with_capacity(2 * NODES_TO_INTERN[0]),
            drafted: Vec::new(),
            grafts: Vec::new(),
        }
    }

    /// Replaces `cube` by what `edit` drafts for it.
    pub(super) fn replace<E: From<Error>>(
        &mut self,
        cube: Cube,
        edit: impl FnOnce(Nodes<'_>, &mut Draft, Id, Cube) -> Result<Part, E>,
    ) -> Result<(), E> {
        let part = edit(self.tree.nodes(), &mut self.draft, self.tree.id_of(cube)?, cube)?;
        self.drafted.push((cube, part));
        if self.draft.len() >= NODES_TO_INTERN[usize::from(self.arena.is_locked())] {
            self.intern()?;
        }
        Ok(())
    }

    /// The new node of each cube.
    pub(super) fn finish(mut self) -> Result<Vec<(Cube, Id)>> {
        self.intern()?;
        Ok(self.grafts)
    }

    fn intern(&mut self) -> Result<()> {
        let prepared = PreparedDraft::new(&self.draft, self.tree.nodes())?;
        let ids = self.arena.lock().adopt(&prepared)?;
        self.grafts.extend(self.drafted.drain(..).map(|(cube, part)| (cube, part.id(&ids))));
        self.draft.clear();
        Ok(())
    }
}
