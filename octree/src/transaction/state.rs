//! The tree that a transaction has made so far, and the three ways to change it: at the root, by
//! combining trees, and cube by cube in parallel.
//!
//! Each change either succeeds, leaving no crossing buried, or has no effect.

use parking_lot::Mutex;
use rayon::prelude::*;

use super::worker::{WorkQueues, Worker};
use crate::edit::{CombineRule, GraftBrush, Zip, prune, repaint};
use crate::error::{Error, Result};
use crate::interrupt::check_interrupt;
use crate::node::{Draft, Id, Nodes, Part};
use crate::snapshot::Snapshot;
use crate::space::{Cube, Level, Run};
use crate::store::Store;
use crate::tree::Root;
use crate::voxel::Voxel;

/// A batch has this many cubes and runs for each thread, so that a long edit can collect and spill as it goes.
const BATCH_CUBES: usize = 96;
const BATCH_RUNS: usize = 16;
/// With less work than this, in voxels of surface, waking other threads costs more than it saves.
const PARALLEL_WORK: f64 = 8192.0;

/// What is done to each run. One indirect call for a whole run costs nothing, and spares every
/// caller its own copy of the scheduler.
type RunEdit<'a, E> = dyn Fn(&mut Worker<'_>, Run) -> Result<(), E> + Sync + 'a;

/// The tree so far, without the single writes that still wait.
pub(super) struct EditState<'s> {
    pub(super) store: &'s mut Store,
    pub(super) current: Snapshot,
    pub(super) may_spill: bool,
}

impl EditState<'_> {
    /// Grows the root to at least `level`, and replaces it by what `edit` drafts.
    pub(super) fn edit_root(
        &mut self,
        level: Level,
        edit: impl FnOnce(Nodes<'_>, &mut Draft, Root) -> Result<Part>,
    ) -> Result<()> {
        let [root] = self.roots([&self.current.clone()], level)?;
        let id = self.store.build(|nodes, draft| edit(nodes, draft, root))?;
        self.publish_pruned(Root { id, ..root }, [root])
    }

    /// Replaces the tree by what `rule` makes of some trees, of any store.
    pub(super) fn combine<const N: usize>(
        &mut self,
        snapshots: [&Snapshot; N],
        rule: &impl CombineRule<N>,
    ) -> Result<()> {
        let roots = self.roots(snapshots, Level::CHUNK)?;
        let ids = roots.map(|root| root.id);
        let level = roots[0].level;
        let id = self.store.build(|nodes, draft| Zip::new(nodes, draft, rule).node(ids, level))?;
        let background = rule.voxel(roots.map(|root| root.background));
        self.publish_pruned(Root { id, level, background }, roots)
    }

    /// Replaces each of `cubes`, which do not overlap, by what `edit` drafts for it.
    pub(super) fn edit_cubes<E: From<Error> + Send>(
        &mut self,
        cubes: impl Iterator<Item = Cube>,
        work: f64,
        edit: impl Fn(Nodes<'_>, &mut Draft, Id, Cube) -> Result<Part, E> + Sync,
    ) -> Result<(), E> {
        self.edit_runs(&mut cubes.map(Run::of), work, &|worker, run| {
            worker.replace(run.first, &edit)
        })
    }

    /// Has `edit` replace the cubes of each of `runs`, which do not overlap.
    pub(super) fn edit_runs<E: From<Error> + Send>(
        &mut self,
        runs: &mut dyn Iterator<Item = Run>,
        work: f64,
        edit: &RunEdit<'_, E>,
    ) -> Result<(), E> {
        self.atomically(|this| {
            let before = this.current.clone();
            let earlier_bytes = this.store.arena().node_bytes();
            this.edit_batches(runs, work, earlier_bytes, edit)?;
            if this.has_crossings()? {
                let [root, sound] = this.roots([&this.current.clone(), &before], Level::CHUNK)?;
                this.publish_pruned(root, [sound])?;
            }
            Ok(())
        })
    }

    /// Does several steps, and takes them all back if one fails.
    pub(super) fn atomically<E>(
        &mut self,
        steps: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let before = self.current.clone();
        steps(self).inspect_err(|_| self.current = before)
    }

    pub(super) fn has_crossings(&self) -> Result<bool> {
        let tree = self.current.pin();
        tree.nodes().has_crossings(tree.root.id, tree.root.level)
    }

    /// The roots of some trees in this store's ids, grown to one level that is at least `level`.
    pub(super) fn roots<const N: usize>(
        &mut self,
        snapshots: [&Snapshot; N],
        level: Level,
    ) -> Result<[Root; N]> {
        let level = snapshots.iter().fold(level, |level, tree| level.max(tree.root_level()));
        let mut roots = [Root::empty(Voxel::AIR); N];
        for (root, snapshot) in roots.iter_mut().zip(snapshots) {
            let own = self.store.admit(&snapshot.pin())?;
            *root = self.store.grow(own, level)?;
        }
        Ok(roots)
    }

    /// Prunes `root` and makes it the tree. It was made from the `sound` roots, which are of its
    /// level and have no buried crossings.
    pub(super) fn publish_pruned<const N: usize>(
        &mut self,
        root: Root,
        sound: [Root; N],
    ) -> Result<()> {
        let id = self.store.build(|nodes, draft| prune(nodes, draft, root, sound))?;
        self.current = self.store.publish(Root { id, ..root }, self.may_spill)?;
        Ok(())
    }

    fn edit_batches<E: From<Error> + Send>(
        &mut self,
        runs: &mut dyn Iterator<Item = Run>,
        work: f64,
        earlier_bytes: usize,
        edit: &RunEdit<'_, E>,
    ) -> Result<(), E> {
        let threads = if work >= PARALLEL_WORK { rayon::current_num_threads() } else { 1 };
        loop {
            let mut batch = Vec::new();
            let mut cubes = 0;
            while (cubes < BATCH_CUBES * threads || batch.len() < BATCH_RUNS * threads)
                && let Some(run) = runs.next()
            {
                cubes += run.cubes().count();
                batch.push(run);
            }
            if batch.is_empty() {
                return Ok(());
            }
            check_interrupt()?;
            let root = self.edit_batch(&batch, threads.min(batch.len()), edit)?;
            self.store.count_as_live(earlier_bytes, self.may_spill);
            self.current = self.store.publish(root, self.may_spill)?;
        }
    }

    fn edit_batch<E: From<Error> + Send>(
        &mut self,
        runs: &[Run],
        threads: usize,
        edit: &RunEdit<'_, E>,
    ) -> Result<Root, E> {
        let level = runs.iter().fold(Level::CHUNK, |level, run| level.max(run.root_level()));
        let [root] = self.roots([&self.current.clone()], level)?;
        let tree = self.store.tree(root);
        let queues = WorkQueues::new(runs, threads);
        let arena = Mutex::new(self.store.arena());
        let work = |thread| {
            let mut worker = Worker::new(&tree, &arena);
            for run in queues.take(thread) {
                edit(&mut worker, run).inspect_err(|_| queues.cancel())?;
            }
            Ok(worker.finish()?)
        };
        let grafts = if threads > 1 {
            (0..threads).into_par_iter().map(work).collect::<Result<Vec<_>, E>>()?.concat()
        } else {
            work(0)?
        };
        drop(tree);
        Ok(self.grafted(root, grafts)?)
    }

    /// `root` with each cube replaced by its new node.
    fn grafted(&mut self, root: Root, mut grafts: Vec<(Cube, Id)>) -> Result<Root> {
        grafts.sort_unstable_by(|a, b| a.0.corner.walk_order(b.0.corner));
        let id = self.store.build(|nodes, draft| {
            repaint(nodes, draft, root.id, root.cube(), &mut GraftBrush(&grafts))
        })?;
        Ok(Root { id, ..root })
    }
}
